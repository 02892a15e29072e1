import { randomUUID } from "node:crypto";
import { isList, isObject, type Json, type JsonObject } from "../../kernel/json.ts";

export const MAX_MESSAGE_DEPTH = 128;

export type Id = string | number;

export interface Request {
  readonly id: Id;
  readonly method: string;
  readonly params?: JsonObject;
}
export type Notification = Omit<Request, "id">;
export interface Response {
  readonly id: Id | null;
  readonly result?: Json;
  readonly error?: Json;
}
export type Message = Request | Notification | Response;

export const PARSE_ERROR = -32700;
export const INVALID_REQUEST = -32600;
export const INVALID_PARAMS = -32602;
export const INTERNAL_ERROR = -32603;
/** Outside the range that JSON-RPC and MCP reserve. */
export const REFUSED = -31403;
export const REDIRECTED = -31307;

export const isResponse = (message: Message): message is Response => !("method" in message);
export const isRequest = (message: Message): message is Request => "method" in message && "id" in message;
export const isId = (value: unknown): value is Id => typeof value === "string" || typeof value === "number";
export const failure = (id: Id | null, code: number, message: string): Response => ({ id, error: { code, message } });
export const objectAt = (value: Json | undefined, key: string): JsonObject | undefined =>
  isObject(value) && isObject(value[key]) ? value[key] : undefined;
export const listAt = (value: Json | undefined, key: string): readonly Json[] =>
  isObject(value) && isList(value[key]) ? value[key] : [];

/** Replaces a key of `_meta`, if it is there. */
export const withMeta = (value: JsonObject, key: string, by: Json): JsonObject => {
  const meta = objectAt(value, "_meta");
  return meta && key in meta ? { ...value, _meta: { ...meta, [key]: by } } : value;
};

/** An id for a request of our own, which neither side can guess or collide with. */
export const ownId = (): string => `sluicegate-${randomUUID()}`;

// A number that JavaScript would round or respell travels as a marked string, and is written back digit for digit.
const MARK = `number-${randomUUID()}:`;
const MARKED = new RegExp(`"${MARK}([^"]*)"`, "g");
const NUMBER = /-?(?:0|[1-9]\d*)(?:\.\d+)?(?:[eE][+-]?\d+)?/y;

const endOfString = (text: string, start: number): number => {
  for (let quote = text.indexOf('"', start + 1); quote >= 0; quote = text.indexOf('"', quote + 1)) {
    let backslashes = 0;
    while (text[quote - 1 - backslashes] === "\\") backslashes++;
    if (backslashes % 2 === 0) return quote;
  }
  return text.length;
};

/** Throws a SyntaxError if the line is not JSON, and a RangeError if it is nested too deep. */
export const parseLine = (line: string): Json => {
  let marked = "";
  let copied = 0;
  let depth = 0;
  for (let index = 0; index < line.length; index++) {
    const character = line.charAt(index);
    if (character === '"') index = endOfString(line, index);
    else if (character === "}" || character === "]") depth--;
    else if (character === "{" || character === "[") {
      if (++depth > MAX_MESSAGE_DEPTH) throw new RangeError("too deep");
    } else if (character === "-" || (character >= "0" && character <= "9")) {
      NUMBER.lastIndex = index;
      const literal = NUMBER.exec(line)?.[0];
      if (literal === undefined) throw new SyntaxError("bad number");
      if (String(Number(literal)) !== literal) {
        marked += `${line.slice(copied, index)}"${MARK}${literal}"`;
        copied = index + literal.length;
      }
      index += literal.length - 1;
    }
  }
  return JSON.parse(marked + line.slice(copied));
};

export const serialise = (value: unknown): string => {
  const text = JSON.stringify(value);
  return text.includes(MARK) ? text.replace(MARKED, "$1") : text;
};

export const frame = (message: Message): string => `${serialise({ jsonrpc: "2.0", ...message })}\n`;

const isMarked = (value: Json): value is string => typeof value === "string" && value.startsWith(MARK);

/** Most messages need no change, and are then not copied. */
const mapScalars = (value: Json, change: (scalar: Json) => Json, changeKey = (key: string): string => key): Json => {
  if (typeof value !== "object" || value === null) return change(value);
  if (isList(value)) {
    const items = value.map((item) => mapScalars(item, change, changeKey));
    return items.every((item, index) => item === value[index]) ? value : items;
  }
  const entries = Object.keys(value).map(
    (key) => [changeKey(key), mapScalars(value[key] ?? null, change, changeKey), key] as const,
  );
  return entries.every(([key, child, was]) => key === was && child === value[was])
    ? value
    : Object.fromEntries(entries);
};

export const mapText = (value: Json, change: (text: string) => string): Json =>
  mapScalars(value, (scalar) => (typeof scalar === "string" && !isMarked(scalar) ? change(scalar) : scalar), change);

/** A message's value as the guard reads it. A number that would be rounded becomes its digits, so it equals no other. */
export const unmarked = <T extends Json>(value: T): T =>
  mapScalars(value, (scalar) => {
    if (!isMarked(scalar)) return scalar;
    const literal = scalar.slice(MARK.length);
    // Zero with a long exponent is still zero, so the exponent could carry any digits past the decision.
    const exact =
      !/e[+-]?\d{4}/i.test(literal) && literal.replace(/e.*|\D/gi, "").length <= 15 && Number.isFinite(Number(literal));
    return exact ? Number(literal) : literal;
  }) as T;

/** Keeps only what JSON-RPC defines, so that no second spelling of a key is passed on. */
export const toMessage = (value: Json): Message | undefined => {
  if (!isObject(value)) return undefined;
  const { id, method, params, result, error } = value;
  if (method !== undefined) {
    if (typeof method !== "string" || !(params == null || isObject(params))) return undefined;
    const call = params == null ? { method } : { method, params };
    if (id === undefined) return call;
    return isId(id) ? { id, ...call } : undefined;
  }
  if (!isId(id)) return undefined;
  if (error != null) return { id, error };
  return result === undefined ? undefined : { id, result };
};

export const whyNoMessage = (value: Json): string =>
  `${isList(value) ? "Batches are not supported: send each message by itself." : "This is not a JSON-RPC message."} It was not passed on.`;

/** The answers to a value that is no message: one for each request in it. */
export const refusalsOf = (value: Json): Response[] => {
  const ids = (isList(value) ? value : [value]).flatMap((each) =>
    isObject(each) && "method" in each && isId(each.id) ? [each.id] : [],
  );
  return (ids.length > 0 ? ids : [null]).map((id) => failure(id, INVALID_REQUEST, whyNoMessage(value)));
};
