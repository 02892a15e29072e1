import { spawnSync } from "node:child_process";
import { COMMAND } from "../../../base/package.ts";
import { literally } from "../../../base/text.ts";
import type { HookClient } from "../../../guard/workspace/client-files.ts";
import { searchPathOutside } from "../../../guard/workspace/real-place.ts";
import { isObject, type JsonObject } from "../../../kernel/json.ts";
import { TICKET_MARK, withoutTicket, withTicket } from "../../sandbox/keeper/claude-script.ts";
import { EXIT_COMMAND, enterCommand } from "../settings/own-commands.ts";

// The command stays in the text as the model wrote it, so the user's own deny and ask rules still find it.

export const rewritten = (client: HookClient, command: string, ticket: string): string =>
  client === "claude-code"
    ? withTicket(command, ticket)
    : `${enterCommand(COMMAND)} ${ticket} || ${EXIT_COMMAND}; ${command}`;

/** A ticket that the model wrote could stand for a yes that no one gave, or borrow the rule that allows ours. */
export const mentionsTicket = (client: HookClient, command: string): boolean =>
  client === "claude-code" ? command.includes(TICKET_MARK) : /\/cli\/enter'? [\da-f]{20}-/.test(command);

/** The inverse of `rewritten`. The ticket is undefined if the text does not lead to the sandbox by itself. */
export const original = (client: HookClient, text: string): { command: string; ticket?: string | undefined } => {
  if (client === "claude-code") return { command: withoutTicket(text) };
  const [start, ticket] = new RegExp(`^${literally(enterCommand(COMMAND))} ([\\da-f-]+) \\|\\| ${EXIT_COMMAND}; `).exec(
    text,
  ) ?? [""];
  return { command: text.slice(start.length), ticket };
};

/** Gemini CLI puts brackets around a command. One that closed them would go on outside, after the sandbox had run its start. */
export const staysInBrackets = (command: string, project: string): boolean =>
  spawnSync("bash", ["-n", "-c", "--", command], { cwd: "/", env: { PATH: searchPathOutside([project]) } }).status ===
  0;

/** Adds the new input to a reply that lets a call go on. */
export const withInput = (client: HookClient, reply: JsonObject, input: JsonObject): JsonObject => {
  if (client === "cursor") return { ...reply, updated_input: input };
  const given = isObject(reply.hookSpecificOutput) ? reply.hookSpecificOutput : {};
  const added: Record<typeof client, JsonObject> = {
    "claude-code": { hookEventName: "PreToolUse", updatedInput: input },
    // Without "allow" Codex runs the original. Its rules and prompts still apply.
    codex: { hookEventName: "PreToolUse", permissionDecision: "allow", updatedInput: input },
    gemini: { hookEventName: "BeforeTool", tool_input: input },
  };
  return { ...reply, hookSpecificOutput: { ...given, ...added[client] } };
};
