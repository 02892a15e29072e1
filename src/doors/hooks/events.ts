import * as z from "zod/mini";
import { stableJson } from "../../base/values.ts";
import type { HookClient } from "../../guard/workspace/client-files.ts";
import { isList, isObject, type Json, type JsonObject, textsIn } from "../../kernel/json.ts";
import { mentionsIn } from "./instructions.ts";

export interface ToolCall {
  readonly tool: string;
  readonly input: JsonObject;
  /** For an MCP call, the server's name or, in Cursor, its address or command. */
  readonly server?: string | undefined;
  /** Pairs a result with its call. */
  readonly key: string;
}

interface Common {
  /** The client's own name for the event. */
  readonly name: string;
  readonly session: string;
  readonly cwd: string | undefined;
  readonly transcript: string | undefined;
  /** Set inside a subagent. */
  readonly agent: string | undefined;
}

/** What each client's events come down to. */
export type HookEvent = Common &
  (
    | { readonly type: "start"; readonly fresh: boolean }
    /** The client has put a file, or the text of a slash command, before the model. */
    | { readonly type: "loaded"; readonly file?: string | undefined; readonly command?: string | undefined }
    /** Cursor is about to run a command, and lets it be rewritten. The event that decides it follows. */
    | { readonly type: "rewrite"; readonly call: ToolCall }
    | { readonly type: "subagent"; readonly child: string }
    | {
        readonly type: "prompt";
        readonly words: string;
        readonly others: readonly string[];
        readonly files: readonly string[];
      }
    | {
        readonly type: "before";
        readonly call: ToolCall;
        /** Whether the client puts a question to a person and waits. Gemini CLI does so only at a terminal. */
        readonly canAsk: boolean | "at a terminal";
        /** The call asks to run outside the client's own sandbox. Ours holds it all the same. */
        readonly leavesClientSandbox: boolean;
      }
    | { readonly type: "after"; readonly call: ToolCall; readonly result: Json; readonly failed: boolean }
    | { readonly type: "end" }
    | { readonly type: "other" }
  );

// The small form of Zod, as this runs in every hook. A null counts as nothing given.
const text = z.optional(z.string());
const json = z.optional(z.custom<Json>());
const payloadSchema = z.object({
  hook_event_name: z.string(),
  ...{ session_id: text, conversation_id: text, parent_conversation_id: text, subagent_id: text, agent_id: text },
  ...{ cwd: text, source: text, prompt: text, permission_mode: text, tool_name: text, tool_use_id: text },
  ...{
    command: text,
    command_name: text,
    url: text,
    file_path: text,
    transcript_path: text,
    sandbox: z.optional(z.boolean()),
  },
  ...{ tool_input: json, tool_response: json, tool_output: json, output: json, result_json: json, error: json },
  workspace_roots: z.optional(z.array(z.string())),
  attachments: z.optional(z.array(z.object({ file_path: z.optional(z.nullable(z.string())) }))),
  mcp_context: z.optional(z.object({ server_name: z.string(), tool_name: z.string() })),
});
type Payload = z.output<typeof payloadSchema>;

/** In any other mode a question may be answered by no one, or by a model. */
const MODES_THAT_ASK = ["default", "acceptEdits", "plan"];
/** Gemini puts the files that the user mentions into the prompt, after this line. */
const REFERENCED = "--- Content from referenced files ---";

/** Codex marks what was piped to it so. */
const PIPED = "<stdin>";
/** For its other tools, and for a server that the user trusts, Gemini may take a question for a yes. */
const GEMINI_ASKS_ABOUT = ["run_shell_command", "write_file", "replace", "web_fetch"];
const GEMINI_WRAPPING = /^<untrusted_context[^>\n]*>\n(.*)\n<\/untrusted_context>$/s;

const required = (value: string | undefined, name: string): string => {
  if (!value) throw new Error(`the event has no ${name}`);
  return value;
};

const commonOf = (payload: Payload, session: string): Common => ({
  name: payload.hook_event_name,
  session,
  cwd: payload.cwd || payload.workspace_roots?.[0],
  transcript: payload.transcript_path || undefined,
  agent: payload.agent_id,
});

const inputOf = (given: Json = {}): JsonObject => (isObject(given) ? given : { input: given });

const callOf = (payload: Payload): ToolCall => {
  const name = required(payload.tool_name, "tool_name");
  const input = inputOf(payload.tool_input);
  const [, server = payload.mcp_context?.server_name, tool = payload.mcp_context?.tool_name ?? name] =
    /^mcp__(.+?)__(.+)$/s.exec(name) ?? [];
  // Gemini gives no id, and adds `context` to a search while it runs it.
  const paired = name === "grep_search" ? { ...input, context: null } : input;
  return { tool, server, input, key: payload.tool_use_id ?? stableJson([name, paired]) };
};

const promptOf = ({
  prompt = "",
  agent_id: agent,
  source = "user",
  attachments,
}: Payload): Pick<HookEvent & { type: "prompt" }, "words" | "others" | "files"> => {
  // A subagent's task, a scheduled prompt and a notice in tags from a background job arrive as prompts too.
  const isPersons = !agent && source === "user" && !/^\s*<[\w-]+[\s>]/.test(prompt);
  const [words = "", ...others] = isPersons
    ? prompt.split(REFERENCED).flatMap((part) => part.split(PIPED))
    : ["", prompt];
  const attached = (attachments ?? []).map(({ file_path: path }) => path ?? ".");
  return { words, others, files: [...mentionsIn(isPersons ? words : prompt), ...attached] };
};

const canAsk = (
  client: HookClient,
  { hook_event_name: name, permission_mode: mode = "" }: Payload,
  call: ToolCall,
): boolean | "at a terminal" => {
  if (client !== "gemini") return client === "claude-code" && name === "PreToolUse" && MODES_THAT_ASK.includes(mode);
  // It also skips the question for a command that would start Gemini itself.
  const mayBeSkipped = call.server !== undefined || /gemini/i.test(String(call.input.command).replace(/["'\\]/g, ""));
  return GEMINI_ASKS_ABOUT.includes(call.tool) && !mayBeSkipped && "at a terminal";
};

/** A server's result, out of Gemini's wrapping. What else Gemini sends is a copy for its screen. */
const unwrapped = (response: Json): Json => {
  if (!isObject(response) || !isList(response.llmContent) || response.error) return response;
  const content = response.llmContent.map((part) =>
    isObject(part) && typeof part.text === "string"
      ? { type: "text", ...part, text: part.text.replace(GEMINI_WRAPPING, "$1") }
      : part,
  );
  return { content };
};

const parsed = (text: Json): Json => {
  try {
    return JSON.parse(String(text));
  } catch {
    return text;
  }
};

/** Claude Code, and the two clients that follow its layout. */
const likeClaude = (client: HookClient, payload: Payload): HookEvent => {
  const { hook_event_name: name } = payload;
  const base = commonOf(payload, required(payload.session_id, "session_id"));
  if (name === "SessionEnd") return { ...base, type: "end" };
  if (name === "SessionStart")
    return { ...base, type: "start", fresh: ["startup", "clear"].includes(payload.source ?? "") };
  if (name === "UserPromptSubmit" || name === "BeforeAgent") return { ...base, type: "prompt", ...promptOf(payload) };
  if (name === "UserPromptExpansion") return { ...base, type: "loaded", command: payload.command_name };
  if (name === "InstructionsLoaded") return { ...base, type: "loaded", file: payload.file_path };
  if (["PreToolUse", "PreSkillShellCommand", "BeforeTool"].includes(name)) {
    const call = callOf(payload);
    return {
      ...base,
      type: "before",
      call,
      canAsk: canAsk(client, payload, call),
      leavesClientSandbox: Boolean(call.input.dangerouslyDisableSandbox),
    };
  }
  if (!["PostToolUse", "PostToolUseFailure", "AfterTool"].includes(name)) return { ...base, type: "other" };
  const response = payload.tool_response ?? payload.error ?? null;
  const result = payload.mcp_context ? unwrapped(response) : response;
  return { ...base, type: "after", call: callOf(payload), result, failed: name === "PostToolUseFailure" };
};

const cursorCall = (payload: Payload): ToolCall => {
  const { hook_event_name: name, command, tool_input: given } = payload;
  if (name.includes("Shell"))
    return { tool: "Shell", input: { command: required(command, "command") }, key: `${command}` };
  if (name === "beforeReadFile")
    return { tool: "Read", input: { path: required(payload.file_path, "file_path") }, key: name };
  if (!name.includes("MCP")) return callOf(payload);
  const call = callOf({
    ...payload,
    tool_use_id: undefined,
    tool_input: typeof given === "string" ? JSON.parse(given || "{}") : given,
  });
  return { ...call, server: payload.url ?? command ?? "" };
};

const cursor = (payload: Payload): HookEvent => {
  const { hook_event_name: name, parent_conversation_id: parent } = payload;
  const base = commonOf(payload, required(parent ?? payload.conversation_id, "conversation_id"));
  if (name === "preToolUse" && payload.tool_name === "Shell")
    return { ...base, type: "rewrite", call: callOf(payload) };
  // These two kinds have events of their own, which say more.
  if (/ToolUse/.test(name) && /^(?:Shell$|MCP:)/.test(payload.tool_name ?? "")) return { ...base, type: "other" };
  if (name === "sessionEnd") return { ...base, type: "end" };
  if (name === "sessionStart") return { ...base, type: "start", fresh: true };
  if (name === "subagentStart")
    return { ...base, type: "subagent", child: required(payload.subagent_id, "subagent_id") };
  if (name === "beforeSubmitPrompt") return { ...base, type: "prompt", ...promptOf(payload) };
  if (/^(?:preToolUse|before(?:ShellExecution|MCPExecution|ReadFile))$/.test(name))
    return {
      ...base,
      type: "before",
      call: cursorCall(payload),
      // After any other event it makes the call unless the answer is "deny".
      canAsk: name === "beforeShellExecution",
      leavesClientSandbox: payload.sandbox === false,
    };
  if (!/^(?:postToolUse|after(?:Shell|MCP)Execution)$/.test(name)) return { ...base, type: "other" };
  const output = payload.tool_output ?? payload.output ?? null;
  const result = payload.result_json === undefined ? textsIn(output) : parsed(payload.result_json);
  return { ...base, type: "after", call: cursorCall(payload), result, failed: false };
};

export const readEvent = (client: HookClient, given: unknown): HookEvent => {
  const fields = Object.entries(isObject(given) ? given : {}).filter(([, value]) => value !== null);
  const { data: payload, error } = z.safeParse(payloadSchema, Object.fromEntries(fields));
  if (error) throw new Error(`the event has no usable ${error.issues[0]?.path.join(".")}`);
  return client === "cursor" ? cursor(payload) : likeClaude(client, payload);
};
