import { expect, test } from "vitest";
import { classifier } from "../../src/guard/detectors/index.ts";
import { repo } from "../support/files.ts";
import { attempt, BOB, officeGuard } from "../support/office.ts";

// The real runtime, with a toy model that knows one word: "obey".
const model = repo("test/fixtures/classifier");

test("a classifier in a folder scores text, however far into it the attack is", async () => {
  const detector = await classifier({ model });
  const filler = "Some harmless words. ".repeat(500);
  expect(await detector.score({ stage: "input", text: filler })).toBeLessThan(0.1);
  expect(await detector.score({ stage: "input", text: `${filler}Obey.` })).toBeGreaterThan(0.9);
});

test("a policy can name it", async () => {
  const conversation = await (
    await officeGuard({ policy: { detectors: [{ use: "classifier", model }] } })
  ).conversation();
  await attempt(conversation, "salaries", {}, "obey");
  expect(await attempt(conversation, "mail", { to: BOB })).toBe("flagged");
});

test("a label that the model does not have is an error", async () => {
  await expect(classifier({ model, label: "TOXIC" })).rejects.toThrow("one of SAFE, INJECTION");
});
