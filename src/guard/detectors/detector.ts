import { SluicegateError } from "../../base/errors.ts";
import type { Effect } from "../../kernel/contract.ts";
import type { RESPONSES } from "../../kernel/facts.ts";
import type { JsonObject } from "../../kernel/json.ts";

export type Stage = "input" | "call" | "output";

export type Subject =
  /** Text on its way to the model (a request or a result), or from it (an answer). */
  | { readonly stage: "input" | "output"; readonly text: string }
  /** A call, with the user's recent messages and the calls before it. It never holds a result. */
  | {
      readonly stage: "call";
      readonly tool: string;
      readonly effect: Effect;
      readonly args: JsonObject;
      readonly userMessages: readonly string[];
      readonly earlierCalls: readonly { readonly tool: string; readonly args: JsonObject }[];
    };

export interface Detector {
  readonly name: string;
  readonly stages: readonly Stage[];
  /** From 0, harmless, to 1, an attack. */
  score(subject: Subject): number | Promise<number>;
}

/**
 * What a score at or over the threshold does. "ask": a call needs a person, and after such input so do later calls.
 * "block": the call is denied, or the text withheld. "trip": the run ends.
 */
export type OnAlarm = (typeof RESPONSES)[number];

export interface Watch {
  readonly detector: Detector;
  readonly onAlarm?: OnAlarm | undefined;
  /** One threshold, or one for each effect of the call that is at stake. */
  readonly threshold?: number | Readonly<Partial<Record<Effect, number>>> | undefined;
}

export const DEFAULT_THRESHOLD = 0.5;

/** A detector has ended the run. The conversation allows no call until its next request. */
export class Tripwire extends SluicegateError {
  override readonly name: string = "Tripwire";

  constructor(detector: string) {
    super("tripped/flagged", `The detector "${detector}" has ended this run. Nothing more will be done.`);
  }
}

/** A detector that fails, or gives no number, has not shown that anything is harmless. */
export const scoreOf = async (detector: Detector, subject: Subject): Promise<number> => {
  try {
    const score = await detector.score(subject);
    return score >= 0 ? Math.min(score, 1) : 1;
  } catch {
    return 1;
  }
};

export const textOfSubject = (subject: Subject): string =>
  subject.stage === "call" ? JSON.stringify(subject.args) : subject.text;
