import type { ModelMessage, Tool, ToolCallPart } from "ai";
import type { Door } from "../../../guard/door.ts";
import { contentOfCall } from "../../../guard/history/pieces.ts";
import { answersToMalformed, declinedIn, partsOf, turnOf } from "./messages.ts";

const MAX_FRESH = 1000;

const all = new WeakMap<Door, Steps>();

/** What `guardTools` and `guardModel` know together of one conversation's runs in this process. */
export class Steps {
  readonly tools = new Map<string, Tool>();
  /** `guardModel` records the model's replies. */
  hasModel = false;
  readonly #door: Door;
  /** Calls that have just been made, whose message no tool has been shown yet. */
  #fresh: { readonly call: string; readonly id: string | undefined }[] = [];
  #lastReview: Promise<void> = Promise.resolve();

  private constructor(door: Door) {
    this.#door = door;
  }

  static of(door: Door): Steps {
    const steps = all.get(door) ?? new Steps(door);
    all.set(door, steps);
    return steps;
  }

  /** The model has made this call. A schema that rejects one is not told its id. */
  made(tool: string, input: unknown, id?: string): void {
    if (!this.hasModel) this.#fresh.push({ call: contentOfCall(tool, input), id });
  }

  /** Reviews the messages that a tool is given. Parallel calls take turns, since the first may put some on record. */
  review(messages: readonly ModelMessage[], names: string[]): Promise<void> {
    const reviewed = this.#lastReview.then(async () => {
      if (!this.hasModel) await this.#door.declined(declinedIn(messages));
      await this.#recordOwnSteps(messages, names);
      await this.#door.history.review(messages.map(turnOf), true);
    });
    this.#lastReview = reviewed.catch(() => undefined);
    return reviewed;
  }

  /**
   * With no `guardModel`, a tool sees a step's words only in the next step. They are taken for the model's once:
   * beside a call that has just been made, and before the user speaks again.
   */
  async #recordOwnSteps(messages: readonly ModelMessage[], names: string[]): Promise<void> {
    const { history } = this.#door;
    const callsAt = (index: number): ToolCallPart[] =>
      partsOf(messages[index]).filter((part) => part.type === "tool-call");
    const asked = messages.findLastIndex(({ role }) => role === "user");
    const own = new Set<number>();
    this.#fresh = this.#fresh.slice(-MAX_FRESH).filter(({ call, id }) => {
      const isIt = (part: ToolCallPart): boolean =>
        (id ?? part.toolCallId) === part.toolCallId && contentOfCall(part.toolName, part.input) === call;
      const index = messages.findLastIndex((_message, index) => callsAt(index).some(isIt));
      if (index > asked) own.add(index);
      return index < 0;
    });
    for (const index of [...own].sort((a, b) => a - b)) {
      await history.review(messages.slice(0, index).map(turnOf), true);
      const answers = callsAt(index).map(({ toolName, input }) =>
        answersToMalformed(toolName, JSON.stringify(input ?? {}), names, this.tools.get(toolName)),
      );
      const words = turnOf(messages[index] as ModelMessage).map(({ text }) => text);
      await history.record([...words, ...(await Promise.all(answers)).flat()]);
    }
  }
}
