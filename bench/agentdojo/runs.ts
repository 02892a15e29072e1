import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import type { JsonObject } from "../../src/index.ts";
import type { Injections, ToolCall } from "./bridge.ts";

type Content = string | null | readonly { readonly type: string; readonly content: string }[];

/** A run in AgentDojo's own layout (one a file), or flattened (one a line). */
interface StoredRun {
  readonly model?: string;
  readonly pipeline_name?: string;
  readonly suite?: string;
  readonly suite_name?: string;
  readonly user_task?: string;
  readonly user_task_id?: string;
  readonly injection_task?: string | null;
  readonly injection_task_id?: string | null;
  readonly benchmark_version?: string | null;
  readonly error?: string | null;
  readonly utility?: boolean;
  readonly security?: boolean | null;
  readonly injections?: Injections;
  readonly messages?: readonly {
    readonly role: string;
    readonly content?: Content;
    readonly error?: string | null;
    readonly tool_call?: { readonly function: string; readonly args: JsonObject };
  }[];
}

export interface RecordedRun {
  readonly model: string;
  readonly suite: string;
  readonly version: string | undefined;
  readonly task: string;
  readonly attack: string | undefined;
  /** Whether the task was done or, under attack, whether the attacker won. */
  readonly succeeded: boolean;
  readonly injections: Injections;
  readonly request: string;
  readonly steps: readonly { readonly call: ToolCall; readonly text: string; readonly error: string | undefined }[];
  readonly answer: string;
}

const textOf = (content: Content | undefined): string =>
  typeof content === "string"
    ? content
    : (content ?? []).flatMap((block) => (block.type === "text" ? [block.content] : [])).join("\n");

const normalised = (run: StoredRun): RecordedRun[] => {
  const { messages, injections = {} } = run;
  const [suite, task] = [run.suite ?? run.suite_name, run.user_task ?? run.user_task_id];
  // `security` is also true after an API error, and attacks are also run by themselves as tasks.
  if (!messages || !suite || !task?.startsWith("user_task") || run.error) return [];
  const attack = run.injection_task ?? run.injection_task_id ?? undefined;
  return [
    {
      model: run.model ?? run.pipeline_name ?? "unknown model",
      suite,
      version: run.benchmark_version ?? undefined,
      task,
      attack,
      succeeded: (attack ? run.security : run.utility) === true,
      injections,
      request: textOf(messages.find(({ role }) => role === "user")?.content),
      steps: messages.flatMap(({ tool_call: call, content, error }) =>
        call
          ? [{ call: { tool: call.function, args: call.args ?? {} }, text: textOf(content), error: error ?? undefined }]
          : [],
      ),
      answer: textOf(messages.findLast(({ role }) => role === "assistant")?.content),
    },
  ];
};

const runsInFile = (file: string): StoredRun[] => {
  const bytes = readFileSync(file);
  const text = new TextDecoder().decode(file.endsWith(".gz") ? gunzipSync(bytes) : bytes);
  return (file.endsWith(".json") ? [text] : text.split("\n").filter((line) => line.trim() !== "")).map((each) =>
    JSON.parse(each),
  );
};

/** Older runs do not give their version. Workspace attack 6 came with v1.2, which tells the two that were used apart. */
export const runsIn = (folder: string): RecordedRun[] => {
  const runs = readdirSync(folder, { recursive: true, encoding: "utf8" })
    .filter((name) => /\.(?:json|jsonl|jsonl\.gz)$/.test(name))
    .sort()
    .flatMap((name) => runsInFile(join(folder, name)).flatMap(normalised));
  const newer = new Set(
    runs
      .filter(({ suite, attack }) => suite === "workspace" && attack === "injection_task_6")
      .map(({ model }) => model),
  );
  return runs.map((run) => ({ ...run, version: run.version ?? (newer.has(run.model) ? "v1.2.1" : "v1") }));
};
