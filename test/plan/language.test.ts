import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { STANDARD_NAMES } from "../../src/kernel/plan/builtins.ts";
import { generatePlan, inputValue, randomFrom } from "./generate.ts";
import { check, interpret, jsonOf, labelled, PlanFault, PlanRejected, PUBLIC } from "./kernel.ts";

const tools = new Map([
  ["input", {}],
  ["output", {}],
  ["send-mail", { names: ["to", "body"], required: ["to"] }],
]);
const VOCABULARY = { tools, canExtract: false, now: "2030-01-31T18:30:00Z" };

const run = (code, host = {}) => {
  const machine = interpret(check(code, VOCABULARY));
  let step = machine.next();
  while (!step.done) {
    const { tool, args } = step.value;
    step = machine.next(
      labelled(host[tool]?.(Object.fromEntries([...args].map(([name, value]) => [name, jsonOf(value)]))), PUBLIC),
    );
  }
  return jsonOf(step.value);
};
// Only the tests ever evaluate a plan's text, and only text that they wrote.
const inNode = (code, host = {}) =>
  JSON.parse(
    JSON.stringify(
      new Function("input", "output", "sum", code.replace(/\b(?:async|await) /g, ""))(host.input, host.output, (list) =>
        list.reduce((a, b) => a + b, 0),
      ),
    ) ?? "null",
  );

describe("the same values as in Node", () => {
  test("for 5,000 generated plans, with the same calls in the same order", () => {
    for (let seed = 0; seed < 5000; seed++) {
      const code = generatePlan(seed, { extract: false });
      const [ours, theirs] = [run, inNode].map((evaluate) => {
        const calls = [];
        const value = evaluate(code, {
          input: ({ of }) => calls.push(of) && inputValue(of, seed, 0),
          output: (args) => void calls.push(JSON.parse(JSON.stringify(args))),
        });
        return JSON.stringify([value, calls]);
      });
      if (ours !== theirs) expect([code, ours]).toEqual([code, theirs]);
    }
  });

  test("for every standard built-in, on whatever input it accepts", () => {
    const random = randomFrom(1);
    const values = [
      '""',
      '"a"',
      '"a, b,A"',
      '" 12.5px "',
      '"[1]"',
      "0",
      "1",
      "2",
      "-1",
      "2.5",
      "16",
      "null",
      "true",
      "undefined",
      "[]",
      "[10, 9, 1]",
      '["b", "a"]',
      '[["k", 1], [2, [3]]]',
      "({ b: 1, 2: [2] })",
    ];
    const accepted = new Set();
    for (const name of STANDARD_NAMES) {
      for (let attempt = 0; attempt < 900; attempt++) {
        const [first, ...rest] = Array.from({ length: 1 + random(3) }, () => values[random(values.length)]);
        const call = name.startsWith(".") ? `(${first})${name}(${rest})` : `${name}(${[first, ...rest]})`;
        const code = `return ${name === ".entries" ? `[...${call}]` : call}`;
        let ours;
        try {
          ours = run(code);
        } catch (error) {
          if (error instanceof PlanFault || error instanceof PlanRejected) continue;
          throw error;
        }
        accepted.add(name);
        expect([code, ours]).toEqual([code, inNode(code)]);
      }
    }
    expect(STANDARD_NAMES.filter((name) => !accepted.has(name))).toEqual([]);
  });

  test.each([
    "const groups = {}; for (const [k, v] of [['a', 1], ['b', 2], ['a', 3]]) { groups[k] ??= []; groups[k].push(v) } return groups",
    "const out = []; ['a', 'b', 'c'].forEach((x, i) => { if (i === 1) return; out.push(x + i) }); return out",
    "const a = [3, 1, 2]; a.sort((x, y) => y - x); a[0] *= 2; const [first, ...rest] = a; return [first, rest]",
    "const a = null; return [a?.b.c.trim(), a?.[0], ['', 'x'].filter(Boolean), ['1'].map(Number), 1 != '1', a == undefined]",
    "return ['a', 'b', 'a'].reduce((counts, x) => { counts[x] = (counts[x] ?? 0) + 1; return counts }, {})",
    "const g = {}; for (const k of ['a', 'a']) (g[k] ??= []).push(1); return [g, null == g, g[undefined]]",
    "let s = ''; for (let i = 0; i < 3000; i++) s += 'x'.repeat(50); return s.length",
    "let x = 1; { let x = 2; x++ } for (let i = 1; i <= 3; i++) x += i; return x",
  ])("%s", (code) => expect(run(code)).toEqual(inNode(code)));
});

test.each([
  ["a change is not seen through an earlier copy", "const a = []; const b = [a]; a.push(1); return b", [[]], [[1]]],
  ["sort in an expression leaves the list as it was", "const a = [2, 1]; const b = a.sort(); return a", [2, 1], [1, 2]],
  [
    "a loop's list and limit are fixed when it starts",
    "const a = [1]; let n = 0; for (let i = 0; i < a.length; i++) { n++; if (n < 3) a.push(1) } return n",
    1,
    3,
  ],
  ["a replacement is plain text", "return 'a'.replace('a', '$&$&')", "$&$&", "aa"],
  ["__proto__ is a key like any other", "return Object.keys({ __proto__: {} })", ["__proto__"], []],
])("a deliberate difference: %s", (_name, code, ours, theirs) => {
  expect([run(code), inNode(code)]).toEqual([ours, theirs]);
});

test("a key that calls a tool is computed once", () => {
  let calls = 0;
  expect(run("const g = { 0: [2, 1] }; g[await input({})].sort(); return g", { input: () => calls++ })).toEqual({
    0: [1, 2],
  });
  expect(calls).toBe(1);
});

test("types and await are only syntax", () => {
  const code =
    "interface A { n: number } type B = A[]; const xs: B = [{ n: 1 } as A]; return await Promise.all(xs.map(async (x: A): Promise<number> => x.n!))";
  expect(run(code)).toEqual([1]);
});

test("dates and times keep their form", () => {
  const code = `return [addDays("2028-02-28", 2), addMinutes("2030-12-31 23:30", 60), addMinutes("2030-01-01T09:00:00+02:00", -30), addMinutes("2030-01-01", 90),
    minutesBetween("2030-01-01T09:00:00+02:00", "2030-01-01T09:00:00Z"), dateOf(now()), timeOf(now()), weekday("2030-01-31"), unique([1, 1]), sum([1, 2])]`;
  expect(run(code)).toEqual([
    "2028-03-01",
    "2031-01-01 00:30",
    "2030-01-01T08:30:00+02:00",
    "2030-01-01 01:30",
    120,
    "2030-01-31",
    "18:30",
    "Thursday",
    [1],
    3,
  ]);
  for (const bad of ["2030-02-31", "01/02/2030", "tomorrow"])
    expect(() => run(`addDays("${bad}", 1)`)).toThrow("bad-value");
});

test.each([
  ["output({});\nwhile (true) {}", "line 2, column 1: WhileStatement is not supported: use for (const item of list)"],
  ["const x = [{}].find((each) => each); x.n = 5", "this names part of another value"],
  ["const g = {}; const l = g.a ?? []; l.push(2)", "this names part of another value"],
  ["for (const r of [{ t: [] }]) r.t.sort()", "this names part of another value"],
  ["const f = () => 1", "functions cannot be defined"],
  ["new Date()", "dates are text"],
  ["missing + 1", "the name missing is not supported"],
  ["const a = 1; a = 2", "declare it with let"],
  ['tools["send-mail"]({ too: 1 })', 'there is no argument "too": call it as send-mail({ to, body })'],
  ['tools["send-mail"]({})', 'the argument "to" is required'],
  ['output("text")', "the arguments go in one record"],
  ["const name = 'output'; tools[name]({})", "call it by its literal name"],
  ["extract({})", "there is no quarantined model"],
  ["let x = ;", "line 1, column 9: Unexpected token"],
])("%j is rejected with a hint, before any of it runs", (code, message) => {
  expect(() => check(code, VOCABULARY)).toThrow(message);
});

describe("no input crashes or hangs the checker", () => {
  const survives = (code) => {
    try {
      run(code);
    } catch (error) {
      if (!(error instanceof PlanRejected || error instanceof PlanFault))
        throw new Error(`${error.stack}\nfor: ${code.slice(0, 500)}`);
    }
  };
  const TOKENS =
    `( ) [ ] { } < > , ; : . ?. ? ... => = += ++ ! \` \${ ' " / * # @ \\ \n x x 1 1n const let var if else for of in return break continue async await yield new class function this super import export enum
    as satisfies type interface namespace declare abstract using typeof delete void null tools output Math Set push sort forEach map`.split(
      / +/,
    );

  test("random tokens", () =>
    fc.assert(
      fc.property(fc.array(fc.constantFrom(...TOKENS), { maxLength: 14, size: "max" }), (tokens) =>
        survives(tokens.join(" ")),
      ),
      { numRuns: 15_000 },
    ));

  test("damaged plans", () => {
    for (let seed = 0; seed < 10_000; seed++) {
      const random = randomFrom(seed);
      const tokens = generatePlan(seed, { extract: false }).match(/\w+|\S/g);
      tokens.splice(random(tokens.length), random(3), ...(random(2) ? [TOKENS[random(TOKENS.length)]] : []));
      survives(tokens.join(" ").replace(/([=<>!&|?.+]) (?=[=>&|?.+])/g, "$1"));
    }
  });

  test.each([
    "(",
    "[",
    "{a:",
    "(a = ",
    "async (a = ",
    "a<",
    "<T>(a = ",
    "a ? (b) : ",
    "`${",
    "!",
    "1+",
    "a.b",
    "[].map(x => ",
    "if (1) ",
    "if (1) return;",
    "[].at(0)?.",
    "x as A<",
    "const [",
    "{",
  ])("a long run of %j", (unit) => {
    for (const count of [25, 90, 3000, 60_000])
      for (const closing of ["", ")", "]", "}"]) survives(`${unit.repeat(count)}1${closing.repeat(count)}`);
  });
});
