import { MAX_ARGUMENT_DEPTH } from "../kernel/decide.ts";
import { isList, isObject, type Json, type JsonObject } from "../kernel/json.ts";
import type { Outcome } from "../kernel/result.ts";

const SHOWN_WHOLE = /^\[object (?:Object|Array|String|Number|Boolean|BigInt|Null|Undefined|Date|URL)\]$/;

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

/** What a function returned, as a model would be shown it. */
export const outcomeOf = (result: unknown): Outcome => {
  if (typeof result === "string") return { texts: [result] };
  try {
    let opaque = false;
    // JSON shows nothing of a Map or a stream, though the caller may.
    const text = JSON.stringify(result, function (this: Record<string, unknown>, key, each): unknown {
      opaque ||= !SHOWN_WHOLE.test(Object.prototype.toString.call(this[key]));
      return typeof each === "bigint" ? String(each) : each;
    });
    return { structured: JSON.parse(text ?? "null"), opaque };
  } catch {
    return { opaque: true };
  }
};

const isPlainText = (block: Json): block is { text: string } =>
  isObject(block) && block.type === "text" && typeof block.text === "string" && Object.keys(block).length === 2;

/** An MCP tool result's parts. Anything that a contract's fields cannot describe makes it opaque. */
export const outcomeOfToolResult = (result: JsonObject): Outcome => {
  const { content = [], structuredContent, isError, _meta, resultType: _type, ...rest } = result;
  const blocks = isList(content) ? content : [content];
  const texts = blocks.flatMap((block) => (isObject(block) && typeof block.text === "string" ? [block.text] : []));
  if (isError) return { texts, irregular: true };
  return { structured: structuredContent, texts, opaque: !blocks.every(isPlainText) || Object.keys(rest).length > 0 };
};
