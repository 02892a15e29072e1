import type { Readable } from "node:stream";
import type { Json } from "../../kernel/json.ts";
import { type Id, isId, MAX_MESSAGE_DEPTH, parseLine } from "./wire.ts";

/** Just under the size at which the TypeScript SDK drops the whole connection. */
export const DEFAULT_MAX_MESSAGE_BYTES = 10_000_000;

const OUTLINE_BYTES = 4096;
const NEWLINE = 0x0a;
const QUOTE = 0x22;
const BACKSLASH = 0x5c;
const ZERO = 0x30;
const OPENS = new Set(Buffer.from("{["));
const CLOSES = new Set(Buffer.from("}]"));

/** A line that cannot be used, with what is needed to fail just the call that it belongs to. */
export interface Unreadable {
  readonly why: string;
  readonly overLimit: boolean;
  readonly id: Id | null;
  readonly hasMethod: boolean;
}

/** Reads only the top level of a message, in constant memory. Its id may come after a result of any size. */
class Outline {
  readonly #kept: number[] = [];
  #depth = 0;
  #inString = false;
  #escaped = false;

  add(bytes: Buffer): this {
    for (const byte of bytes) {
      const before = this.#depth;
      if (this.#escaped) this.#escaped = false;
      else if (byte === QUOTE) this.#inString = !this.#inString;
      else if (this.#inString) this.#escaped = byte === BACKSLASH;
      else if (OPENS.has(byte)) this.#depth++;
      else if (CLOSES.has(byte)) this.#depth--;
      if (before <= 1 && this.#kept.length < OUTLINE_BYTES) this.#kept.push(this.#depth > 1 ? ZERO : byte);
    }
    return this;
  }

  describe(why: string): Unreadable {
    try {
      const { id, method } = JSON.parse(Buffer.from(this.#kept).toString());
      return { why, overLimit: true, id: isId(id) ? id : null, hasMethod: method !== undefined };
    } catch {
      return { why, overLimit: true, id: null, hasMethod: true };
    }
  }
}

export interface LineHandlers {
  onValue(value: Json): void;
  onUnreadable(unreadable: Unreadable): void;
}

/** Reads one JSON value a line. A line over the limit is never held in memory. */
export const readLines = (stream: Readable, maxBytes: number, handlers: LineHandlers): void => {
  const decoder = new TextDecoder();
  let pieces: Buffer[] = [];
  let size = 0;
  let outline: Outline | undefined;

  const add = (piece: Buffer): void => {
    size += piece.length;
    pieces.push(piece);
    if (size <= maxBytes) return;
    outline ??= new Outline();
    for (const each of pieces.splice(0)) outline.add(each);
  };

  const parse = (bytes: Buffer): void => {
    const line = decoder.decode(bytes);
    if (line.trim() === "") return;
    let value: Json;
    try {
      value = parseLine(line);
    } catch (error) {
      const tooDeep = `is nested more than ${MAX_MESSAGE_DEPTH} deep`;
      const notJson = { why: "is not JSON", overLimit: false, id: null, hasMethod: true };
      handlers.onUnreadable(error instanceof RangeError ? new Outline().add(bytes).describe(tooDeep) : notJson);
      return;
    }
    handlers.onValue(value);
  };

  const finish = (): void => {
    const [bytes, oversized] = [Buffer.concat(pieces), outline];
    [pieces, size, outline] = [[], 0, undefined];
    if (oversized)
      handlers.onUnreadable(oversized.describe(`is larger than ${maxBytes / 1e6} MB (see --max-message-mb)`));
    else parse(bytes);
  };

  stream.on("data", (chunk: Buffer) => {
    let start = 0;
    for (let end = chunk.indexOf(NEWLINE); end >= 0; end = chunk.indexOf(NEWLINE, start)) {
      add(chunk.subarray(start, end));
      finish();
      start = end + 1;
    }
    if (start < chunk.length) add(chunk.subarray(start));
  });
  stream.on("end", finish);
};
