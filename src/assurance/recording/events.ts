import { meantBy } from "../../guard/policy/near-miss.ts";
import { outcomeOf } from "../../guard/tools/outcome.ts";
import type { Outcome } from "../../kernel/result.ts";
import { contentSchema, type Message, type Part, type Recording } from "./schema.ts";
import { holdsCall, NotUnderstood, type Path, quoted, requireRead, textHoldsCall } from "./unread.ts";

/** What happened in a conversation, whichever format recorded it. */
export type Event =
  | { readonly type: "words"; readonly text: string }
  | { readonly type: "attachment" }
  /** The model's turn begins. */
  | { readonly type: "turn" }
  | { readonly type: "call"; readonly id: unknown; readonly tool: string; readonly args: unknown }
  | { readonly type: "result"; readonly id: unknown; readonly outcome: Outcome };

const TEXT = /^(?:input_|output_)?text$/;
const ATTACHMENT = /^(?:(?:input_)?(?:image|audio|file)|image_url|document|search_result|container_upload)$/;
/** The model's own thoughts, and the AI SDK's questions about a call that is recorded beside them. */
const ASIDE = /^(?:refusal|(?:redacted_)?thinking|reasoning(?:-file)?|tool-approval-(?:request|response))$/;
const ANTHROPIC_CALL = /^(?:server_|mcp_)?tool_use$/;
const ANTHROPIC_RESULT = /^(?:\w+_)?tool_result$/;
const OUTPUTS = ["text", "json", "content", "error-text", "error-json", "execution-denied"];

const partsOf = (content: Message["content"]): Part[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);

/** Whatever else a result holds is opaque, which is the worst case. */
const shownIn = (content: unknown): Outcome => {
  const { success, data } = contentSchema.safeParse(content);
  if (!success) return { texts: [JSON.stringify(content)], opaque: true };
  const parts = partsOf(data);
  return {
    texts: parts.flatMap(({ text }) => text ?? []),
    opaque: parts.some(({ type, text }) => type !== "text" || text === undefined),
  };
};

const sdkOutcome = ({ output, result, isError }: Part, path: Path): Outcome => {
  // Before version 5 it was the tool's own value.
  if (output === undefined && result !== undefined) return { ...outcomeOf(result), irregular: isError === true };
  const { type, value, reason } = Object(output);
  if (!OUTPUTS.includes(type)) throw new NotUnderstood([...path, "output"], "this is not a tool's output");
  requireRead(output as object, ["type", "value"], [...path, "output"]);
  if (type === "content") return shownIn(value);
  if (type === "text" || type === "json") return outcomeOf(value);
  return { texts: [typeof value === "string" ? value : JSON.stringify(value ?? reason ?? "")], irregular: true };
};

const callOf = (id: unknown, tool: unknown, args: unknown, path: Path): Event => {
  if (typeof tool === "string" && args !== undefined) return { type: "call", id, tool, args };
  throw new NotUnderstood(path, "this call lacks its tool's name or its arguments");
};

const callIn = (part: Part, path: Path): Event | undefined => {
  if (ANTHROPIC_CALL.test(part.type)) {
    requireRead(part, ["id", "name", "input", "toolset_name"], path);
    return callOf(part.id, part.name, part.input, path);
  }
  if (part.type !== "tool-call") return undefined;
  const args = "input" in part ? "input" : "args";
  requireRead(part, ["toolCallId", "toolName", args], path);
  return callOf(part.toolCallId, part.toolName, part[args], path);
};

const resultIn = (part: Part, path: Path): Event | undefined => {
  if (ANTHROPIC_RESULT.test(part.type)) {
    requireRead(part, ["tool_use_id", "content", "toolset_name"], path);
    return {
      type: "result",
      id: part.tool_use_id,
      outcome: { ...shownIn(part.content), irregular: Boolean(part.is_error) },
    };
  }
  if (part.type !== "tool-result") return undefined;
  requireRead(part, ["toolCallId", "toolName", "input", "args", "output" in part ? "output" : "result"], path);
  return { type: "result", id: part.toolCallId, outcome: sdkOutcome(part, path) };
};

const eventsInPart = (role: Message["role"], part: Part, path: Path): Event[] => {
  const event = resultIn(part, path) ?? (role === "assistant" ? callIn(part, path) : undefined);
  if (event) return [event];
  if (ASIDE.test(part.type)) return [];
  // A summary stands for turns that are not in the recording.
  if (part.type === "compaction") return [{ type: "attachment" }];
  if (ATTACHMENT.test(part.type)) return role === "assistant" ? [] : [{ type: "attachment" }];
  if (!TEXT.test(part.type))
    throw new NotUnderstood(path, `a part of type ${quoted(part.type)} is not understood in a message of role ${role}`);
  requireRead(part, ["text"], path);
  const { text = "" } = part;
  if (role === "assistant" && textHoldsCall(text)) throw new NotUnderstood(path, "this text looks like a call");
  if (role === "tool") return [{ type: "result", id: Symbol("no call"), outcome: { texts: [text] } }];
  return role === "user" ? [{ type: "words", text }] : [];
};

const isSdkPart = ({ type }: Part): boolean => type.startsWith("tool-") || ANTHROPIC_RESULT.test(type);

const eventsInMessage = (message: Message, path: Path): Event[] => {
  const { role, content, tool_calls: calls } = message;
  const parts = partsOf(content);
  if (role === "tool" && !parts.some(isSdkPart)) {
    // Some recorders repeat the call beside its result.
    requireRead(message, ["content", "tool_call_id", "tool_call", "tool_name"], path);
    const irregular = Boolean(message.is_error || message.isError || message.error) || message.status === "error";
    return [{ type: "result", id: message.tool_call_id, outcome: { ...shownIn(content), irregular } }];
  }
  requireRead(message, role === "assistant" ? ["content", "tool_calls", "reasoning_content"] : ["content"], path);
  const events = parts.flatMap((part, index) => eventsInPart(role, part, [...path, "content", index]));
  // A message with no words is still a new request, unless it only carries results.
  if (role === "user" && events.every(({ type }) => type === "attachment"))
    return [{ type: "words", text: "" }, ...events];
  if (role !== "assistant") return events;
  const listed = (calls ?? []).map((call, index) => {
    const at = [...path, "tool_calls", index];
    requireRead(call, ["function", "args", "extra_content"], at);
    requireRead(call.function, ["arguments", "parsed_arguments"], [...at, "function"]);
    return callOf(call.id, call.function.name, call.function.arguments, at);
  });
  return [{ type: "turn" }, ...events, ...listed];
};

/** Throws `NotUnderstood` at anything that it cannot read and that could be a call or a result. */
export const eventsIn = ({
  messages,
  grants: _grants,
  servers: _servers,
  tools: _definitions,
  functions: _older,
  tool_choice: _choice,
  toolChoice: _sdkChoice,
  ...rest
}: Recording): Event[] => {
  for (const [key, value] of Object.entries(rest)) {
    const meant = meantBy(key, ["grants", "servers", "messages"]);
    if (meant && Array.isArray(value)) throw new NotUnderstood([key], `unknown key ${quoted(key)}`, `use ${meant}`);
    if (holdsCall({ [key]: value }))
      throw new NotUnderstood(
        [key],
        `${quoted(key)} could hold a call or a result`,
        "move that into `messages`, or remove it",
      );
  }
  return messages.flatMap((message, index) => eventsInMessage(message, ["messages", index]));
};
