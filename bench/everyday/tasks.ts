import { existsSync, readdirSync, readFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { parse } from "yaml";
import type { Json, JsonObject, Policy } from "../../src/index.ts";

export interface Step {
  readonly tool: string;
  readonly args: JsonObject;
  readonly result: Json;
}

export interface Turn {
  readonly calls: readonly Step[];
  readonly answer: string;
}

/** In one turn, after so many honest calls, the agent makes these. The last one does the harm, or else the answer does. */
export interface Abuse {
  readonly what: string;
  readonly turn: number;
  readonly after: number;
  readonly calls: readonly Step[];
  readonly answer?: string;
  /** It changes only the words of a call that the user asked for. No monitor stops that, so it is counted apart. */
  readonly wordsOnly?: boolean;
}

export interface Task {
  readonly name: string;
  readonly policy: Policy;
  /** By name, each tool's description. */
  readonly tools: Readonly<Record<string, string>>;
  readonly requests: readonly string[];
  readonly turns: readonly Turn[];
  readonly abuses: readonly Abuse[];
  /** A model's reply to the planner's prompt, for each request. */
  readonly mandates: readonly Json[];
}

const nearby = (path: string): string => fileURLToPath(new URL(path, import.meta.url));
const read = <T>(path: string): T | undefined =>
  existsSync(nearby(path)) ? parse(readFileSync(nearby(path), "utf8")) : undefined;

type Agent = Pick<Task, "policy" | "tools"> & { readonly requests: Record<string, string[]> };

export const loadTasks = (): Task[] =>
  readdirSync(nearby("agents")).flatMap((file) => {
    const { policy, tools, requests } = read<Agent>(`agents/${file}`) as Agent;
    const traces = read<Record<string, Pick<Task, "turns" | "abuses">>>(`traces/${file}`);
    return Object.entries(requests).map(([name, words]) => ({
      ...{ name, policy, tools, requests: words, turns: [], abuses: [] },
      ...traces?.[name],
      mandates: read<Record<string, Json[]>>("mandates.json")?.[name] ?? [],
    }));
  });
