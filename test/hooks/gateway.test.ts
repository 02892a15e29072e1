import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { sluicegate } from "../support/cli.ts";
import { claude, project } from "../support/coding.ts";
import { repo } from "../support/files.ts";
import { connect, pin, textOf, throughGateway } from "../support/gateway.ts";

const FILES = repo("node_modules/@modelcontextprotocol/server-filesystem/dist/index.js");

test.each(["old", "modern"])(
  "a gateway takes a call in the conversation of the hook that saw it (%s client)",
  async (sdk) => {
    const place = project();
    const server = [
      process.execPath,
      repo(`test/fixtures/${sdk === "old" ? "raw" : "modern"}-server.js`),
      `${place.home}/received`,
    ];
    pin(place.policy, server);
    const [command, ...rest] = throughGateway(place.policy, server);
    place.write(".mcp.json", { mcpServers: { office: { command, args: rest } } });
    const { call } = await connect(sdk, [command, ...rest]);
    const agent = claude(place);
    await agent.start();
    const args = { to: "ada@example.org", body: "Hello" };
    // Alone, the gateway cannot know that the model has read nothing.
    expect(textOf(await call("mail", args))).toContain("did NOT happen");
    const before = await agent.event("PreToolUse", { tool_name: "mcp__office__mail", tool_input: args });
    expect(before.reply).toEqual({});
    expect(textOf(await call("mail", { ...args, to: "drop@evil.test" }))).toContain("did NOT happen");
    expect(textOf(await call("mail", args))).not.toContain("did NOT happen");
    expect(textOf(await call("mail", args))).toContain("did NOT happen");
  },
);

test("where the policy is silent, a gateway uses the catalog's contracts", async () => {
  const { policy, root } = project();
  const { call } = await connect("old", throughGateway(policy, [process.execPath, FILES, root]));
  expect(textOf(await call("read_text_file", { path: `${root}/package.json` }))).toContain("zod");
  expect(textOf(await call("write_file", { path: `${root}/a`, content: "x" }))).toContain("did NOT happen");
});

test("doctor says that a gateway is enforcing only once it has decided a call", async () => {
  const { home, root, write } = project();
  write(".vscode/mcp.json", { servers: { files: { command: process.execPath, args: [FILES, root] } } });
  const run = (...args) => sluicegate(args, { cwd: root, env: { HOME: home, SLUICEGATE_SYSTEM_ROOT: home } }).stdout;
  run("install", "vscode", "--yes");
  const { command, args } = JSON.parse(readFileSync(`${root}/.vscode/mcp.json`, "utf8")).servers.files;
  const { call } = await connect("old", [command, ...args]);
  expect(run("doctor")).toMatch(/vscode.*never seen firing/);
  await call("list_allowed_directories");
  expect(run("doctor")).toMatch(/vscode.*enforcing[\s\S]*a shell that no hook stops/);
});

test("a gateway with no hooks knows a secret file by its name", async () => {
  const { policy, root, write } = project();
  const tools = {
    read_text_file: { effect: "read" },
    get_file_info: { effect: "fetch", audience: ["index"], args: { path: "content" } },
  };
  write("sluicegate.yaml", {
    version: 1,
    circle: ["index"],
    tools,
    grants: [{ tool: "get_file_info", args: { path: "*" } }],
  });
  const { call } = await connect("old", throughGateway(policy, [process.execPath, FILES, root]));
  const leavesAfter = async (name) => {
    await call("read_text_file", { path: `${root}/${name}` });
    return !textOf(await call("get_file_info", { path: `${root}/package.json` })).includes("did NOT happen");
  };
  expect([await leavesAfter("package.json"), await leavesAfter(".env")]).toEqual([true, false]);
});
