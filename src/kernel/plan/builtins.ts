import type { Scalar } from "../json.ts";
import { addMinutes, DAY_MINUTES, minutesBetween, momentOf, weekday } from "./dates.ts";
import { fail, MAX_SIZE, type Plain } from "./value.ts";

// Built-ins never see a label. This table drives the checker, the interpreter and the planner's prompt.
// A name that starts with a dot is a method, and gets its receiver first.

export type Builtin = (...args: Plain[]) => Plain;

const MAX_LENGTH = MAX_SIZE * 16;

const text = (value: Plain): string => (typeof value === "string" ? value : fail("wrong-type"));
const number = (value: Plain): number => (typeof value === "number" ? value : fail("wrong-type"));
const maybeNumber = (value: Plain): number | undefined => (value === undefined ? value : number(value));
const list = (value: Plain): readonly Plain[] => (Array.isArray(value) ? value : fail("wrong-type"));
const isContainer = (value: Plain): value is Exclude<Plain, Scalar | undefined> =>
  typeof value === "object" && value !== null;
const record = (value: Plain): object => (isContainer(value) ? value : fail("wrong-type"));
const sequence = (value: Plain): string | readonly Plain[] => (typeof value === "string" ? value : list(value));
/** Lists and records are never converted to text or numbers behind the planner's back. */
const simple = (value: Plain): Scalar | undefined => (isContainer(value) ? fail("wrong-type") : value);
/** Checked before a result is built, so that a huge one costs nothing. */
const within = (length: number, limit = MAX_LENGTH): number => (length > limit ? fail("too-large") : length);

const SEARCHES = [".includes", ".indexOf", ".lastIndexOf", ".split", ".replace", ".replaceAll"];

/** Fuel beyond the size of its input, for the few built-ins whose worst case is more than that. */
export const extraCost = (
  name: string,
  [first, second, third]: readonly Plain[],
  size: number,
  depth: number,
): number => {
  if (name === "JSON.stringify") return third ? size * depth : 0;
  return SEARCHES.includes(name) && typeof first === "string" && typeof second === "string"
    ? (first.length * second.length) / 512
    : 0;
};

const search =
  (method: "includes" | "indexOf" | "lastIndexOf"): Builtin =>
  (where, what, ...from): Plain => {
    const start = from.slice(0, 1).map(number) as [];
    return typeof where === "string"
      ? where[method](text(what), ...start)
      : list(where)[method](simple(what), ...start);
  };

const replacing =
  (method: "replace" | "replaceAll"): Builtin =>
  (subject, old, replacement): Plain => {
    const [whole, added] = [text(subject), text(replacement)];
    let growth = 0;
    return whole[method](text(old), () => {
      growth = within(growth + added.length);
      return added;
    });
  };

// JavaScript's own conversions between scalars are wanted here, so the compiler is told that they are numbers.
const operator =
  (apply: (a: number, b: number) => Plain): Builtin =>
  (a, b): Plain =>
    apply(simple(a) as number, simple(b) as number);

/** Values have no identity, so two containers cannot be compared. */
const same = (a: Plain, b: Plain): boolean => (isContainer(a) && isContainer(b) ? fail("wrong-type") : a === b);

const toJsonText: Builtin = (value, replacer, indent) =>
  replacer == null ? JSON.stringify(value, null, maybeNumber(indent)) : fail("wrong-type");

const OPERATORS: [string, Builtin][] = [
  ["+", operator((a, b) => a + b)],
  ["-", operator((a, b) => a - b)],
  ["*", operator((a, b) => a * b)],
  ["/", operator((a, b) => a / b)],
  ["%", operator((a, b) => a % b)],
  ["**", operator((a, b) => a ** b)],
  ["<", operator((a, b) => a < b)],
  ["<=", operator((a, b) => a <= b)],
  [">", operator((a, b) => a > b)],
  [">=", operator((a, b) => a >= b)],
  // biome-ignore lint/suspicious/noDoubleEquals: this is the plan's own ==.
  ["==", operator((a, b) => a == b)],
  ["===", same],
  ["in", (key, value): Plain => Object.hasOwn(record(value), String(simple(key)))],
  ["typeof", (value): Plain => typeof value],
  ["`", (...pieces): Plain => pieces.map((piece) => String(simple(piece))).join("")],
];

const onText = (["trim", "trimStart", "trimEnd", "toLowerCase", "toUpperCase"] as const).map(
  (name): [string, Builtin] => [`.${name}`, (value): Plain => text(value)[name]()],
);
const onNumbers = (["abs", "round", "floor", "ceil", "trunc", "sqrt", "pow"] as const).map(
  (name): [string, Builtin] => [
    `Math.${name}`,
    (...args): Plain => Math[name](...(args.slice(0, 2).map(number) as [number, number])),
  ],
);

const STANDARD: [string, Builtin][] = [
  ...onText,
  [".startsWith", (value, start, at): Plain => text(value).startsWith(text(start), maybeNumber(at))],
  [".endsWith", (value, end, at): Plain => text(value).endsWith(text(end), maybeNumber(at))],
  [
    ".split",
    (value, separator, limit): Plain =>
      text(value).split(text(separator), Math.min(maybeNumber(limit) ?? MAX_SIZE, MAX_SIZE)),
  ],
  [".replace", replacing("replace")],
  [".replaceAll", replacing("replaceAll")],
  [".substring", (value, start, end): Plain => text(value).substring(number(start), maybeNumber(end))],
  [".charAt", (value, index): Plain => text(value).charAt(number(index))],
  [".padStart", (value, length, fill = " "): Plain => text(value).padStart(within(number(length)), text(fill))],
  [".padEnd", (value, length, fill = " "): Plain => text(value).padEnd(within(number(length)), text(fill))],
  [
    ".repeat",
    (value, count): Plain =>
      within(text(value).length * number(count)) >= 0 ? text(value).repeat(number(count)) : fail("bad-value"),
  ],
  [
    ".localeCompare",
    (a, b, ...options): Plain => (options.length > 0 ? fail("wrong-type") : text(a).localeCompare(text(b), "en")),
  ],
  [".toFixed", (value, digits): Plain => number(value).toFixed(maybeNumber(digits))],
  [
    ".toString",
    (value, radix): Plain =>
      typeof value === "number" ? value.toString(maybeNumber(radix)) : String(simple(value) ?? fail("no-value")),
  ],
  [".includes", search("includes")],
  [".indexOf", search("indexOf")],
  [".lastIndexOf", search("lastIndexOf")],
  [".slice", (value, start, end): Plain => sequence(value).slice(maybeNumber(start), maybeNumber(end))],
  [".at", (value, index): Plain => sequence(value).at(number(index))],
  [
    ".concat",
    (value, ...more): Plain =>
      typeof value === "string" ? [value, ...more].map(text).join("") : list(value).concat(...more),
  ],
  [
    ".join",
    (value, separator = ","): Plain =>
      list(value)
        .map(simple)
        .join(within(list(value).length * text(separator).length) >= 0 ? text(separator) : ""),
  ],
  [".flat", (value, depth = 1): Plain => (list(value) as unknown[]).flat(number(depth) as 1) as Plain],
  [".reverse", (value): Plain => list(value).toReversed()],
  [".sort", (value, order): Plain => (order === undefined ? list(value).map(simple).sort() : fail("wrong-type"))],
  [".entries", (value): Plain => [...list(value).entries()]],
  ["Object.keys", (value): Plain => Object.keys(record(value))],
  ["Object.values", (value): Plain => Object.values(record(value))],
  ["Object.entries", (value): Plain => Object.entries(record(value))],
  [
    "Object.fromEntries",
    (pairs): Plain => Object.fromEntries(list(pairs).map((pair) => [simple(list(pair)[0]), list(pair)[1]])),
  ],
  ["Array.isArray", (value): Plain => Array.isArray(value)],
  ["JSON.stringify", toJsonText],
  ["JSON.parse", (value): Plain => JSON.parse(text(value))],
  ...onNumbers,
  ["Math.min", (...args): Plain => args.map(number).reduce((a, b) => Math.min(a, b), Number.POSITIVE_INFINITY)],
  ["Math.max", (...args): Plain => args.map(number).reduce((a, b) => Math.max(a, b), Number.NEGATIVE_INFINITY)],
  ["String", (value): Plain => String(simple(value))],
  ["Number", (value): Plain => Number(simple(value))],
  ["Boolean", (value): Plain => Boolean(value)],
  ["parseFloat", (value): Plain => Number.parseFloat(String(simple(value)))],
  ["parseInt", (value, radix): Plain => Number.parseInt(String(simple(value)), maybeNumber(radix))],
  ["isNaN", (value): Plain => Number.isNaN(Number(simple(value)))],
  ["Number.isNaN", (value): Plain => Number.isNaN(value)],
  ["Number.isFinite", (value): Plain => Number.isFinite(value)],
  ["Number.isInteger", (value): Plain => Number.isInteger(value)],
];

const range: Builtin = (from, to) =>
  Array.from({ length: within(Math.ceil(number(to) - number(from)), MAX_SIZE) }, (_, index) => number(from) + index);

/** What JavaScript does not have, each with the signature that the planner is shown. */
export const HELPERS: [name: string, signature: string, Builtin][] = [
  [
    "sum",
    "(numbers: number[]): number",
    (numbers): Plain => list(numbers).reduce<number>((total, each) => total + number(each), 0),
  ],
  ["unique", "<T extends string | number>(items: T[]): T[]", (items): Plain => [...new Set(list(items).map(simple))]],
  ["range", "(from: number, below: number): number[]", range],
  [
    "addMinutes",
    "(time: string, minutes: number): string",
    (time, minutes): Plain => addMinutes(time, number(minutes)),
  ],
  [
    "addDays",
    "(time: string, days: number): string",
    (time, days): Plain => addMinutes(time, number(days) * DAY_MINUTES),
  ],
  ["minutesBetween", "(earlier: string, later: string): number", minutesBetween],
  ["dateOf", '(time: string): string /* "2030-01-31" */', (time): Plain => momentOf(time).date],
  ["timeOf", '(time: string): string /* "18:30" */', (time): Plain => momentOf(time).time],
  ["weekday", '(time: string): string /* "Monday" */', weekday],
];

export const STANDARD_NAMES: readonly string[] = STANDARD.map(([name]) => name);

/** A Map, so that "constructor" finds nothing. */
export const BUILTINS: ReadonlyMap<string, Builtin> = new Map([
  ...OPERATORS,
  ...STANDARD,
  ...HELPERS.map(([name, , run]): [string, Builtin] => [name, run]),
]);
