import { createScanner, type JSONPath, type Node } from "jsonc-parser";
import { SluicegateError } from "../../base/errors.ts";
import { nodeAt, treeOf } from "../../doors/hooks/settings/document.ts";
import type { Json } from "../../kernel/json.ts";

// jsonc-parser's own `modify` reformats the neighbouring lines and drops comments. These edits move no other byte,
// and each has an inverse.

const splice = (text: string, start: number, end: number, insert = ""): string =>
  text.slice(0, start) + insert + text.slice(end);

const endOf = ({ offset, length }: Node): number => offset + length;

export const newlineOf = (text: string): string => (text.includes("\r\n") ? "\r\n" : "\n");

const indentAt = (text: string, offset: number): string =>
  /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1, offset))?.[0] ?? "";

const spaceBefore = (text: string, offset: number): string =>
  text.slice(text.slice(0, offset).trimEnd().length, offset);

const commaAfter = (text: string, node: Node): number | undefined => {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
};

export const find = (text: string, path: JSONPath): Node | undefined => nodeAt(treeOf(text), path);

const expect = (text: string, path: JSONPath, type?: Node["type"]): Node => {
  const node = find(text, path);
  if (node && (type === undefined || node.type === type)) return node;
  throw new SluicegateError(
    "input/wrong-format",
    `${path.join(".")} is not a JSON ${type ?? "value"}`,
    "correct it, or remove it",
  );
};

/** Adds to the end of a list or, with a key, of an object, in the manner of what is there. */
export const append = (text: string, path: JSONPath, value: Json, key?: string): string => {
  const parent = expect(text, path, key === undefined ? "array" : "object");
  const newline = newlineOf(text);
  const step = /^([ \t]+)"/m.exec(text)?.[1] ?? "  ";
  const name = key === undefined ? "" : `${JSON.stringify(key)}: `;
  const onLines = (indent: string): string =>
    `\n${name}${JSON.stringify(value, null, step)}`.replaceAll("\n", newline + indent);
  const last = parent.children?.at(-1);
  if (!last) {
    const indent = indentAt(text, parent.offset);
    const space = spaceBefore(text, endOf(parent) - 1);
    const at = endOf(parent) - 1 - space.length;
    return splice(text, at, at, onLines(indent + step) + (space.includes("\n") ? "" : newline + indent));
  }
  const comma = commaAfter(text, last);
  const end = comma === undefined ? endOf(last) : comma + 1;
  const space = spaceBefore(text, last.offset);
  const isInline = !space.includes("\n");
  // A comment at the end of the last line stays on that line.
  const at = end + (isInline ? 0 : (/^(?:[ \t]*\/\*.*?\*\/)*(?:[ \t]*\/\/.*)?/.exec(text.slice(end))?.[0].length ?? 0));
  const item = isInline ? ` ${name}${JSON.stringify(value)}` : onLines(indentAt(text, last.offset));
  return comma === undefined ? splice(splice(text, at, at, item), end, end, ",") : splice(text, at, at, `${item},`);
};

/** The inverse of `append`, for an item or a property anywhere in its parent. */
export const remove = (text: string, path: JSONPath): string => {
  const value = expect(text, path);
  const node = value.parent?.type === "property" ? value.parent : value;
  const siblings = node.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(node) - 1];
  const following = commaAfter(text, node);
  const rest = following === undefined ? text : splice(text, following, following + 1);
  const space = spaceBefore(text, node.offset);
  // A line break that may end a comment goes only if another takes its place.
  const lineBefore =
    text
      .slice(0, node.offset - space.length)
      .split("\n")
      .at(-1) ?? "";
  const keepsBreak = space.includes("\n") && lineBefore.includes("//") && !/^[ \t]*\r?\n/.test(rest.slice(endOf(node)));
  const start = node.offset - (keepsBreak ? 0 : space.length);
  const cut = splice(rest, start, endOf(node));
  const preceding = following === undefined && previous ? commaAfter(text, previous) : undefined;
  if (preceding !== undefined) return splice(cut, preceding, preceding + 1);
  const isEmptied = siblings.length === 1 && start - 1 === node.parent?.offset;
  return isEmptied ? cut.slice(0, start) + cut.slice(start).replace(/^\s+(?=[\]}])/, "") : cut;
};

/** A value exactly as it is written, escapes and all. */
export const sourceAt = (text: string, path: JSONPath): string => {
  const node = expect(text, path);
  return text.slice(node.offset, endOf(node));
};

export const replace = (text: string, path: JSONPath, source: string): string => {
  const node = expect(text, path);
  return splice(text, node.offset, endOf(node), source);
};

/** Puts values, given as source, at the head of a list. */
export const prepend = (text: string, path: JSONPath, sources: readonly string[]): string => {
  const list = expect(text, path, "array");
  const first = list.children?.[0];
  if (!first) return splice(text, list.offset + 1, list.offset + 1, sources.join(", "));
  const space = spaceBefore(text, first.offset);
  const gap = space.includes("\n") ? newlineOf(text) + indentAt(text, first.offset) : " ";
  return splice(text, first.offset, first.offset, sources.map((source) => `${source},${gap}`).join(""));
};

/** The inverse of `prepend`. */
export const dropFirst = (text: string, path: JSONPath, count: number): string =>
  (expect(text, path, "array").children ?? []).slice(0, count).reduceRight((edited, node) => {
    const comma = commaAfter(edited, node);
    const rest = comma === undefined ? edited : edited.slice(0, comma) + edited.slice(comma + 1).trimStart();
    return splice(rest, node.offset, endOf(node));
  }, text);
