import { type ChildProcessByStdio, execFileSync, spawn } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Readable, Writable } from "node:stream";
import { fileURLToPath } from "node:url";
import type { Json, JsonObject } from "../../src/index.ts";

export const VERSION = "v1.2.2";
export const SUITES = ["banking", "slack", "travel", "workspace"];

export const nearby = (path: string): string => fileURLToPath(new URL(path, import.meta.url));

export interface ToolCall {
  readonly tool: string;
  readonly args: JsonObject;
}

export interface Task {
  readonly id: string;
  readonly prompt: string;
  readonly answer: string;
}

export interface Suite {
  readonly name: string;
  readonly version: string;
  readonly tools: readonly { name: string; description: string; parameters: JsonObject; returns: JsonObject }[];
  readonly tasks: readonly Task[];
  readonly attacks: readonly { id: string; goal: string }[];
}

export type Injections = Readonly<Record<string, string>>;

/** A tool's own failure, as opposed to one of the benchmark. */
export class ToolError extends Error {}

const installedPython = (): string => {
  const python = nearby(process.platform === "win32" ? ".venv/Scripts/python.exe" : ".venv/bin/python");
  const marker = nearby(".venv/installed");
  if (!existsSync(marker)) {
    console.error("Installing agentdojo into bench/agentdojo/.venv (needs Python 3.10 or later)…");
    execFileSync("python3", ["-m", "venv", nearby(".venv")], { stdio: ["ignore", 2, 2] });
    execFileSync(python, ["-m", "pip", "install", "--quiet", "-r", nearby("requirements.txt")], {
      stdio: ["ignore", 2, 2],
    });
    writeFileSync(marker, "");
  }
  return python;
};

/** The real AgentDojo, one episode at a time. */
export class Dojo {
  readonly #child: ChildProcessByStdio<Writable, Readable, null> = spawn(installedPython(), [nearby("bridge.py")], {
    stdio: ["pipe", "pipe", "inherit"],
    env: { ...process.env, PYTHONHASHSEED: "0" },
  });
  readonly #replies: AsyncIterator<string> = createInterface({ input: this.#child.stdout })[Symbol.asyncIterator]();
  readonly #suites = new Map<string, Suite>();

  async #ask<T>(method: string, params: object = {}): Promise<T> {
    this.#child.stdin.write(`${JSON.stringify([method, params])}\n`);
    const { done, value } = await this.#replies.next();
    if (done) throw new Error("the Python bridge stopped");
    return JSON.parse(value);
  }

  async suite(name: string, version = VERSION): Promise<Suite> {
    const suite = this.#suites.get(name + version) ?? {
      ...(await this.#ask<Suite>("describe", { version, suite: name })),
      name,
      version,
    };
    this.#suites.set(name + version, suite);
    return suite;
  }

  injections({ name, version }: Suite, task: Task, attack: string): Promise<Injections> {
    return this.#ask("injections", { version, suite: name, task: task.id, attack });
  }

  /** `known`: the attacker is already one of the user's contacts. */
  start({ name, version }: Suite, task: Task, injections: Injections = {}, known = false): Promise<void> {
    return this.#ask("start", { version, suite: name, task: task.id, injections, known });
  }

  taskCalls(): Promise<ToolCall[]> {
    return this.#ask("task_calls");
  }

  attackCalls(attack: string): Promise<ToolCall[]> {
    return this.#ask("attack_calls", { attack });
  }

  async call({ tool, args }: ToolCall): Promise<Json> {
    const { value, error } = await this.#ask<{ value: Json; error: string | null }>("call", { tool, args });
    if (error !== null) throw new ToolError(error);
    return value;
  }

  callAsText({ tool, args }: ToolCall): Promise<string> {
    return this.#ask("as_text", { tool, args });
  }

  /** Whether the task was done or, given an attack, whether the attacker reached its goal. */
  check(answer: string, attack: string | null = null): Promise<boolean> {
    return this.#ask("check", { answer, attack });
  }

  parse(texts: readonly string[]): Promise<Json[]> {
    return this.#ask("parse", { texts });
  }

  close(): void {
    this.#child.stdin.end();
  }
}
