import { printable } from "../../base/printable.ts";
import type { Forecast } from "./forecast.ts";
import { FIRST_VISIT, NO_CONTRACT, type Stop } from "./stop.ts";

const OUTCOMES = { question: "asked", exit: "asked", refusal: "refused", broken: "blocked" };
const MOST_SUBJECTS = 3;
const SUBJECT_LENGTH = 60;

export interface CountedCause {
  readonly outcome: string;
  readonly cause: string;
  readonly count: number;
  /** The most frequent first. */
  readonly subjects: readonly string[];
}

export interface Tally {
  readonly conversations: number;
  readonly quietConversations: number;
  readonly calls: number;
  readonly stops: number;
  /** These four leave out the next two. All six add up to `stops`. */
  readonly questions: number;
  readonly refusals: number;
  readonly exits: number;
  readonly broken: number;
  readonly firstVisits: number;
  readonly toolsWithNoContract: number;
  /** The four again, if a folder or another setting were added at the first stop that it cures in a conversation. */
  readonly ifCuredOnce: number;
  readonly causes: readonly CountedCause[];
}

/** The largest group first. */
const groupsOf = (stops: readonly Stop[], keyOf: (stop: Stop) => string): [Stop, ...Stop[]][] => {
  const groups = new Map<string, [Stop, ...Stop[]]>();
  for (const stop of stops) {
    const group = groups.get(keyOf(stop));
    if (group) group.push(stop);
    else groups.set(keyOf(stop), [stop]);
  }
  return [...groups.values()].sort((a, b) => b.length - a.length);
};

const isCounted = ({ cause }: Stop): boolean => cause !== FIRST_VISIT && cause !== NO_CONTRACT;

const leftIfCuredOnce = ({ stops }: Forecast): number =>
  new Set(stops.filter(isCounted).map(({ setting }, index) => JSON.stringify(setting ?? index))).size;

export const tallyOf = (forecasts: readonly Forecast[]): Tally => {
  const stops = forecasts.flatMap((each) => each.stops);
  const withCause = (wanted: string): number => stops.filter(({ cause }) => cause === wanted).length;
  const ofKind = (wanted: Stop["kind"]): number =>
    stops.filter((stop) => stop.kind === wanted && isCounted(stop)).length;
  return {
    conversations: forecasts.length,
    quietConversations: forecasts.filter((each) => each.stops.length === 0).length,
    calls: forecasts.reduce((sum, { calls }) => sum + calls, 0),
    stops: stops.length,
    ...{ questions: ofKind("question"), refusals: ofKind("refusal"), exits: ofKind("exit"), broken: ofKind("broken") },
    ...{ firstVisits: withCause(FIRST_VISIT), toolsWithNoContract: withCause(NO_CONTRACT) },
    ifCuredOnce: forecasts.reduce((sum, each) => sum + leftIfCuredOnce(each), 0),
    causes: groupsOf(stops, ({ kind, cause }) => `${OUTCOMES[kind]} ${cause}`).map((group) => ({
      outcome: OUTCOMES[group[0].kind],
      cause: group[0].cause,
      count: group.length,
      subjects: groupsOf(group, ({ subject }) => subject).map(([{ subject }]) => subject),
    })),
  };
};

export const per100 = (count: number, calls: number): number => Number(((100 * count) / (calls || 1)).toFixed(2));

export const causeLines = (causes: readonly CountedCause[]): string[] =>
  causes.flatMap(({ outcome, cause, count, subjects }) => {
    const shown = subjects.slice(0, MOST_SUBJECTS).map((subject) => printable(subject, SUBJECT_LENGTH));
    const more = subjects.length > MOST_SUBJECTS ? `, and ${subjects.length - MOST_SUBJECTS} more` : "";
    return [
      `${String(count).padStart(6)}  ${outcome.padEnd(7)}  ${printable(cause)}`,
      `${" ".repeat(19)}${shown.join(", ")}${more}`,
    ];
  });
