import { asSarif, sarifResult } from "../report/sarif.ts";
import type { Item } from "./item.ts";

const LEVELS = { high: "error", medium: "warning", low: "note" } as const;

export const sarifOf = (items: readonly Item[], cwd: string): object => {
  const findings = items.flatMap((item) => item.findings);
  const rules = Object.fromEntries(findings.map(({ rule, fix }) => [rule, `${rule}: ${fix}`]));
  const found = findings.map(({ rule, severity, place, message, evidence, fix, path, line = 1, owasp }) => {
    const text = `${place ?? path} ${message}: ${evidence}. Fix: ${fix}.`;
    return { ...sarifResult(rule, LEVELS[severity], text, { file: path, line }), properties: { owasp } };
  });
  const unread = items.flatMap(({ notScanned, path }) =>
    notScanned === undefined ? [] : [sarifResult("not-scanned", "error", notScanned, { file: path, line: 1 })],
  );
  return asSarif({ "not-scanned": "Something could not be scanned", ...rules }, [...found, ...unread], cwd);
};
