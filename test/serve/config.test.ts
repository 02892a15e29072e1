import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { runAudit } from "../../src/assurance/audit/report.ts";
import { readConfig } from "../../src/doors/mcp/serve/config.ts";
import { thisMachine } from "../../src/guard/workspace/client-files.ts";
import { file, policyFile, repo } from "../support/files.ts";

const configOf = (lines, folder) => file("gateway.yaml", ["version: 1", ...lines].join("\n"), folder);
const server = (entry) => ["servers:", "  notes:", ...entry.map((line) => `    ${line}`)];
const REMOTE = "url: https://notes.example.com/mcp";

test.each([
  [server(["url: http://notes.example.com/mcp"]), /:4:10 .*\n.*use https/],
  [server(["url: https://ann:hunter22@notes.example.com"]), /:4:10 this address cannot be used\n/],
  [server([REMOTE, "command: [node]"]), /:3:3 .*not both/],
  [server([REMOTE, "credential: { shared: hunter22 }"]), /:5:27 .*\n.*never the secret itself/],
  [server([REMOTE, "credential: { header: Mcp-Name }"]), /:5:27 this header cannot be set/],
  [server(["command: [node]", "credential: {}"]), /:5:5 .*\n.*name it with env/],
  [
    server(["command: [node]", "inherit: [A]", "credential: { env: K, callers: { ann: { env: A } } }"]),
    /:5:15 .*credential/,
  ],
  [server(["command: [node]", "inherit: [SLUICEGATE_STORE]"]), /:5:15 .*credential/],
  [["servers: { resources: { command: [node] } }"], /:2:12 .*protocol/],
  [["auth: {}", ...server([REMOTE])], /:2:1 this lets no one in/],
  [["auht: { tokens: true }", ...server([REMOTE])], /:2:1 unknown key "auht"/],
  [
    [
      "auth: { jwt: { issuer: https://a.example, audience: a, jwks: { file: k }, algorithms: [HS256] } }",
      ...server([REMOTE]),
    ],
    /unknown algorithm "HS256"/,
  ],
])("a faulty config is refused with its place, and no secret: %j", (lines, expected) => {
  expect(() => readConfig(configOf(lines))).toThrow(expected);
  expect(() => readConfig(configOf(lines))).not.toThrow("hunter22");
});

test("the manual's example is a config", () => {
  const [, example] = /```yaml\n(version: 1\n[^`]*servers:[^`]*)```/.exec(readFileSync(repo("docs/serve.md"), "utf8"));
  expect(Object.keys(readConfig(file("gateway.yaml", example)).servers)).toEqual(["notes", "mail"]);
});

test("audit passes over another program's gateway.yaml, and reports a faulty one of ours", async () => {
  const problemsWith = async (content) => {
    const cwd = dirname(file("gateway.yaml", content, dirname(policyFile({}))));
    return (await runAudit({ paths: [cwd], machine: { ...thisMachine(), cwd } })).report.problems.length;
  };
  expect(await problemsWith("apiVersion: v1\nkind: Gateway\nspec: { servers: [] }\n---\nkind: Route")).toBe(0);
  expect(await problemsWith("version: 1\nservers: {}")).toBe(1);
});

test("audit reports a credential that callers share, and none that is their own", async () => {
  const linesFound = async (entry, auth = ["auth: { tokens: true }"], target = dirname) => {
    const path = configOf([...server(entry), ...auth], dirname(policyFile({})));
    const { report } = await runAudit({ paths: [target(path)], machine: { ...thisMachine(), cwd: dirname(path) } });
    expect([report.problems, JSON.stringify(report).includes("hunter22")]).toEqual([[], false]);
    return report.findings.filter(({ kind }) => kind === "shared-credential").map(({ place }) => place.line);
  };
  const shared = [REMOTE, "credential: { shared: { env: A } }"];
  expect(await linesFound(shared)).toEqual([5]);
  expect(await linesFound(shared, undefined, (path) => path)).toEqual([5]);
  expect(await linesFound([REMOTE, "credential: { callers: { ann: { file: a }, bob: { file: ./a } } }"])).toEqual([5]);
  expect(await linesFound(["command: [node, --token=hunter22]", "inherit: [API_KEY]"])).toEqual([5, 4]);
  expect(await linesFound([REMOTE, "credential: { callers: { ann: { env: A }, bob: { env: B } } }"])).toEqual([]);
  expect(await linesFound(shared, [])).toEqual([]);
});
