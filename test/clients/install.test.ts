import { spawnSync } from "node:child_process";
import { chmodSync, existsSync, lstatSync, mkdirSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseDocument } from "../../src/doors/hooks/settings/document.ts";
import { hookCommand, ownHook } from "../../src/doors/hooks/settings/own-commands.ts";
import { setupOf } from "../../src/doors/hooks/settings/read.ts";
import { HOOK_CLIENTS } from "../../src/guard/workspace/client-files.ts";
import { applyEdits } from "../../src/install/edit/apply.ts";
import { append, remove } from "../../src/install/edit/splice.ts";
import { folder } from "../support/files.ts";
import { DESKTOP, LOCAL, machineWith, NOTES } from "./machine.ts";

const THEIRS = { matcher: "Bash", hooks: [{ type: "command", command: "lint --key hunter2hunter2" }] };

test.each(HOOK_CLIENTS)("hooks for %s are installed once, and leave nothing behind", async (client) => {
  const { machine, policy, run, everything, path } = machineWith({}, join(folder(), "it's a $PATH"));
  const before = everything();
  expect((await run("install", client, "--yes")).status).toBe(0);
  expect(setupOf(client, machine).hooks.policy).toBe(policy);
  const installed = everything();
  expect(await run("install", client)).toEqual({ status: 0, output: "Nothing was changed.\n" });
  expect(everything()).toEqual(installed);
  await run("uninstall", "--yes");
  expect(everything()).toEqual(before);
  expect(existsSync(path(`project/.${client.replace("-code", "")}`))).toBe(false);
});

test("a shell reads the hook's words as they were meant, and a guard that cannot start blocks", () => {
  const policy = "/a b/it's; $(echo x) `echo y` \\ é";
  const shell = (node) =>
    spawnSync("/bin/sh", ["-c", hookCommand({ node, main: "%s\\n" }, "codex", policy, true).command], {
      env: {},
      encoding: "utf8",
    });
  expect(shell("printf").stdout).toBe(`hook\ncodex\n--policy\n${policy}\n`);
  expect(shell(join(folder(), "gone")).status).toBe(2);
  expect(ownHook(hookCommand({ node: "node", main: "/cli/main.js" }, "codex", policy, true), "codex").policy).toBe(
    policy,
  );
  expect(ownHook({ command: "sluicegate hook codex || true" }, "codex")).toBeUndefined();
});

test("Cursor fails closed, and Gemini counts in milliseconds", async () => {
  const { run, read } = machineWith();
  await run("install", "cursor", "gemini", "--yes");
  const { version, hooks } = JSON.parse(read("project/.cursor/hooks.json"));
  expect([version, Object.keys(hooks).length]).toEqual([1, 11]);
  expect(hooks.subagentStart).toHaveLength(1);
  expect(hooks.beforeReadFile).toMatchObject([{ failClosed: true, command: expect.stringMatching(/exit 2$/) }]);
  expect(hooks.beforeSubmitPrompt[0].command).not.toMatch(/exit 2$/);
  expect(JSON.parse(read("project/.gemini/settings.json")).hooks.BeforeTool).toMatchObject([
    { matcher: "*", hooks: [{ timeout: 60_000 }] },
  ]);
});

test.each([
  ["claude-code", LOCAL, ""],
  ["claude-code", LOCAL, "\uFEFF"],
  ["claude-code", LOCAL, "{}"],
  ["claude-code", LOCAL, '{ "env": {}, "sandbox": { "enabled": true } }'],
  ["claude-code", LOCAL, '{\r\n\t"env": { "A": "b" }\r\n}'],
  [
    "gemini",
    "project/.gemini/settings.json",
    '{ "policyPaths": [], "tools": { "allowed": ["run_shell_command(ls)"] } }',
  ],
  ["claude-code", LOCAL, "// only a comment"],
  ["claude-code", LOCAL, '{"hooks":{"PreToolUse":[]},"x":"😀"}'],
  ["claude-code", LOCAL, JSON.stringify({ hooks: { PreToolUse: [THEIRS] }, env: { A: "hunter2hunter2" } })],
  ["claude-code", LOCAL, '\uFEFF{\r\n\t// hunter2\r\n\t"model": "m", // why\r\n}\r\n'],
  ["cursor", "project/.cursor/hooks.json", '{ "version": 1, "hooks": {} }\n'],
  ["cursor", "project/.cursor/hooks.json", '{ "hooks": { "stop": [{ "command": "x" }] } }\n'],
  [
    "claude-desktop",
    DESKTOP,
    '{"mcpServers":{"a":{"command":"a","env":{"ODD":"hunter2hunter2"}},"b":{"command":"b","args":[]}}}',
  ],
  [
    "claude-desktop",
    DESKTOP,
    { mcpServers: { a: { command: "a", args: ["--token", "hunter2hunter2", "https://a.example/hunter2/sse"] } } },
  ],
  [
    "vscode",
    "project/.vscode/mcp.json",
    '{"servers": {"a": {"command": "C:\\\\a b\\u002eexe", "args": [ // why\r\n "${input:k}",\r\n],}}}',
  ],
  [
    "zed",
    "home/.config/zed/settings.json",
    { context_servers: { a: { command: { path: "a", args: ["b"], env: { K: "hunter2" } } } } },
  ],
  ["opencode", "project/opencode.json", { mcp: { a: { type: "local", command: ["a", "{env:X}"] } } }],
])(
  "case %#, %s: the diff shows no secret, servers keep their meaning, and the bytes come back",
  async (client, name, content) => {
    const { machine, policy, run, read, everything } = machineWith({ [name]: content });
    const before = everything();
    const launches = () => setupOf(client, machine).servers.map(({ launch, env }) => [launch, env]);
    const original = launches();
    const installing = await run("install", "--yes");
    const { hooks, servers, problems } = setupOf(client, machine);
    expect([installing.status, problems, launches()]).toEqual([0, [], original]);
    expect(new Set(hooks ? [hooks.policy] : servers.map(({ gatewayPolicy }) => gatewayPolicy))).toEqual(
      new Set([policy]),
    );
    if (before[name].includes("\r\n")) expect(read(name)).not.toMatch(/(?<!\r)\n/);
    expect(JSON.stringify({ ...everything(), [name]: "" })).not.toContain("hunter2");
    expect((await run("install")).output).toBe("Nothing was changed.\n");
    expect(installing.output + (await run("uninstall", "--yes", "--json")).output).not.toContain("hunter2");
    expect(everything()).toEqual(before);
  },
);

test("removing what was appended gives back the text, whatever lies between the tokens", () => {
  const gap = fc.constantFrom("", " ", "\n  ", "\r\n\t", " // c,\n", " /* , */ ", "/* a\n b */");
  fc.assert(
    fc.property(fc.array(gap, { minLength: 4, maxLength: 4 }), fc.constantFrom("", ","), ([a, b, c, d], comma) => {
      const text = `{${a}"a":${b}[1]${c}${comma}${d}}`;
      const added = append(text, [], { b: 2 }, "new");
      expect(parseDocument("a.json", added).value).toEqual({ a: [1], new: { b: 2 } });
      expect(remove(added, ["new"])).toBe(text);
    }),
  );
});

test("uninstall keeps what the user has added since, and needs no policy", async () => {
  const { run, read, write } = machineWith({ [DESKTOP]: { mcpServers: { notes: NOTES } } });
  await run("install", "claude-code", "claude-desktop", "--yes");
  const [settings, desktop] = [LOCAL, DESKTOP].map((name) => JSON.parse(read(name)));
  settings.hooks.PreToolUse.push(THEIRS);
  settings.hooks.PostToolUse[0].hooks.unshift(...THEIRS.hooks);
  desktop.mcpServers.notes.args.push("--fast");
  desktop.mcpServers.byHand = { command: "sluicegate", args: ["gateway", "--handles", "--", "a"] };
  write(LOCAL, settings);
  write(DESKTOP, desktop);
  write("project/sluicegate.yaml", "broken: [");
  await run("uninstall", "--yes");
  expect(JSON.parse(read(LOCAL))).toEqual({
    hooks: { PreToolUse: [THEIRS], PostToolUse: [{ matcher: "*", hooks: THEIRS.hooks }] },
  });
  expect(JSON.parse(read(DESKTOP)).mcpServers).toEqual({
    ...desktop.mcpServers,
    notes: { command: "npx", args: ["-y", "notes", "--fast"] },
  });
});

test("installing again repairs commands whose Node has gone", async () => {
  const { run, read, write } = machineWith({ [DESKTOP]: { mcpServers: { notes: NOTES } }, [LOCAL]: "{}\n" });
  await run("install", "--yes");
  const installed = [LOCAL, DESKTOP].map(read);
  for (const name of [LOCAL, DESKTOP]) write(name, read(name).replaceAll(process.execPath, "/gone/node"));
  expect((await run("doctor")).output.match(/\/gone\/node is gone/g)).toHaveLength(2);
  await run("install", "--yes");
  expect([LOCAL, DESKTOP].map(read)).toEqual(installed);
});

test("remote servers, and those of another project's policy, are left alone and reported", async () => {
  const { run, read, path } = machineWith({
    [DESKTOP]: { mcpServers: { notes: NOTES, far: { url: "https://mcp.example" } } },
    "other/sluicegate.yaml": "version: 1",
  });
  await run("install", "--yes", "--policy", path("other/sluicegate.yaml"));
  const before = read(DESKTOP);
  const { notCovered } = JSON.parse((await run("install", "--yes", "--json")).output);
  expect(notCovered.map(({ why }) => why).join()).toMatch(/another policy.*remote/);
  await run("uninstall", "--yes");
  expect(read(DESKTOP)).toBe(before);
});

test("a link stays a link, and its file keeps its mode", async () => {
  const { run, read, path } = machineWith({ "dotfiles/claude.json": '{ "model": "m" }' });
  mkdirSync(path("project/.claude"));
  symlinkSync(path("dotfiles/claude.json"), path(LOCAL));
  chmodSync(path(LOCAL), 0o660);
  expect((await run("install", "--yes")).output).toContain("a link to");
  expect([lstatSync(path(LOCAL)).isSymbolicLink(), statSync(path(LOCAL)).mode & 0o777]).toEqual([true, 0o660]);
  expect(read("dotfiles/claude.json")).toContain("PreToolUse");
});

test.each([
  ['{\n"a" 1}', /json:2 not valid JSON/],
  ['{\n"hooks": {\n"PreToolUse": {}}}', /json:3 hooks.PreToolUse is not a JSON array/],
])("the broken file %j is not edited", async (text, message) => {
  const { run, read } = machineWith({ [LOCAL]: text });
  expect(await run("install", "--yes")).toEqual({ status: 2, output: expect.stringMatching(message) });
  expect(read(LOCAL)).toBe(text);
});

test("nothing is written without consent, without a policy, or over a newer file", async () => {
  const { run, everything, path, env } = machineWith({ [LOCAL]: "{}" });
  const before = everything();
  await expect(run("install")).rejects.toThrow(/--yes/);
  await expect(run("install", "--yes", "--policy", path("none.yaml"))).rejects.toThrow(/sluicegate init/);
  const { status, output } = await run("install", "--json");
  expect([status, JSON.parse(output).written]).toEqual([1, false]);
  expect(() => applyEdits([{ file: path(LOCAL), before: "", after: "[]" }], env.SLUICEGATE_HOME)).toThrow(/meanwhile/);
  expect(everything()).toEqual(before);
});

test("a shell prefix of the user's own stays, and `uninstall` gives a client its sandbox back after other edits", async () => {
  const own = { env: { CLAUDE_CODE_SHELL_PREFIX: "" } };
  for (const [settings, installed] of [
    [own, own],
    [{ sandbox: { enabled: true } }, { env: { SLUICEGATE_POLICY: expect.any(String) } }],
  ]) {
    const { run, read, write } = machineWith({ [LOCAL]: settings });
    await run("install", "claude-code", "--yes");
    expect(JSON.parse(read(LOCAL))).toMatchObject(installed);
    write(LOCAL, { ...JSON.parse(read(LOCAL)), model: "other" });
    await run("uninstall", "--yes");
    expect(JSON.parse(read(LOCAL))).toEqual({ ...settings, model: "other" });
  }
});
