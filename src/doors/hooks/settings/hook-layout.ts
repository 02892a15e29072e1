import type { JSONPath } from "jsonc-parser";
import type { HookClient } from "../../../guard/workspace/client-files.ts";
import type { Json, JsonObject } from "../../../kernel/json.ts";
import { entriesOf, itemsOf, valueAt } from "./document.ts";
import { hookCommand, type OwnCommand, ownHook, type Program } from "./own-commands.ts";

interface Layout {
  /** Where `install` writes, within the project. */
  readonly file: string;
  readonly session: readonly string[];
  /** The events that can still stop a tool call. */
  readonly before: readonly string[];
  readonly after: readonly string[];
  readonly timeout: number;
  /** What makes the client block a call whose hook has failed or timed out. */
  readonly failClosed?: JsonObject;
}

const SECONDS = 60;

export const LAYOUTS: Readonly<Record<HookClient, Layout>> = {
  "claude-code": {
    file: ".claude/settings.local.json",
    session: ["SessionStart", "UserPromptSubmit", "UserPromptExpansion", "InstructionsLoaded"],
    before: ["PreToolUse", "PreSkillShellCommand"],
    after: ["PostToolUse", "PostToolUseFailure"],
    timeout: SECONDS,
    failClosed: { onFailure: "block" },
  },
  cursor: {
    file: ".cursor/hooks.json",
    session: ["sessionStart", "beforeSubmitPrompt", "subagentStart"],
    before: ["preToolUse", "beforeShellExecution", "beforeMCPExecution", "beforeReadFile"],
    after: ["postToolUse", "afterShellExecution", "afterMCPExecution"],
    timeout: SECONDS,
    failClosed: { failClosed: true },
  },
  codex: {
    file: ".codex/hooks.json",
    session: ["SessionStart", "UserPromptSubmit"],
    before: ["PreToolUse"],
    after: ["PostToolUse"],
    timeout: SECONDS,
  },
  gemini: {
    file: ".gemini/settings.json",
    session: ["SessionStart", "BeforeAgent"],
    before: ["BeforeTool"],
    after: ["AfterTool"],
    timeout: SECONDS * 1000,
  },
};

export const eventsOf = (client: HookClient): string[] => {
  const { session, before, after } = LAYOUTS[client];
  return [...session, ...before, ...after];
};

/** What goes in an event's list. */
export const hookEntry = (client: HookClient, event: string, program: Program, policy: string): JsonObject => {
  const { session, before, timeout } = LAYOUTS[client];
  const blocks = before.includes(event);
  const command = hookCommand(program, client, policy, blocks);
  const handler = { command, timeout, ...(blocks ? LAYOUTS[client].failClosed : {}) };
  if (client === "cursor") return handler;
  return { ...(session.includes(event) ? {} : { matcher: "*" }), hooks: [{ type: "command", ...handler }] };
};

export interface FoundHook extends OwnCommand {
  readonly event: string;
  readonly path: JSONPath;
  readonly handler: Json;
  /** Whether it sees every call, and the client waits for it. */
  readonly complete: boolean;
}

export const ownHooksIn = (settings: Json, client: HookClient): FoundHook[] =>
  entriesOf(valueAt(settings, "hooks")).flatMap(([event, entries]) =>
    itemsOf(entries).flatMap((entry, index) => {
      const handlers = client === "cursor" ? [entry] : itemsOf(valueAt(entry, "hooks"));
      const matchesAll = ["", "*", ".*"].some((all) => all === (valueAt(entry, "matcher") ?? ""));
      return handlers.flatMap((handler, inner): FoundHook[] => {
        const command = ownHook(valueAt(handler, "command"), client);
        const path = ["hooks", event, index, ...(client === "cursor" ? [] : ["hooks", inner])];
        const complete = matchesAll && !valueAt(handler, "async") && valueAt(handler, "if") === undefined;
        return command ? [{ ...command, event, path, handler, complete }] : [];
      });
    }),
  );
