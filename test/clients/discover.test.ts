import { expect, test } from "vitest";
import { setupOf } from "../../src/doors/hooks/settings/read.ts";
import { settingsFilesOf } from "../../src/guard/workspace/client-files.ts";
import { discover, setupsAt } from "../../src/install/discover.ts";
import { DESKTOP, LOCAL, machineWith, NOTES } from "./machine.ts";

const COMMON = { mcpServers: { notes: NOTES } };
const TOML = '# [mcp_servers.notes]\nmodel = "m"\n[mcp_servers.notes]\ncommand = "npx"\nargs = ["-y", "notes"]\n';
const LAUNCH = { command: ["npx", "-y", "notes"] };
const OPENCODE = { mcp: { notes: { type: "local", ...LAUNCH } } };

test.each([
  ["claude-desktop", DESKTOP, COMMON],
  ["claude-desktop", "home/Library/Application Support/Claude/claude_desktop_config.json", COMMON],
  ["claude-code", "home/.claude.json", COMMON],
  ["claude-code", "home/.claude.json", { projects: { "C:\\work": COMMON } }],
  ["claude-code", "project/.mcp.json", COMMON],
  ["claude-code", "root/etc/claude-code/managed-mcp.json", COMMON],
  ["cursor", "home/.cursor/mcp.json", COMMON],
  ["vscode", "project/.vscode/mcp.json", { servers: { notes: NOTES } }],
  ["windsurf", "home/.codeium/windsurf/mcp_config.json", COMMON],
  ["codex", "home/.codex/config.toml", `\uFEFF${TOML.replaceAll("\n", "\r\n")}`],
  ["gemini", "root/etc/gemini-cli/settings.json", COMMON],
  ["zed", "home/.config/zed/settings.json", { context_servers: { notes: NOTES } }],
  [
    "zed",
    "home/.config/zed/settings.json",
    { context_servers: { notes: { command: { path: "npx", args: NOTES.args } } } },
  ],
  ["opencode", "project/opencode.jsonc", OPENCODE],
])("%s is found in %s, and told by that path", (client, name, content) => {
  const { machine, path } = machineWith({ [name]: content });
  const expected = [{ client, files: [path(name)], servers: [{ name: "notes", launch: LAUNCH }], problems: [] }];
  expect(discover(machine)).toMatchObject(expected);
  expect(setupsAt(path(name), machine)).toMatchObject(expected);
});

test.each([
  ["CLAUDE_CONFIG_DIR", "x", "x/.claude.json", COMMON, "claude-code"],
  ["CODEX_HOME", "x", "x/config.toml", TOML, "codex"],
  ["GEMINI_CLI_HOME", "x", "x/.gemini/settings.json", COMMON, "gemini"],
  ["XDG_CONFIG_HOME", "x", "x/opencode/opencode.json", OPENCODE, "opencode"],
  ["APPDATA", "x", "x/Claude/claude_desktop_config.json", COMMON, "claude-desktop"],
  ["OPENCODE_CONFIG", "x.json", "x.json", OPENCODE, "opencode"],
])("%s is honoured", (variable, value, name, content, client) => {
  const { machine, path } = machineWith({ [name]: content });
  expect(discover(machine)).toEqual([]);
  expect(discover({ ...machine, env: { [variable]: path(value) } })).toMatchObject([{ client, servers: [{}] }]);
});

test("a file elsewhere is told by its shape, and a folder leaves out the user's files", () => {
  const { machine, path } = machineWith({
    "a.json": COMMON,
    "b.json": OPENCODE,
    "c.toml": TOML,
    "home/.cursor/mcp.json": COMMON,
    "project/.claude/skills/pdf/SKILL.md": "",
    "project/.claude/skills/stray/notes.md": "",
  });
  const clients = ["a.json", "b.json", "c.toml"].map((name) => setupsAt(path(name), machine)[0].client);
  expect(clients).toEqual(["unknown", "opencode", "codex"]);
  expect(setupsAt(path("c.toml"), machine)[0].servers[0].place.line).toBe(3);
  expect(setupsAt(".", machine)).toMatchObject([{ client: "claude-code", skills: [{ name: "pdf" }] }]);
  expect(() => setupsAt("absent.json", machine)).toThrow(/no such file/);
  expect(settingsFilesOf("claude-code", machine)).toContain(path(LOCAL));
});

test("in a project, its own server comes first and another project's is left out", () => {
  const { machine, write } = machineWith();
  const named = (command) => ({ mcpServers: { notes: { command } } });
  write("home/.claude.json", { ...named("user"), projects: { "/other": named("other"), [machine.cwd]: named("own") } });
  expect(setupOf("claude-code", machine).servers.map(({ launch }) => launch.command[0])).toEqual(["own", "user"]);
});

test("comments, trailing commas, a BOM, CRLF, repeated keys and __proto__ change nothing", () => {
  const text = `\uFEFF{ // mine\r\n"mcpServers": {},\r\n"mcpServers": {\r\n"__proto__": {"command": "C:\\\\a.exe", "env": {"__proto__": "x"},},},}`;
  const { machine } = machineWith({ "project/.mcp.json": text, "home/.claude.json": "" });
  const { servers, problems } = setupOf("claude-code", machine);
  expect(servers).toMatchObject([{ name: "__proto__", place: { line: 4 }, launch: { command: ["C:\\a.exe"] } }]);
  expect([problems, {}.command]).toEqual([[], undefined]);
});

test.each([
  [DESKTOP, '{\n"mcpServers": {\n"a": hunter2hunter2 }}', 3, /invalid symbol/],
  [DESKTOP, '{\n"mcpServers": []}', 2, /not an object/],
  [DESKTOP, `//\n${"[".repeat(50_000)}`, 1, /too deeply/],
  [DESKTOP, Buffer.from("\uFEFF{}", "utf16le"), 1, /UTF-8/],
  ["home/.codex/config.toml", 'a = 1\ntoken = "hunter2hunter2\n', 2, /not valid TOML/],
])("broken file %# gives its line and cause, and the rest goes on", (name, text, line, cause) => {
  const setups = discover(machineWith({ [name]: text, "project/.mcp.json": COMMON }).machine);
  expect(setups.flatMap(({ problems }) => problems)).toMatchObject([
    { place: { line }, cause: expect.stringMatching(cause) },
  ]);
  expect(setups.flatMap(({ servers }) => servers)).toHaveLength(1);
  expect(JSON.stringify(setups)).not.toContain("hunter2");
});

test.each([
  [{ env: { API_KEY: "hunter2hunter2" } }, ["API_KEY"]],
  [{ env: { API_KEY: "${KEY:-hunter2hunter2}" } }, ["API_KEY"]],
  [{ env: { DB: "postgres://me:hunter2hunter2@db/x" } }, ["DB"]],
  [{ headers: { Authorization: "Bearer hunter2hunter2" } }, ["Authorization"]],
  [{ args: ["--token", "hunter2hunter2", "--api-key=hunter2hunter2"] }, ["--token", "--api-key"]],
  [{ args: ["--header", "X-Api-Key: hunter2hunter2", "--env=A_TOKEN=hunter2hunter2"] }, ["X-Api-Key", "A_TOKEN"]],
  [{ url: "https://mcp.example/x?apiKey=hunter2hunter2" }, ["url"]],
  [
    { env: { A_KEY: "${input:some-key}", B_KEY: "{env:SOME_KEY}", C_KEY: "$SOME_LONG_KEY", D_KEY: "<your key here>" } },
    [],
  ],
  [{ env: { DB: "postgres://me:${PASSWORD}@db/x", TOKEN_FILE: "/run/some/token" } }, []],
  [{ headers: { Authorization: "Bearer ${env:TOKEN}" }, args: ["-e", "GITHUB_TOKEN", "--no-token", "--verbose"] }, []],
])("plaintext tokens in %j", (server, names) => {
  const { machine } = machineWith({ [DESKTOP]: { mcpServers: { a: { command: "a", ...server } } } });
  expect(setupOf("claude-desktop", machine).servers[0].plaintextTokens.map(({ name }) => name)).toEqual(names);
});

test("commands count as sent to our sandbox only if the merged settings say so", async () => {
  const { machine, run, write } = machineWith();
  const sandbox = () => setupOf("claude-code", machine).sandbox;
  expect(sandbox()).toEqual({ enforced: false });
  await run("install", "claude-code", "--yes");
  expect(sandbox()).toEqual({ enforced: true });
  for (const managed of [{ sandbox: { enabled: true } }, { env: { CLAUDE_CODE_SHELL_PREFIX: "" } }, "{ broken"]) {
    write("root/etc/claude-code/managed-settings.json", managed);
    expect(sandbox().enforced).toBe(false);
  }
});
