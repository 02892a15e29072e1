import { isAbsolute, relative, sep } from "node:path";
import { pathToFileURL } from "node:url";
import type { Place } from "../../doors/hooks/settings/setup.ts";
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

const locationOf = ({ file, line }: Place, cwd: string): object => {
  const path = relative(cwd, file);
  const isInside = path !== "" && path.split(sep)[0] !== ".." && !isAbsolute(path);
  const uri = isInside ? path.split(sep).map(encodeURIComponent).join("/") : pathToFileURL(file).href;
  return { physicalLocation: { artifactLocation: { uri }, region: { startLine: line } } };
};

export const sarifResult = (ruleId: string, level: string, text: string, place: Place, cwd: string): object => ({
  ruleId,
  level,
  // SARIF reads brackets as links and braces as placeholders.
  message: { text: text.replace(/[\\[\]]/g, "\\$&").replace(/[{}]/g, "$&$&") },
  locations: [locationOf(place, cwd)],
});

export const sarifLog = (titles: Readonly<Record<string, string>>, results: readonly object[]): object => {
  const rules = Object.entries(titles).map(([id, text]) => ({ id, shortDescription: { text } }));
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{ tool: { driver: { name: "sluicegate", rules } }, results }],
  };
};

export const sarifOf = ({ paths, findings, problems }: Report, cwd: string): object => {
  const result = (ruleId: keyof typeof RULES, level: string, text: string, place: Place): object =>
    sarifResult(ruleId, level, text, place, cwd);
  const results = [
    ...paths.map(({ id, harm, story, fix, place, status, acceptance, risk }) => ({
      ...result(harm, "error", `${id}: ${story}. Fix: ${fix.text}.`, place),
      partialFingerprints: { "path/v1": id },
      properties: { risk },
      suppressions:
        status === "accepted"
          ? [
              {
                kind: "external",
                status: "accepted",
                justification: `${acceptance?.owner}, until ${acceptance?.expires}`,
              },
            ]
          : [],
    })),
    ...findings.map(({ kind, message, fix, place }) => result(kind, "warning", `${message}. Fix: ${fix}.`, place)),
    ...problems.map(({ cause, place }) => result("unreadable", "error", cause, place)),
  ];
  return sarifLog(RULES, results);
};
