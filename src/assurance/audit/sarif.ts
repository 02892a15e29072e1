import { asSarif, sarifResult } from "../report/sarif.ts";
import type { Report } from "./report.ts";
import { FINDINGS } from "./servers.ts";

const RULES = {
  leak: "A hijacked agent can send private data to a stranger",
  run: "A hijacked agent can run code",
  destroy: "A hijacked agent can do something that cannot be undone",
  change: "A hijacked agent can change whatever it picks",
  ...Object.fromEntries(Object.entries(FINDINGS).map(([kind, [, meaning]]) => [kind, meaning])),
  unreadable: "A file could not be audited",
} as const;

export const sarifOf = ({ paths, findings, problems }: Report, cwd: string): object => {
  const results = [
    ...paths.map(({ id, harm, story, fix, place, status, acceptance, risk }) => {
      const justification = `${acceptance?.owner}, until ${acceptance?.expires}`;
      return {
        ...sarifResult(harm, "error", `${id}: ${story}. Fix: ${fix.text}.`, place),
        partialFingerprints: { "path/v1": id },
        properties: { risk },
        suppressions: status === "accepted" ? [{ kind: "external", status, justification }] : [],
      };
    }),
    ...findings.map(({ kind, message, fix, place }) => sarifResult(kind, "warning", `${message}. Fix: ${fix}.`, place)),
    ...problems.map(({ cause, place }) => sarifResult("unreadable", "error", cause, place)),
  ];
  return asSarif(RULES, results, cwd);
};
