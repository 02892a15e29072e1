import { Unreadable } from "./report.ts";

export interface Token {
  readonly kind: "prose" | "string" | "name" | "sign";
  readonly text: string;
  readonly at: number;
}

const OPENING = /\{[{%#]/g;
const RAW = /\{%[-+]?\s*raw\s*[-+]?%\}/y;
const END_RAW = /\{%[-+]?\s*endraw\s*[-+]?%\}/g;
const CODE = /\s+|('(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")|([\p{ID_Continue}]+)|([^'"])/suy;
const ESCAPE = /\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U(000[\da-fA-F]{5})|([0-7]{1,3})|N\{([\w -]{1,80})\}|(.))/gs;
const SHORT_ESCAPES = new Map(Object.entries({ n: "\n", t: "\t", r: "\r", "\n": "" }));

const matchAt = (pattern: RegExp, text: string, at: number): RegExpExecArray | null => {
  pattern.lastIndex = at;
  return pattern.exec(text);
};

const unescaped = (literal: string): string =>
  literal.replace(ESCAPE, (_: string, ...[x, u, wide, octal, named, other = ""]: (string | undefined)[]) => {
    if (named !== undefined) throw new Unreadable("the template spells a character by its Unicode name");
    const hex = x ?? u ?? wide;
    if (hex !== undefined) return String.fromCodePoint(Number.parseInt(hex, 16));
    return octal === undefined ? (SHORT_ESCAPES.get(other) ?? other) : String.fromCharCode(Number.parseInt(octal, 8));
  });

const unclosed = (): never => {
  throw new Unreadable("the template is truncated: a tag or a string is never closed");
};

/** Adds the tokens of one tag, and returns where it ends. */
const readTag = (source: string, start: number, tokens: Token[]): number => {
  const opening = source.slice(start, start + 2);
  const closing = opening === "{{" ? "}}" : "%}";
  tokens.push({ kind: "sign", text: opening, at: start });
  let [at, depth] = [start + (/[-+]/.test(source.charAt(start + 2)) ? 3 : 2), 0];
  while (depth > 0 || !source.startsWith(closing, at)) {
    const [whole, string, name, sign] = matchAt(CODE, source, at) ?? unclosed();
    if (string !== undefined) tokens.push({ kind: "string", text: unescaped(string.slice(1, -1)), at });
    if (name !== undefined) tokens.push({ kind: "name", text: name.normalize("NFKC"), at });
    if (sign !== undefined) tokens.push({ kind: "sign", text: sign, at });
    depth += Number(sign === "{") - Number(sign === "}");
    at += whole.length;
  }
  return at + 2;
};

/**
 * Parts code from prose as Python's Jinja does, since that is where an escape would run. The JavaScript port knows
 * neither raw blocks nor octal escapes, and gives no positions. Tokens made before an error stay in `tokens`.
 */
export const readJinja = (source: string, tokens: Token[]): void => {
  for (let at = 0; at < source.length; ) {
    const start = matchAt(OPENING, source, at)?.index ?? source.length;
    if (start > at) tokens.push({ kind: "prose", text: source.slice(at, start), at });
    if (start === source.length) return;
    const raw = matchAt(RAW, source, start);
    if (raw !== null) {
      const end = matchAt(END_RAW, source, start) ?? unclosed();
      tokens.push({ kind: "prose", text: source.slice(start + raw[0].length, end.index), at: start });
      at = end.index + end[0].length;
    } else if (source.startsWith("{#", start)) {
      const end = source.indexOf("#}", start + 2);
      at = end < 0 ? unclosed() : end + 2;
    } else at = readTag(source, start, tokens);
  }
};
