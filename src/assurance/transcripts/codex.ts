import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { shellWord } from "../../base/text.ts";
import type { Json, JsonObject } from "../../kernel/json.ts";
import { type Format, listOf, objectOf, type RecordedCall, textOf, textsOf } from "./transcript.ts";

type Call = Pick<RecordedCall, "tool" | "input"> & { readonly folder?: string };

const SHELLS = ["exec_command", "shell", "shell_command", "local_shell"];
/** No hook fires for typing into a running process, or for the script of code mode itself. */
const UNSEEN = ["write_stdin", "exec", "wait"];
const PATCH_VERBS: Readonly<Record<string, string>> = { add: "Add", delete: "Delete" };

const parsed = (text: string): JsonObject => {
  try {
    return objectOf(JSON.parse(text));
  } catch {
    return {};
  }
};

const shellCall = (command: Json | undefined, folder: Json | undefined): Call => {
  const words = listOf(command).map(textOf);
  const script = words.length === 3 && /^-l?c$/.test(words[1] ?? "") ? words[2] : words.map(shellWord).join(" ");
  const place = textOf(folder).startsWith("file:///") ? fileURLToPath(textOf(folder)) : textOf(folder);
  return { tool: "Bash", input: { command: textOf(command) || script || "" }, folder: place };
};

const patchCall = (patch: string): Call => ({ tool: "apply_patch", input: { command: patch } });

/** What the model asked for. */
const requested = ({ type, name: given, namespace, arguments: json, input, action }: JsonObject): Call | undefined => {
  const [name, args] = [textOf(given), parsed(textOf(json))];
  if (type === "local_shell_call") return shellCall(objectOf(action).command, objectOf(action).working_directory);
  if (type !== "function_call" && type !== "custom_tool_call") return undefined;
  if (textOf(namespace).startsWith("mcp__"))
    return { tool: `${textOf(namespace).replace(/__$/, "")}__${name}`, input: args };
  if (UNSEEN.includes(name)) return undefined;
  if (SHELLS.includes(name)) return shellCall(args.cmd ?? args.command, args.workdir);
  return name === "apply_patch" ? patchCall(textOf(input ?? args.input)) : { tool: name, input: args };
};

const patchOf = (changes: JsonObject): string =>
  Object.entries(changes)
    .map(([path, change]) => {
      const { type, content, unified_diff: diff, move_path: to } = objectOf(change);
      const lines = textOf(content ?? diff).replace(/^/gm, "+");
      return `*** ${PATCH_VERBS[textOf(type)] ?? "Update"} File: ${path}\n${to ? `*** Move to: ${textOf(to)}\n` : ""}${lines}\n`;
    })
    .join("");

/** What was done. In code mode this is the only record of the calls that a script made. */
const completed = (item: JsonObject): Call | undefined => {
  if (item.type === "CommandExecution" && !/interaction|user_shell/.test(textOf(item.source)))
    return shellCall(item.command, item.cwd);
  if (item.type === "FileChange") return patchCall(`*** Begin Patch\n${patchOf(objectOf(item.changes))}*** End Patch`);
  return item.type === "McpToolCall"
    ? { tool: `mcp__${textOf(item.server)}__${textOf(item.tool)}`, input: objectOf(item.arguments) }
    : undefined;
};

/** The rollouts in `~/.codex/sessions`. */
export const CODEX: Format = {
  headingIn: ({ type, payload }) => {
    const { id, session_id: root, source, cwd } = objectOf(payload);
    const { subagent } = objectOf(source);
    const parent = objectOf(objectOf(subagent).thread_spawn).parent_thread_id;
    return type === "session_meta" && typeof cwd === "string"
      ? { client: "codex", session: textOf(root ?? parent ?? id), cwd, isSubagent: subagent !== undefined }
      : undefined;
  },

  reader: (timeline, heading) => {
    let { cwd } = heading;
    /** A script of code mode, for as long as none of its calls is on record. */
    let script: { id: string; code: string } | undefined;
    return (line) => {
      const [time, payload] = [textOf(line.timestamp), objectOf(line.payload)];
      const add = ({ folder = "", ...call }: Call, id: string): void =>
        timeline.add(time, { type: "call", ...call, output: "", cwd: resolve(cwd, folder) }, id);
      if (line.type === "turn_context") cwd = textOf(payload.cwd) || cwd;

      const item = objectOf(payload.item);
      const done = payload.type === "item_completed" && !timeline.has(textOf(item.id)) ? completed(item) : undefined;
      if (done) {
        script = undefined;
        add(done, textOf(item.id));
        const output = textsOf(item.aggregated_output ?? item.stdout ?? objectOf(item.result).content).join("\n");
        timeline.answer(textOf(item.id), output, item.status === "failed");
      }
      if (line.type !== "response_item") return;

      const [id, call] = [textOf(payload.call_id), requested(payload)];
      if (call) add(call, id);
      if (payload.type === "custom_tool_call" && payload.name === "exec") script = { id, code: textOf(payload.input) };
      if (textOf(payload.type).endsWith("_call_output")) {
        // Older releases record only the script. What it ran is then unknown, so it counts as a tool that is not known.
        if (script?.id === id && /\btools\.(?:exec_command|apply_patch|mcp__)/.test(script.code))
          add({ tool: "exec", input: { code: script.code } }, id);
        const output = textsOf(payload.output).join("\n");
        timeline.answer(id, output, /^(?:Process exited with code|Exit code:) [1-9]/m.test(output.slice(0, 200)));
      }
      if (payload.type !== "message" || payload.role !== "user") return;
      // Codex puts its own notes, and AGENTS.md, under the user's role. No hook fires for them.
      const text = textsOf(payload.content)
        .filter((part) => !/^\s*(?:<[\w -]+>|# AGENTS\.md instructions)/.test(part))
        .join("\n");
      if (text !== "") timeline.add(time, { type: "prompt", text, generated: heading.isSubagent });
    };
  },
};
