import type { Json, JsonObject } from "../../kernel/json.ts";
import { isList, isObject } from "../../kernel/json.ts";
import type { Outcome } from "../../kernel/result.ts";

const SHOWN_WHOLE = /^\[object (?:Object|Array|String|Number|Boolean|BigInt|Null|Undefined|Date|URL)\]$/;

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
  if (isError) return { texts, irregular: true, whole: result };
  const opaque = !blocks.every(isPlainText) || Object.keys(rest).length > 0;
  return { structured: structuredContent, texts, opaque, whole: result };
};
