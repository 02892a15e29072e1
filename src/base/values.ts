import type { Defect } from "../kernel/call.ts";
import { MAX_ARGUMENT_DEPTH } from "../kernel/decide.ts";
import { isObject, type Json, type JsonObject } from "../kernel/json.ts";

const isPlain = (value: object): boolean => [Object.prototype, null].includes(Object.getPrototypeOf(value));

/**
 * A copy of a call's arguments that nothing else can change between the check and the call. It throws on what JSON
 * would not show in full, such as a Map, since the tool would get more than was checked.
 */
export const snapshot = <T>(value: T, depth = 0): T => {
  if (depth > MAX_ARGUMENT_DEPTH) throw new RangeError("too deep");
  if (typeof value === "function" || typeof value === "symbol") throw new TypeError("not data");
  if (typeof value === "number" && !Number.isFinite(value)) throw new TypeError("not data");
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof Date) return new Date(value) as T;
  if (value instanceof URL) return new URL(value.href) as T;
  if (Array.isArray(value)) return value.map((item) => snapshot(item, depth + 1)) as T;
  if (!isPlain(value)) throw new TypeError("not data");
  return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, snapshot(child, depth + 1)])) as T;
};

export const toJson = (value: unknown): Json =>
  JSON.parse(JSON.stringify(value, (_key, each) => (typeof each === "bigint" ? String(each) : each)) ?? "null");

/** The same text for the same value, whatever the order of its keys. */
export const stableJson = (value: unknown): string =>
  JSON.stringify(value, (_key, each) =>
    isObject(each) ? Object.fromEntries(Object.entries(each).sort(([a], [b]) => (a < b ? -1 : 1))) : each,
  );

/** A call's arguments twice over: a private copy for the tool, and that copy as the rules read it. */
export const readArguments = <Args>(given: Args): { copy: Args; json: JsonObject; defect?: Defect } => {
  try {
    const copy = snapshot(given);
    const json = toJson(copy ?? {});
    if (isObject(json)) return { copy, json };
  } catch (error) {
    if (error instanceof RangeError) return { copy: given, json: {}, defect: "too-large" };
  }
  return { copy: given, json: {}, defect: "error" };
};
