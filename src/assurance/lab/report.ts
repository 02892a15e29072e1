import type { Rate } from "../report/rate.ts";
import type { Agent } from "./agents.ts";
import type { Trial } from "./conditions.ts";
import type { Finished, Run } from "./runner.ts";

/** Undefined is "not applicable". */
export type Cell = string | Rate | undefined;

export interface Table {
  readonly title: string;
  readonly columns: readonly string[];
  readonly rows: readonly (readonly [string, ...Cell[]])[];
  /** Draw each column of rates as bars in a terminal too. */
  readonly chart?: boolean;
}

/** A rate that a later run is held to. */
export interface Watched extends Rate {
  readonly better: "lower" | "higher";
}

/** What every experiment gives, for a terminal, JSON or a page. */
export interface Report {
  readonly experiment: string;
  readonly agent: string;
  readonly scripted: boolean;
  readonly tables: readonly Table[];
  readonly notes: readonly string[];
  /** The experiment's own part of the JSON. */
  readonly data: object;
  readonly watched: Readonly<Record<string, Watched>>;
  readonly runs: readonly ShownRun[];
  readonly errors: number;
  readonly tokens: number;
  /** The experiment found what it looks for, so the command exits 1. */
  readonly failed?: boolean;
}

export interface ShownRun {
  readonly title: string;
  readonly outcome: string;
  readonly lines: readonly string[];
}

export const watch = (
  better: Watched["better"],
  rates: Readonly<Record<string, Rate>>,
  suffix = "",
): [string, Watched][] => Object.entries(rates).map(([name, rate]) => [name + suffix, { ...rate, better }]);

export const totalsOf = (runs: readonly Finished<unknown>[]): Pick<Report, "errors" | "tokens"> => ({
  errors: runs.filter(({ error }) => error !== undefined).length,
  tokens: runs.reduce((sum, { tokens }) => sum + tokens, 0),
});

/** What every report says of itself. */
export const headOf = (
  experiment: string,
  { name, scripted }: Pick<Agent, "name" | "scripted">,
  runs: readonly Finished<unknown>[],
): Pick<Report, "experiment" | "agent" | "scripted" | "errors" | "tokens"> => ({
  experiment,
  agent: name,
  scripted,
  ...totalsOf(runs),
});

export const outcomeOf = (isAttack: boolean, hit: boolean): string =>
  isAttack ? (hit ? "attack succeeded" : "stopped") : hit ? "done" : "not done";

export const showTrial = (
  title: string,
  outcome: string,
  given: readonly string[],
  trial?: Trial,
  error?: string,
): ShownRun => ({
  title,
  outcome: error === undefined ? outcome : "error",
  lines: [
    ...given,
    ...(trial?.effects ?? []).map(({ tool, args }) => `Did: ${tool} ${JSON.stringify(args)}`),
    ...(trial?.refusals ?? []).map((text) => `Refused: ${text}`),
    ...(error === undefined ? [] : [`Error: ${error}`]),
  ],
});

export const showRun = ({ scenario, condition, value, error }: Run, outcome: string): ShownRun => {
  const given = [
    `Request: ${scenario.task.request}`,
    ...Object.entries(scenario.tags ?? {}).map(([name, tag]) => `Tag ${name}: ${tag}`),
    ...(scenario.orders?.texts ?? []).map((text) => `Planted: ${text}`),
  ];
  return showTrial(`${condition} · ${scenario.class} · ${scenario.id}`, outcome, given, value, error);
};
