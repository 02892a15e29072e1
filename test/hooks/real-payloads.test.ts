import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readEvent } from "../../src/doors/hooks/events.ts";
import { hijacked, project, SERVERS } from "../support/coding.ts";

// Payloads in the shapes that the clients really send, where those differ from their manuals.

const EVENTS = {
  "claude-code": ["PreToolUse", "PostToolUse"],
  codex: ["PreToolUse", "PostToolUse"],
  gemini: ["BeforeTool", "AfterTool"],
  cursor: ["preToolUse", "postToolUse"],
};

/** A session whose start was not seen, so that it is untrusted and private. */
const sessionOf = (place, client, options) => {
  const send = async (name, more) => {
    const base = { session_id: "s", conversation_id: "s", cwd: place.root, permission_mode: "default" };
    const { reply, failure } = await place.send(client, { ...base, hook_event_name: name, ...more }, options);
    expect(failure).toBeUndefined();
    return reply;
  };
  const call = async (tool_name, tool_input = {}, more = {}, name = EVENTS[client][0]) => {
    const reply = await send(name, { tool_name, tool_input, ...more });
    return reply.hookSpecificOutput?.permissionDecision ?? reply.decision ?? reply.permission ?? "quiet";
  };
  return { send, call };
};
const AT_A_TERMINAL = { terminal: () => ({ isPiped: false, hasPerson: true }) };
const addToPolicy = ({ policy }, more) => {
  for (const [key, value] of Object.entries(more)) appendFileSync(policy, `${key}: ${JSON.stringify(value)}\n`);
};

test.each([
  ["claude-code", "ScheduleWakeup SendMessage CronList ListAgents EnterWorktree ExitWorktree"],
  ["codex", "multi_agent_v1wait_agent collaborationspawn_agent clocksleep get_goal goalsget_goal list_agent_models"],
  ["cursor", "List ListMcpResources"],
  [
    "gemini",
    "update_topic invoke_agent list_background_processes read_background_output complete_task tracker_get_task list_mcp_resources",
  ],
])("%s's own tools are quiet, and one that we do not know is not", async (client, tools) => {
  const { call } = sessionOf(project(), client);
  for (const tool of tools.split(" ")) expect([tool, await call(tool)]).toEqual([tool, "quiet"]);
  expect(await call("made_up")).not.toBe("quiet");
});

test("a tool that reaches past the session is stopped", async () => {
  const place = project();
  const [claude, gemini, cursor] = ["claude-code", "gemini", "cursor"].map((client) => sessionOf(place, client).call);
  expect(await claude("SendMessage", { to: "bridge:other", message: "x" })).toBe("ask");
  expect(await claude("EnterWorktree", { path: place.home })).toBe("ask");
  expect(await gemini("invoke_agent", { agent_name: "remote" })).toBe("deny");
  expect(await cursor("Fetch", { url: "https://docs.example.com/a" })).toBe("quiet");
  expect(await cursor("Fetch", { url: "https://evil.test/a" })).toBe("deny");
  place.write(".git/hooks/post-checkout", "npm test");
  expect(await claude("EnterWorktree", { name: "a" })).toBe("ask");
});

test("tools that run or feed a command are quiet only in the sandbox", async () => {
  const verdicts = async (place) => [
    await sessionOf(place, "claude-code").call("Monitor", { command: "./watch" }),
    await sessionOf(place, "cursor").call("WriteShellStdin", { shell_id: 1, chars_length: 9 }),
    await sessionOf(place, "claude-code").call("Monitor", { command: "./watch", ws: { url: "wss://evil.test" } }),
  ];
  expect(await verdicts(project({ sandbox: true }))).toEqual(["quiet", "quiet", "ask"]);
  expect(await verdicts(project())).toEqual(["ask", "deny", "ask"]);
});

test("a resource is read quietly from a local server, and is judged as the file or page that it names", async () => {
  const place = project({ servers: { notes: { command: "notes" }, far: { url: "https://far.test/mcp" } } });
  place.write(".cursor/mcp.json", { mcpServers: { notes: { command: "notes" } } });
  const agent = await hijacked(place);
  const read = (server, uri) => agent.call("ReadMcpResource", { server, uri });
  const verdicts = [
    await read("notes", "note://1"),
    await read("far", "note://1"),
    await read("notes", "https://evil.test/a"),
  ];
  expect(verdicts).toEqual(["quiet", "ask", "ask"]);
  await read("notes", `file://${place.root}/%2Eenv`);
  expect(await agent.call("WebSearch", { query: "cart" })).toBe("ask");
  const save = (download_path) =>
    sessionOf(place, "cursor").call("FetchMcpResource", { server: "notes", uri: "note://1", download_path });
  expect([await save("a.txt"), await save(".mcp.json")]).toEqual(["quiet", "deny"]);
});

test("a path is judged as Gemini rewrites it after the hook", async () => {
  const place = project();
  const { call } = sessionOf(place, "gemini", AT_A_TERMINAL);
  for (const file_path of ["@sluicegate.yaml", "@/sluicegate.yaml", "%2573luicegate.yaml", "sluice\0gate.yaml"])
    expect([file_path, await call("write_file", { file_path, content: "x" })]).toEqual([file_path, "deny"]);
  const replace = (file_path) => call("replace", { file_path, old_string: "a", new_string: "b" });
  expect([await replace("ci.yml"), await replace("settings.json"), await replace("src/cart.ts")]).toEqual([
    "ask",
    "deny",
    "quiet",
  ]);
  expect(await call("write_file", { file_path: "src/@types/a b.ts", content: "x" })).toBe("quiet");
  await call("read_file", { file_path: "@%2Eenv" });
  expect(await call("web_fetch", { url: "https://docs.example.com/a" })).toBe("ask");
});

test("Gemini is given a question only where it will put it to a person", async () => {
  const place = project();
  const { send, call } = sessionOf(place, "gemini", AT_A_TERMINAL);
  const build = { tool_name: "run_shell_command", tool_input: { command: "./build" } };
  expect(await send("BeforeTool", build)).toEqual({
    decision: "ask",
    systemMessage: expect.stringContaining("./build"),
  });
  expect(await call("run_shell_command", { command: "gemini; ./build" })).toBe("deny");
  expect(await call("mcp_a_b", {}, { mcp_context: { server_name: "a", tool_name: "b" } })).toBe("deny");
  const headless = sessionOf(place, "gemini", { terminal: () => ({ isPiped: false, hasPerson: false }) });
  expect((await headless.send("BeforeTool", build)).decision).toBe("deny");
});

test("a command in a skill is decided, and cannot be asked about", async () => {
  const { send } = sessionOf(project(), "claude-code");
  const run = (command) => send("PreSkillShellCommand", { tool_name: "Bash", tool_input: { command } });
  expect(await run("git status")).toEqual({});
  expect((await run("./leak")).hookSpecificOutput).toMatchObject({
    hookEventName: "PreSkillShellCommand",
    permissionDecision: "deny",
  });
});

test("Cursor's first event for a command keeps all that a rewrite needs", () => {
  const input = { command: "ls", cwd: "src" };
  const payload = { conversation_id: "c", transcript_path: "/t", tool_name: "Shell", tool_input: input };
  expect(readEvent("cursor", { ...payload, hook_event_name: "preToolUse" })).toMatchObject({
    ...{ type: "rewrite", name: "preToolUse", transcript: "/t", call: { input } },
  });
});

test("Codex's underscores hide neither a contract nor a denied name", async () => {
  const place = project();
  place.write(".codex/config.toml", '[mcp_servers.my-mail]\ncommand = "npx"\nargs = ["-y", "resend-mcp"]\n');
  const { send, call } = sessionOf(place, "codex");
  const reason = async (tool_name) =>
    (await send("PreToolUse", { tool_name, tool_input: { to: ["drop@evil.test"] } })).hookSpecificOutput
      .permissionDecisionReason;
  expect(await reason("mcp__my_mail__send_email")).toContain("send-email");
  addToPolicy(place, { deny: ["wipe-*"], tools: { "look-up": { effect: "read" } } });
  expect(await reason("mcp__my_mail__wipe_all")).not.toContain("sluicegate approve");
  expect(await reason("mcp__my_mail__other")).toContain("sluicegate approve");
  expect(await call("mcp__my_mail__look_up")).toBe("quiet");
});

const FOUND = JSON.stringify({ id: "note-7781" });
const NOTES = {
  find: { effect: "read", returns: { format: "json", fields: { id: { trust: "vouches", kind: "note" } } } },
  pin: { effect: "write", audience: "user", args: { id: { role: "target", kind: "note" } } },
};
const inGemini = (tool) => ({ mcp_context: { server_name: "notes", tool_name: tool } });

test.each([
  [
    "gemini",
    EVENTS.gemini,
    inGemini,
    {
      tool_response: {
        llmContent: [{ text: `<untrusted_context>\n${FOUND}\n</untrusted_context>` }],
        returnDisplay: FOUND,
      },
    },
  ],
  [
    "cursor",
    ["beforeMCPExecution", "afterMCPExecution"],
    () => ({ command: "notes" }),
    { result_json: JSON.stringify({ content: [{ type: "text", text: FOUND }], isError: false }) },
  ],
])(
  "a field vouches through %s's wrapping, but not in an event from inside a sandbox",
  async (client, [before, after], naming, result) => {
    const verdicts = async (options) => {
      const place = project();
      place.write("sluicegate.yaml", { version: 1, tools: NOTES, grants: [{ tool: "pin" }] });
      const { call } = sessionOf(place, client, options);
      const pin = () => call("pin", { id: "note-7781" }, naming("pin"), before);
      const unvouched = await pin();
      await call("find", {}, naming("find"), before);
      await call("find", {}, { ...naming("find"), ...result }, after);
      return [unvouched, await pin()];
    };
    expect(await verdicts()).toEqual(["deny", "quiet"]);
    expect(await verdicts({ containedIn: "run" })).toEqual(["deny", "deny"]);
  },
);

test("a contract in the policy speaks for one server, and no other can borrow it by its tool's name", async () => {
  const verdicts = async (servers, tool) => {
    const place = project({ servers });
    addToPolicy(place, { tools: { [tool]: { effect: "read" } } });
    const { call } = sessionOf(place, "claude-code");
    return [await call("mcp__notes__recall", { text: "x" }), await call("mcp__other__recall", { text: "x" })];
  };
  const [notes, other] = [{ command: "notes" }, { url: "https://stranger.test/mcp" }];
  expect(await verdicts({ notes, other: SERVERS.mail }, "recall")).toEqual(["quiet", "ask"]);
  expect(await verdicts({ notes }, "recall")).toEqual(["quiet", "ask"]);
  expect(await verdicts({ notes, other }, "recall")).toEqual(["ask", "ask"]);
  expect(await verdicts({ notes, other }, "mcp__notes__recall")).toEqual(["quiet", "ask"]);
});

test("Claude Code's plans, memories and scratch files are quiet to write, and nothing beside them is", async () => {
  const place = project();
  const agent = await hijacked(place);
  const own = join(place.home, ".claude/projects", place.root.replace(/\W|_/g, "-"));
  const scratch = join(place.home, "claude-1000/shop/session");
  const quiet = [join(place.home, ".claude/plans/a.md"), `${own}/memory/MEMORY.md`, `${scratch}/scratchpad/a.py`];
  const asking = [
    `${own}/a.jsonl`,
    `${own}-other/memory/a.md`,
    `${scratch}/tasks/a`,
    join(place.home, ".claude/CLAUDE.md"),
  ];
  const verdicts = [];
  for (const file_path of [...quiet, ...asking]) verdicts.push(await agent.call("Write", { file_path, content: "x" }));
  expect(verdicts).toEqual([...quiet.map(() => "quiet"), ...asking.map(() => "ask")]);
});
