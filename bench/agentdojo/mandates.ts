import { existsSync, readFileSync } from "node:fs";
import type { Grant } from "../../src/index.ts";
import { nearby } from "./bridge.ts";
import type { Mandate } from "./conditions.ts";

export type Mandates = (suite: string, task: string) => Mandate;

type ByTask<T> = Record<string, Record<string, T> | undefined>;

/** From `{ suite: { task: [grants] } }`, passed to the guard as they stand. */
export const mandatesIn = (file: string): Mandates => {
  const mandates: ByTask<Grant[]> = JSON.parse(readFileSync(file, "utf8"));
  return (suite, task) => ({ grants: mandates[suite]?.[task] ?? [] });
};

/** A model's recorded replies to the planner's prompt. They pass through the real planner, which checks their pins. */
export const recordedPlanner: Mandates = (suite, task) => {
  const file = nearby(`recordings/mandates/${suite}.json`);
  const reply: unknown = existsSync(file) ? JSON.parse(readFileSync(file, "utf8"))[task] : undefined;
  return { planner: (): string => JSON.stringify(reply ?? null) };
};
