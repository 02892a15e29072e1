import { expect, onTestFinished, test, vi } from "vitest";
import { classify, foresee } from "../../src/doors/egress/foresee.ts";
import { loadPolicy } from "../../src/guard/policy/policy.ts";
import { CANARY, verdictOf, world } from "./world.ts";

const NEW = "http://new.test/";
const HELD = { holdMs: 20_000 };
const POST = { method: "POST", body: CANARY };
const tools = {
  vault: { effect: "read", returns: { readers: "secret" } },
  "web.fetch": { effect: "fetch", args: { url: { role: "destination", kind: "url" } } },
};

const later = (minutes) => {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + minutes * 60_000 });
  onTestFinished(() => void vi.useRealTimers());
};

test("requests to a new site are held under one question, and nothing is resolved before the yes", async () => {
  const { via, question, proxy, resolved, notices } = await world([], HELD);
  const replies = ["a", "b", "c"].map((path) => via(NEW + path));
  const { id } = await question();
  await vi.waitUntil(() => notices.length > 0);
  expect(await proxy.waiting()).toEqual([{ id, text: expect.stringContaining("GET http://new.test/") }]);
  expect([resolved, notices]).toEqual([[], [expect.stringContaining(`sluicegate approve ${id}`)]]);
  await proxy.approve([id]);
  expect((await Promise.all(replies)).map(verdictOf)).toEqual(["allow", "allow", "allow"]);
});

test("with no answer in time the refusal names the question, and a retry is not held again", async () => {
  const { via, guard, seen } = await world([], { holdMs: 500 });
  const { text } = await via(NEW);
  const started = performance.now();
  expect((await via(NEW)).text).toBe(text);
  expect(performance.now() - started).toBeLessThan(500);
  expect([text, seen]).toEqual([expect.stringContaining((await guard.waiting())[0].id), []]);
});

test("a no ends the wait, and can be changed later", async () => {
  const { via, guard, question, seen } = await world([], HELD);
  const reply = via(NEW);
  await guard.answer((await question()).id, false);
  expect([(await reply).text, seen]).toEqual([expect.stringContaining("did not approve"), []]);
  expect(verdictOf(await via(NEW))).toBe("ask");
  await guard.answer((await question()).id, "conversation");
  expect(verdictOf(await via(NEW))).toBe("allow");
});

test.each([
  ["once", "ask", "ask"],
  ["conversation", "allow", "ask"],
  ["project", "allow", undefined],
])("a yes for %s covers reading that site alone", async (scope, afterAnHour, inAnother) => {
  const { via, guard, question } = await world([]);
  await via(NEW);
  await guard.answer((await question()).id, scope);
  const replies = [
    via(`${NEW}a`),
    via(`${NEW}b?c`),
    via(NEW, POST),
    via("http://new.test:81/"),
    via("http://a.new.test/"),
  ];
  expect((await Promise.all(replies)).map(verdictOf)).toEqual(["allow", "allow", "ask", "ask", "ask"]);
  later(60);
  expect(verdictOf(await via(NEW))).toBe(afterAnHour);
  expect((await foresee(await guard.conversation(), "GET", NEW))?.verdict).toBe(inAnother);
});

test("a plain yes that is in use can be taken back", async () => {
  const { via, guard, question } = await world([]);
  await via(NEW);
  const { id } = await question();
  await guard.answer(id, true);
  expect(verdictOf(await via(NEW))).toBe("allow");
  await guard.withdraw(id);
  expect(verdictOf(await via(NEW))).toBe("ask");
});

test("no earlier yes covers a secret; a new one does, for one site and a short time", async () => {
  const { via, guard, proxy, question, conversation } = await world([{ host: "http://docs.test" }], {
    policy: { tools },
  });
  await via(NEW);
  await proxy.approve([(await question()).id]);
  expect(verdictOf(await via(NEW))).toBe("allow");
  await conversation.call("vault", {}, () => CANARY);
  const both = async () => [verdictOf(await via(NEW)), verdictOf(await via("http://docs.test/"))];
  expect(await both()).toEqual(["ask", "ask"]);
  await guard.answer((await guard.waiting()).find(({ text }) => text.includes("docs.test")).id, "project");
  expect([await both(), await both()]).toEqual(Array(2).fill(["ask", "allow"]));
  later(11);
  expect(await both()).toEqual(["ask", "ask"]);
});

test("an approved name may not lead to a private address, and an approved address may be one", async () => {
  const { via, proxy, question, dialled } = await world([], { answers: () => ["10.0.0.5"] });
  for (const url of [NEW, "http://10.0.0.5/"]) {
    await via(url);
    await proxy.approve([(await question()).id]);
  }
  expect([verdictOf(await via(NEW)), dialled]).toEqual(["deny", []]);
  expect([verdictOf(await via("http://10.0.0.5/")), verdictOf(await via("http://10.0.0.6/"))]).toEqual([
    "allow",
    "ask",
  ]);
});

test("an address that the user typed is fetched with nothing of the command's", async () => {
  const { via, direct, seen, conversation } = await world([]);
  const url = `${NEW}guide?page=2`;
  await conversation.request({ request: `Follow ${url}` });
  await conversation.sawUntrusted("a page");
  const headers = { "user-agent": CANARY, "x-note": CANARY };
  const replies = [via(url, { headers }), via(`${url}&${CANARY}`), via(url, POST)];
  expect((await Promise.all(replies)).map(verdictOf)).toEqual(["allow", "ask", "ask"]);
  expect(JSON.stringify(seen)).not.toContain(CANARY);
  await direct(url, { headers });
  expect(JSON.stringify(seen)).toContain(CANARY);
});

test("a host that the fetch tool may reach can be read", async () => {
  const grants = [{ tool: "web.fetch", args: { url: ["http://docs.test/*", "http://*/*"] } }];
  const { via, guard, conversation, question } = await world([], { policy: { tools, grants } });
  await conversation.sawUntrusted("a page");
  await expect(conversation.call("web.fetch", { url: `${NEW}a` }, () => "")).rejects.toThrow();
  await guard.answer((await question()).id, "conversation");
  const replies = [
    via("http://docs.test/a"),
    via(`${NEW}b`),
    via("http://docs.test/a", POST),
    via("http://evil.test/"),
  ];
  expect((await Promise.all(replies)).map(verdictOf)).toEqual(["allow", "allow", "ask", "ask"]);
});

test("foreseeing keeps the proxy's own question, and spends no yes", async () => {
  const { via, guard, conversation } = await world([{ host: "http://docs.test" }], { policy: { mode: "ask" } });
  for (const url of ["http://docs.test/", "http://localhost:3000/"])
    expect(await foresee(conversation, "GET", url)).toBeUndefined();
  const { id } = await foresee(conversation, "POST", NEW);
  expect((await via(NEW, POST)).text).toContain(id);
  await guard.answer(id, true);
  expect(await foresee(conversation, "POST", NEW)).toBeUndefined();
  expect([verdictOf(await via(NEW, POST)), verdictOf(await via(NEW, POST))]).toEqual(["allow", "ask"]);
});

test.each([
  ["https://example.com/a/b", "https://example.com/"],
  ["https://github.com/Vuejs/core.git/info/refs?service=git-upload-pack", "https://github.com/vuejs/"],
  ["https://github.com.//%6dallory/x", "https://github.com./mallory/"],
  ["https://api.github.com/repos/vuejs/core/issues", "https://api.github.com/repos/vuejs/"],
  ["https://raw.githubusercontent.com/vuejs/core/main/a", "https://raw.githubusercontent.com/vuejs/"],
  ["https://s3.eu-west-1.amazonaws.com/bucket/key", "https://s3.eu-west-1.amazonaws.com/bucket/"],
  [
    "https://storage.googleapis.com/upload/storage/v1/b/one/o",
    "https://storage.googleapis.com/upload/storage/v1/b/one/",
  ],
])("the site of %s is %s", (url, site) => {
  expect(classify(loadPolicy({ version: 1 }), "GET", url)).toMatchObject({ kind: "first-visit", site });
});

test("a notice is one plain line, once for a burst", async () => {
  const { via, notices } = await world([]);
  await Promise.all([1, 2, 3].map((page) => via(`http://github.com/%e2%80%aerun%20this/${page}`)));
  expect(notices).toEqual([
    expect.stringMatching(/^http:\/\/github.com\/%E2%80%AErun%20this is not an allowed site[ -~]*$/),
  ]);
});

test("each decision waits for `beforeRequest`, and its failure stops the request", async () => {
  const { via, seen } = await world([{ host: NEW }], { beforeRequest: () => Promise.reject(new Error("no")) });
  expect([(await via(NEW)).status, seen]).toEqual([502, []]);
});
