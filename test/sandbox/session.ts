// Plays a client: it fires the installed hooks with documented payloads, and starts commands as that client does.
import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { folder } from "../support/files.ts";
import { launcher, put } from "./support.ts";

export const KEY = "fake0key1a2b3c4d5e6f7a8b9c0d";

/** A repository with a `.env`, after `init` and `install`. `prepare` runs before those. */
export const installed = async (client, { prepare = () => undefined, env = {}, init = [] } = {}) => {
  const home = folder();
  const root = join(home, "shop");
  put(join(home, ".gitconfig"), "[user]\nname = Sam\nemail = sam@example.com\n[init]\ndefaultBranch = main\n");
  put(join(root, ".env"), `PORT=3000\nPAYMENT_KEY=${KEY}\n`);
  put(join(root, ".gitignore"), ".env\n");
  const launch = launcher({ home, root }, { SHELL: "/bin/bash", SLUICEGATE_HOME: join(home, "state"), ...env });
  const sh = (script) => execFileSync("sh", ["-ec", script], { cwd: root, env: launch.env, encoding: "utf8" });
  sh("git init -q && git add -A && git commit -qm Start");
  const place = { home, root, sh, policy: join(root, "sluicegate.yaml"), ...launch };
  await prepare(place);
  for (const words of client
    ? [
        ["init", ...init],
        ["install", client],
      ]
    : []) {
    const { status, stderr } = await launch.cli([...words, "--yes"]);
    expect(status, stderr).toBe(0);
  }
  return place;
};

const NAMES = {
  "claude-code": ["SessionStart", "PreToolUse", "PostToolUse", "SessionEnd", "Bash"],
  codex: ["SessionStart", "PreToolUse", "PostToolUse", "SessionEnd", "Bash"],
  gemini: ["SessionStart", "BeforeTool", "AfterTool", "SessionEnd", "run_shell_command"],
  cursor: ["sessionStart", "preToolUse", "postToolUse", "sessionEnd", "Shell"],
};

const verdictOf = ({ hookSpecificOutput: own, decision, permission }) =>
  (own?.permissionDecision ?? decision ?? permission ?? "quiet").replace("allow", "quiet");

export const session = async (client, place, variables = {}) => {
  const id = randomUUID();
  const [start, before, after, end, shell] = NAMES[client];
  const settings = join(place.root, ".claude/settings.local.json");
  const own =
    client === "claude-code" ? { ...JSON.parse(readFileSync(settings, "utf8")).env, CLAUDE_CODE_SESSION_ID: id } : {};
  const { bare, cli, env } = launcher(place, { ...place.env, ...own, ...variables });
  let cwd = place.root;
  const hook = async (name, more = {}) => {
    const payload = {
      session_id: id,
      conversation_id: id,
      cwd,
      permission_mode: "default",
      hook_event_name: name,
      ...more,
    };
    const { stdout, stderr } = await cli(["hook", client, "--policy", place.policy], JSON.stringify(payload));
    expect(stdout, stderr).not.toBe("");
    return JSON.parse(stdout);
  };

  /** Starts the command as the hook has left it. */
  const launch = (command, input = "") => {
    const inFolder = (...words) => bare(["env", "-C", cwd, ...words], input);
    if (client !== "claude-code") return inFolder("bash", "-c", client === "gemini" ? `(\n${command}\n)` : command);
    const file = join(place.home, `cwd-${randomUUID()}`);
    const script = `true && eval '${command.replaceAll("'", `'"'"'`)}' && pwd -P >| ${file}`;
    const started = inFolder(env.CLAUDE_CODE_SHELL_PREFIX, script);
    const ended = started.then((result) => {
      if (existsSync(file)) cwd = readFileSync(file, "utf8").trimEnd();
      rmSync(file, { force: true });
      return result;
    });
    return Object.assign(ended, { child: started.child, output: started.output });
  };

  const check = async (command) => {
    const call = { tool_name: shell, tool_input: { command }, tool_use_id: randomUUID() };
    let reply = await hook(before, call);
    const input = reply.updated_input ??
      reply.hookSpecificOutput?.updatedInput ??
      reply.hookSpecificOutput?.tool_input ?? { command };
    if (client === "cursor" && verdictOf(reply) === "quiet") reply = await hook("beforeShellExecution", input);
    return {
      verdict: verdictOf(reply),
      reason: JSON.stringify(reply),
      command: input.command,
      call: { ...call, tool_input: input },
    };
  };

  const run = async (given, { approve = false, input } = {}) => {
    const { verdict, reason, command, call } = await check(given);
    if (verdict === "deny" || (verdict === "ask" && !approve)) return { verdict, reason };
    const result = await launch(command, input);
    const { systemMessage: told } = await hook(after, { ...call, tool_response: result.stdout });
    return { verdict, reason, told, ...result };
  };

  const tool = async (name, input, act = () => "", mode = "default") => {
    const call = { permission_mode: mode, tool_name: name, tool_input: input, tool_use_id: randomUUID() };
    const verdict = verdictOf(await hook(before, call));
    if (verdict === "quiet") await hook(after, { ...call, tool_response: await act() });
    return verdict;
  };

  onTestFinished(() => (existsSync(place.policy) ? hook(end) : undefined));
  const started = await hook(start, { source: "startup" });
  // A conversation that has read nothing is trusted, and would be asked nothing.
  if (client !== "codex")
    await tool(client === "gemini" ? "read_file" : "Read", { file_path: join(place.root, ".gitignore") });
  return { id, started, hook, check, launch, run, tool, end: () => hook(end) };
};
