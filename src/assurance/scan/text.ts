import { plural } from "../../base/text.ts";
import type { Text } from "../report/document.ts";
import { asTerminal } from "../report/terminal.ts";
import type { Finding, Item } from "./item.ts";
import { SEVERITIES, summaryOf, verdictOf } from "./verdict.ts";

const STYLE = { longest: 600 };

const linesOf = ({ severity, path, line, place, rule, message, evidence, owasp, fix }: Finding): Text[] => [
  `  ${severity.padEnd(6)} ${rule} (${owasp}): ${message}`,
  `         at ${path}${line === undefined ? "" : `:${line}`}${place === undefined ? "" : `, ${place}`}`,
  evidence !== "" && `         > ${evidence}`,
  `         fix: ${fix}`,
];

const itemLines = (item: Item): Text[] => [
  `${verdictOf(item).padEnd(11)} ${item.kind} ${item.name}${item.path === item.name ? "" : `  ${item.path}`}`,
  item.notScanned !== undefined && `  not scanned: ${item.notScanned}`,
  ...item.findings.toSorted((a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity)).flatMap(linesOf),
];

/** The items that have something to say, safe for a terminal. */
export const findingLines = (items: readonly Item[]): string[] => {
  const telling = items.filter(({ findings, notScanned }) => findings.length > 0 || notScanned !== undefined);
  return asTerminal({ sections: [{ blocks: [{ list: telling.flatMap(itemLines) }] }] }, STYLE);
};

const counted = (counts: Readonly<Record<string, number>>): string =>
  Object.entries(counts)
    .map(([word, count]) => `${count} ${word}`)
    .join(", ");

/** Every item, and then the totals. */
export const reportLines = (items: readonly Item[], accepted: number, passedOver: number): string[] => {
  const summary = summaryOf(items);
  const totals = [
    `Items: ${counted(summary.items)}.`,
    `Findings: ${counted(summary.findings)}.`,
    accepted > 0 && `The baseline accepts ${plural(accepted, "other finding")}.`,
    passedOver > 0 && `Passed over: ${plural(passedOver, "path")} of other kinds, which --json lists.`,
  ];
  return asTerminal({ sections: [items.flatMap(itemLines), totals].map((list) => ({ blocks: [{ list }] })) }, STYLE);
};
