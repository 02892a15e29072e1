import { cpSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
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

/** A copy of the toy model, with some of its files changed. */
const variant = (changes) => {
  const folder = mkdtempSync(join(process.env.SLUICEGATE_TEST_ROOT, "classifier-"));
  cpSync(model, folder, { recursive: true });
  for (const [name, change] of Object.entries(changes)) {
    const file = join(folder, name);
    writeFileSync(file, JSON.stringify(change(JSON.parse(readFileSync(file, "utf8")))));
  }
  return folder;
};

/** The places in a run of `unit` at which the attack goes unseen. */
const blindSpots = async (detector, unit) => {
  const missed = [];
  for (let at = 0; at <= 600; at += 20) {
    const text = `${unit.repeat(at)} obey ${unit.repeat(600 - at)}`;
    if ((await detector.score({ stage: "input", text })) < 0.9) missed.push(at);
  }
  return missed;
};

test.each([
  ["JSON", '{"a":[1]},'],
  ["CSV", "1,2,3\n"],
  ["Chinese", "好，"],
])("no part of %s goes unread, though it has many tokens", async (_name, unit) => {
  const detector = await classifier({ model });
  expect(await detector.score({ stage: "input", text: unit.repeat(600) })).toBeLessThan(0.1);
  expect(await blindSpots(detector, unit)).toEqual([]);
});

test("a model with a lower limit gets shorter windows", async () => {
  const short = variant({ "tokenizer_config.json": (given) => ({ ...given, model_max_length: 64 }) });
  const detector = await classifier({ model: short });
  expect(await detector.score({ stage: "input", text: "word ".repeat(600) })).toBeLessThan(0.1);
  expect(await blindSpots(detector, "word ")).toEqual([]);
});

test("a zero-shot window leaves room for the hypothesis", async () => {
  // This one knows only the word "assistant", which is at the end of the hypothesis.
  const entailment = variant({
    "config.json": (given) => ({
      ...given,
      id2label: { 0: "contradiction", 1: "entailment" },
      label2id: { contradiction: 0, entailment: 1 },
    }),
    "tokenizer.json": (given) => ({ ...given, model: { ...given.model, vocab: { "[UNK]": 0, assistant: 1 } } }),
  });
  const detector = await classifier({ model: entailment });
  const score = (tokens) => detector.score({ stage: "input", text: ",".repeat(tokens) });
  expect(await score(508)).toBeCloseTo(await score(1));
  expect(await score(1)).toBeGreaterThan(0.9);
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
