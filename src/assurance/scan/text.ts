import { printable } from "../../base/printable.ts";
import type { Finding, Item } from "./item.ts";
import { summaryOf, verdictOf } from "./verdict.ts";

const ORDER = ["high", "medium", "low"];
const MAX_LINE = 600;

const linesOf = ({ severity, path, line, place, rule, message, evidence, owasp, fix }: Finding): string[] => [
  `  ${severity.padEnd(6)} ${rule} (${owasp}): ${message}`,
  `         at ${path}${line === undefined ? "" : `:${line}`}${place === undefined ? "" : `, ${place}`}`,
  ...(evidence === "" ? [] : [`         > ${evidence}`]),
  `         fix: ${fix}`,
];

const itemLines = (item: Item): string[] =>
  [
    `${verdictOf(item).padEnd(11)} ${item.kind} ${item.name}${item.path === item.name ? "" : `  ${item.path}`}`,
    ...(item.notScanned === undefined ? [] : [`  not scanned: ${item.notScanned}`]),
    ...item.findings.toSorted((a, b) => ORDER.indexOf(a.severity) - ORDER.indexOf(b.severity)).flatMap(linesOf),
  ].map((line) => printable(line, MAX_LINE));

/** The items that have something to say, safe for a terminal. */
export const findingLines = (items: readonly Item[]): string[] =>
  items.filter(({ findings, notScanned }) => findings.length > 0 || notScanned !== undefined).flatMap(itemLines);

const counted = (counts: Readonly<Record<string, number>>): string =>
  Object.entries(counts)
    .map(([word, count]) => `${count} ${word}`)
    .join(", ");

/** Every item, and then the totals. */
export const reportLines = (items: readonly Item[]): string[] => {
  const summary = summaryOf(items);
  return [
    ...items.flatMap(itemLines),
    "",
    `Items: ${counted(summary.items)}.`,
    `Findings: ${counted(summary.findings)}.`,
  ];
};
