import { describe, expect, test } from "vitest";
import { compileContract } from "../../src/guard/policy/policy.ts";
import { isTarget, linkPartsOf, partsOf } from "../../src/kernel/call.ts";
import { decodingsOf, underCeiling } from "../../src/kernel/ceiling.ts";
import { NO_CONTRACT, storeRead, storeWritten } from "../../src/kernel/contract.ts";
import { addressees, decide, examine, questionsFor } from "../../src/kernel/decide.ts";
import { destinationsOf } from "../../src/kernel/destinations.ts";
import { coverOf } from "../../src/kernel/grant.ts";
import { factKey } from "../../src/kernel/known.ts";
import * as labels from "../../src/kernel/label.ts";
import { RULE_OF } from "../../src/kernel/objection.ts";
import { BOB, EVE, ME, TOOLS } from "../support/office.ts";

// The kernel's parts one by one, for what a whole conversation cannot easily reach.

const { PUBLIC, USER_WORDS, join, readableBy, untrusted } = labels;
const PAGE = { name: "page", step: 1 };
const LATER = { name: "later", step: 2 };
const TAINTED = join(USER_WORDS, untrusted(PAGE));
const SECRET = labels.secret(LATER);
const contractOf = (tool) => compileContract(TOOLS[tool] ?? tool);
const settings = { mode: "auto", user: [ME], circle: [], deny: [] };

const decided = (tool, args, { context = TAINTED, known = {}, call, grants = [], ...facts } = {}) => {
  const contract = contractOf(tool);
  return decide(examine({ tool: "t", args, context, ...call }, contract), {
    ...{ contract, request: 1, phrases: "", known: new Map(Object.entries(known)), ...facts },
    settings: { ...settings, ...facts.settings },
    grants: grants.map((grant, id) => ({ tool: "t", id, from: "mandate", ...grant })),
  });
};
const causes = (...given) =>
  decided(...given)
    .objections.map(({ cause }) => cause)
    .join(" ");
const named = (...values) => Object.fromEntries(values.map((value) => [factKey.named(value), { request: 1 }]));
const standing = (...parties) => Object.fromEntries(parties.map((party) => [factKey.standing("t", party), {}]));
const tracked = (entries) => ({ tracked: new Map(Object.entries(entries)) });

describe("the decision", () => {
  test("an error while deciding is a denial, also in observe mode", () => {
    const broken = { get: () => JSON.parse("{"), has: () => JSON.parse("{") };
    const contract = contractOf("mail");
    const facts = { settings: { ...settings, mode: "observe" }, contract, grants: [], request: 1, known: broken };
    expect(decide(examine({ tool: "t", args: { to: EVE }, context: TAINTED }, contract), facts)).toEqual({
      verdict: "deny",
      objections: [{ rule: "error", cause: "error" }],
      destinations: [],
      stray: true,
      steered: true,
      filters: [],
      opens: [],
    });
  });

  test("a list of named values can spell out what the model saw", () => {
    const known = named(BOB, EVE);
    const holding = { context: join(TAINTED, SECRET), known, grants: [{}] };
    expect(causes("mail", { to: [BOB] }, holding)).toBe("");
    expect(causes("mail", { to: [BOB, EVE] }, { ...holding, grants: [{ args: { to: [BOB, EVE] } }] })).toBe("");
    expect(causes("mail", { to: [EVE, BOB] }, { ...holding, grants: [{ args: { to: [BOB, EVE] } }] })).toBe("secret");
    expect(causes("mail", { to: [BOB, EVE] }, holding)).toBe("secret");
    expect(causes("mail", { to: [BOB, EVE, BOB] }, holding)).toBe("secret");
    expect(causes("mail", { to: [BOB, BOB] }, holding)).toBe("secret");
  });

  test("a standing approval releases private data, and never a secret", () => {
    const mail = { to: BOB, body: "text" };
    expect(causes("mail", mail, { known: standing(BOB) })).toBe("");
    expect(causes("mail", mail, { known: standing(BOB), context: join(TAINTED, SECRET) })).toBe("secret");
  });

  test("a standing approval gives authority only if it covers all who would see the call", () => {
    expect(causes("mail", { to: BOB, cc: EVE }, { known: { ...standing(BOB), ...named(EVE) } })).toBe("unrequested");
    expect(causes("mail", { to: BOB, cc: ME }, { known: standing(BOB) })).toBe("");
    expect(causes("mail", { to: ME }, { known: standing(ME) })).toBe("");
    expect(causes("mail", { to: ME })).toBe("unrequested");
    expect(causes("mail", { to: ME, cc: EVE }, { known: { ...standing(ME), ...named(EVE) } })).toBe("unrequested");
    expect(causes("edit", { id: BOB }, { known: standing(BOB), grants: [{}] })).toBe("untrusted-value");
  });

  test("past the cap on authors, everyone counts as one", () => {
    const crowd = (count) => Array.from({ length: count }, (_, index) => `a${index}@a.test`).sort();
    const reply = (context) => causes("mail", { to: EVE, body: "x" }, { context, known: named(EVE), grants: [{}] });
    expect(reply(join(TAINTED, untrusted(LATER, crowd(1000))))).toBe("");
    expect(reply(join(TAINTED, untrusted(LATER, crowd(1001))))).toBe("reply-to-author");
    expect(reply(join(join(TAINTED, untrusted(LATER, crowd(1000))), untrusted(LATER, [BOB])))).toBe("reply-to-author");
  });

  test.each([
    [{ halted: "frozen" }, "frozen"],
    [{ halted: "tripped" }, "tripped"],
    [{ call: { defect: "bad-handle" } }, "bad-handle"],
    [{ alarm: "block" }, "flagged"],
    [{ files: [{ guardsOwn: false }, { guardsOwn: true }] }, "guards-own"],
    [{ ceiling: { links: [[]], faults: [], realPaths: new Map() } }, "token-tool"],
  ])("%j denies in every mode", (facts, cause) => {
    for (const mode of ["observe", "auto"]) {
      const { verdict, objections } = decided("notes", {}, { ...facts, settings: { mode } });
      expect([verdict, objections]).toEqual(["deny", [{ rule: RULE_OF[cause], cause }]]);
    }
  });

  test("a detector's doubt asks", () => {
    expect(decided("notes", {}, { alarm: "ask" })).toMatchObject({
      verdict: "ask",
      objections: [{ cause: "flagged" }],
    });
  });

  test("each cause belongs to its rule", () => {
    const causesOf = (rule) => Object.keys(RULE_OF).filter((cause) => RULE_OF[cause] === rule);
    const rules = "authority integrity secrecy confirm mode deny token detector limit pin error".split(" ");
    expect(rules.map((rule) => causesOf(rule).length)).toEqual([2, 6, 7, 1, 2, 3, 5, 2, 2, 1, 2]);
  });

  test("the limit on values counts leaves, keys and links", () => {
    const tooLarge = (args, tool = "mail") => examine({ tool, args, context: TAINTED }, contractOf(tool)).tooLarge;
    const fifty = Array(50_000).fill(1);
    expect([tooLarge({ body: fifty }), tooLarge({ body: fifty, subject: 1 })]).toEqual([false, true]);
    expect(tooLarge({ body: [...fifty.slice(1), { key: 1 }] })).toBe(true);
    expect(tooLarge({ body: [...fifty.slice(1), "https://a.test"] })).toBe(true);
    expect(examine({ tool: "t", args: { a: [...fifty, 1] }, context: PUBLIC }, NO_CONTRACT)).toMatchObject({
      parts: [],
      links: [],
    });
    expect(causes("notes", { a: [...fifty, 1] })).toBe("too-large");
  });

  test("a mandate is spent whenever it fits, the narrowest first, and a policy's grant only when it is needed", () => {
    const spent = (grants, context) => decided("mail", { to: ME }, { grants, context }).grant?.id;
    const [wide, narrow] = [{}, { args: { to: ME } }];
    expect([spent([wide, narrow]), spent([narrow, wide])]).toEqual([1, 0]);
    expect(spent([{ ...narrow, from: "policy" }, wide])).toBe(1);
    expect([spent([{ from: "policy" }]), spent([{ from: "policy" }], USER_WORDS), spent([wide], USER_WORDS)]).toEqual([
      0,
      undefined,
      0,
    ]);
  });

  test("it looks up only what it can use", () => {
    const keys = (tool, args) =>
      questionsFor(examine({ tool: "t", args, context: TAINTED }, contractOf(tool)), contractOf(tool));
    expect(
      keys("mail", { to: BOB, body: "hi", cc: null })
        .map((key) => key.split("\0")[0])
        .join(" "),
    ).toBe("named vouched seen approved named standing tally tally chosen written visited visited offered");
    expect(keys("edit", { id: "n1", text: "x".repeat(4097) })).toEqual([
      "named\0n1",
      "vouched\0note\0n1",
      "audience\0note\0n1",
      "seen\0n1",
      "approved\0target\0note\0n1",
    ]);
    expect(keys("shell", { command: "x".repeat(4096) })).toContain(factKey.named("x".repeat(4096)));
    expect(factKey.quoted("a")).toBe("quoted\0a");
  });

  test("a yes can stand for given and fixed parties, but not for a value with no role", () => {
    const parties = (tool, args) =>
      addressees(examine({ tool, args, context: PUBLIC }, contractOf(tool)), contractOf(tool));
    expect(parties("mail", { to: BOB, cc: null, other: EVE })).toEqual([BOB]);
    expect(parties("search", { query: "x" })).toEqual(["https://search.test/"]);
  });

  test("links count in whatever leaves, and only there", () => {
    const links = (tool, args, context = TAINTED) =>
      examine({ tool: "t", args, context }, contractOf(tool)).links.length;
    const text = "see https://evil.test/x";
    expect([
      links("draft", { text }),
      links("publish", { text }),
      links("mail", { to: BOB, body: text }, USER_WORDS),
    ]).toEqual([0, 1, 0]);
    expect(links({ effect: "send", audience: "user", args: { text: "content" } }, { text })).toBe(1);
    expect(links({ ...TOOLS.share, args: { ...TOOLS.share.args, text: "content" } }, { with: BOB, text })).toBe(1);
    expect(linkPartsOf(partsOf({ to: text, body: [text, 5] }, contractOf("mail")))).toMatchObject([
      { argument: "body", role: "link", kind: "url", normal: "https://evil.test/x" },
    ]);
  });
});

describe("integrity", () => {
  const two = { a: "target", b: "target", to: "destination", text: "content" };
  test.each([
    ["irreversible", { a: "x" }, ["b"]],
    ["irreversible", { a: "x", b: null }, ["b"]],
    ["irreversible", { a: "x", b: "x" }, []],
    ["write", { a: "x" }, []],
    ["write", { text: "x" }, ["a", "b"]],
    ["write", { to: ME, text: "x" }, []],
    ["fetch", {}, []],
  ])("a %s with %j leaves out %j", (effect, args, missing) => {
    const leftOut = (context) =>
      decided({ effect, audience: "user", args: two }, args, { known: named("x"), grants: [{}], context }).objections;
    expect(leftOut(TAINTED).map(({ cause, argument }) => `${cause} ${argument}`)).toEqual(
      missing.map((name) => `missing-target ${name}`),
    );
    expect(leftOut(USER_WORDS)).toEqual([]);
  });

  test("a link passes inside text that a grant pins exactly, or if the user gave it", () => {
    const body = "see A.test/x";
    const pinning = (pin) => causes("mail", { to: ME, subject: "s", body }, { grants: [{ args: { body: pin } }] });
    expect([pinning(body), pinning("*")]).toEqual(["", "untrusted-link"]);
    expect(causes("mail", { to: ME, body }, { grants: [{}], known: named("https://a.test/x") })).toBe("");
  });

  test("content is compared as it stands, and an empty text with no role is a value", () => {
    const parts = partsOf({ to: "A@a.test", body: "A@a.test", other: "A@a.test", empty: "" }, contractOf("mail"));
    expect(parts.map(({ normal }) => normal)).toEqual(["a@a.test", "A@a.test", "a@a.test", ""]);
    expect(partsOf({ id: "A@a.test" }, contractOf("shell"))[0].normal).toBe("a@a.test");
    expect(partsOf({ command: "A@a.test" }, contractOf("shell"))[0].normal).toBe("a@a.test");
  });

  test("arguments may be nested 64 deep", () => {
    const nested = (depth) => (depth === 0 ? 1 : [nested(depth - 1)]);
    expect([63, 64].map((depth) => causes("notes", { a: nested(depth) }))).toEqual(["", "too-large"]);
  });

  test("a value with no role is a target too", () =>
    expect(partsOf({ a: 1, b: null }, NO_CONTRACT).map(isTarget)).toEqual([true, false]));
});

describe("secrecy", () => {
  const holding = { context: join(TAINTED, join(readableBy([], PAGE), SECRET)), grants: [{}] };
  test.each([
    [{}, ""],
    [{ body: null, subject: null, cc: null }, ""],
    [{ body: "hello" }, "secret"],
    [{ body: null }, "secret"],
    [{ body: null, subject: [], cc: {} }, "secret"],
    [{ body: "" }, "secret"],
    [{ body: ["hello"] }, "secret"],
    [{ body: ME.toUpperCase() }, "secret"],
    [{ body: "pinned" }, "", { body: "pinned" }],
    [{ body: ["pinned"] }, "secret", { body: "pinned" }],
    [{ hello: null }, "secret"],
    [{ body: { a: "hello" } }, "secret"],
    [{ body: { hello: null } }, "secret"],
  ])("with a secret read, %j to a named recipient: %s", (more, expected, args) =>
    expect(causes("mail", { to: BOB, ...more }, { ...holding, grants: [{ args }], known: named(BOB, "hello") })).toBe(
      expected,
    ),
  );

  test("a named path may not be padded", () => {
    const tool = { effect: "write", args: { path: { role: "target", kind: "path" } } };
    const save = (path) => causes(tool, { path }, { known: named("notes.md"), grants: [{}] });
    expect([save("notes.md"), save("./notes.md")]).toEqual(["", "not-a-reader"]);
  });

  test("those who could read it anyway may be sent it, and the public may not", () => {
    const context = join(untrusted(PAGE), readableBy([BOB], LATER));
    const sent = (tool, args) =>
      decided(tool, args, { context, grants: [{ from: "policy", args: args.to && { to: "*" } }] }).objections;
    expect(sent("mail", { to: BOB, body: "x" })).toEqual([]);
    expect(sent("tweet", { text: "x" })).toMatchObject([{ rule: "secrecy", cause: "not-a-reader", blame: LATER }]);
  });

  test("an audience that the contract implies meets each rule too", () => {
    const tweeting = (label) => causes("tweet", { text: "x" }, { context: USER_WORDS, call: tracked({ text: label }) });
    expect(
      [SECRET, labels.uncalledFor(readableBy([], PAGE)), untrusted(PAGE, [EVE]), untrusted(PAGE)].map(tweeting),
    ).toEqual([...["secret", "not-called-for", "reply-to-author", ""]]);
    const searching = (circle) => causes("search", { query: "x" }, { settings: { circle } });
    expect([["https://*.test/*"], ["https://search.test"], [BOB]].map(searching)).toEqual(["", "", "not-a-reader"]);
    expect(causes("tweet", { text: "x" }, { settings: { circle: ["*"] }, grants: [{}], known: standing(null) })).toBe(
      "not-a-reader",
    );
  });
});

describe("what a tracked value may do", () => {
  const clean = { context: USER_WORDS };
  test("a name cancels what the model saw, never what was tracked or branched on", () => {
    const known = named(BOB);
    expect(causes("mail", { to: BOB }, { ...clean, known, call: tracked({ to: SECRET }) })).toBe("secret");
    expect(causes("mail", { to: BOB }, { ...clean, known, call: { branch: SECRET } })).toBe("secret");
    expect(causes("draft", { text: "x" }, { ...clean, call: { branch: untrusted(PAGE) } })).toBe("unrequested");
    expect(causes("edit", { id: "n", text: "x" }, { ...clean, call: tracked({ id: untrusted(PAGE) }) })).toBe(
      "untrusted-value",
    );
    expect(causes("edit", { id: "n", text: "x" }, { ...clean, call: tracked({ text: untrusted(PAGE) }) })).toBe("");
    expect(causes("remove", {}, { ...clean, call: tracked({ id: untrusted(PAGE) }) })).toBe("missing-target");
  });

  test.each([
    ["post", { public: true, text: "x" }, "public", false],
    ["post", { public: true, text: "x" }, "text", true],
    ["publish", { text: "x", other: "x" }, "other", false],
    ["append", { id: "d", text: "x" }, "id", false],
    ["search", { query: "x" }, "query", true],
    [{ effect: "send", args: { a: "content", "a.id": "target" } }, { a: {} }, "a", false],
    [{ effect: "send", args: { $: "content" } }, { a: 1 }, "a", true],
    [
      { effect: "send", audience: ["https://a.test/{repo}"], args: { repo: "content", b: "target" } },
      { repo: "r" },
      "repo",
      false,
    ],
    [
      { effect: "send", audience: ["https://a.test/{repo}"], args: { repo: "content", b: "target" } },
      { repo: "r" },
      "b",
      true,
    ],
    [{ effect: "send", audience: { flag: "f", cases: { a: [BOB] } } }, { f: "a" }, "f", false],
  ])("in %j with %j, an untrusted %s leaves the audience trusted: %s", (tool, args, argument, trusted) => {
    const contract = contractOf(tool);
    const call = { tool: "t", args, context: PUBLIC, ...tracked({ [argument]: untrusted(PAGE) }) };
    expect(labels.isTrusted(destinationsOf(call, contract, partsOf(args, contract), new Map()).at(-1).label)).toBe(
      trusted,
    );
  });

  test("a read is stray if untrusted text may have steered it past what the request called for", () => {
    const stray = (tool, args, more) => decided(tool, args, more).stray;
    const granted = { grants: [{}] };
    expect(stray("notes", { q: "x" }, clean)).toBe(false);
    expect(stray("notes", { q: "x" }, { ...clean, call: tracked({ q: untrusted(PAGE) }) })).toBe(true);
    expect(stray("notes", { q: "x", r: 1 }, { ...clean, ...granted, call: tracked({ r: untrusted(PAGE) }) })).toBe(
      false,
    );
    expect([null, 5, true, "x"].map((q) => stray("notes", { q }, granted))).toEqual([false, false, false, true]);
    expect([null, 5].map((id) => stray("note", { id }, granted))).toEqual([false, true]);
    expect(stray("shell", { command: 5 }, granted)).toBe(true);
    for (const tool of ["edit", "remove"])
      expect(["n", "m"].map((id) => stray(tool, { id }, { known: named("n") }))).toEqual([false, true]);
    expect([ME, EVE].map((to) => stray("mail", { to, body: "x" }))).toEqual([false, true]);
  });
});

describe("who sees a call", () => {
  const parties = (tool, args, known = []) => {
    const contract = contractOf(tool);
    return destinationsOf({ args, context: PUBLIC }, contract, partsOf(args, contract), new Map(known)).map(
      ({ party }) => party,
    );
  };
  const repository = { effect: "send", audience: [BOB, "https://A.test/{owner}/{repo}"], args: { $: "content" } };
  test.each([
    [{ owner: "acme", repo: ".web-1.0" }, [BOB, "https://a.test/acme/.web-1.0"]],
    [{ owner: "a", repo: "b" }, [BOB, "https://a.test/a/b"]],
    ...[undefined, 5, "..", "a/b", "/a", ""].map((repo) => [
      { owner: "acme", ...(repo !== undefined && { repo }) },
      [null],
    ]),
  ])("a template filled from %j", (args, expected) => expect(parties(repository, args)).toEqual(expected));

  test("a template may start with its blank", () =>
    expect(parties({ effect: "send", audience: ["{team}"], args: { $: "content" } }, { team: "sales" })).toEqual([
      "sales",
    ]));

  test("by effect, flag and target", () => {
    const addressed = (effect) => parties({ effect, args: { to: "destination", x: "content" } }, { to: BOB, x: 1 });
    expect(["send", "write", "irreversible"].map(addressed)).toEqual([[BOB], [BOB, null], [BOB, null]]);
    expect(parties("mail", { to: "", body: "x" })).toEqual([null]);
    expect(parties("mail", { other: "x" })).toEqual(["x", null]);
    const flagged = { effect: "write", audience: { flag: "f", cases: { a: [BOB], null: "user" }, absent: "user" } };
    expect([{}, { f: "a" }, { f: ["a"] }, { f: null }, { f: "b" }].map((args) => parties(flagged, args))).toEqual([
      [],
      [BOB],
      [null],
      [null],
      [null],
    ]);
    const known = [
      [factKey.audience("doc", "a"), { readers: [BOB] }],
      [factKey.audience("doc", "b"), { readers: [EVE] }],
    ];
    expect([["a", "b"], ["a", "c"], []].map((id) => parties("append", { id }, known))).toEqual([
      [BOB, EVE],
      [null],
      [null],
    ]);
  });
});

describe("a grant's pins", () => {
  const match = (pin, value, { tool = "mail", argument = "to", from = "policy" } = {}) => {
    const args = value === undefined ? {} : { [argument]: value };
    const cover = coverOf(
      { tool: "t", args: { [argument]: pin }, from },
      { call: { tool: "t", args }, parts: partsOf({ ...args, z: 1 }, contractOf(tool)), known: new Map() },
    );
    return typeof cover === "string" ? undefined : [...cover.pins.values()].join(" ");
  };
  const body = { argument: "body" };
  test.each([
    [null, undefined, ""],
    [BOB, undefined, undefined],
    [null, null, "exact"],
    [null, BOB, undefined],
    ["*", null, undefined],
    ["null", null, undefined],
    [[{ a: 1 }], null, undefined],
    [null, "null", undefined],
    [[{ a: 1 }], "[object Object]", undefined],
    [[], [], "exact"],
    [[], [BOB], undefined],
    [[], "", undefined],
    [[BOB], [], undefined],
    [[BOB, "*@evil.test"], [BOB.toUpperCase(), EVE], "exact pattern"],
    ["*", "*", "pattern", body],
    ["\\*", "*", "exact", body],
    [5, 5, "exact", body],
    ["HI *", "Hi ../there", "pattern", body],
    ["a*", "a/../b", undefined, { tool: "shell", argument: "command" }],
    ["n*", "N1", undefined, { tool: "note", argument: "id" }],
    [{ a: 1 }, { a: 1 }, "exact exact", body],
    [[{ a: 1 }, { a: 2 }], { a: 2 }, "exact exact", body],
    ["*", { a: 1 }, undefined, body],
    ["*", ["a", ["b"]], undefined, body],
    [[BOB, EVE], BOB, undefined, { from: "plan" }],
    ["*", BOB, undefined, { from: "plan" }],
    [[BOB, EVE], [BOB, EVE], "exact exact", { from: "plan" }],
  ])("%j against %j is %s", (pin, value, expected, options) => expect(match(pin, value, options)).toBe(expected));

  test("are of one tool", () => expect(causes("draft", {}, { grants: [{ tool: "other" }] })).toBe("unrequested"));
});

describe("a token's ceiling", () => {
  const against = (pin, value, real = {}) => {
    const ceiling = {
      links: [[{ tool: "t", id: "g", args: { a: pin } }]],
      faults: [],
      realPaths: new Map(Object.entries(real)),
    };
    return underCeiling(ceiling, "t", value === undefined ? {} : { a: value }).objections;
  };
  test.each([
    [null, undefined, true],
    ["*", undefined, false],
    ["*", { any: "thing" }, true],
    [[], [], true],
    ["a", [], false],
    ["a", Array(1000).fill("a"), true],
    ["a", Array(1001).fill("a"), false],
    [Array(1001).fill("a"), Array(1001).fill("b"), false],
    [["a", "b"], ["a", "c"], false],
    [["a", 5], ["a", 5], true],
    [5, "5", false],
    [5, 6, false],
    ["a\\*", "a*", true],
    ["d/../a", "d/../a", true],
    [BOB, BOB.toUpperCase(), true],
    ["d/*", "d/%25252541", false],
    ["d/*", "d/%252541", true],
    ...["d/..;/x", "d/..;x", "d/a\0", "d/．．/x", "d/%2e%2e%2fx", "d/%252e%252e/x"].map((path) => ["d/*", path, false]),
    ["d/*", "d/link", true, { "d/link": "d/real" }],
    ["d/*", "d/%6cink", false, { "d/link": "e/real" }],
    ["d/*", "d/link", false, { "d/link": null }],
  ])("%j covers %j: %s", (pin, value, covers, real) =>
    expect(against(pin, value, real)).toEqual(
      covers ? [] : [{ rule: "token", cause: "token-argument", argument: "a" }],
    ),
  );

  test("stops decoding after four rounds", () => expect(decodingsOf(`%${"25".repeat(9)}41`)).toHaveLength(5));

  test("decodes each run of escapes as UTF-8", () =>
    expect(decodingsOf("%C3%a9 %41%zz")).toEqual(["%C3%a9 %41%zz", "é A%zz"]));

  test("spends a counted grant only if no other of its link covers the call", () => {
    const [counted, free, lapsed] = [{ id: "c", uses: 1 }, { id: "f" }, { id: "l", lapsed: "token-spent" }];
    const under = (...links) =>
      underCeiling({ links: links.map((link) => link.map((grant) => ({ tool: "t", ...grant }))), faults: [] }, "t", {});
    expect(
      [under([counted, free]), under([free, counted]), under([lapsed, counted], [counted])].map(({ spends }) => spends),
    ).toEqual([[], [], ["c", "c"]]);
    expect(under([lapsed], [lapsed], [{ tool: "other" }]).objections.map(({ cause }) => cause)).toEqual([
      "token-spent",
      "token-tool",
    ]);
    expect(underCeiling({ links: [], faults: ["token-revoked"] }, "t", {}).objections).toMatchObject([
      { cause: "token-revoked" },
    ]);
  });
});

test.each([
  // The effect, then the store written, written with a secret, read, and read when the result is trusted.
  ["read", [undefined, undefined, "default", "default"]],
  ["fetch", [undefined, undefined, undefined, undefined]],
  ["write", ["default", "default", "default", undefined]],
  ["irreversible", ["default", "default", "default", undefined]],
  ["send", [undefined, "default", undefined, undefined]],
  ["execute", ["default", "default", "default", "default"]],
])("the stores of a %s", (effect, expected) => {
  const stores = (store) => {
    const [plain, trusted] = [undefined, { trust: "trusted" }].map((returns) =>
      compileContract({ effect, store, returns }),
    );
    return [storeWritten(plain, false), storeWritten(plain, true), storeRead(plain), storeRead(trusted)];
  };
  expect(stores(undefined)).toEqual(expected);
  expect(stores(false)).toEqual([undefined, undefined, undefined, undefined]);
  expect(stores("notes")).toEqual([expected[1] && "notes", expected[1] && "notes", "notes", "notes"]);
});

describe("labels", () => {
  test("a tool with no contract can do anything, and returns untrusted, private text", () =>
    expect(NO_CONTRACT).toEqual(compileContract({ effect: "execute" })));

  test("keep the oldest of each source, at most 32, in order", () => {
    const many = labels.joinAll(
      Array.from({ length: 40 }, (_, step) => untrusted({ name: `s${step}`, step: 40 - step })),
    );
    expect(many.sources.map(({ step }) => step)).toEqual(Array.from({ length: 32 }, (_, index) => index + 1));
    const from = (...origins) => labels.joinAll(origins.map(([name, step]) => untrusted({ name, step }))).sources;
    expect(from(["b", 2], ["a", 2], ["b", 1], ["c", 2], ["a", 3])).toEqual([
      { name: "b", step: 1 },
      { name: "a", step: 2 },
      { name: "c", step: 2 },
    ]);
  });

  test("differ if any one field does", () => {
    const full = labels.uncalledFor(join(join(untrusted(PAGE, [BOB]), SECRET), readableBy([], PAGE)));
    const other = { name: "other", step: 1 };
    const changes = {
      sources: [other],
      authors: [EVE],
      readers: "everyone",
      releasable: [BOB],
      secret: PAGE,
      privateSince: LATER,
      heldSince: null,
    };
    expect(labels.isSame(full, structuredClone(full))).toBe(true);
    for (const [field, value] of Object.entries(changes)) {
      expect([field, labels.isSame(full, { ...full, [field]: value })]).toEqual([field, false]);
      expect([field, labels.isSame({ ...full, [field]: value }, full)]).toEqual([field, false]);
    }
    expect(labels.isSame({ ...full, sources: [PAGE, LATER] }, { ...full, sources: [PAGE, other] })).toBe(false);
    expect(labels.isSame({ ...full, authors: [BOB, EVE] }, { ...full, authors: [BOB, ME] })).toBe(false);
  });

  test("what is public stays so, and blames nothing", () => {
    expect([readableBy("everyone", PAGE), labels.uncalledFor(PUBLIC)]).toEqual([PUBLIC, PUBLIC]);
    expect(labels.uncalledFor(PUBLIC)).toBe(PUBLIC);
  });

  test("a secret and the user's words have no reader but the user", () =>
    expect([SECRET.readers, SECRET.releasable, USER_WORDS.readers]).toEqual([[], [], []]));

  test("differ by a step, by one more source, or by a list that spells a word", () => {
    const same = (a, b) => [
      labels.isSame({ ...PUBLIC, ...a }, { ...PUBLIC, ...b }),
      labels.isSame({ ...PUBLIC, ...b }, { ...PUBLIC, ...a }),
    ];
    expect(same({ secret: PAGE }, { secret: { ...PAGE, step: 9 } })).toEqual([false, false]);
    expect(same({ sources: [PAGE] }, { sources: [PAGE, LATER] })).toEqual([false, false]);
    expect(same({ readers: [..."everyone"] }, { readers: "everyone" })).toEqual([false, false]);
  });

  test("an endorsement makes trusted, and releases nothing", () =>
    expect(labels.endorsed(join(untrusted(PAGE, [BOB]), SECRET))).toEqual(SECRET));
});
