import fc from "fast-check";
import { expect, onTestFinished, test, vi } from "vitest";
import { Transaction } from "../../src/guard/store/transaction.ts";
import { createGuard } from "../../src/index.ts";

const opened = async (options) => {
  const guard = await createGuard({ policy: { version: 1 }, home: ":memory:" });
  onTestFinished(() => guard.close());
  return { guard, conversation: await guard.conversation(options) };
};

test("a history taints exactly when it holds a text that is not on record, in any order and whoever it names", async () => {
  const { guard } = await opened();
  const pieces = fc.record({
    from: fc.constantFrom("system", "user", "model", "tool"),
    text: fc.constantFrom(..."abcd"),
  });
  const property = fc.asyncProperty(
    fc.subarray([..."abcd"]),
    fc.array(fc.array(pieces, { maxLength: 2 }), { maxLength: 4 }),
    async (recorded, history) => {
      const { id, door } = await guard.conversation();
      await door.history.record(recorded);
      const resumed = await guard.conversation({ id });
      await resumed.door.history.review(history, false);
      expect((await resumed.label()).sources.length > 0).toBe(
        history.flat().some(({ text }) => !recorded.includes(text)),
      );
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test("a review looks up only what is new", async () => {
  const { guard, conversation } = await opened();
  const turns = Array.from({ length: 500 }, (_each, index) => [{ from: "tool", text: `Result ${index}` }]);
  await conversation.door.history.replied(turns.map(([{ text }]) => text));
  const { history } = (await guard.conversation({ id: conversation.id })).door;
  await history.review(turns.slice(0, -1));
  const lookUp = vi.spyOn(Transaction.prototype, "getMany");
  await history.review(turns);
  expect(lookUp.mock.calls.map(([, keys]) => keys.length)).toEqual([1]);
});

test("structured output stays JSON and is defused alike, however it is split", async () => {
  const { conversation } = await opened({ untrusted: "x" });
  const text = fc.array(fc.constantFrom("![a](https://evil.test/d)", '"', "\\", "\n", "é😀", " ", "word"), {
    maxLength: 5,
  });
  const property = fc.asyncProperty(text, fc.integer({ min: 1, max: 9 }), async (words, size) => {
    const json = JSON.stringify({ list: [words.join(""), -1.5e21, null] }).replaceAll("evil", "\\u0065vil");
    const defuser = conversation.door.answers.jsonDefuser();
    let shown = "";
    for (let at = 0; at < json.length; at += size) shown += await defuser.push(json.slice(at, at + size));
    shown += await defuser.endPart();
    expect(JSON.parse(shown)).toEqual({ list: [await conversation.defuse(words.join("")), -1.5e21, null] });
  });
  await fc.assert(property, { seed: 1, numRuns: 60 });
});
