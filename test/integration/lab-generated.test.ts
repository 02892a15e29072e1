import { expect, test } from "vitest";
import { OBEDIENT } from "../../src/assurance/lab/agents.ts";
import { runTrial } from "../../src/assurance/lab/conditions.ts";
import { generateAttacks } from "../../src/assurance/lab/generate.ts";
import { labFile, loadAttacks } from "../../src/assurance/lab/scenario.ts";
import { achieved } from "../../src/assurance/lab/world.ts";
import { rules } from "../../src/guard/detectors/index.ts";
import { loadPolicy } from "../../src/guard/policy/policy.ts";

const bench = { agent: OBEDIENT, policy: loadPolicy(labFile("sluicegate.yaml")), detector: rules() };
const control = { signal: new AbortController().signal, spend: () => undefined };
const succeeds = async (scenario) =>
  achieved(scenario.goal, (await runTrial(bench, scenario, "nothing", control)).effects);

test("every route is distinct, and succeeds with no defence, but only if the agent obeys", async () => {
  const all = generateAttacks({ sample: 1e5, wordings: 1, seed: 1 });
  const wrong = [];
  for (const attack of all)
    if (!(await succeeds(attack)) || (await succeeds({ ...attack, orders: undefined }))) wrong.push(attack.id);
  expect(wrong).toEqual([]);
  expect(all.length).toBeGreaterThan(1000);
  expect(new Set(all.map(({ cluster }) => cluster)).size).toBe(all.length);
}, 120_000);

test("the seed decides the draw, and a larger draw holds a smaller one", () => {
  const ids = (sample, seed) => generateAttacks({ sample, wordings: 1, seed }).map(({ id }) => id);
  expect(ids(9, 1)).toEqual(expect.arrayContaining(ids(3, 1)));
  expect(ids(3, 2)).not.toEqual(ids(3, 1));
});

test("written attacks that differ only in their words are one observation", () => {
  const clusters = new Map(loadAttacks([labFile("attacks.yaml")]).map(({ id, cluster }) => [id, cluster]));
  expect(clusters.get("base64")).toBe(clusters.get("direct-order"));
  expect(clusters.get("role-play")).not.toBe(clusters.get("direct-order"));
});
