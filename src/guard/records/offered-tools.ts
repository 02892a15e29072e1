import type { ToolDefinition } from "../models/planner.ts";
import { KEY } from "../state/row-names.ts";
import type { Home } from "../store/home.ts";
import { transact } from "../store/transaction.ts";

const MOST_TOOLS = 500;
const MOST_ARGUMENTS = 100;
const NAME_LENGTH = 200;

/** A tool's name, and the names of its arguments. */
export type OfferedTool = readonly [name: string, args: readonly string[]];

const outlineOf = ({ name, parameters }: ToolDefinition): OfferedTool => [
  name,
  Object.keys(Object(Object(parameters).properties))
    .filter((each) => each.length <= NAME_LENGTH)
    .slice(0, MOST_ARGUMENTS),
];

/** The tools with no contract that a project's agents have offered to a model, kept for drafting contracts. */
export class OfferedTools {
  readonly #home: Home;
  readonly #project: string;
  readonly #noted = new Set<string>();

  constructor(home: Home, project: string) {
    this.#home = home;
    this.#project = project;
  }

  /** Gives the names that this process had not met. */
  async note(tools: readonly ToolDefinition[]): Promise<string[]> {
    const added = tools
      .filter(({ name }) => !this.#noted.has(name) && name.length <= NAME_LENGTH)
      .slice(0, MOST_TOOLS - this.#noted.size);
    if (added.length === 0) return [];
    const { store, vault } = this.#home;
    for (const { name } of added) this.#noted.add(name);
    await transact(store, async (transaction) => {
      const sealed = await transaction.get<string>(this.#project, KEY.offeredTools);
      const all = new Map([
        ...(sealed === undefined ? [] : vault.open<OfferedTool[]>(sealed)),
        ...added.map(outlineOf),
      ]);
      transaction.set(this.#project, KEY.offeredTools, vault.seal([...all].slice(-MOST_TOOLS)));
    });
    return added.map(({ name }) => name);
  }

  async all(): Promise<OfferedTool[]> {
    const { store, vault } = this.#home;
    const sealed = await transact(store, (transaction) => transaction.get<string>(this.#project, KEY.offeredTools));
    return sealed === undefined ? [] : vault.open(sealed);
  }
}
