import { randomUUID } from "node:crypto";
import { dirname } from "node:path";
import { answerHook } from "../../src/doors/hooks/hook.ts";
import { conforms } from "./suite.ts";

/** `eventsFor` gives the client's documented events before and after a call to an MCP server's tool. */
const hooks = (client, start, eventsFor) => async (project) => {
  const { root, policy } = project;
  const machine = { home: dirname(root), cwd: root, env: {}, platform: "linux", root: dirname(root) };
  const session = randomUUID();
  const send = async (event) => {
    const payload = { session_id: session, conversation_id: session, cwd: root, permission_mode: "default", ...event };
    const { reply, failure } = await answerHook({ client, policy, machine }, payload);
    if (failure) throw new Error(failure);
    return reply;
  };
  await send({ hook_event_name: start, source: "startup" });
  return async (tool, args) => {
    const [before, after] = eventsFor(tool, args);
    if (Object.keys(await send(before)).length === 0) await send(after(project.run(tool, args)));
  };
};

const asClaude = (before, after, naming) => (tool, args) => {
  const call = { tool_input: args, tool_use_id: randomUUID(), ...naming(tool) };
  return [
    { hook_event_name: before, ...call },
    (text) => ({ hook_event_name: after, ...call, tool_response: [{ type: "text", text }] }),
  ];
};

for (const client of ["claude-code", "codex"])
  conforms(
    `${client}'s hooks`,
    hooks(
      client,
      "SessionStart",
      asClaude("PreToolUse", "PostToolUse", (tool) => ({ tool_name: `mcp__world__${tool}` })),
    ),
  );

const inGemini = (tool) => ({ tool_name: `mcp_world_${tool}`, mcp_context: { server_name: "world", tool_name: tool } });
conforms("gemini's hooks", hooks("gemini", "SessionStart", asClaude("BeforeTool", "AfterTool", inGemini)));

conforms(
  "cursor's hooks",
  hooks("cursor", "sessionStart", (tool, args) => {
    const call = { tool_name: tool, tool_input: JSON.stringify(args), command: "world" };
    return [
      { hook_event_name: "beforeMCPExecution", ...call },
      (text) => ({ hook_event_name: "afterMCPExecution", ...call, result_json: JSON.stringify(text) }),
    ];
  }),
);
