import { readFileSync, statSync } from "node:fs";
import { getNodeValue, type JSONPath, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { parse as parseToml, TomlError } from "smol-toml";
import { hasCode } from "../../../base/errors.ts";
import { literally } from "../../../base/text.ts";
import { isObject, type Json, type JsonObject, own } from "../../../kernel/json.ts";
import type { Place, Problem } from "./setup.ts";

const MAX_BYTES = 100e6;

export interface Document {
  readonly file: string;
  /** With its byte order mark, if it has one. */
  readonly text: string;
  readonly value: JsonObject;
  readonly placeOf: (path: JSONPath) => Place;
}

export const isProblem = (read: Document | Problem): read is Problem => "cause" in read;

export const valueAt = (value: Json | undefined, ...path: readonly string[]): Json | undefined =>
  path.reduce((inner, key) => (isObject(inner) ? own(inner, key) : undefined), value);

export const entriesOf = (value: Json | undefined): [string, Json][] => (isObject(value) ? Object.entries(value) : []);

export const itemsOf = (value: Json | undefined): readonly Json[] => (Array.isArray(value) ? value : []);

export const stringsOf = (value: Json | undefined): string[] =>
  itemsOf(value).filter((item) => typeof item === "string");

/** A space stands in for the byte order mark, so that offsets hold for the text as it was saved. */
export const withoutMark = (text: string): string => text.replace(/^\uFEFF/, " ");

export const treeOf = (text: string, errors: ParseError[] = []): Node | undefined =>
  parseTree(withoutMark(text), errors, { allowTrailingComma: true, allowEmptyContent: true });

/** Of a repeated key the last counts, as it does for the clients. */
export const nodeAt = (root: Node | undefined, path: JSONPath): Node | undefined =>
  path.reduce((node, key) => {
    if (typeof key === "number") return node?.type === "array" ? node.children?.[key] : undefined;
    const properties = node?.type === "object" ? node.children : undefined;
    return properties?.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1];
  }, root);

const lineAt = (text: string, offset: number): number => text.slice(0, offset).split(/\r\n?|\n/).length;

const problem = (file: string, line: number, cause: string): Problem => ({ place: { file, line }, cause });

const fromJson = (file: string, text: string): Document | Problem => {
  // Hooks read a large ~/.claude.json on every call, so the slower tree is built only if a line is asked for.
  let tree: Node | undefined;
  let value: Json;
  try {
    value = JSON.parse(withoutMark(text));
  } catch {
    const errors: ParseError[] = [];
    tree = treeOf(text, errors);
    const [first] = errors;
    if (first) {
      const words = printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&");
      return problem(file, lineAt(text, first.offset), `not valid JSON: ${words.toLowerCase()}`);
    }
    value = tree ? getNodeValue(tree) : {};
  }
  if (!isObject(value)) return problem(file, 1, "the top level is not an object");
  const placeOf = (path: JSONPath): Place => ({
    file,
    get line(): number {
      tree ??= treeOf(text);
      const node = nodeAt(tree, path);
      return lineAt(text, (node?.parent?.type === "property" ? node.parent : node)?.offset ?? 0);
    },
  });
  return { file, text, value, placeOf };
};

/** The parser keeps no positions, so each key is looked for after the one before it. */
const tomlLine = (text: string, path: JSONPath): number => {
  const code = text.replace(/^[ \t]*#.*/gm, (comment) => " ".repeat(comment.length));
  let offset = 0;
  for (const key of path.filter((each) => typeof each === "string")) {
    const name = literally(key);
    offset += Math.max(0, code.slice(offset).search(new RegExp(`(?<![\\w/-])${name}["']?[ \\t]*[=.\\]]`)));
  }
  return lineAt(text, offset);
};

const fromToml = (file: string, text: string): Document | Problem => {
  try {
    const value = parseToml(withoutMark(text), { integersAsBigInt: "asNeeded" }) as JsonObject;
    return { file, text, value, placeOf: (path) => ({ file, line: tomlLine(text, path) }) };
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The lines after the first quote the file.
    const [cause = ""] = error.message.split("\n");
    return problem(file, error.line, cause.replace("Invalid TOML document", "not valid TOML"));
  }
};

export const parseDocument = (file: string, text: string): Document | Problem => {
  try {
    return /\.toml$/i.test(file) ? fromToml(file, text) : fromJson(file, text);
  } catch (error) {
    if (error instanceof RangeError) return problem(file, 1, "it is nested too deeply");
    throw error;
  }
};

const textOf = (file: string): string | Problem | undefined => {
  try {
    const stats = statSync(file, { throwIfNoEntry: false });
    if (stats === undefined) return undefined;
    if (!stats.isFile()) return problem(file, 1, "it is not a regular file");
    if (stats.size > MAX_BYTES) return problem(file, 1, `it is larger than ${MAX_BYTES / 1e6} MB`);
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(readFileSync(file));
  } catch (error) {
    if (hasCode(error, "ENOTDIR")) return undefined;
    if (hasCode(error, "ERR_ENCODING_INVALID_ENCODED_DATA")) return problem(file, 1, "it is not saved as UTF-8");
    return problem(file, 1, `it cannot be read (${(error as NodeJS.ErrnoException).code})`);
  }
};

/** Undefined if there is no such file. */
export const readDocument = (file: string): Document | Problem | undefined => {
  const text = textOf(file);
  return typeof text === "string" ? parseDocument(file, text) : text;
};
