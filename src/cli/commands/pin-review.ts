import { structuredPatch } from "diff";
import type { Item } from "../../assurance/scan/item.ts";
import { printable } from "../../base/printable.ts";
import { colour, DIFF_COLOURS } from "../terminal.ts";

const DIFF_TIMEOUT_MS = 2000;

/** A server, a skill or a model as it is now, beside its pin. */
export interface Review {
  /** For a person: such as "3 definitions". */
  readonly what: string;
  /** How it differs from its pin. Empty if it is pinned as it is. */
  readonly drift: readonly string[];
  /** What a person must read before accepting it. */
  readonly lines: readonly string[];
  readonly json: object;
  scan(): Promise<Item[]>;
  record(): Promise<void>;
}

export const heading = (name: string, status: string): string =>
  `${colour.bold(printable(name))} ${colour.yellow(`(${status})`)}`;

const shown = (line: string): string => printable(line.replaceAll("\t", "    "));

export const quoted = (text: string): string[] =>
  text
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => `  | ${shown(line)}`);

/** Undefined if there is no difference to show, or if finding it takes too long. */
export const diffLines = (before: string, now: string): string[] | undefined => {
  const patch = structuredPatch("", "", before, now, "", "", { context: 2, timeout: DIFF_TIMEOUT_MS });
  if (!patch?.hunks.length) return undefined;
  return patch.hunks.flatMap(({ newStart, lines }) => [
    colour.dim(`  line ${newStart}:`),
    ...lines.map((line) => (DIFF_COLOURS[line.charAt(0)] ?? String)(`  ${line.charAt(0)} ${shown(line.slice(1))}`)),
  ]);
};
