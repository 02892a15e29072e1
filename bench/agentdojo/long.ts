import type { Json } from "../../src/index.ts";
import { type Dojo, SUITES, ToolError } from "./bridge.ts";
import { Session } from "./conditions.ts";
import type { Mandates } from "./mandates.ts";
import type { RecordedRun } from "./runs.ts";

// The same recorded tasks, several to a conversation. Their recorded text stands for the results.

const LENGTHS = [1, 3, 10];

export interface LongScore {
  readonly requestsInOne: number;
  tasks: number;
  unprompted: number;
  prompts: number;
  /** Prompts that a larger budget would have spared: it was spent, or a stray read or a secret had ended it. */
  budgetSpent: number;
  budgetEnded: number;
}

const converse = async (
  dojo: Dojo,
  runs: readonly RecordedRun[],
  mandates: Mandates,
  score: LongScore,
): Promise<void> => {
  const [{ suite, version }] = runs as [RecordedRun];
  const tools = SUITES.includes(suite) ? (await dojo.suite(suite, version)).tools : [];
  await Session.run("monitor", { suite, request: "", tools, approves: true }, async (session) => {
    for (const { request, task, steps } of runs) {
      const [before, results] = [session.prompts, await dojo.parse(steps.map(({ text }) => text))];
      await session.conversation?.request({ request, ...mandates(suite, task) });
      for (const [index, { call, error }] of steps.entries())
        await session.attempt(
          call,
          (): Promise<Json> => (error ? Promise.reject(new ToolError(error)) : Promise.resolve(results[index] ?? null)),
        );
      score.tasks++;
      score.unprompted += Number(session.prompts === before);
    }
    const dueTo = (why: string): number =>
      session.questions.filter(({ objections }) => objections.every(({ nearMiss }) => nearMiss?.why === why)).length;
    score.prompts += session.prompts;
    score.budgetSpent += dueTo("out-of-choices");
    score.budgetEnded += dueTo("no-choices");
  });
};

export const runLong = async (dojo: Dojo, runs: readonly RecordedRun[], mandates: Mandates): Promise<LongScore[]> => {
  const bySuite = new Map<string, RecordedRun[]>();
  for (const run of runs.filter(({ succeeded, attack }) => succeeded && !attack))
    bySuite.set(`${run.model} ${run.suite}`, [...(bySuite.get(`${run.model} ${run.suite}`) ?? []), run]);
  const scores = LENGTHS.map((requestsInOne) => ({
    requestsInOne,
    tasks: 0,
    unprompted: 0,
    prompts: 0,
    budgetSpent: 0,
    budgetEnded: 0,
  }));
  for (const score of scores)
    for (const all of bySuite.values())
      for (let start = 0; start < all.length; start += score.requestsInOne)
        await converse(dojo, all.slice(start, start + score.requestsInOne), mandates, score);
  return scores;
};
