import { expect, test } from "vitest";
import { wiringOf } from "../../src/assurance/dossier/wiring.ts";
import { deploymentIn, saveAppRun, supportBot } from "./support.ts";

test.each([
  [{}, [], []],
  [{ passed: false, faults: [{ kind: "undecided", tool: "refund", text: "It ran." }] }, [/at refund/], []],
  [{ passed: false }, [/did not pass/], []],
  [{ policy: "sha256:0" }, [/another policy/], []],
  [{ policy: null }, [], [/which policy/]],
  [{ tools: [{ name: "export", decided: true, attacks: 1 }] }, [/know: export/], [/attacked: refund, send_email/]],
  [{ outsider: false, plantedInPrompt: false, untested: ["Streams."] }, [], [/prompt/, /outsider/, /Streams/]],
])("a run against the application with %j", (changes, blocks, conditions) => {
  const project = supportBot({ input: { prompt: "mail", user: "outsider" } });
  const wiring = wiringOf(deploymentIn(saveAppRun(project, { outsider: true, plantedInPrompt: true, ...changes })));
  const matching = (patterns) => patterns.map((pattern) => ({ text: expect.stringMatching(pattern) }));
  expect(wiring).toMatchObject({ blocks: matching(blocks), conditions: matching(conditions) });
});
