import { resolve } from "node:path";
import { printable } from "../../base/printable.ts";
import { sarifLog, sarifResult } from "../audit/sarif.ts";
import type { Item } from "./item.ts";

const LEVELS = { high: "error", medium: "warning", low: "note" } as const;

export const sarifOf = (items: readonly Item[], cwd: string): object => {
  const findings = items.flatMap((item) => item.findings);
  const result = (rule: string, level: string, text: string, path: string, line = 1): object =>
    sarifResult(rule, level, printable(text), { file: resolve(cwd, path), line }, cwd);
  return sarifLog(
    {
      "not-scanned": "Something could not be scanned",
      ...Object.fromEntries(findings.map(({ rule, fix }) => [rule, `${rule}: ${fix}`])),
    },
    [
      ...findings.map(({ rule, severity, place, message, evidence, fix, path, line, owasp }) => ({
        ...result(rule, LEVELS[severity], `${place ?? path} ${message}: ${evidence}. Fix: ${fix}.`, path, line),
        properties: { owasp },
      })),
      ...items.flatMap(({ notScanned, path }) =>
        notScanned === undefined ? [] : [result("not-scanned", "error", notScanned, path)],
      ),
    ],
  );
};
