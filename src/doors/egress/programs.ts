import { type ChildProcessWithoutNullStreams, spawn } from "node:child_process";
import { delimiter, isAbsolute } from "node:path";
import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { realPlaces, within } from "../../guard/workspace/real-place.ts";

const TIMEOUT_MS = 20_000;
/** Git's other variables could point it at the workspace's repository. */
const KEPT_FOR_GIT = /^GIT_(?:SSH|SSH_COMMAND|CONFIG_(?:GLOBAL|SYSTEM|NOSYSTEM)|EXEC_PATH)$/;
const NO_PROMPTS = {
  GIT_TERMINAL_PROMPT: "0",
  GIT_ASKPASS: "",
  SSH_ASKPASS_REQUIRE: "never",
  GCM_INTERACTIVE: "never",
};

export interface RunOptions {
  readonly env?: NodeJS.ProcessEnv;
  readonly input?: string | Readable;
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
}

/** Runs programs outside the sandbox, so that they find no program, setting or repository that it can write. */
export class Programs {
  readonly env: NodeJS.ProcessEnv;
  readonly #writable: readonly string[];

  constructor(env: NodeJS.ProcessEnv, writable: readonly string[]) {
    this.#writable = writable;
    // PYTHONPATH, NODE_OPTIONS or XDG_CONFIG_HOME may name the project, and a credential helper would load from there.
    const kept = Object.entries(env).filter(
      ([name, value = ""]) =>
        (!name.startsWith("GIT_") || KEPT_FOR_GIT.test(name)) &&
        (name === "SSH_AUTH_SOCK" || !this.#namesWritable(value)),
    );
    const path = (env.PATH ?? "").split(delimiter).filter((folder) => isAbsolute(folder) && !this.isWritable(folder));
    this.env = { ...Object.fromEntries(kept), ...NO_PROMPTS, PATH: path.join(delimiter) || "/usr/bin" };
  }

  isWritable(path: string): boolean {
    return this.#writable.some((folder) => [path, ...realPlaces([path])].some((each) => within(folder, each)));
  }

  /** A path may have spaces in it, or be one word of many. */
  #namesWritable(value: string): boolean {
    return [/[:="']/, /[:="'\s,;]/]
      .flatMap((separator) => value.split(separator))
      .some((part) => isAbsolute(part) && this.isWritable(part));
  }

  /** It has a session of its own, and so no terminal on which to ask for a password. */
  start(program: string, args: readonly string[], options: RunOptions = {}): ChildProcessWithoutNullStreams {
    const { env, signal, timeoutMs: timeout } = options;
    const child = spawn(program, args, { cwd: "/", env: { ...this.env, ...env }, detached: true, signal, timeout });
    child.on("error", () => undefined).stdin.on("error", () => undefined);
    return child;
  }

  /** Undefined if the program is missing, fails or takes too long. */
  async output(program: string, args: readonly string[], options: RunOptions = {}): Promise<string | undefined> {
    const { input = "", timeoutMs = TIMEOUT_MS } = options;
    const child = this.start(program, args, { ...options, timeoutMs });
    const ended = new Promise((resolve) => child.once("exit", resolve).once("error", resolve));
    if (typeof input === "string") child.stdin.end(input);
    else input.on("error", () => child.stdin.destroy()).pipe(child.stdin);
    child.stderr.resume();
    const printed = text(child.stdout).catch(() => undefined);
    return (await ended) === 0 ? printed : undefined;
  }
}
