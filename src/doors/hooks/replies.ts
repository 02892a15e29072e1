import type { HookClient } from "../../guard/workspace/client-files.ts";
import type { JsonObject } from "../../kernel/json.ts";
import type { Opening } from "../sandbox/openings.ts";

export interface Stop {
  /** "tell" comes after a call, and stops nothing. */
  readonly verdict: "ask" | "deny" | "tell";
  /** A question is for the person, and a refusal for the model. */
  readonly text: string;
  /** What a yes would open to the sandbox. */
  readonly opens?: readonly Opening[];
}

// Claude Code cuts at 10,000 characters, and the end of a question holds its reasons.
const MAX_LENGTH = 9000;
const shortened = (text: string): string =>
  text.length <= MAX_LENGTH
    ? text
    : `${text.slice(0, MAX_LENGTH / 2)}\n… ${text.length - MAX_LENGTH} characters are not shown …\n${text.slice(-MAX_LENGTH / 2)}`;

/** With no objection there is no decision, since an "allow" would skip the client's own prompts. */
export const replyFor = (client: HookClient, stop: Stop | undefined, eventName: string): JsonObject => {
  if (stop === undefined) return {};
  const [verdict, text] = [stop.verdict, shortened(stop.text)];
  if (verdict === "tell") return client === "cursor" ? { additional_context: text } : { systemMessage: text };
  if (client === "gemini")
    return verdict === "ask" ? { decision: "ask", systemMessage: text } : { decision: "deny", reason: text };
  if (client === "cursor")
    return { permission: verdict, user_message: text, ...(verdict === "deny" ? { agent_message: text } : {}) };
  // Codex runs the tool if the reply has any field that it does not know.
  return {
    hookSpecificOutput: { hookEventName: eventName, permissionDecision: verdict, permissionDecisionReason: text },
  };
};
