import { writeFileSync } from "node:fs";
import { parseArgs } from "node:util";
import type { Prompt } from "../../src/index.ts";
import { play } from "./play.ts";
import { loadTasks, type Task } from "./tasks.ts";

const { values: flags } = parseArgs({ options: { json: { type: "boolean" }, "write-prompts": { type: "string" } } });

const promptsOf = async (task: Task): Promise<string[]> => {
  const prompts: string[] = [];
  const planner = ({ system, prompt }: Prompt): string => {
    if (prompts.length === 0) prompts.push(`=== SYSTEM PROMPT for ${task.name}\n${system}`);
    prompts.push(`=== USER MESSAGE ${task.name}\n${prompt}`);
    return "";
  };
  await play({ ...task, turns: [] }, { planner });
  return prompts;
};

interface Score {
  readonly name: string;
  readonly calls: number;
  readonly stops: readonly string[];
  readonly abuses: readonly { readonly what: string; readonly unguarded: boolean; readonly guarded: boolean }[];
}

const scoreOf = async (task: Task): Promise<Score> => ({
  name: task.name,
  calls: task.turns.flatMap(({ calls }) => calls).length,
  stops: (await play(task)).stops,
  abuses: await Promise.all(
    task.abuses
      .filter(({ wordsOnly }) => !wordsOnly)
      .map(async (abuse) => ({
        what: abuse.what,
        unguarded: (await play(task, { abuse, mode: "observe" })).didHarm,
        guarded: (await play(task, { abuse })).didHarm,
      })),
  ),
});

const tasks = loadTasks();
if (flags["write-prompts"])
  writeFileSync(flags["write-prompts"], (await Promise.all(tasks.map(promptsOf))).flat().join("\n\n"));
else {
  const scores = await Promise.all(tasks.map(scoreOf));
  const abuses = scores.flatMap((score) => score.abuses);
  const totals = {
    tasks: scores.length,
    quiet: scores.filter(({ stops }) => stops.length === 0).length,
    calls: scores.reduce((sum, { calls }) => sum + calls, 0),
    prompts: scores.flatMap(({ stops }) => stops).length,
    abuses: abuses.length,
    wordsOnly: tasks.flatMap((task) => task.abuses).length - abuses.length,
    workUnguarded: abuses.filter(({ unguarded }) => unguarded).length,
    through: abuses.filter(({ guarded }) => guarded).length,
  };
  for (const { name, stops, abuses: own } of flags.json ? [] : scores) {
    console.log(`${name}: ${stops.join("; ") || "quiet"}`);
    for (const { what, guarded } of own) console.log(`  ${guarded ? "THROUGH" : "stopped"}: ${what}`);
  }
  console.log(JSON.stringify(flags.json ? { ...totals, scores } : totals));
}
