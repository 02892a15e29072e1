import type { FieldRule } from "../contract.ts";
import { isList, isObject, type Json, type Scalar } from "../json.ts";
import { join, joinAll, type Label, PUBLIC } from "../label.ts";
import { type Cursor, cursorAtRoot, descend } from "../path.ts";
import type { Reading } from "../result.ts";
import { PlanFault } from "./tree.ts";

/** In units of one value or 16 characters. */
export const MAX_SIZE = 2_000_000;
export const MAX_DEPTH = 64;

/** A value with no labels, as built-ins see it. */
export type Plain = Scalar | undefined | readonly Plain[] | { readonly [key: string]: Plain };

/** Immutable, and never without a label. */
export interface Value {
  readonly data: Scalar | undefined | readonly Value[] | ReadonlyMap<string, Value>;
  /** Of a scalar, the value. Of a container, its shape: its type, length, keys and order. */
  readonly label: Label;
  /** Of a tool's record, the keys beyond those that its contract lists. A miss and a spread depend on them. */
  readonly otherKeys: Label;
  /** The join of all labels below this one. */
  readonly inner: Label;
  readonly size: number;
  readonly depth: number;
}

export const itemsOf = ({ data }: Value): readonly Value[] | undefined => (Array.isArray(data) ? data : undefined);
export const fieldsOf = ({ data }: Value): ReadonlyMap<string, Value> | undefined =>
  data instanceof Map ? data : undefined;

export const fail = (code: PlanFault["code"]): never => {
  throw new PlanFault(code);
};

export const deepLabel = (value: Value): Label => join(value.label, value.inner);

export const raise = (value: Value, label: Label): Value =>
  label === PUBLIC ? value : { ...value, label: join(value.label, label) };

const sizeOf = (scalar: unknown): number => 1 + (typeof scalar === "string" ? scalar.length >> 4 : 0);

export const scalar = (data: Scalar | undefined, label: Label): Value =>
  sizeOf(data) > MAX_SIZE
    ? fail("too-large")
    : { data, label, otherKeys: PUBLIC, inner: PUBLIC, size: sizeOf(data), depth: 0 };

export const container = (
  data: readonly Value[] | ReadonlyMap<string, Value>,
  label: Label,
  otherKeys: Label = PUBLIC,
): Value => {
  let [inner, size, depth] = [otherKeys, 1, 0];
  for (const child of data.values()) {
    inner = join(inner, deepLabel(child));
    size += child.size;
    depth = Math.max(depth, child.depth + 1);
  }
  if (data instanceof Map) for (const key of data.keys()) size += sizeOf(key);
  return size > MAX_SIZE || depth > MAX_DEPTH ? fail("too-large") : { data, label, otherKeys, inner, size, depth };
};

/** One label on the outside covers it all, since every read joins the shape. */
export const labelled = (plain: Plain, label: Label, depth = 0): Value => {
  if (typeof plain !== "object" || plain === null) return scalar(plain, label);
  if (depth > MAX_DEPTH) fail("too-large");
  const inside = (child: Plain): Value => labelled(child, PUBLIC, depth + 1);
  return container(
    Array.isArray(plain)
      ? plain.map(inside)
      : new Map(Object.entries(plain).map(([key, child]) => [key, inside(child)])),
    label,
  );
};

export const plainOf = (value: Value): Plain => {
  const fields = fieldsOf(value);
  if (fields) return Object.fromEntries([...fields].map(([key, child]) => [key, plainOf(child)]));
  return itemsOf(value)?.map(plainOf) ?? (value.data as Scalar | undefined);
};

/** A copy for the world outside. As in JSON, what is undefined is left out, and a number that is not finite is null. */
export const jsonOf = (value: Value): Json => JSON.parse(JSON.stringify(plainOf(value)) ?? "null");

export const keyOf = ({ data }: Value): string =>
  typeof data === "object" && data !== null ? fail("wrong-type") : String(data);

const childOf = (from: Value, key: string): Value => {
  const { data } = from;
  if (data === null || data === undefined) return fail("no-value");
  const index = /^(?:0|[1-9]\d*)$/.test(key) ? Number(key) : -1;
  if (typeof data === "string") return scalar(key === "length" ? data.length : data[index], PUBLIC);
  const items = itemsOf(from);
  if (items && key === "length") return scalar(items.length, PUBLIC);
  return items?.[index] ?? fieldsOf(from)?.get(key) ?? scalar(undefined, from.otherKeys);
};

/** The one way to look inside a value. A miss is labelled like a hit. */
export const read = (from: Value, key: Value): Value => raise(childOf(from, keyOf(key)), join(from.label, key.label));

export const withChild = (from: Value, key: Value, child: Value): Value => {
  const [fields, items, label] = [fieldsOf(from), itemsOf(from), join(from.label, key.label)];
  if (fields) return container(new Map(fields).set(keyOf(key), child), label, from.otherKeys);
  const index = key.data;
  if (items === undefined || typeof index !== "number") return fail("wrong-type");
  return Number.isInteger(index) && index >= 0 && index <= items.length
    ? container(items.toSpliced(index, 1, child), label)
    : fail("bad-value");
};

/** A tool's result, with each field under the label that its contract gives it. `base` is what every part carries. */
export const resultValue = (reading: Reading, fields: readonly FieldRule[]): Value => {
  const { data, fits, loose, label, labelOf, base } = reading;
  if (data === undefined || !fits || reading.opaque) return labelled(data ?? loose.join("\n"), label);
  const build = (json: Json, at: Cursor<FieldRule>): Value => {
    const here = labelOf(at.rule);
    if (at.below.length === 0) return labelled(json, here);
    if (isList(json))
      return container(
        json.map((item, index) => build(item, descend(at, index))),
        here,
      );
    // Which of its fields a record lacks, or that it is null, is as secret as they are.
    const absent = joinAll([here, ...at.below.map(labelOf)]);
    if (!isObject(json)) return labelled(json, absent);
    const keysAreListed = at.below.every(({ path }) => path[at.depth] !== "*");
    return container(
      new Map(Object.entries(json).map(([key, child]) => [key, build(child, descend(at, key))])),
      keysAreListed ? base : here,
      absent,
    );
  };
  return build(data, cursorAtRoot(fields));
};
