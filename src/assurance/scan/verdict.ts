import type { Item } from "./item.ts";
import type { Severity } from "./rules.ts";

export type Verdict = "clean" | "suspicious" | "dangerous" | "not scanned";

export interface Summary {
  readonly items: Readonly<Record<Verdict, number>>;
  readonly findings: Readonly<Record<Severity, number>>;
}

const has = ({ findings }: Item, level: Severity): boolean => findings.some(({ severity }) => severity === level);

/** A low finding is a note, and leaves an item clean. */
export const verdictOf = (item: Item): Verdict => {
  if (has(item, "high")) return "dangerous";
  if (item.notScanned !== undefined) return "not scanned";
  return has(item, "medium") ? "suspicious" : "clean";
};

export const fails = (item: Item): boolean => has(item, "high") || item.notScanned !== undefined;

export const summaryOf = (items: readonly Item[]): Summary => {
  const judged = (verdict: Verdict): number => items.filter((item) => verdictOf(item) === verdict).length;
  const found = (level: Severity): number =>
    items.flatMap(({ findings }) => findings).filter(({ severity }) => severity === level).length;
  return {
    items: {
      dangerous: judged("dangerous"),
      suspicious: judged("suspicious"),
      "not scanned": judged("not scanned"),
      clean: judged("clean"),
    },
    findings: { high: found("high"), medium: found("medium"), low: found("low") },
  };
};
