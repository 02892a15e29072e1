import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { runAudit } from "../../src/assurance/audit/report.ts";
import { sarifOf } from "../../src/assurance/audit/sarif.ts";
import { packagesIn } from "../../src/assurance/scan/advisories.ts";
import { inventoryOf } from "../../src/assurance/scan/cyclonedx.ts";
import { scanPaths } from "../../src/assurance/scan/scan.ts";
import { identityOf } from "../../src/guard/policy/identity.ts";
import { thisMachine } from "../../src/guard/workspace/client-files.ts";
import { file, folder } from "../support/files.ts";

const SERVERS = { browser: { command: "npx", args: ["@playwright/mcp@latest"] } };
const audited = async (name, content, target = name) => {
  const cwd = folder();
  mkdirSync(join(cwd, ".claude"));
  file(name, content, cwd);
  return { cwd, ...(await runAudit({ paths: [target], machine: { ...thisMachine(), cwd } })).report };
};

test.each([
  ["m.json", "", 1],
  ["m.json", { mcpservers: SERVERS }, 1],
  ["m.json", SERVERS, 1],
  [".mcp.json", { mcpServer: SERVERS }, 1],
  ["m.json", { mcpServers: {} }, 0],
  [".claude/settings.json", { permissions: {} }, 0],
])("%s with %j has %i problems", async (name, content, count) => {
  expect((await audited(name, content)).problems).toHaveLength(count);
});

test("a plugin's servers are found with no key around them", async () => {
  for (const target of [".mcp.json", "."]) {
    const { servers, cwd } = await audited(".mcp.json", SERVERS, target);
    expect(servers.map(({ identity }) => identity)).toEqual(["npm:@playwright/mcp"]);
    expect((await scanPaths([join(cwd, target)])).map(({ name }) => name)).toEqual(["npm:@playwright/mcp"]);
  }
});

test("a key in a permission rule, a hook or a variable is reported, and not shown", async () => {
  const key = "f4k3K3y9x8w7v6u5t4s3r2q1";
  const settingsWith = (value) => ({
    permissions: { allow: [`Bash(MAPS_API_KEY=${value} node build.js)`, "Bash(npm test:*)", "Read(./secrets/**)"] },
    hooks: { Stop: [{ hooks: [{ type: "command", command: `notify --token ${value}` }] }] },
    env: { SERVICE_TOKEN: value, MAX_OUTPUT_TOKENS: "32000" },
  });
  const tokensIn = async (value) =>
    (await audited(".claude/settings.local.json", settingsWith(value))).findings.filter(
      ({ kind }) => kind === "plaintext-token",
    );
  const found = await tokensIn(key);
  expect(found.map(({ subject }) => subject)).toEqual(["permissions", "hooks", "env"]);
  expect(JSON.stringify(found)).not.toContain(key);
  expect(await tokensIn("$THE_KEY")).toEqual([]);
});

test.each([
  ["npx -y --package @acme/kit@1.2.3 -- kit start", "npm:@acme/kit", false],
  ["npx --registry=https://registry.npmjs.org kit@1.2.3", "npm:kit", false],
  ["npx --registry https://me:pass@registry.example kit@1.2.3", "npm:kit(registry.example)", false],
  ["npx -p @playwright/mcp@1.2.3 sh other.sh", "npm:@playwright/mcp#sh", false],
  ["npx -p kit@1.2.3 -p other kit", "npm:kit+other", true],
  ["npx -p kit@1.2.3 -c other", "npm:", true],
  ["npx kit@1.2.3 --registry https://registry.example", "npm:kit", false],
  ["uvx -p 3.12 --from kit==1.2.3 kit", "pypi:kit", false],
  ["uvx --with other kit==1.2.3", "pypi:kit+other", true],
  ["uvx --from git+https://me:pass@code.example/acme/kit@main kit", "pypi://code.example/acme/kit", true],
])("%s is %s", (line, key, floating) => {
  expect(identityOf({ command: line.split(" ") })).toEqual({ key, floating });
});

test("SARIF has suppressions on every result", async () => {
  const { cwd, ...report } = await audited(".mcp.json", { mcpServers: SERVERS });
  const [{ results }] = sarifOf(report, cwd).runs;
  expect(new Set(results.map(({ level }) => level))).toEqual(new Set(["error", "warning"]));
  expect(results.map(({ suppressions }) => suppressions)).toEqual(results.map(() => []));
});

test("CycloneDX keeps an advisory's rating of critical", () => {
  const via = ["critical", "high"].map((severity) => ({ severity }));
  const items = packagesIn({ auditReportVersion: 2, vulnerabilities: { kit: { via } } }, "audit.json");
  expect(inventoryOf(items, new Map()).vulnerabilities.map(({ ratings }) => ratings[0])).toEqual(via);
});
