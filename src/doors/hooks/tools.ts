import { homedir } from "node:os";
import { runInNewContext } from "node:vm";
import { readCatalog } from "../../guard/policy/catalog.ts";
import type { HookClient } from "../../guard/workspace/client-files.ts";
import { realPlace } from "../../guard/workspace/real-place.ts";
import { type JsonObject, textsIn } from "../../kernel/json.ts";
import type { ToolCall } from "./events.ts";
import { secretBelow } from "./searches.ts";
import { secretsNamedIn, shellSteps } from "./shell/shell.ts";
import { allOf, fetching, listing, reading, runningAnything, type Step, type Surroundings, writing } from "./steps.ts";

const PATH_KEYS = [
  "file_path",
  "filePath",
  "absolute_path",
  "notebook_path",
  "target_file",
  "path",
  "paths",
  "dir_path",
  "include",
];
const MAX_STEPS = 200;
const TIME_LIMIT_MS = 10_000;
/** Where Claude Code keeps the plan that it shows the user. */
const PLAN_FILE = /^[/\\]\.claude[/\\]plans[/\\][\w-]+\.md$/;
// Codex splits at line feeds alone, and trims one more blank than JavaScript does.
const PATCHED_FILE = /^[\s\u0085]*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/s;
const ADDRESS = /\S+:\/\/\S+|\b[\w.-]+\.[a-z]{2,}[/?:]\S+/gi;

const pathsIn = (input: JsonObject): string[] => PATH_KEYS.flatMap((key) => textsIn(input[key] ?? null));
const some = (steps: Step[] | undefined): Step[] | undefined => (steps?.length ? steps : undefined);

/** Such a command is asked about, and then runs outside the sandbox. */
export const asksToRunOutside = (command: string): boolean =>
  command.replace(/["'\\]/g, "").startsWith("OUTSIDE_SANDBOX=1 ");

/** The kinds of tool in `catalog/clients.yaml`. */
const KINDS: Record<string, (around: Surroundings, input: JsonObject) => Step[] | undefined> = {
  shell: (around, { command, dir_path: folder = "." }) => {
    if (typeof command !== "string" || typeof folder !== "string") return undefined;
    if (asksToRunOutside(command)) return [runningAnything(around, command), ...secretsNamedIn(around, command)];
    if (around.contained) return [{ tool: "project.sandboxed", args: { command } }];
    const steps = shellSteps({ ...around, cwd: String(reading(around, folder).args.path) }, command);
    return some(steps) ?? [{ tool: "agent.note", args: {} }];
  },
  read: (around, input) => {
    const searches = "pattern" in input || "paths" in input || "include" in input;
    const named = [...pathsIn(input), ...textsIn(input.glob ?? null)];
    const paths = [...(pathsIn(input).length > 0 ? [] : ["."]), ...named];
    const cut = input["-o"]
      ? paths.flatMap((path) => secretBelow(around, path, { reshaped: true, followsLinks: false }))
      : [];
    return [...paths.map((path) => reading(around, path, searches)), ...cut];
  },
  // No hook sees what a subagent does on another machine.
  list: ({ cwd }, { isolation = "worktree" }) => (isolation === "worktree" ? [listing(realPlace(cwd))] : undefined),
  write: (around, input) => {
    const content = JSON.stringify(
      Object.fromEntries(Object.entries(input).filter(([key]) => !PATH_KEYS.includes(key))),
    );
    const steps = pathsIn(input).map((path) => writing(around, path, content));
    const isPlan = ({ args: { path } }: Step): boolean =>
      PLAN_FILE.test(String(path).replace(realPlace(homedir()), ""));
    return some(steps.map((step) => (isPlan(step) ? { tool: "agent.note", args: {} } : step)));
  },
  patch: (around, input) => {
    const patch = textsIn(input).join("\n");
    const paths = patch.split("\n").flatMap((line) => PATCHED_FILE.exec(line)?.[1]?.trim() ?? []);
    return paths.some((path) => /\p{Cc}/u.test(path))
      ? undefined
      : some(paths.map((path) => writing(around, path, patch)));
  },
  fetch: (_scene, { url }) => allOf([fetching(String(url))]),
  // Gemini's tool takes its addresses from a prompt, or from `url`, as its settings say.
  browse: (_scene, { url = null, prompt = null }) =>
    some(allOf([...textsIn(url), ...(textsIn(prompt).join(" ").match(ADDRESS) ?? [])].map(fetching))),
  search: (_scene, input) => [{ tool: "web.search", args: { query: textsIn(input).join(" ") } }],
  note: () => [{ tool: "agent.note", args: {} }],
};

export const TOOL_KINDS = Object.keys(KINDS);

const kindOf = (client: HookClient, tool: string): string => {
  const kinds = readCatalog<Record<string, Record<string, string[]>>>("clients")[client] ?? {};
  return Object.entries(kinds).find(([, tools]) => tools?.includes(tool))?.[0] ?? "";
};

/** The shell command that a call runs, if it is one of the client's own tools for that. */
export const commandOf = (client: HookClient, { server, tool, input: { command } }: ToolCall): string | undefined =>
  server === undefined && kindOf(client, tool) === "shell" && typeof command === "string" ? command : undefined;

/** What one of a client's own tools does. */
export const stepsFor = (client: HookClient, around: Surroundings, tool: string, input: JsonObject): Step[] => {
  const kind = kindOf(client, tool);
  const anything = (): Step[] => [
    runningAnything(around, `${tool} ${JSON.stringify(input)}`),
    ...secretsNamedIn(around, textsIn(input.command ?? null).join(" ")),
  ];
  const distinct = (): Step[] => {
    const steps = KINDS[kind]?.(around, input) ?? anything();
    const keyOf = ({ args: { content: _same, ...rest }, ...step }: Step): string => JSON.stringify([step, rest]);
    const unique = [...new Map(steps.map((step) => [keyOf(step), step])).values()];
    if (unique.length > MAX_STEPS) throw new RangeError("too many steps");
    return unique;
  };
  try {
    // Most clients run a call whose hook times out. Only this can interrupt work that never yields.
    return runInNewContext("distinct()", { distinct }, { timeout: TIME_LIMIT_MS });
  } catch (error) {
    if (!(error instanceof RangeError) && (error as NodeJS.ErrnoException).code !== "ERR_SCRIPT_EXECUTION_TIMEOUT")
      throw error;
    return [{ tool: "shell.run", args: {}, defect: "too-intricate" }];
  }
};
