import type { StoredConversation } from "../state/stored-conversation.ts";

const UNRECORDED = "history that the guard has no record of";

/** A framework's messages, as far as the guard needs them. */
export interface Turn {
  readonly from: "user" | "assistant" | "tool" | "other";
  /** The calls whose results it holds. */
  readonly answers?: readonly string[];
  /** It holds a file, an image, or the result of a tool that the provider ran. */
  readonly foreign?: boolean;
}

/** Checks what a model is about to be shown against the conversation's record. */
export class History {
  readonly #stored: StoredConversation;
  readonly #seenCalls = new Set<string>();
  readonly #declared = new Set<string>();

  constructor(stored: StoredConversation) {
    this.#stored = stored;
  }

  /** Untrusted text that a framework puts into the context itself. Nothing more is decided until it is on record. */
  declareUntrusted(source: string): void {
    if (!this.#declared.has(source)) this.#stored.declareUntrusted(source);
    this.#declared.add(source);
  }

  /** A call that the framework answers from the tools' definitions, which are labelled already. */
  answeredByFramework(callId: string): Promise<void> {
    return this.#stored.transact((rows) => rows.noteCall(callId));
  }

  /** The step that this takes shows later that this conversation is the one that was paused. */
  paused(): Promise<void> {
    return this.#stored.transact((rows) => rows.apply({ type: "step" }));
  }

  /** Whatever is in the history and never passed the guard is untrusted. What was trimmed from it keeps its label. */
  async review(history: readonly Turn[]): Promise<void> {
    const unseen = new Set(history.flatMap(({ answers = [] }) => answers).filter((id) => !this.#seenCalls.has(id)));
    const speakers = history.map(({ from }) => from);
    const hasEarlierTurn = speakers
      .slice(Math.max(speakers.indexOf("user"), 0), Math.max(speakers.lastIndexOf("user"), 0))
      .includes("assistant");
    if (history.some(({ foreign }) => foreign)) this.declareUntrusted("an attachment or a provider's result");
    if (hasEarlierTurn) await this.notTheFirstTurn();
    if (unseen.size === 0) return;
    await this.#stored.transact(async (rows) => {
      if (!(await rows.knowsCalls(unseen))) rows.seeUnknown(UNRECORDED);
    });
    for (const id of unseen) this.#seenCalls.add(id);
  }

  /** The model has been called before. If the conversation has only just started, it has missed that. */
  notTheFirstTurn(): Promise<void> {
    return this.#stored.transact((rows) => {
      if (rows.state.requests <= 1 && rows.state.steps === 0) rows.seeUnknown(UNRECORDED);
    });
  }
}
