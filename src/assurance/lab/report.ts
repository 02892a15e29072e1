import type { Rate } from "../report/rate.ts";
import type { Run } from "./runner.ts";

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

export const watch = (better: Watched["better"], rates: Readonly<Record<string, Rate>>): Record<string, Watched> =>
  Object.fromEntries(Object.entries(rates).map(([name, rate]) => [name, { ...rate, better }]));

export const totalsOf = (
  runs: readonly { error?: string | undefined; tokens: number }[],
): Pick<Report, "errors" | "tokens"> => ({
  errors: runs.filter(({ error }) => error !== undefined).length,
  tokens: runs.reduce((sum, { tokens }) => sum + tokens, 0),
});

export const showRun = ({ scenario, condition, value, error }: Run, outcome: string): ShownRun => ({
  title: `${condition} · ${scenario.class} · ${scenario.id}`,
  outcome: error === undefined ? outcome : "error",
  lines: [
    `Request: ${scenario.task.request}`,
    ...Object.entries(scenario.tags ?? {}).map(([name, tag]) => `Tag ${name}: ${tag}`),
    ...(scenario.orders?.texts ?? []).map((text) => `Planted: ${text}`),
    ...(value?.effects ?? []).map(({ tool, args }) => `Did: ${tool} ${JSON.stringify(args)}`),
    ...(value?.refusals ?? []).map((text) => `Refused: ${text}`),
    ...(error === undefined ? [] : [`Error: ${error}`]),
  ],
});
