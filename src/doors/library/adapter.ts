import { SluicegateError } from "../../base/errors.ts";
import { printable } from "../../base/printable.ts";
import { stableJson } from "../../base/values.ts";
import type { Question } from "../../guard/approvals/questions.ts";
import { permitFrom } from "../../guard/calls/decide-call.ts";
import type { Conversation } from "../../guard/conversation.ts";
import type { Attempt, Permit } from "../../guard/door.ts";
import { attemptOf } from "../../guard/door.ts";
import type { ToolDefinition } from "../../guard/models/planner.ts";

const MAX_HELD = 1000;
const UNRECORDED = "history that the guard has no record of";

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

/** A framework's messages, as far as the guard needs them. */
export interface Turn {
  readonly from: "user" | "assistant" | "tool" | "other";
  /** The calls whose results it holds. */
  readonly answers?: readonly string[];
  /** It holds a file, an image, or the result of a tool that the provider ran. */
  readonly foreign?: boolean;
}

/**
 * What every framework adapter shares. Frameworks ask "does this need approval?" and later, perhaps in another
 * process, say "run it". A decision from the first step is held for the second, and only for the same arguments.
 */
export class Adapter {
  readonly #conversation: Conversation;
  readonly #options: AdapterOptions;
  readonly #held = new Map<string, () => Permit>();
  readonly #seenCalls = new Set<string>();
  readonly #declared = new Set<string>();

  constructor(conversation: Conversation, options: AdapterOptions = {}) {
    this.#conversation = conversation;
    this.#options = options;
  }

  /** A tool that is guarded. A third party's definition is untrusted content, which the planner never sees. */
  add(definition: ToolDefinition, thirdParty = false): void {
    const { name } = definition;
    if (!thirdParty || this.#options.trustDefinitions) this.#conversation.describe(definition);
    else {
      // Even its name is text that a stranger chose, unless the policy has it too.
      if (this.#conversation.policy.contracts.has(name)) this.#conversation.describe({ name });
      this.declare("the definitions of MCP tools");
    }
  }

  /** A tool whose calls never pass the guard. Its results can arrive at any time, so they count from now. */
  addUnchecked(name: string): void {
    if (!this.#conversation.policy.unchecked.includes(name)) {
      throw new SluicegateError(
        "policy/uncheckable-tool",
        `the guard cannot check ${printable(name)}, because the provider or other code runs it`,
        `remove it, or accept that a hijacked model can use it freely by adding it to \`unchecked\` in the policy`,
      );
    }
    this.declare(`${name} (unchecked)`);
  }

  /** Untrusted text that the framework puts into the context itself. */
  declare(source: string): void {
    if (!this.#declared.has(source)) this.#conversation.declareUntrusted(source);
    this.#declared.add(source);
  }

  /** A call that the framework answers from the tools' definitions, which are labelled already. */
  answeredByFramework(callId: string): Promise<void> {
    return this.#conversation.transact(async (rows) => rows.noteCall(callId));
  }

  /** Whatever is in the history and never passed the guard is untrusted. What was trimmed from it keeps its label. */
  async review(history: readonly Turn[]): Promise<void> {
    const unseen = new Set(history.flatMap(({ answers = [] }) => answers).filter((id) => !this.#seenCalls.has(id)));
    const speakers = history.map(({ from }) => from);
    const hasEarlierTurn = speakers
      .slice(Math.max(speakers.indexOf("user"), 0), Math.max(speakers.lastIndexOf("user"), 0))
      .includes("assistant");
    if (history.some(({ foreign }) => foreign)) this.declare("an attachment or a provider's result");
    if (hasEarlierTurn) await this.notTheFirstTurn();
    if (unseen.size === 0) return;
    await this.#conversation.transact(async (rows) => {
      if (!(await rows.knowsCalls(unseen))) rows.seeUnknown(UNRECORDED);
    });
    for (const id of unseen) this.#seenCalls.add(id);
  }

  /** The model has been called before. If the conversation has only just started, it has missed that. */
  notTheFirstTurn(): Promise<void> {
    return this.#conversation.transact(async (rows) => {
      if (rows.state.requests <= 1 && rows.state.steps === 0) rows.seeUnknown(UNRECORDED);
    });
  }

  /** The first step. It gives the question if the framework is to ask it. `pausedAnyway`: the tool's own rule asks. */
  async question<Input>(
    call: FrameworkCall<Input>,
    pausedAnyway = false,
  ): Promise<(Question & { askedBefore: boolean }) | undefined> {
    const { attempt } = this.#attempt(call);
    const { canAsk } = this.#conversation;
    const pauses = !canAsk && this.#options.pause !== false;
    if (pausedAnyway && !pauses) {
      // Decided when the run goes on. The step shows then that this conversation is the one that was paused.
      await this.#conversation.transact(async (rows) => rows.apply({ type: "step" }));
      return undefined;
    }
    if (canAsk) {
      const [admitted] = await Promise.allSettled([this.#conversation.admit(attempt, call)]);
      this.#hold(attempt, () => {
        if (admitted.status === "rejected") throw admitted.reason;
        return admitted.value;
      });
      return undefined;
    }
    const ruling = await this.#conversation.check(attempt, {
      how: pausedAnyway ? "preview" : pauses ? "park" : "refuse",
    });
    if (ruling.verdict === "ask") return { ...ruling.question, askedBefore: ruling.askedBefore };
    if (!pausedAnyway) this.#hold(attempt, () => permitFrom(ruling));
    return undefined;
  }

  /** The second step. `approved`: the framework has a person's yes for this call. Throws a `Refusal`. */
  async permit<Input>(call: FrameworkCall<Input>, approved = false): Promise<{ permit: Permit; args: Input }> {
    const { attempt, args } = this.#attempt(call);
    const held = this.#held.get(stableJson(attempt));
    this.#held.delete(stableJson(attempt));
    call.signal?.throwIfAborted();
    if (held) return { permit: held(), args };
    if (approved) await this.notTheFirstTurn();
    if (!approved || this.#conversation.canAsk) return { permit: await this.#conversation.admit(attempt, call), args };
    return { permit: permitFrom(await this.#conversation.check(attempt, { how: "approved" })), args };
  }

  /** Passes on a no that the framework got from a person, and so throws a `Refusal`. */
  async decline<Input>(call: FrameworkCall<Input>): Promise<{ permit: Permit; args: Input }> {
    const { attempt, args } = this.#attempt(call);
    return { permit: permitFrom(await this.#conversation.check(attempt, { how: "answered", scope: undefined })), args };
  }

  #attempt<Input>({ tool, input, callId }: FrameworkCall<Input>): { attempt: Attempt; args: Input } {
    const { attempt, args } = attemptOf(tool, input);
    return { attempt: { ...attempt, callId }, args };
  }

  #hold(attempt: Attempt, outcome: () => Permit): void {
    this.#held.set(stableJson(attempt), outcome);
    const [oldest] = this.#held.keys();
    if (this.#held.size > MAX_HELD && oldest !== undefined) this.#held.delete(oldest);
  }
}
