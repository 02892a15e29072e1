import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Refusal } from "../../src/guard/approvals/refusal.ts";
import { permitFrom } from "../../src/guard/door.ts";
import { subscribe } from "../../src/guard/monitoring/events.ts";
import { freeze } from "../../src/guard/records/freeze.ts";
import { outcomeOfToolResult } from "../../src/guard/tools/outcome.ts";
import { PUBLIC, secret, untrusted } from "../../src/kernel/label.ts";
import { attempt, BOB, EVE, ME, taint } from "../support/office.ts";
import { withRows } from "../support/store.ts";
import { opened } from "./support.ts";

const LEAK = { tool: "mail", args: { to: EVE, body: "text" } };
const TO_ME = { tool: "mail", args: { to: ME } };
const PAGE = { name: "page", step: 1 };
const CREDENTIAL = "fake5b8d03e6f1a9427c";

const hijacked = async (...given) => {
  const world = await opened(...given);
  await taint(world.conversation);
  return world;
};
const withCredential = () => {
  vi.stubEnv("SHOP_API_KEY", CREDENTIAL);
  onTestFinished(() => vi.unstubAllEnvs());
};

describe("settling an approval", () => {
  test.each([
    ["ask-now", "ask", 0],
    ["ask-later", "ask", 1],
    ["refuse-with-id", "deny", 1],
    ["deny", "deny", 0],
    ["framework-approved", "deny", 0],
    [{ answer: undefined }, "deny", 0],
    [{ answer: "once" }, "allow", 0],
  ])("%j gives %s, and leaves %i waiting", async (asking, verdict, count) => {
    const { guard, door, logged } = await hijacked();
    const ruling = await door.decide(LEAK, asking);
    const waiting = await guard.waiting();
    expect([ruling.verdict, (await logged()).at(-1).verdict, waiting.length]).toEqual([verdict, verdict, count]);
    expect(ruling.id ?? ruling.refusal?.approvalId).toBe(waiting[0]?.id);
    if (verdict !== "allow")
      expect(() => permitFrom(ruling)).toThrow(count ? `approve ${waiting[0].id}` : "call to mail");
    if (verdict === "ask") expect(() => permitFrom(ruling)).toThrow(Refusal);
  });

  test("a yes holds at its own server, and a no at every one", async () => {
    const { guard, door } = await hijacked();
    const at = (server) => door.decide({ ...LEAK, server }, "refuse-with-id");
    await guard.answer((await at("a")).refusal.approvalId, "once");
    const [other, own] = [await at("b"), await at("a")];
    expect([other.verdict, own.verdict]).toEqual(["deny", "allow"]);
    await guard.answer(other.refusal.approvalId, false);
    await guard.answer(
      (await door.decide({ ...LEAK, args: { ...LEAK.args, body: "more" } }, "ask-later")).id,
      "project",
    );
    expect((await at("a")).verdict).toBe("deny");
  });

  test("a yes given in a framework is logged with its question, and one given at once with its call", async () => {
    const { door, logged } = await hijacked();
    const { id } = await door.decide(LEAK, "ask-later");
    await door.decide(LEAK, "framework-approved");
    expect(await logged("approval")).toMatchObject([{ answer: "once", id }]);
    await door.decide(LEAK, { answer: undefined });
    expect((await logged()).at(-1).declined).toBe(true);
    await door.decide(LEAK, { answer: "once" });
    expect((await logged()).at(-1).approved).toBe(true);
  });

  test("no yes lifts a denial", async () => {
    const { door } = await hijacked({ deny: ["mail"] });
    expect((await door.decide(LEAK, { answer: "once" })).verdict).toBe("deny");
  });

  test("a no stands although the call has become allowed, and is told to the model", async () => {
    const { door, logged } = await opened();
    const { refusal } = await door.decide(TO_ME, { answer: undefined });
    expect(refusal.message).toMatch(/did not approve[\s\S]*use draft instead/);
    expect([await logged(), await logged("approval")]).toMatchObject([[{ declined: true }], [{ answer: "no" }]]);
  });

  test("a question says what will happen, and is kept once", async () => {
    const { guard, door, logged } = await hijacked();
    const first = await door.decide(LEAK, "ask-later");
    const scopes = ["once", "conversation", "project"];
    expect(first).toMatchObject({ askedBefore: false, question: { ...LEAK, destinations: [EVE], scopes } });
    expect(await door.decide(LEAK, "ask-later")).toMatchObject({ askedBefore: true, id: first.id });
    expect(JSON.stringify(await logged())).not.toContain("The agent wants");
    await door.decide(LEAK, { answer: undefined });
    expect(await guard.waiting()).toEqual([]);
  });

  test("a yes is for the exact call, once, and a preview leaves it", async () => {
    const { guard, door, logged } = await hijacked();
    const { id } = await door.preview(LEAK);
    await guard.answer(id, true);
    expect((await door.preview(LEAK)).verdict).toBe("ask");
    expect((await door.decide({ ...LEAK, args: { to: EVE, body: "more" } }, "ask-now")).verdict).toBe("ask");
    expect((await door.decide(LEAK, "deny")).verdict).toBe("deny");
    expect((await door.replay(LEAK)).decision.verdict).toBe("ask");
    expect(await door.decide(LEAK, "ask-now")).toMatchObject({ verdict: "allow", permit: { stray: false } });
    expect((await logged()).at(-1)).toMatchObject({ approved: true, approvalId: id });
    expect(await logged("approval")).toHaveLength(1);
    expect((await door.decide(LEAK, "ask-now")).verdict).toBe("ask");
  });

  test("a framework's yes counts for the call id that was asked about", async () => {
    const { door, logged } = await hijacked();
    await door.decide({ ...LEAK, callId: "a" }, "ask-later");
    const verdicts = [];
    for (const callId of ["b", "a", "a"])
      verdicts.push((await door.decide({ ...LEAK, callId }, "framework-approved")).verdict);
    expect([verdicts, await logged("approval")]).toMatchObject([["deny", "allow", "deny"], [{ answer: "once" }]]);
  });

  test.each([
    ["a secret", {}, { ...LEAK, also: secret(PAGE) }],
    ["a confirmation", {}, { ...LEAK, confirm: true }],
    ["a detector", {}, { ...LEAK, alarm: "ask" }],
    ["ask mode", { mode: "ask" }, LEAK],
    ["a value with no role", {}, { tool: "mail", args: { to: EVE, other: BOB } }],
    [
      "everyone",
      { tools: { cast: { effect: "write", args: { to: "destination" } } } },
      { tool: "cast", args: { to: EVE } },
    ],
    ["a file that runs later", {}, { tool: "put", args: { to: EVE, path: "AGENTS.md" }, toolFolder: null }],
  ])("a yes cannot stand for %s", async (_name, policy, call) => {
    const put = { effect: "send", args: { to: "destination", path: "target" } };
    const { door } = await hijacked({ tools: { put }, ...policy });
    expect((await door.decide(call, "ask-now")).question.scopes).toEqual(["once"]);
  });

  test.each(["ask-now", "ask-later"])("monitoring hears how long an answer to %s took", async (asking) => {
    const { guard, door } = await hijacked();
    const events = [];
    subscribe(guard.home.store, (event) => events.push(event));
    await door.decide(LEAK, asking);
    await door.decide(LEAK, { answer: "once" });
    await door.decide({ tool: "made-up", args: {} }, "deny");
    await door.decide({ tool: "known", args: {}, fallback: guard.policy.contracts.get("notes") }, "deny");
    expect(events.filter(({ type }) => type !== "alert")).toMatchObject([
      { verdict: "ask", tool: "mail", approved: false },
      { type: "answer", seconds: expect.any(Number) },
      { verdict: "allow", approved: true },
      { tool: undefined },
      { tool: "known" },
    ]);
  });
});

describe("recording", () => {
  const ONCE = { grants: [{ tool: "mail", args: { to: ME }, uses: 1 }] };

  test("only a call that is made spends a grant", async () => {
    const { door, logged } = await hijacked({}, ONCE);
    expect(await door.preview(TO_ME)).toEqual({ verdict: "allow" });
    expect(await logged()).toHaveLength(1);
    await door.decide({ ...TO_ME, confirm: true }, "deny");
    await door.replay({ ...TO_ME, confirm: true });
    await door.preview({ ...TO_ME, confirm: true });
    expect((await door.replay(TO_ME)).decision.verdict).toBe("allow");
    expect((await door.decide(TO_ME, "deny")).verdict).toBe("deny");
    expect((await logged()).map(({ verdict }) => verdict).join()).toBe("allow,deny,deny,ask,allow,deny");
  });

  test("grants are counted apart, and a token's too", async () => {
    const { guard, logged } = await opened();
    const grants = [{ tool: "notes" }, { tool: "draft", uses: 1 }, { tool: "mail", uses: 2 }];
    const token = await guard.tokens.issue({ subject: ME, grants, expires: "1h" });
    const conversation = await guard.conversation({ token, grants: [{ tool: "draft", uses: 1 }, ...ONCE.grants] });
    await taint(conversation);
    const calls = [
      ["draft", {}],
      ["mail", { to: ME }],
      ["mail", { to: ME }],
      ["draft", {}],
    ];
    const verdicts = [];
    for (const call of calls) verdicts.push(await attempt(conversation, ...call));
    expect((await logged()).at(-1).token).toBe((await guard.tokens.verify(token)).id);
    expect(verdicts).toEqual(["allow", "allow", "unrequested", "token-spent"]);
  });

  test("a worker spends the user's mandate, and can be frozen alone", async () => {
    const { guard, conversation, logged } = await hijacked({}, ONCE);
    const worker = (await conversation.delegate({ task: "Go", grants: [{ tool: "mail" }] })).conversation;
    expect(await attempt(worker, "mail", { to: ME })).toBe("allow");
    expect((await logged()).at(-1).token).toBe((await logged("token")).at(-1).token);
    expect(await attempt(conversation, "mail", { to: ME })).toBe("unrequested");
    await freeze(guard.home, { conversation: worker.id });
    expect([await attempt(worker, "notes", {}), await attempt(conversation, "notes", {})]).toEqual(["frozen", "allow"]);
  });

  test("a detector that trips ends the request for the user's workers too", async () => {
    const { guard } = await opened();
    const detector = { name: "d", stages: ["output"], score: () => 1 };
    const tripping = new guard.constructor(guard.policy, {
      home: guard.home,
      workspace: { root: "." },
      watches: [{ detector, onAlarm: "trip" }],
    });
    const conversation = await tripping.conversation({ request: "Go" });
    const worker = await conversation.delegate({ task: "Go", grants: [{ tool: "notes" }], expires: "1h" });
    await expect(conversation.defuse("text")).rejects.toThrow();
    expect(await attempt(worker.conversation, "notes", {})).toBe("tripped");
  });

  test.each([
    ["made", (door, call) => door.decide(call, { answer: "once" }), false],
    ["replayed", (door, call) => door.replay(call), false],
    ["refused", (door, call) => door.decide(call, "deny"), true],
  ])("a write that is %s leaves its store trusted: %3$s", async (_name, make, trusted) => {
    const read = { effect: "read", returns: { trust: "trusted" } };
    const { guard, door } = await hijacked({ tools: { read } });
    await make(door, { tool: "draft", args: { text: "x" } });
    const next = await guard.conversation();
    await attempt(next, "read", {});
    expect((await next.label()).sources.length === 0).toBe(trusted);
  });

  test("a mail is kept only if it may hold a secret", async () => {
    const { conversation, logged } = await opened();
    await attempt(conversation, "mail", { to: ME });
    expect(await logged("label")).toEqual([]);
    await attempt(conversation, "vault", {});
    await attempt(conversation, "mail", { to: ME });
    expect((await logged("label")).at(-1)).toMatchObject({ store: "default", secret: true });
  });

  test("sharing a document adds to who will see later changes to it, if its readers were known", async () => {
    const { conversation, door } = await opened();
    await attempt(conversation, "docs", {}, [{ id: "d", owner: ME, shared: {} }]);
    const seenBy = async (id) =>
      (await door.replay({ tool: "append", args: { id } })).decision.destinations.map(({ party }) => party);
    for (const id of ["d", "unknown"])
      await door.decide({ tool: "share", args: { id, with: BOB } }, { answer: "once" });
    await door.decide({ tool: "share", args: { id: "d" } }, { answer: "once" });
    expect([await seenBy("d"), await seenBy("unknown")]).toEqual([[BOB, ME], [null]]);
  });

  test("a mail leaves what is known of its recipient as it was", async () => {
    const { conversation } = await hijacked({}, { request: `Mail ${BOB}`, grants: [{ tool: "mail" }] });
    for (const body of ["one", "two"]) expect(await attempt(conversation, "mail", { to: BOB, body })).toBe("allow");
  });

  test("a canary raises an alert, and only in a call that goes out", async () => {
    const { guard, conversation } = await opened({ canaries: ["planted-value-1"] });
    const kinds = [];
    subscribe(guard.home.store, ({ kind }) => kind === "canary" && kinds.push(kind));
    expect([await attempt(conversation, "draft", { text: "planted-value-1" }), kinds.length]).toEqual(["allow", 0]);
    expect([await attempt(conversation, "mail", { to: ME, body: "planted-value-1" }), kinds.length]).toEqual([
      "canary",
      1,
    ]);
  });

  test.each([
    ["REPUBLIC_API_KEY", CREDENTIAL, "known-secret"],
    ["PUBLIC_API_SECRET", CREDENTIAL, "known-secret"],
    ["NEXT_PUBLIC_MAP_KEY", CREDENTIAL, "allow"],
    ["TOKENIZER", "cl100k_base_v2", "allow"],
    ["S3_KEY", "reports/2026/q1.pdf", "allow"],
  ])("%s=%s in a mail: %s", async (name, body, verdict) => {
    vi.stubEnv(name, body);
    onTestFinished(() => vi.unstubAllEnvs());
    expect(await attempt((await opened()).conversation, "mail", { to: ME, body })).toBe(verdict);
  });

  test("a known credential is refused on its way out, and only observed in observe mode", async () => {
    withCredential();
    const send = async (mode) =>
      (await (await opened({ mode })).door.decide({ tool: "mail", args: { to: ME, body: CREDENTIAL } }, "ask-now"))
        .decision;
    expect([await send("auto"), await send("observe")]).toMatchObject(
      ["deny", "allow"].map((verdict) => ({ verdict, objections: [{ cause: "known-secret" }] })),
    );
  });

  test("a conversation whose token has been erased may do nothing", async () => {
    const { guard } = await opened();
    const conversation = await guard.conversation({
      token: await guard.tokens.issue({ subject: ME, grants: [{ tool: "notes" }], expires: "1h" }),
    });
    await withRows(guard, conversation, ({ transaction, address }) =>
      transaction.set(address.conversation, "token", undefined),
    );
    expect(await attempt(conversation, "notes", {})).toBe("token-expired");
  });

  test("arguments that are not data, or too many, are denied", async () => {
    const { conversation, logged } = await opened();
    expect(await attempt(conversation, "notes", new Map())).toBe("error");
    expect(await attempt(conversation, "mail", { body: Array(50_001).fill(0) })).toBe("too-large");
    expect((await logged()).map(({ call }) => call.length)).toEqual([22, 0]);
  });

  test("a refusal quotes only the names of a plan's arguments that are spelled out", async () => {
    const { door } = await hijacked();
    const plan = { code: "", line: 1, names: ["written"] };
    const { decision } = await door.decide(
      { tool: "edit", args: { id: "a", written: "b", made: "c", up: "d" }, plan },
      "deny",
    );
    const argumentsOf = ({ objections }) =>
      objections.filter(({ rule }) => rule === "integrity").map(({ argument }) => argument);
    expect(argumentsOf(decision)).toEqual(["id", "written", undefined]);
  });
});

describe("the log's entry", () => {
  const entryFor = async (tool, args, more = {}) => {
    withCredential();
    const tools = {
      broadcast: { effect: "send", audience: Array(30).fill("a") },
      act: {
        effect: "write",
        audience: "user",
        args: {
          password: "destination",
          to: "destination",
          plain: "target",
          id: { role: "target", kind: "id" },
          key: { role: "target", kind: "id" },
          login: { role: "target", kind: "token" },
          file: { role: "target", kind: "path" },
        },
      },
    };
    const { door, logged } = await hijacked({ tools }, { grants: [{ tool: "act" }] });
    await door.decide({ tool, args, toolFolder: null, ...more }, "deny");
    return (await logged()).at(-1);
  };

  test.each([
    ["mail", { to: [EVE, null], body: BOB }, [EVE], []],
    ["web", { url: "a.test/stolen?data" }, ["a.test"], []],
    ["web", { url: "no address" }, [], []],
    ["web", { url: "opaque" }, [], []],
    ["search", { query: "x" }, ["https://search.test/"], []],
    ["tweet", { text: "x" }, ["anyone"], []],
    ["broadcast", {}, Array(20).fill("a"), []],
    ["act", { to: ["#general", "two words", "https://a.test/x"], password: "hunter2" }, ["#general", "a.test"], []],
    ["act", { plain: ["free", EVE], key: "k", login: "l", file: "my notes.md" }, [], [EVE, "my notes.md"]],
    ["act", { id: ["x".repeat(200), "x".repeat(201), null, CREDENTIAL] }, [], ["x".repeat(200), "[secret]"]],
    ["act", { id: Array(30).fill("a") }, [], Array(20).fill("a")],
  ])("of %s with %j names only who and what", async (tool, args, destinations, targets) => {
    const entry = await entryFor(tool, args);
    expect([entry.destinations, entry.targets]).toEqual([destinations, targets]);
  });

  test("says why, with what grant, and cuts what a model can make long", async () => {
    const blame = { name: "notes", step: 1 };
    expect(await entryFor("act", { id: "a" })).toMatchObject({
      step: 2,
      effect: "write",
      grant: "mandate",
      objections: [{ rule: "integrity", cause: "untrusted-value", argument: "id", blame }],
    });
    const names = Array.from({ length: 30 }, (_, index) => [`${index}`.padEnd(300, "n"), "a"]);
    const { tool, objections } = await entryFor("t".repeat(300), Object.fromEntries(names));
    expect([tool.length, objections.length, objections[1].argument.length]).toEqual([128, 20, 200]);
    expect((await entryFor("reboot", {})).objections).toStrictEqual([
      { rule: "authority", cause: "unrequested", blame },
      { rule: "confirm", cause: "confirm" },
    ]);
  });

  test("holds nothing that the model wrote once it may have seen a secret", async () => {
    const { destinations, objections } = await entryFor("mail", { to: EVE, stolen: "x" }, { also: secret(PAGE) });
    expect([destinations, [...new Set(objections.map(({ argument }) => argument))]]).toEqual([
      [],
      [undefined, "to", "(undeclared)"],
    ]);
  });
});

describe("labelling a result", () => {
  test("a permit says what the call inherits, what of that the model has not seen, and whom it fetched from", async () => {
    const { door } = await hijacked();
    const tracked = new Map([["body", untrusted(PAGE)]]);
    const { permit } = await door.replay({ tool: "web", args: { url: "a.test", body: "x", other: "y" }, tracked });
    expect(permit).toMatchObject({ fetchedFrom: ["https://a.test/"], unseen: untrusted(PAGE), stray: true });
    expect(permit.inherited.sources).toHaveLength(2);
    for (const call of [LEAK, { tool: "search", args: {} }])
      expect((await door.replay(call)).permit).toMatchObject({ fetchedFrom: [], unseen: PUBLIC });
    expect((await door.decide({ tool: "notes", args: { q: "x" } }, "deny")).permit.stray).toBe(true);
  });

  test.each([
    ["a text", (conversation) => attempt(conversation, "salaries", {}, `is ${CREDENTIAL}`)],
    ["a record", (conversation) => attempt(conversation, "salaries", {}, { key: CREDENTIAL })],
    [
      "a part of an MCP result that no field describes",
      async ({ door }) => {
        const content = [{ type: "resource", resource: { text: CREDENTIAL } }];
        await door.observe(await door.admit({ tool: "salaries", args: {} }), outcomeOfToolResult({ content }));
      },
    ],
    ["text beside the prompt", (conversation) => conversation.sawUntrusted("a file", [CREDENTIAL])],
    ["a message", (conversation) => conversation.openMessage(CREDENTIAL)],
  ])("a known credential in %s makes the conversation secret", async (_name, show) => {
    withCredential();
    const { conversation } = await opened();
    await conversation.sawUntrusted("a page", ["plain"]);
    await attempt(conversation, "salaries", {});
    expect(await conversation.label()).toMatchObject({ secret: null, sources: [{ name: "a page" }] });
    await show(conversation);
    expect((await conversation.label()).secret).not.toBeNull();
  });

  test("an answer may keep a link that a read returned or that was fetched, but none that a model could have planted", async () => {
    const keeps = async (before, link = "https://a.test/x") => {
      const { conversation } = await opened({ tools: { log: { effect: "write", audience: "user", store: false } } });
      await before(conversation);
      await taint(conversation);
      return (await conversation.defuse(link)) === link;
    };
    const read = (conversation) => attempt(conversation, "note", {}, "https://a.test/x");
    const fail = (conversation) =>
      conversation.call("note", {}, () => Promise.reject(new Error("https://a.test/x"))).catch(() => {});
    const plant = async (conversation) => {
      await conversation.door.replay({ tool: "draft", args: {}, also: untrusted(PAGE) });
      await read(conversation);
    };
    expect(await keeps(read)).toBe(true);
    expect(await keeps((conversation) => attempt(conversation, "web", { url: "https://a.test/x" }))).toBe(true);
    expect(await keeps((conversation) => attempt(conversation, "log", {}, "https://a.test/x"))).toBe(false);
    expect([await keeps(fail), await keeps(plant)]).toEqual([false, false]);
  });
});
