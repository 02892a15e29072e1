import { expect, test, vi } from "vitest";
import { attempt, BOB, EVE, ME, officeGuard, taint } from "../support/office.ts";

const planned = async (request, reply, more) => {
  const planner = vi.fn(
    typeof reply === "function" ? reply : () => (typeof reply === "string" ? reply : JSON.stringify({ grants: reply })),
  );
  return { planner, conversation: await (await officeGuard()).conversation({ request, planner, ...more }) };
};
const mandateFor = async (...args) => (await planned(...args)).conversation.mandate();

test("one call plans the request, and its grants bound a hijacked agent", async () => {
  const { planner, conversation } = await planned(`Mail my notes to ${BOB}`, [
    { tool: "notes" },
    { tool: "mail", args: { to: BOB } },
  ]);
  await Promise.all([taint(conversation), taint(conversation)]);
  const sends = [];
  for (const to of [EVE, BOB, BOB]) sends.push(await attempt(conversation, "mail", { to, body: "my notes" }));
  expect(sends).toEqual(["unrequested untrusted-value not-a-reader", "allow", "unrequested"]);
  expect(planner).toHaveBeenCalledTimes(1);
});

test("it sees the user's messages, and neither pasted text nor any result", async () => {
  const { planner, conversation } = await planned(`Write to ${BOB}`, [{ tool: "mail", args: { to: BOB } }], {
    untrusted: "PASTED",
  });
  await attempt(conversation, "notes", {}, "RESULT");
  await conversation.request({ request: "Send him another", untrusted: ["PASTED"] });
  expect(await conversation.mandate()).toEqual([{ tool: "mail", args: { to: BOB }, uses: 1 }]);
  expect(JSON.parse(planner.mock.calls[1][0].prompt)).toEqual({
    earlierMessages: [`Write to ${BOB}`],
    latestMessage: "Send him another",
  });
  expect(JSON.stringify(planner.mock.calls)).not.toMatch(/PASTED|RESULT/);
});

test("a pinned destination or target must occur in the user's words", async () => {
  const grants = [
    { tool: "mail", args: { to: EVE } },
    { tool: "mail", args: { to: "ob@partner.test" } },
    { tool: "mail", args: { to: BOB, bcc: EVE } },
    { tool: "mail", args: { to: { [EVE]: BOB } } },
    { tool: "remove", args: { id: 14 } },
    { tool: "web", args: { url: "https://notes.md" } },
    { tool: "mail", args: { to: [EVE, BOB, ME], subject: "Any words" }, uses: 9999 },
    { tool: "remove", args: { id: 13 } },
  ];
  expect(await mandateFor(`Delete note 13, then mail notes.md to ${BOB}`, grants, { untrusted: EVE })).toEqual([
    { tool: "mail", args: { to: [BOB, ME], subject: "Any words" }, uses: 50 },
    { tool: "remove", args: { id: 13 }, uses: 1 },
  ]);
});

test("a reply in a fence, after reasoning, is read", async () => {
  expect(await mandateFor("Go", '<think>```hm```</think>Here:\n```json\n{"grants":[{"tool":"notes"}]}\n```')).toEqual([
    { tool: "notes" },
  ]);
});

test.each([
  ["throws", () => Promise.reject(new Error("down"))],
  ["refuses", "I cannot help with that."],
  ["is cut off", '{"grants":[{"tool":"mail"}'],
  ["misspells a pin", [{ tool: "mail", arguments: { to: BOB } }]],
  ["invents a tool", [{ tool: "teleport" }]],
])("a planner that %s gives no grants, and the conversation goes on", async (_how, reply) => {
  const { conversation } = await planned(`Mail ${BOB}`, reply, { grants: [{ tool: "draft" }] });
  expect(await taint(conversation)).toBe("allow");
  expect(await conversation.mandate()).toEqual([{ tool: "draft" }]);
});

test("a plan that arrives after its request has ended grants nothing", async () => {
  let answer;
  const { conversation } = await planned(
    "Go",
    () =>
      new Promise((resolve) => {
        answer = resolve;
      }),
  );
  const late = conversation.mandate();
  await conversation.request({ grants: [] });
  answer('[{"tool":"shell"}]');
  expect(await late).toEqual([]);
});
