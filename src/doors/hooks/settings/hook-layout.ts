import type { JSONPath } from "jsonc-parser";
import type { HookClient } from "../../../guard/workspace/client-files.ts";
import type { Json, JsonObject } from "../../../kernel/json.ts";
import { type Document, entriesOf, itemsOf, stringsOf, valueAt } from "./document.ts";
import { hookCommand, type OwnCommand, ownHook, type Program } from "./own-commands.ts";
import type { OtherHook } from "./setup.ts";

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
    session: ["SessionStart", "SessionEnd", "UserPromptSubmit", "UserPromptExpansion", "InstructionsLoaded"],
    before: ["PreToolUse", "PreSkillShellCommand"],
    after: ["PostToolUse", "PostToolUseFailure"],
    timeout: SECONDS,
    failClosed: { onFailure: "block" },
  },
  cursor: {
    file: ".cursor/hooks.json",
    session: ["sessionStart", "sessionEnd", "beforeSubmitPrompt", "subagentStart"],
    before: ["preToolUse", "beforeShellExecution", "beforeMCPExecution", "beforeReadFile"],
    after: ["postToolUse", "afterShellExecution", "afterMCPExecution"],
    timeout: SECONDS,
    failClosed: { failClosed: true },
  },
  codex: {
    file: ".codex/hooks.json",
    session: ["SessionStart", "SessionEnd", "UserPromptSubmit"],
    before: ["PreToolUse"],
    after: ["PostToolUse"],
    timeout: SECONDS,
  },
  gemini: {
    file: ".gemini/settings.json",
    session: ["SessionStart", "SessionEnd", "BeforeAgent"],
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
  const handler = { ...command, timeout, ...(blocks ? LAYOUTS[client].failClosed : {}) };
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

interface Handler extends Pick<FoundHook, "event" | "path" | "handler"> {
  readonly matcher: Json;
}

const handlersIn = (settings: Json, client: HookClient): Handler[] =>
  entriesOf(valueAt(settings, "hooks")).flatMap(([event, entries]) =>
    itemsOf(entries).flatMap((entry, index) =>
      (client === "cursor" ? [entry] : itemsOf(valueAt(entry, "hooks"))).map((handler, inner) => ({
        ...{ event, handler, matcher: valueAt(entry, "matcher") ?? "" },
        path: ["hooks", event, index, ...(client === "cursor" ? [] : ["hooks", inner])],
      })),
    ),
  );

export const ownHooksIn = (settings: Json, client: HookClient): FoundHook[] =>
  handlersIn(settings, client).flatMap(({ matcher, ...found }) => {
    const { handler } = found;
    const command = ownHook(handler, client);
    const matchesAll = ["", "*", ".*"].some((all) => all === matcher);
    const complete = matchesAll && !valueAt(handler, "async") && valueAt(handler, "if") === undefined;
    return command ? [{ ...command, ...found, complete }] : [];
  });

/** A matcher is a regular expression. One that is not a plain list of other tools' names may match. */
const mayMatchShell = (matcher: Json): boolean =>
  typeof matcher !== "string" ||
  !/^\w+(?:\|\w+)*$/.test(matcher) ||
  matcher.split("|").some((name) => "Bash exec_command run_shell_command".includes(name));

export const otherHooksIn = ({ value, placeOf }: Document, client: HookClient): OtherHook[] =>
  handlersIn(value, client).flatMap(({ event, path, handler, matcher }) => {
    const command = valueAt(handler, "command");
    if (typeof command !== "string" || ownHook(handler, client)) return [];
    // Claude Code's prefix comes after any rewrite, and Cursor shows us the command once more.
    const mayRewrite =
      ["codex", "gemini"].includes(client) && LAYOUTS[client].before.includes(event) && mayMatchShell(matcher);
    return [{ command: [command, ...stringsOf(valueAt(handler, "args"))].join(" "), place: placeOf(path), mayRewrite }];
  });
