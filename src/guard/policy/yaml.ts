import {
  type Document,
  isAlias,
  isMap,
  isNode,
  isPair,
  isScalar,
  isSeq,
  LineCounter,
  type Node,
  parseDocument,
  type Scalar,
  visit,
} from "yaml";
import type { z } from "zod";
import { type ErrorCode, messageOf, SluicegateError } from "../../base/errors.ts";
import { MAX_YAML_BYTES, readText } from "../../base/files.ts";
import { printable } from "../../base/printable.ts";
import { type Problem, validate } from "./problems.ts";

const MAX_ALIAS_EXPANSIONS = 10_000;
const QUOTE_IT = "put the value in quotes";

const SYNTAX_HELP = new Map([
  ["DUPLICATE_KEY", ["this key is given twice", "keep one of them"]],
  ["TAB_AS_INDENT", ["this line is indented with a tab", "indent with spaces"]],
  ["MULTIPLE_DOCS", ["a second document starts here", "keep one document in the file"]],
]);

const offsetOf = (document: Document, { path, inKey }: Problem): number => {
  let node: unknown = document.contents;
  let offset = 0;
  for (const [index, step] of path.entries()) {
    const parent = isAlias(node) ? node.resolve(document) : node;
    const pair = isMap(parent)
      ? parent.items.find(({ key }) => isScalar(key) && String(key.value) === step)
      : undefined;
    node = isSeq(parent) ? parent.items[Number(step)] : pair?.value;
    const atKey = index < path.length - 1 || inKey || !isScalar(node) || node.value === null;
    const place = pair && atKey ? pair.key : node;
    if (!isNode(place)) break;
    offset = place.range?.[0] ?? offset;
  }
  return offset;
};

/** A key or a pin may be of any type, so no schema would notice that YAML has made it something else. */
const retyping = ({ value, source = "" }: Scalar): [cause: string, help: string] | undefined => {
  if (typeof value === "string" || String(value) === source) return undefined;
  if (source === "") return ["no value is given", "give one, in quotes if it starts with #, or write null"];
  return [`${source} would be read as ${value}`, `${QUOTE_IT}, or write ${value}`];
};

const isPin = (above: readonly unknown[]): boolean =>
  above.some(
    (node, index) => isPair(node) && String(node.key) === "args" && isMap(above[index - 1]) && isSeq(above[index - 2]),
  );

/** Parses YAML or JSON against a schema. Every error gives the place, the cause and a fix. */
export const parseYaml = <T>(given: string, file: string, schema: z.ZodType<T>, code: ErrorCode): T => {
  const lineCounter = new LineCounter();
  const document = parseDocument(given.replace(/\r\n?/g, "\n"), {
    lineCounter,
    merge: true,
    prettyErrors: false,
    logLevel: "error",
    // Whatever version the file declares, `yes` and a date stay text.
    schema: "core",
    resolveKnownTags: false,
  });
  const place = (offset: number): string => {
    const { line, col } = lineCounter.linePos(offset);
    return `${file}:${Math.max(line, 1)}:${col}`;
  };
  const fail = (offset: number, cause: string, help: string): never => {
    throw new SluicegateError(`${code}/syntax`, `${place(offset)} ${printable(cause, 200)}`, help);
  };
  const failAt = (node: Node, cause: string, help: string): never => fail(node.range?.[0] ?? 0, cause, help);

  for (const error of [...document.errors, ...document.warnings]) {
    const [cause = error.message, help = "check the indentation, brackets and quotes here"] =
      SYNTAX_HELP.get(error.code) ?? [];
    fail(error.pos[0], cause, help);
  }
  const anchors = new Set<string | undefined>();
  visit(document, {
    Node: (key, node, above): void => {
      if (!isAlias(node)) anchors.add(node.anchor);
      else if (!anchors.has(node.source))
        failAt(node, `*${node.source} refers to no anchor`, `if it is a pattern, ${QUOTE_IT}`);
      if (!isScalar(node)) return;
      if (node.value === "__proto__") failAt(node, '"__proto__" cannot be used as a name', "choose another");
      if (node.type === "PLAIN" && /^[“”‘’]/.test(node.source ?? ""))
        failAt(node, "these quotes are curly", 'use straight ones: "');
      // An account or phone number must not quietly become another number.
      if (typeof node.value === "number" && /^(?:\+|0[\dxo]|\d{16}|\d+e)/i.test(node.source ?? "")) {
        failAt(node, `${node.source} would be read as the number ${node.value}`, QUOTE_IT);
      }
      // An anchor can carry a value into a pin.
      const mayBeAnything =
        key === "key" || isPin(above) || [node, ...above].some((each) => isNode(each) && each.anchor);
      const problem = code === "policy" && mayBeAnything && node.source !== "<<" ? retyping(node) : undefined;
      if (problem) failAt(node, ...problem);
    },
  });

  let value: unknown;
  try {
    value = document.toJS({ maxAliasCount: MAX_ALIAS_EXPANSIONS }) ?? {};
    JSON.stringify(value); // Throws if an anchor contains itself.
  } catch (error) {
    fail(0, `the anchors cannot be expanded: ${messageOf(error).split("\n")[0]}`, "write the repeated parts out");
  }
  return validate(schema, value, code, (problem) => place(offsetOf(document, problem)));
};

export const readYaml = <T>(file: string, schema: z.ZodType<T>, code: ErrorCode): T =>
  parseYaml(readText(file, code, MAX_YAML_BYTES), file, schema, code);
