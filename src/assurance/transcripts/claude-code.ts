import type { JsonObject } from "../../kernel/json.ts";
import { type Format, listOf, objectOf, type Timeline, textOf, textsOf } from "./transcript.ts";

/** A slash command is stored in tags, but the hook gets it as it was typed. */
const asTyped = (text: string): string => {
  const name = /^\s*<command-/.test(text) ? /<command-name>([^<]*)</.exec(text)?.[1] : undefined;
  return name === undefined ? text : `${name} ${/<command-args>(.*)<\/command-args>/s.exec(text)?.[1] ?? ""}`.trim();
};

const read = (timeline: Timeline, line: JsonObject): void => {
  const [time, cwd] = [textOf(line.timestamp), textOf(line.cwd) || undefined];
  const { content } = objectOf(line.message);
  const parts = listOf(content).map(objectOf);
  if (line.type === "assistant")
    for (const { id, name, input } of parts.filter(({ type }) => type === "tool_use"))
      timeline.add(time, { type: "call", tool: textOf(name), input: objectOf(input), output: "", cwd }, textOf(id));
  // Older releases copy a subagent's messages into the parent's file, as progress.
  const inner = objectOf(objectOf(line.data).message);
  if (line.type === "progress" && inner.message) read(timeline, { timestamp: time, ...inner, isSidechain: true });
  // What the user types while the agent works.
  const { type, prompt, commandMode } = objectOf(line.attachment);
  if (type === "queued_command")
    timeline.add(time, { type: "prompt", text: textsOf(prompt).join("\n"), generated: commandMode !== "prompt" });
  if (line.type !== "user") return;
  for (const { tool_use_id: id, content: result, is_error } of parts.filter((part) => part.type === "tool_result"))
    timeline.answer(textOf(id), textsOf(result).join("\n"), is_error === true);
  const text = textsOf(content).join("\n");
  // No hook fires for these.
  if (
    text === "" ||
    line.isMeta ||
    line.isCompactSummary ||
    /^\[Request interrupted|^<(?:local-command|bash)-/.test(text)
  )
    return;
  timeline.add(time, { type: "prompt", text: asTyped(text), generated: line.isSidechain === true }, textOf(line.uuid));
};

/** The files in `~/.claude/projects`. A compacted conversation keeps its earlier lines, so nothing is lost. */
export const CLAUDE_CODE: Format = {
  headingIn: ({ type, sessionId: session, cwd, isSidechain }) =>
    typeof type === "string" && typeof session === "string" && typeof cwd === "string"
      ? { client: "claude-code", session, cwd, isSubagent: isSidechain === true }
      : undefined,
  reader: (timeline) => (line) => read(timeline, line),
};
