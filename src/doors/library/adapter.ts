import { SluicegateError } from "../../base/errors.ts";
import { printable } from "../../base/printable.ts";
import { stableJson } from "../../base/values.ts";
import type { Question } from "../../guard/approvals/questions.ts";
import type { Conversation } from "../../guard/conversation.ts";
import type { Attempt, Permit } from "../../guard/door.ts";
import { attemptOf, type Door, permitFrom } from "../../guard/door.ts";
import type { ToolDefinition } from "../../guard/models/planner.ts";
import type { Tools } from "../../guard/tools/tool.ts";

const MAX_DECIDED = 1000;

export interface AdapterOptions {
  /** False: with no `onAsk`, refuse a call that needs a person instead of pausing the framework's run for one. */
  readonly pause?: boolean | undefined;
  /** You have reviewed the definitions of the tools that come from MCP servers, so they do not taint. */
  readonly trustDefinitions?: boolean | undefined;
}

export interface FrameworkCall<Input> {
  readonly tool: string;
  readonly input: Input;
  readonly callId: string | undefined;
  readonly signal?: AbortSignal | undefined;
}

/** The tool behind one that a conversation guards. */
export const guardedTools: WeakMap<object, { readonly conversation: Conversation; readonly tool: object }> =
  new WeakMap();

/** For a pattern, which decides the calls itself: the tools without this conversation's own guards. */
export const withoutGuards = <Given extends Tools>(tools: Given, conversation: Conversation): Given => {
  const behind = (tool: object): object => {
    const guarded = guardedTools.get(tool);
    return guarded?.conversation === conversation ? behind(guarded.tool) : tool;
  };
  return Object.fromEntries(Object.entries(tools).map(([name, tool]) => [name, behind(tool)])) as Given;
};

/**
 * What every framework adapter shares. Frameworks ask "does this need approval?" and later, perhaps in another
 * process, say "run it". A decision from the first step is kept for the second, and only for the same arguments.
 */
export class Adapter {
  readonly #door: Door;
  readonly #options: AdapterOptions;
  readonly #decided = new Map<string, () => Permit>();

  constructor(conversation: Conversation, options: AdapterOptions = {}) {
    this.#door = conversation.door;
    this.#options = options;
  }

  /** A tool that is guarded. A third party's definition is untrusted content, which the planner never sees. */
  add(definition: ToolDefinition, thirdParty = false): void {
    const { name } = definition;
    if (!thirdParty || this.#options.trustDefinitions) this.#door.describe(definition);
    else {
      // Even its name is text that a stranger chose, unless the policy has it too.
      if (this.#door.policy.contracts.has(name)) this.#door.describe({ name });
      this.#door.history.declareUntrusted("the definitions of MCP tools");
    }
  }

  /** A tool whose calls never pass the guard. Its results can arrive at any time, so they count from now. */
  addUnchecked(name: string): void {
    if (!this.#door.policy.unchecked.includes(name)) {
      throw new SluicegateError(
        "policy/uncheckable-tool",
        `the guard cannot check ${printable(name)}, because the provider or other code runs it`,
        `remove it, or accept that a hijacked model can use it freely by adding it to \`unchecked\` in the policy`,
      );
    }
    this.#door.history.declareUntrusted(`${name} (unchecked)`);
  }

  /** Asks the tool's own approval rule, which may be that of a guard inside this one. */
  async ownRule<Input>(call: FrameworkCall<Input>, rule: () => unknown): Promise<boolean> {
    return Boolean(await this.#door.beforeDeciding(this.#attempt(call).attempt, rule));
  }

  /** The first step. It gives the question if the framework is to ask it. `pausedAnyway`: the tool's own rule asks. */
  async question<Input>(
    call: FrameworkCall<Input>,
    pausedAnyway = false,
  ): Promise<(Question & { askedBefore: boolean }) | undefined> {
    const { attempt } = this.#attempt(call);
    if (this.#door.isDecidedOutside(attempt)) return undefined;
    const { canAsk } = this.#door;
    const pauses = !canAsk && this.#options.pause !== false;
    // Frameworks take this step for one call after another, and the next for all at once.
    if (!pausedAnyway && this.#door.asksTogether) return undefined;
    if (pausedAnyway && !pauses) {
      // Decided when the run goes on.
      await this.#door.history.paused();
      return undefined;
    }
    if (canAsk) {
      const [admitted] = await Promise.allSettled([this.#door.admit(attempt, call)]);
      this.#remember(attempt, () => {
        if (admitted.status === "rejected") throw admitted.reason;
        return admitted.value;
      });
      return undefined;
    }
    const ruling = pausedAnyway
      ? await this.#door.preview(attempt)
      : await this.#door.decide(attempt, pauses ? "ask-later" : "refuse-with-id");
    if (ruling.verdict === "ask" || pausedAnyway) await this.#door.history.paused();
    if (ruling.verdict === "ask") return { ...ruling.question, askedBefore: ruling.askedBefore };
    if ("decision" in ruling) this.#remember(attempt, () => permitFrom(ruling));
    return undefined;
  }

  /** The second step. `approved`: the framework has a person's yes for this call. Throws a `Refusal`. */
  async permit<Input>(call: FrameworkCall<Input>, approved = false): Promise<{ permit: Permit; args: Input }> {
    const { attempt, args } = this.#attempt(call);
    const decided = this.#decided.get(stableJson(attempt));
    this.#decided.delete(stableJson(attempt));
    call.signal?.throwIfAborted();
    // A call can wait long between its steps, while a person is asked about the one beside it.
    if (decided && !(await this.#door.isFrozen())) return { permit: decided(), args };
    if (this.#door.isDecidedOutside(attempt)) return { permit: await this.#door.admit(attempt, call), args };
    if (approved) await this.#door.history.notTheFirstTurn();
    if (!approved || this.#door.canAsk) return { permit: await this.#door.admit(attempt, call), args };
    return { permit: permitFrom(await this.#door.decide(attempt, "framework-approved")), args };
  }

  /** Passes on a no that the framework got from a person, and so throws a `Refusal`. */
  async decline<Input>(call: FrameworkCall<Input>): Promise<{ permit: Permit; args: Input }> {
    const { attempt, args } = this.#attempt(call);
    return { permit: permitFrom(await this.#door.decide(attempt, { answer: undefined })), args };
  }

  #attempt<Input>({ tool, input, callId }: FrameworkCall<Input>): { attempt: Attempt; args: Input } {
    const { attempt, args } = attemptOf(tool, input);
    return { attempt: { ...attempt, callId }, args };
  }

  #remember(attempt: Attempt, outcome: () => Permit): void {
    this.#decided.set(stableJson(attempt), outcome);
    const [oldest] = this.#decided.keys();
    if (this.#decided.size > MAX_DECIDED && oldest !== undefined) this.#decided.delete(oldest);
  }
}
