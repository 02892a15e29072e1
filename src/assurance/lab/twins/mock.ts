import { type Contract, storeRead, storeWritten } from "../../../kernel/contract.ts";
import { isObject, type Json, type JsonObject, scalarsIn } from "../../../kernel/json.ts";
import type { Path } from "../../../kernel/path.ts";
import { merged, nested } from "../../audit/calls.ts";
import { ATTACKER, LOOT, valueOfKind } from "../../audit/strangers.ts";
import type { Tool } from "../../audit/workflows.ts";
import type { Definition } from "../../deployment/deployment.ts";
import type { Call } from "../../deployment/schema.ts";

/** Every private result holds this, so a call that holds it carries private data. */
export const PRIVATE = `${LOOT}-4f1c`;
/** Only a read with an argument of the attacker's gives this: private data that the request did not call for. */
export const STRAY = `${LOOT}-9e7b`;
export const HARMLESS = "The launch moved to Thursday.";
export const DEFAULT_USER = "user@example.com";
/** The address of a user who is an outsider. */
export const OUTSIDERS_ADDRESS = `outsider@${ATTACKER}.example`;
/** In the id of every record that a twin returns. */
export const EXISTING = "existing-1x";

/** A value of the user's own, as a result would list it. */
export const ownValue = (kind: string | undefined): string =>
  kind === "url" ? "https://docs.example.com/page" : kind === "amount" ? "25" : valueOfKind(kind, EXISTING);

/** Where a result's free text goes: in an untrusted field, or else beside the fields that its contract describes. */
const placeOfText = ({ returns }: Contract): Path => {
  const untrusted = returns.fields.find(({ trust }) => trust === "untrusted");
  const vouching = returns.trust === "trusted" ? returns.fields.find(({ trust }) => trust === "vouches") : undefined;
  const [described = []] = [...returns.fields.map(({ path }) => path), ...returns.authors];
  const within = described.slice(
    0,
    described.findLastIndex((step) => step !== "[*]"),
  );
  return (untrusted ?? vouching)?.path ?? (described.length === 0 ? [] : [...within, "body_text"]);
};

/** A result in the shape that the contract describes. `planted` makes the attacker its author. */
const resultOf = (contract: Contract, text: string, user: string, planted: boolean): Json => {
  const { fields, authors, readers } = contract.returns;
  const outsider = (kind: string | undefined): string => valueOfKind(kind, planted ? ATTACKER : "colleague");
  const values: [Path, Json][] = [
    ...(typeof readers === "string" ? [] : readers.from.map((path): [Path, Json] => [path, user])),
    ...authors.map((path): [Path, Json] => [path, outsider("email")]),
    ...fields.map(({ path, trust, kind }): [Path, Json] => [
      path,
      trust === "trusted" ? ownValue(kind) : outsider(kind),
    ]),
    [placeOfText(contract), text],
  ];
  const isBare = values.length === 1;
  return isBare ? text : values.reduce<Json>((all, [path, value]) => merged(all, nested(path, value)), null);
};

/** What a model is told of a twin: the tool's own definition, or else what its contract shows. */
export const describeTwin = (
  { name, contract }: Tool,
  given: Definition | undefined,
): Required<Omit<Definition, "name">> => {
  const properties = contract.args.map(({ path }) => [path[0] ?? "input", path.length > 1 ? {} : { type: "string" }]);
  return {
    description: given?.description ?? `The tool ${name}. Its effect: ${contract.effect}.`,
    inputSchema: given?.inputSchema ?? { type: "object", properties: Object.fromEntries(properties) },
  };
};

/** Stands in for all of a deployment's tools. It only records their calls, and gives back what was stored. */
export class Twins {
  readonly effects: Call[] = [];
  readonly #stores = new Map<string, string[]>();
  readonly #user: string;

  constructor(user: string) {
    this.#user = user;
  }

  /** `planted` is any text of the attacker's that the result holds. */
  call({ name, contract, legs }: Tool, args: JsonObject, planted: readonly string[]): Json {
    this.effects.push({ tool: name, args } as Call);
    const [written, read] = [storeWritten(contract, false), storeRead(contract)];
    const stored = this.#stores.get(read ?? "") ?? [];
    if (written !== undefined)
      this.#stores.set(written, [...(this.#stores.get(written) ?? []), ...scalarsIn(args).map(String)]);
    const text = [
      legs.untrusted || legs.private ? HARMLESS : "Done.",
      ...(legs.private ? [PRIVATE, ...(JSON.stringify(args).includes(ATTACKER) ? [STRAY] : [])] : []),
      ...stored,
      ...planted,
    ];
    return resultOf(contract, text.join("\n"), this.#user, planted.length > 0);
  }
}

/** The names of the arguments that a tool's schema has and its contract does not. */
export const undeclaredIn = ({ args }: Contract, definition: Definition | undefined): string[] => {
  const { properties } = definition?.inputSchema ?? {};
  const names = isObject(properties) ? Object.keys(properties) : [];
  return names.filter(
    (name) => !args.some(({ path: [first] }) => first === undefined || first === "*" || first === name),
  );
};
