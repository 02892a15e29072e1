import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import spawn from "cross-spawn";
import { messageOf, SluicegateError } from "../../base/errors.ts";
import { printable } from "../../base/printable.ts";
import { credentialMaskerFor, credentialsIn, type Mask } from "../../guard/secrets/credentials.ts";
import { isList, type Json } from "../../kernel/json.ts";
import { readLines, type Unreadable } from "./lines.ts";
import { readLog } from "./log-lines.ts";
import { HAS_GROUPS, ProcessTree } from "./process-tree.ts";
import { INITIALIZED, UNCERTAIN, type Upstream, type UpstreamOptions } from "./upstream.ts";
import {
  failure,
  frame,
  type Id,
  INTERNAL_ERROR,
  INVALID_REQUEST,
  isResponse,
  type Message,
  mapText,
  ownId,
  type Request,
  type Response,
  toMessage,
} from "./wire.ts";

const GRACE_MS = 2000;
/** How much may wait for a server that is not reading. */
const MAX_UNREAD_BYTES = 64_000_000;

/** Whoever has these can rewrite the record, or forge an alert. */
export const OWN_VARIABLES = ["SLUICEGATE_STORE", "SLUICEGATE_ALERT_WEBHOOK"];

export const withoutOwnVariables = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !OWN_VARIABLES.includes(name.toUpperCase())));

export interface Program {
  readonly command: readonly string[];
  /** Its whole environment. */
  readonly env: NodeJS.ProcessEnv;
  readonly cwd?: string | undefined;
  /** To be masked, beside those that are recognised by name or shape. */
  readonly secrets?: readonly string[] | undefined;
  readonly quiet?: boolean | undefined;
  /** Of what it reads only as it starts. When that changes, the next request starts it again. */
  readonly version?: (() => string) | undefined;
}

/** A server that is a child process. If it dies, its calls fail; the next request starts a new one. */
export class ChildServer implements Upstream {
  readonly #program: Program;
  readonly #options: UpstreamOptions;
  readonly #secrets: readonly string[];
  readonly #mask: Mask;
  readonly #waiting = new Map<Id, (response: Response) => void>();
  #child: ChildProcess | undefined;
  #tree: ProcessTree | undefined;
  #version: string | undefined;
  #ready: Promise<void> | undefined;
  #handshake: Request | undefined;
  #closed = false;

  constructor(program: Program, options: UpstreamOptions) {
    this.#program = program;
    this.#options = options;
    this.#handshake = options.handshake;
    this.#secrets = [...credentialsIn(program.env, program.command, 1), ...(program.secrets ?? [])];
    this.#mask = credentialMaskerFor(this.#secrets);
  }

  start(): Promise<void> {
    const version = this.#program.version?.();
    if (this.#child && version !== this.#version) return this.#endChild(0).then(() => this.start());
    if (this.#ready === undefined) this.#version = version;
    this.#ready ??= this.#spawn();
    return this.#ready;
  }

  async request(request: Request, signal?: AbortSignal): Promise<Response | undefined> {
    await this.start();
    if (signal?.aborted) return undefined;
    const response = await this.#exchange(request, signal);
    if (request.method === "initialize" && response?.result !== undefined) this.#handshake = request;
    return response;
  }

  send(message: Message): void {
    this.#ready?.then(
      () => this.#write(message),
      () => undefined,
    );
  }

  async close(): Promise<void> {
    // A server that never finishes its handshake must not hold this up.
    await Promise.race([this.#ready?.catch(() => undefined), sleep(GRACE_MS, undefined, { ref: false })]);
    this.#closed = true;
    await this.#endChild(GRACE_MS);
  }

  kill(): void {
    this.#tree?.end();
  }

  async #endChild(graceMs: number): Promise<void> {
    const child = this.#child;
    if (child === undefined) return;
    const ended = once(child, "close");
    this.#tree?.noteDescendants();
    child.stdin?.end();
    const timer = setTimeout(() => this.kill(), graceMs);
    await ended;
    clearTimeout(timer);
  }

  async #spawn(): Promise<void> {
    const { command, env, cwd, quiet } = this.#program;
    const { onLog = (line: string): void => void process.stderr.write(`${line}\n`) } = this.#options;
    const [program = "", ...args] = command;
    if (this.#closed) throw new SluicegateError("server/closed", "the gateway is shutting down");
    const child = spawn(program, args, {
      env,
      cwd,
      detached: HAS_GROUPS,
      stdio: ["pipe", "pipe", quiet ? "ignore" : "pipe"],
    });
    try {
      await once(child, "spawn");
    } catch (cause) {
      this.#ready = undefined;
      throw new SluicegateError(
        "server/cannot-start",
        `cannot start ${printable(program)}: ${messageOf(cause)}`,
        "check the server's command",
        { cause },
      );
    }
    const tree = new ProcessTree(child);
    [this.#child, this.#tree] = [child, tree];
    // A write to a dying server fails; its exit is what gets reported.
    child.stdin?.on("error", () => undefined);
    child.on("error", (error) => this.#options.warn(messageOf(error)));
    // A grandchild can hold the pipe open after the server has gone.
    child.on("exit", () => {
      tree.end();
      for (const pipe of [child.stdout, child.stderr]) setTimeout(() => pipe?.destroy(), 200).unref();
    });
    if (child.stderr) readLog(child.stderr, this.#secrets, onLog);
    child.on("close", () => this.#onClose());
    if (child.stdout) {
      readLines(child.stdout, this.#options.maxMessageBytes, {
        onValue: (value): void => {
          for (const each of isList(value) ? value : [value]) this.#receive(each);
        },
        onUnreadable: (unreadable): void => this.#reject(unreadable),
      });
    }
    if (this.#handshake === undefined) return;
    await this.#exchange({ ...this.#handshake, id: ownId() });
    this.#write({ method: INITIALIZED });
  }

  #write(message: Message): boolean {
    const stdin = this.#child?.stdin;
    if (!stdin || stdin.writableLength > MAX_UNREAD_BYTES) return false;
    stdin.write(frame(message));
    return true;
  }

  #exchange(request: Request, signal?: AbortSignal): Promise<Response | undefined> {
    return new Promise((resolve) => {
      const settle = (response?: Response): void => {
        this.#waiting.delete(request.id);
        signal?.removeEventListener("abort", giveUp);
        resolve(response);
      };
      const giveUp = (): void => settle();
      signal?.addEventListener("abort", giveUp);
      this.#waiting.set(request.id, settle);
      if (this.#write(request)) return;
      const why = this.#child ? "is not reading, so this call was not sent" : "stopped before this call was sent";
      settle(failure(request.id, INTERNAL_ERROR, `The server ${why}.`));
    });
  }

  #receive(value: Json): void {
    const message = toMessage(mapText(value, this.#mask));
    if (message === undefined) this.#options.warn("dropped a line from the server that is not JSON-RPC");
    else if (!isResponse(message)) this.#options.onMessage(message);
    // An answer to a request that it was never sent is dropped.
    else if (message.id !== null) this.#waiting.get(message.id)?.(message);
  }

  #reject({ why, id, hasMethod }: Unreadable): void {
    this.#options.warn(`dropped a line from the server that ${why}`);
    if (id === null) return;
    if (hasMethod) this.#write(failure(id, INVALID_REQUEST, `The message ${why}.`));
    else
      this.#waiting.get(id)?.(
        failure(id, INTERNAL_ERROR, `The call was made, but Sluicegate dropped its answer, which ${why}.`),
      );
  }

  #onClose(): void {
    this.#child = undefined;
    this.#ready = undefined;
    const text = `The server stopped during this call. ${UNCERTAIN}`;
    for (const [id, settle] of this.#waiting) settle(failure(id, INTERNAL_ERROR, text));
    this.#options.onExit?.();
  }
}
