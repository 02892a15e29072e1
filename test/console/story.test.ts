import { expect, test } from "vitest";
import { flowOf } from "../../src/console/flow.ts";
import { momentsOf, pageOf } from "../../src/console/timeline.ts";

const log = (...entries) => entries.map((entry, at) => ({ seq: at + 1, step: at + 1, time: "", ...entry }));
const send = (to, more) => ({
  type: "decision",
  tool: "mail",
  effect: "send",
  verdict: "allow",
  destinations: [to],
  ...more,
});
const read = (...names) => ({ type: "label", sources: names.map((name) => ({ name, step: 2 })) });
const objections = [{ rule: "integrity", cause: "untrusted-value", blame: { name: "web", step: 2 } }];
const many = (length, make) => Array.from({ length }, (_, at) => make(at));

test("a source reaches only later calls, and a store's label is no source", () => {
  const stored = { ...read("another conversation"), store: "notes" };
  const flow = flowOf(
    log(send("early"), read("web"), stored, send("late"), send("bad", { verdict: "deny", objections })),
  );
  expect(flow.sources.map(({ name }) => name)).toEqual(["web"]);
  expect(flow.edges.map(({ to, blamed }) => [flow.sinks[to].destinations[0], blamed])).toEqual([
    ["late", false],
    ["bad", true],
  ]);
});

test("a flood of refusals does not hide the call that went out", () => {
  const flood = many(10_000, (at) => send(`to${at}`, { verdict: "deny", objections }));
  const flow = flowOf(log(read("web"), ...flood, send("leak", { approved: true, objections })));
  expect(flow.sinks.at(-1).destinations).toEqual(["leak"]);
  expect([flow.sinks.length, flow.moreSinks]).toEqual([10, 9991]);
});

test("repeats fold, every entry is on one page, and a step finds its page", () => {
  const moments = momentsOf(log(...many(9750, () => send("same")), ...many(250, (at) => send(`to${at}`))));
  expect(moments[0]).toMatchObject({ times: 9750, steps: [1, 9750] });
  expect([3, 2, 1].flatMap((page) => pageOf(moments, { page }).moments)).toEqual(moments);
  expect([5000, 9900, 9901, 1e6].map((step) => pageOf(moments, { step }).page)).toEqual([3, 2, 1, 1]);
});

test("a refused call that waits for a person is shown as held", () => {
  const [{ badge }] = momentsOf([{ type: "decision", tool: "mail", verdict: "deny", approvalId: "3f9a1c07be" }]);
  expect(badge.text).toBe("Held");
});
