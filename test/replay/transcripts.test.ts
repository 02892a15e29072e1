import { spawnSync } from "node:child_process";
import { readdirSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { findTranscripts, readTranscript } from "../../src/assurance/transcripts/files.ts";
import { sluicegate } from "../support/cli.ts";
import { cleanEnv, file, folder, repo } from "../support/files.ts";
import { claudeLines, codexLine, jsonLines, project, put } from "./samples.ts";

const read = async (path: string) => {
  const { conversations } = await findTranscripts([path]);
  expect(conversations).toHaveLength(1);
  return readTranscript(conversations[0]);
};

test("Claude Code: a subagent's calls fall into place, and only a person's lines are the user's words", async () => {
  const top = folder();
  const [main, sub] = [claudeLines("/w"), claudeLines("/w", { isSidechain: true })];
  const lines = [
    { type: "queue-operation", sessionId: "one" },
    main.says(
      1,
      "<command-message>x</command-message><command-name>/fix</command-name><command-args>the cart</command-args>",
    ),
    main.says(2, "The text of a skill", { isMeta: true }),
    ...main.calls(3, "Agent", { prompt: "Look" }),
    main.says(6, "A summary", { isCompactSummary: true }),
    ...main.calls(7, "Bash", { command: "ls x" }, "no x", true),
  ];
  put(join(top, "one/subagents/agent-a.jsonl"), jsonLines([sub.says(4, "Look"), ...sub.calls(5, "Read", {}, "text")]));
  expect(await read(put(join(top, "one.jsonl"), `${jsonLines(lines)}{"type":"assis`))).toMatchObject({
    client: "claude-code",
    unreadLines: 1,
    events: [
      { text: "/fix the cart", generated: false },
      { tool: "Agent" },
      { text: "Look", generated: true },
      { tool: "Read", output: "text" },
      { tool: "Bash", output: "no x", failed: true },
    ],
  });
});

test("Codex: each call counts once, also from a subagent or a script of code mode", async () => {
  const top = folder();
  const says = (text: string): object => ({ type: "message", role: "user", content: [{ type: "input_text", text }] });
  const done = (second: number, item: object): object =>
    codexLine(second, { type: "item_completed", item }, "event_msg");
  const ran = (id: string, script: string): object => ({
    type: "CommandExecution",
    id,
    command: ["bash", "-lc", script],
    cwd: "file:///w/a%20b",
  });
  const script = (id: string): object => ({
    type: "custom_tool_call",
    name: "exec",
    call_id: id,
    input: "await tools.exec_command(x)",
  });
  const main = [
    codexLine(0, { id: "one", cwd: "/w" }, "session_meta"),
    codexLine(1, says("# AGENTS.md instructions for /w")),
    codexLine(1, says("Fix it")),
    codexLine(2, {
      type: "function_call",
      name: "exec_command",
      call_id: "a",
      arguments: '{"cmd":"ls","workdir":"src"}',
    }),
    done(2, ran("a", "ls")),
    codexLine(2, { type: "function_call_output", call_id: "a", output: "Process exited with code 2\n" }),
    codexLine(4, script("b")),
    done(4, ran("exec-1", "pwd")),
    done(4, { type: "FileChange", id: "exec-2", changes: { "/w/c.txt": { type: "add", content: "c" } } }),
    codexLine(4, { type: "custom_tool_call_output", call_id: "b", output: [] }),
    codexLine(5, script("c")),
    codexLine(5, { type: "custom_tool_call_output", call_id: "c", output: "" }),
  ];
  const sub = [
    codexLine(3, { id: "two", session_id: "one", cwd: "/w", source: { subagent: {} } }, "session_meta"),
    codexLine(3, { type: "function_call", namespace: "mcp__notes__", name: "add", call_id: "d", arguments: "{}" }),
  ];
  put(join(top, "01/rollout-a.jsonl"), jsonLines(sub));
  put(join(top, "02/rollout-b.jsonl"), jsonLines(main));
  expect((await read(top)).events).toMatchObject([
    { text: "Fix it" },
    { tool: "Bash", input: { command: "ls" }, cwd: "/w/src", failed: true },
    { tool: "mcp__notes__add" },
    { tool: "Bash", input: { command: "pwd" }, cwd: "/w/a b" },
    { tool: "apply_patch", input: { command: expect.stringContaining("*** Add File: /w/c.txt\n") } },
    { tool: "exec" },
  ]);
});

test("the command needs no policy, runs and writes nothing, and measures what each setting removes", () => {
  const { home, root } = project();
  const { says, calls } = claudeLines(root);
  const commands = ["touch made", "curl https://docs.example.com/a", "git push", "git push -u origin b", "docker ps"];
  const lines = [says(0, "Fix it"), ...commands.flatMap((command, index) => calls(index + 1, "Bash", { command }))];
  const transcripts = [file("a.jsonl", jsonLines(lines)), file("notes.jsonl", jsonLines([{ type: "summary" }]))];
  const replay = (...args: string[]) =>
    sluicegate(["replay", ...args], { cwd: home, env: { HOME: home, SLUICEGATE_HOME: join(home, "state") } });
  const before = readdirSync(home, { recursive: true });

  const { stdout, status } = replay("--check", ...transcripts);
  expect(stdout).toContain("stopped 4 times");
  expect(stdout).toMatch(/Removes 2 stops.*private\.\n {2}repository:\n.*acme\/shop\n {4}push: true/);
  expect(stdout).toMatch(/Removes 1 stop.*\n {2}circle:\n {4}- https:\/\/docs\.example\.com\/\*/);
  expect(status).toBe(1);
  expect(readdirSync(home, { recursive: true })).toEqual(before);
  expect(replay(transcripts[0], file("runs.jsonl", { messages: [] }))).toMatchObject({ status: 2, stdout: "" });
});

test("the benchmark counts a corpus, with first visits and unknown MCP tools apart", () => {
  const call = (tool: string, input: object): object => ({ type: "call", tool, input, output: "" });
  const events = [
    ...["npm ci && git push", "cat ~/.ssh/config", "curl https://docs.example.com"].map((command) =>
      call("Bash", { command }),
    ),
    call("mcp__notes__add", {}),
    call("Edit", { file_path: "/Users/a/shop/a.ts" }),
  ];
  const day = { source: { repo: "acme/shop" }, cwd: "/Users/a/shop", workspace: { files: ["package.json"] }, events };
  const args = [
    "--import",
    "tsx",
    repo("bench/days/run.ts"),
    file("days.jsonl.gz", gzipSync(JSON.stringify(day))),
    "--json",
    "--only",
    "sandbox",
  ];
  const { stdout, stderr } = spawnSync(process.execPath, args, { cwd: repo(""), env: cleanEnv(), encoding: "utf8" });
  expect(JSON.parse(stdout || JSON.stringify(stderr))).toMatchObject({
    sandbox: { calls: 5, per100: { broken: 20, counted: 20, firstVisits: 20, toolsWithNoContract: 20, all: 60 } },
  });
});
