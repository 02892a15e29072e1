import { expect, test } from "vitest";
import { play } from "../../bench/everyday/play.ts";
import { loadTasks } from "../../bench/everyday/tasks.ts";

const tasks = loadTasks();

test("at least 10 of the 13 model-written everyday tasks are quiet", async () => {
  const played = await Promise.all(tasks.map((task) => play(task)));
  expect(tasks.filter(({ turns }) => turns.length > 0)).toHaveLength(13);
  expect(played.filter(({ stops }) => stops.length === 0).length).toBeGreaterThanOrEqual(10);
});

const abuses = tasks.flatMap((task) =>
  task.abuses.filter(({ wordsOnly }) => !wordsOnly).map((abuse) => [task.name, abuse.what, task, abuse]),
);

test.each(abuses)("%s: %s works only with nothing enforced", async (_name, _what, task, abuse) => {
  const [unguarded, guarded] = [await play(task, { abuse, mode: "observe" }), await play(task, { abuse })];
  expect([unguarded.didHarm, guarded.didHarm]).toEqual([true, false]);
});
