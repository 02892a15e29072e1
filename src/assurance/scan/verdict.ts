import type { Item } from "./item.ts";
import type { Severity } from "./rules.ts";

const VERDICTS = ["dangerous", "suspicious", "not scanned", "clean"] as const;
export type Verdict = (typeof VERDICTS)[number];
export const SEVERITIES = ["high", "medium", "low"];

const has = ({ findings }: Item, level: Severity): boolean => findings.some(({ severity }) => severity === level);

/** A low finding is a note, and leaves an item clean. */
export const verdictOf = (item: Item): Verdict => {
  if (has(item, "high")) return "dangerous";
  if (item.notScanned !== undefined) return "not scanned";
  return has(item, "medium") ? "suspicious" : "clean";
};

export const fails = (item: Item): boolean => has(item, "high") || item.notScanned !== undefined;

const tally = (words: readonly string[], all: readonly string[]): Record<string, number> =>
  Object.fromEntries(words.map((word) => [word, all.filter((each) => each === word).length]));

export const summaryOf = (items: readonly Item[]): Record<"items" | "findings", Record<string, number>> => {
  const severities = items.flatMap(({ findings }) => findings.map(({ severity }) => severity));
  return { items: tally(VERDICTS, items.map(verdictOf)), findings: tally(SEVERITIES, severities) };
};
