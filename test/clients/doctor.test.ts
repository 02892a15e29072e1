import { utimesSync } from "node:fs";
import { expect, test } from "vitest";
import { noteFiring } from "../../src/doors/hooks/heartbeat.ts";
import { DESKTOP, LOCAL, machineWith, NOTES } from "./machine.ts";

const examine = async ({ run }) => {
  const { status, output } = await run("doctor", "--json");
  const [client] = JSON.parse(output).clients;
  const whys = (findings) => findings.map(({ why }) => why).join("\n");
  return { exit: status, status: client.status, why: whys(client.findings), reach: whys(client.reachesApprove) };
};

const working = async (client) => {
  const world = machineWith();
  await world.run("install", client, "--yes");
  noteFiring(world.env.SLUICEGATE_HOME, client, world.machine.cwd);
  return world;
};

test("a client is enforcing only once its hooks have fired in this project", async () => {
  const world = machineWith({ [LOCAL]: "{}" });
  expect(await examine(world)).toMatchObject({ exit: 1, status: "not covered", reach: expect.stringMatching(/shell/) });
  await world.run("install", "--yes");
  noteFiring(world.env.SLUICEGATE_HOME, "claude-code", "/another/project");
  expect(await examine(world)).toMatchObject({ exit: 1, status: "never seen firing" });
  noteFiring(world.env.SLUICEGATE_HOME, "claude-code", world.machine.cwd);
  const before = world.everything();
  expect(await examine(world)).toEqual({ exit: 0, status: "enforcing", why: "", reach: "" });
  expect(world.everything()).toEqual(before);
});

test.each([
  ["claude-code", "project/sluicegate.yaml", "version: 1\nmode: observe", "observing", /observe/],
  ["claude-code", "project/sluicegate.yaml", "version: 2", "not covered", /does not load/],
  ["claude-code", "home/.claude/settings.json", { disableAllHooks: true }, "not covered", /:2 disableAllHooks/],
  [
    "claude-code",
    "root/etc/claude-code/managed-settings.json",
    { allowManagedHooksOnly: true },
    "not covered",
    /Managed/,
  ],
  ["codex", "home/.codex/config.toml", "[features]\nhooks = false", "not covered", /:2 features.hooks/],
  ["gemini", "home/.gemini/settings.json", { hooksConfig: { enabled: false } }, "not covered", /hooksConfig/],
])("%s stops enforcing when %s holds %j", async (client, name, content, status, why) => {
  const world = await working(client);
  world.write(name, content);
  expect(await examine(world)).toMatchObject({ exit: 1, status, why: expect.stringMatching(why) });
});

test("a hook that has been narrowed to some tools does not count", async () => {
  const world = await working("claude-code");
  world.write(LOCAL, world.read(LOCAL).replace('"*"', '"Bash"'));
  expect((await examine(world)).why).toMatch(/no hook sees all of PreToolUse/);
});

test("Codex must fire again after its hooks change", async () => {
  const world = await working("codex");
  const later = new Date(Date.now() + 5000);
  utimesSync(world.path("project/.codex/hooks.json"), later, later);
  expect((await examine(world)).status).toBe("never seen firing");
});

test("each way to reach approve is named", async () => {
  const world = await working("claude-code");
  world.env.SLUICEGATE_HOME = world.path("project/state");
  noteFiring(world.env.SLUICEGATE_HOME, "claude-code", world.machine.cwd);
  world.write("project/sluicegate.yaml", { version: 1, grants: [{ tool: "project.unsandboxed" }] });
  const files = { command: "npx", args: ["@modelcontextprotocol/server-filesystem", world.machine.cwd] };
  world.write("project/.mcp.json", { mcpServers: { files } });
  const reach = expect.stringMatching(/workspace\n.*server files\n.*unsandboxed/);
  expect(await examine(world)).toMatchObject({ exit: 1, status: "enforcing", reach });
});

test("wrapped servers are never called enforcing", async () => {
  const world = machineWith({ [DESKTOP]: { mcpServers: { notes: NOTES } } });
  expect((await examine(world)).why).toMatch(/notes has no gateway/);
  await world.run("install", "--yes");
  expect(await examine(world)).toMatchObject({ status: "never seen firing", reach: "" });
});
