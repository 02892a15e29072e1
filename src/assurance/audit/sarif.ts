import { asSarif, sarifResult } from "../report/sarif.ts";
import type { Report } from "./report.ts";

const RULES = {
  leak: "A hijacked agent can send private data to a stranger",
  run: "A hijacked agent can run code",
  destroy: "A hijacked agent can do something that cannot be undone",
  change: "A hijacked agent can change whatever it picks",
  "plaintext-token": "A token is stored as plain text",
  "unknown-server": "Nothing says what a server's tools do",
  "unpinned-server": "A server can change without review",
  "hooks-off": "The hooks are installed but do not run",
  "shared-credential": "Callers of the gateway share one credential for a server",
  "shared-host": "The sandbox can reach a host where anyone can receive data",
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
