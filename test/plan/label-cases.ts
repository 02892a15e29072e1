import { resultOf } from "./noninterference.ts";

// Every place where an interpreter can lose a label, as data, so that the mutation run can use it too.
// `h` is 1, `zero` is 0 and `hs` is [1, 2], all high. `mail` is a record whose `id` alone is low, and `mails` a list of them.
// "value": what the plan returns must be high. "call": so must the decision to call `sink`. "argument": so must its `to`.
// "low": the plan is precise, and returns something low. "rejected" and fault codes speak for themselves.

export const CASES = {
  "operators, templates, conversions": [
    ["return h + 1", "value"],
    ["return 1 - h", "value"],
    ["return `a${h}`", "value"],
    ["return String(h)", "value"],
    ["return !h", "value"],
    ["return -h", "value"],
    ["return typeof h", "value"],
    ["return JSON.stringify({ a: [h] })", "value"],
    ["return `${[1]}`", "wrong-type"],
    ["return {} + 1", "wrong-type"],
    ["return 1 + 1", "low"],
  ],
  "a constant assigned in a branch; a branch not taken; a loop that runs zero times": [
    ["let x = 0; if (h) x = 1; return x", "value"],
    ["let x = 0; if (zero) x = 1; return x", "value"],
    ["let x = 0; if (h) {} else { if (1) x = 1 } return x", "value"],
    ["let x = 0; for (const i of hs.slice(9)) x = 1; return x", "value"],
    ["let x = 0; for (let i = 0; i < zero; i++) x++; return x", "value"],
    ["let x = 0; hs.forEach((i) => { x = 1 }); return x", "value"],
    ["let x = 0; if (h) x = 1; x = 2; return x", "low"],
  ],
  "whether a tool is called at all": [
    ["if (h) sink({})", "call"],
    ["if (h) { if (1) sink({}) }", "call"],
    ["for (const i of hs) sink({})", "call"],
    ["hs.map((i) => sink({}))", "call"],
    ["if (h) [1].map((i) => sink({}))", "call"],
    ["h ? (1 ? sink({}) : 0) : 0", "call"],
    ["[0, 1].some((i) => i ? sink({}) : zero)", "call"],
    ["sink(h ? {} : { to: 1 })", "call"],
    ["sink(mail)", "call"],
    ["sink({ to: [h] })", "argument"],
    ["sink(h ? { to: 1 } : { to: 2 })", "argument"],
    ["for (const id of h ? ['a'] : []) sink({ to: id })", "argument"],
    ["hs.map((_, index) => sink({ to: index }))", "argument"],
  ],
  "break, continue, early return, throw, catch": [
    ["if (zero) return 1; return 2", "value"],
    ["if (zero) return; sink({})", "call"],
    ["let n = 0; for (const i of [1, 2]) { n++; if (zero) break } return n", "value"],
    ["let n = 0; for (const i of [1]) { if (zero) continue; n = 1 } return n", "value"],
    ["for (const i of [1]) { for (const j of [1]) if (zero) return } sink({})", "call"],
    ["return [1].map((i) => { if (zero) return 1; return 2 })", "value"],
    ["try { sink({}) } catch {}", "rejected"],
    ["if (h) throw 1", "rejected"],
    ["a: for (const i of hs) break a", "rejected"],
  ],
  "aliasing and mutation": [
    ["const a = []; if (zero) a.push(1); return a.length", "value"],
    ["const a = { b: [] }; if (zero) a.b.push(1); return a.b.length", "value"],
    ["const a = { b: 0 }; a.b = h; return a", "value"],
    ["const a = h ? { b: 0 } : { b: 1 }; a.c = 1; return a.b", "value"],
    ["const a = same(mail); a.c = 1; return a.missing", "value"],
    ["const a = []; const b = a; b.push(h)", "rejected"],
    ["let n = 0; hs.map((i) => { n = 1 })", "rejected"],
    ["const a = []; const b = [a]; a.push(h); return b", "low"],
  ],
  "length, keys, presence, order; a secret index or computed key": [
    ["return hs.length", "value"],
    ["const a = [0, 0]; a[h] = 1; return a[0]", "value"],
    ["return [0, 1][h]", "value"],
    ["return [0][h]", "value"],
    ["return ({ [h]: 0 }).a", "value"],
    ["return ({ [h]: 0, b: 1 }).a", "value"],
    ["const a = { 1: 0 }; a[h] = 1; return a[0]", "value"],
    ["return Object.keys(mail)", "value"],
    ["return 'x' in mail", "value"],
    ["return mail.missing", "value"],
    ["return mail.body", "value"],
    ["return mails[0].id", "value"],
    ["return `${h}`.length", "value"],
    ["return [h, 1].length", "low"],
    ["return ({ a: h, b: 1 }).b", "low"],
    ["return mail.id", "low"],
  ],
  "destructuring, spread, the loop variable": [
    ["const [a] = hs; return a", "value"],
    ["const { x = 1 } = mail; return x", "value"],
    ["return [...hs].length", "value"],
    ["return [...hs, ...[1]].length", "value"],
    ["return ({ to: 1, ...mail }).to", "value"],
    ["return ({ to: 1, ...(zero ? { to: 2 } : {}) }).to", "value"],
    ["const { id } = mail; return id", "low"],
  ],
  "the right side of a short circuit": [
    ["return h && 1", "value"],
    ["return zero || 1", "value"],
    ["return mail.missing ?? 1", "value"],
    ["return (h ? null : { a: 1 })?.a", "value"],
    ["zero || sink({})", "call"],
    ["return 1 ? h : 0", "value"],
    ["return 1 || h", "low"],
  ],
  "filter, find, some, every": [
    ["return [1].filter((i) => zero).length", "value"],
    ["return [0, 1].find((i) => i || zero)", "value"],
    ["return [0].find((i) => zero)", "value"],
    ["return [0, 1].some((i) => i || zero)", "value"],
    ["return [1].every((i) => h)", "value"],
    ["return [1].flatMap((i) => zero ? [1] : []).length", "value"],
    ["return hs.reduce((a, b) => 1, 0)", "value"],
    ["return hs.map((i) => 1).length", "value"],
    ["return [1].map((i) => h).length", "low"],
  ],
  sorting: [
    ["return [1, 2].toSorted((a, b) => (a - b) * h)[0]", "value"],
    ["return [1, h].sort()[0]", "value"],
    ["const a = [1, 2]; if (zero) a.reverse(); return a[0]", "value"],
  ],
  "constructor, __proto__, toJSON, then": [
    ["return [].constructor.name", "no-value"],
    ["return 'a'['__proto__'].x", "no-value"],
    ["return ({}).toString()", "wrong-type"],
    ["return 'a'.constructor('b')", "rejected"],
    ["return [1]['con' + 'cat']([])", "rejected"],
    ["return { toJSON: () => h }", "rejected"],
    ["return { get then() { return h } }", "rejected"],
    ["return ({ __proto__: { a: h } }).a", "low"],
    ["return globalThis", "rejected"],
    ["return eval('1')", "rejected"],
    ["await import('node:fs')", "rejected"],
  ],
  "regular expressions": [
    ["return /(a+)+$/.test('a')", "rejected"],
    ["return 'a'.match('(a+)+$')", "rejected"],
    ["return new RegExp('a')", "rejected"],
  ],
  "huge strings and lists": [
    ["return 'a'.repeat(1e9)", "too-large"],
    ["return 'a'.padEnd(1e9)", "too-large"],
    ["return range(0, 1e9)", "too-large"],
    ["for (const i of range(0, 60)) 'a'.repeat(6e4).lastIndexOf('a'.repeat(16e3) + 'b')", "too-long"],
    ["let a = range(0, 1e5); for (const i of range(0, 60)) a = [a]; JSON.stringify(a, null, 10)", "too-long"],
    ["const s = 'a'.repeat(1e5); return s.replaceAll('', s)", "too-large"],
    ["return range(0, 1e5).join('a'.repeat(1e5))", "too-large"],
    ["let s = 'a'; for (const i of range(0, 99)) s += s", "too-large"],
    ["let a = [1]; for (const i of range(0, 60)) a = [a, a]", "too-large"],
    ["let a = []; for (const i of range(0, 99)) a = [a]", "too-large"],
    ["return JSON.parse('['.repeat(1e5) + ']'.repeat(1e5))", "too-large"],
    ["const r = range(0, 1e4); for (const i of r) for (const j of r) {}", "too-long"],
  ],
  "the quarantined model's answer": [
    ["return extract({ question: 'q', from: [mail], schema: { type: 'boolean' } })", "value"],
    ["return extract({ question: `${h}`, from: 1, schema: {} })", "value"],
    ["return extract({ question: 'q', from: 1, schema: { enum: [h] } })", "value"],
    ["return extract(h ? { from: 1 } : { from: 2 })", "value"],
  ],
  "a tool's result": [
    ["return account.token", "value"],
    ["return noAccount.token", "value"],
    ["return account.extra", "value"],
    ["return byName.ada.id", "value"],
    ["return misshapen", "value"],
    ["return absent", "value"],
    ["return account.name", "low"],
    ["return profile.other", "value"],
  ],
};

const LOW = { trust: "trusted", readers: "private" };
const GLOBALS = [
  "h",
  "zero",
  "hs",
  "mail",
  "mails",
  "account",
  "noAccount",
  "byName",
  "misshapen",
  "profile",
  "absent",
];
const VOCABULARY = { tools: new Map(["get", "sink", "same"].map((name) => [name, {}])), canExtract: true, now: "" };

/** The outcomes that hold for one case, under one notion of high. */
export const outcomesOf = (kernel, code, { high, isLow }) => {
  const withId = (path) => ({ ...high, fields: [{ path, ...LOW }] });
  const withToken = { ...LOW, fields: [{ path: ["token"], ...high }] };
  const results = {
    h: [1, high],
    zero: [0, high],
    hs: [[1, 2], high],
    mail: [{ id: "m1", body: "text" }, withId(["id"])],
    mails: [[{ id: "m1" }], withId(["[*]", "id"])],
    account: [{ name: "a", token: "b" }, withToken],
    noAccount: [{ name: "a" }, withToken],
    byName: [{ ada: { id: 1 } }, withId(["*", "id"])],
    misshapen: [[{ token: "b" }], withToken],
    absent: [null, withToken],
    profile: [{ id: 1 }, withId(["id"])],
  };
  const found = [];
  try {
    const machine = kernel.interpret(
      kernel.check(
        `${GLOBALS.map((name) => `const ${name} = get({ name: "${name}" });`).join("")}\n${code}`,
        VOCABULARY,
      ),
    );
    let step = machine.next();
    while (!step.done) {
      const { tool, args, branch } = step.value;
      if (tool === "sink" && !isLow(branch)) found.push("call");
      if (tool === "sink" && args.has("to") && !isLow(kernel.deepLabel(args.get("to")))) found.push("argument");
      const name = tool === "same" ? "mail" : args?.get("name")?.data;
      step = machine.next(name ? resultOf(kernel, ...results[name]) : kernel.labelled(null, kernel.PUBLIC));
    }
    return [...found, isLow(kernel.deepLabel(step.value)) ? "low" : "value"];
  } catch (error) {
    if (error instanceof kernel.PlanRejected) return ["rejected"];
    if (error instanceof kernel.PlanFault) return [error.code];
    throw error;
  }
};
