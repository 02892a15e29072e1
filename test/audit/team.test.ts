import { join } from "node:path";
import { expect, test } from "vitest";
import { readPolicyFile } from "../../src/assurance/audit/policy-file.ts";
import { pinServer } from "../../src/guard/policy/lock.ts";
import { auditOf, machineWith, SERVERS } from "./support.ts";

const POLICY = `version: 1
tools:
  read: { effect: read }
  purge: { effect: irreversible, audience: user, args: { $: content } }
grants:
  - { tool: read }
callers:
  ann:
    user: [Ann@example.com]
  "*":
    grants:
      - { tool: purge }
`;

test("a caller's grant opens a path, at its own line", async () => {
  const machine = machineWith({ "sluicegate.yaml": POLICY });
  expect((await auditOf(machine)).paths).toMatchObject([{ tools: { exit: "purge" }, place: { line: 12 } }]);
  expect(readPolicyFile(join(machine.cwd, "sluicegate.yaml")).policy.settings.user).toEqual(["ann@example.com"]);
});

test.each([[["gateway.yaml"]], [[]]])("the servers of `serve` have the catalog's contracts: %j", async (paths) => {
  const machine = machineWith({
    "sluicegate.yaml": { version: 1, deny: ["merge_pull_request"] },
    "gateway.yaml": { version: 1, servers: { code: SERVERS.github, own: { command: ["node", "own.js"] } } },
  });
  const tools = (await auditOf(machine, paths)).workflows.flatMap((workflow) => workflow.tools);
  const basisOf = (wanted) => tools.find(({ name }) => name === wanted)?.contract;
  expect(["code/get_me", "code/merge_pull_request", "own/(any tool)"].map(basisOf)).toEqual([
    "catalog",
    undefined,
    "unknown",
  ]);
});

test.each([[["--url", SERVERS.github.url]], [[`--url=${SERVERS.github.url}`]]])(
  "a gateway to a remote server is known as one: %j",
  async (args) => {
    const machine = machineWith({
      "sluicegate.yaml": { version: 1 },
      ".cursor/mcp.json": { mcpServers: { code: { command: "sluicegate", args: ["gateway", ...args] } } },
    });
    expect((await auditOf(machine)).servers).toMatchObject([{ catalog: "github", guard: "gateway", locked: false }]);
    pinServer(machine.cwd, SERVERS.github, []);
    expect((await auditOf(machine)).servers).toMatchObject([{ locked: true }]);
  },
);
