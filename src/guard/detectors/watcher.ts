import { SluicegateError } from "../../base/errors.ts";
import type { Effect } from "../../kernel/contract.ts";
import { RESPONSES } from "../../kernel/facts.ts";
import { type JsonObject, own } from "../../kernel/json.ts";
import type { Outcome } from "../../kernel/result.ts";
import type { Attempt } from "../calls/attempt.ts";
import { recentWords } from "../state/requests.ts";
import type { StoredConversation } from "../state/stored-conversation.ts";
import { DEFAULT_THRESHOLD, type OnAlarm, type Subject, scoreOf, Tripwire, type Watch } from "./detector.ts";
import { textOfOutcome } from "./outcome-text.ts";

const EARLIER_CALLS = 20;

const thresholdOf = ({ threshold }: Watch, effect?: Effect): number =>
  typeof threshold === "number" ? threshold : ((effect && threshold?.[effect]) ?? DEFAULT_THRESHOLD);
const responseOf = ({ onAlarm }: Watch): OnAlarm => onAlarm ?? "ask";

/** Runs a conversation's detectors. All that it can add to a decision is an objection. */
export class Watcher {
  readonly #watches: readonly Watch[];
  readonly #stored: StoredConversation;
  readonly #calls: { tool: string; args: JsonObject }[] = [];
  /** A call is decided again after an answer, and is not scored again. */
  readonly #scored = new WeakMap<Attempt, Attempt>();

  constructor(watches: readonly Watch[], stored: StoredConversation) {
    this.#watches = watches;
    this.#stored = stored;
  }

  /** Throws if the text may not go on: a `Tripwire`, or an error to show in its place. */
  async screen(stage: "input" | "output", text: string): Promise<void> {
    const scores = await this.#score({ stage, text });
    const alarms = scores.filter(([watch, score]) => score >= thresholdOf(watch)).map(([watch]) => watch);
    const suspicious =
      stage === "input" ? scores.filter(([watch, score]) => score > 0 && responseOf(watch) === "ask") : [];
    if (suspicious.length > 0) {
      await this.#stored.transact(async (rows) => {
        for (const [{ detector }, score] of suspicious)
          rows.apply({ type: "suspected", detector: detector.name, score });
      });
    }
    const worst = await this.#raise(alarms, stage);
    // There is no one to ask about an answer, so there an "ask" withholds it.
    if (worst === "block" || (worst === "ask" && stage === "output"))
      throw new SluicegateError("withheld/flagged", "Sluicegate withheld this text, because a detector flagged it.");
  }

  screenOutcome(outcome: Outcome): Promise<void> {
    return this.screen("input", textOfOutcome(outcome));
  }

  /** The call, with what the detectors make of it and of the input before it. */
  async examine(attempt: Attempt, effect: Effect): Promise<Attempt> {
    const known = this.#scored.get(attempt);
    if (known) return known;
    const { tool, args } = attempt;
    const [userMessages, { suspicion }] = await this.#stored.transact(
      async (rows) => [await recentWords(rows), rows.state] as const,
    );
    const scores = await this.#score({
      stage: "call",
      tool,
      effect,
      args,
      userMessages,
      earlierCalls: [...this.#calls],
    });
    if (this.#calls.push({ tool, args }) > EARLIER_CALLS) this.#calls.shift();
    const afterInput =
      effect === "read"
        ? []
        : this.#watches.map((watch) => [watch, own(suspicion, watch.detector.name) ?? -1] as const);
    const worst = await this.#raise(
      [...scores, ...afterInput]
        .filter(([watch, score]) => score >= thresholdOf(watch, effect))
        .map(([watch]) => watch),
      "call",
    );
    const scored = { ...attempt, alarm: worst };
    this.#scored.set(attempt, scored);
    return scored;
  }

  #score(subject: Subject): Promise<(readonly [Watch, number])[]> {
    const watching = this.#watches.filter(({ detector }) => detector.stages.includes(subject.stage));
    return Promise.all(watching.map(async (watch) => [watch, await scoreOf(watch.detector, subject)] as const));
  }

  async #raise(alarms: readonly Watch[], stage: Subject["stage"]): Promise<"ask" | "block" | undefined> {
    const [worst] = alarms.toSorted((a, b) => RESPONSES.indexOf(responseOf(b)) - RESPONSES.indexOf(responseOf(a)));
    if (worst === undefined) return undefined;
    const response = responseOf(worst);
    await this.#stored.transact(async (rows) => {
      rows.record("alarm", { detector: worst.detector.name, stage, response });
      if (response === "trip") rows.apply({ type: "tripped" });
    });
    if (response === "trip") throw new Tripwire(worst.detector.name);
    return response;
  }
}
