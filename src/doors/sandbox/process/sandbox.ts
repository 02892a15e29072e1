import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { type ClientHttp2Session, type ClientHttp2Stream, connect } from "node:http2";
import type { Server, Socket } from "node:net";
import type { Duplex, Readable, Writable } from "node:stream";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { printable } from "../../../base/printable.ts";
import { FILTER_FD, INFO_FD } from "./bubblewrap.ts";
import { endProcess } from "./end-process.ts";
import { CONTROL_FD, framesIn, nextMessage, type Status, sendMessage } from "./protocol.ts";
import { cannotStart } from "./runtime.ts";
import { syscallFilter } from "./syscall-filter.ts";

const START_MS = 20_000;
const ANSWER_MS = 5000;
const MAX_PORTS = 100;
const IS_LINUX = process.platform === "linux";

export interface Start {
  readonly command: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  /** What serves each port of the sandbox's own loopback. */
  readonly servers: ReadonlyMap<number, Server>;
  readonly inheritsStdio: boolean;
}

/** Node trusts what comes over its own channel, so that is closed before any command starts. */
const takePorts = (child: ChildProcess, servers: ReadonlyMap<number, Server>): Promise<void> =>
  new Promise((resolve) => {
    const finishIfAllTaken = (): void => {
      if (!child.connected || [...servers.values()].some(({ listening }) => !listening)) return;
      child.disconnect();
      resolve();
    };
    child.on("message", (port: number, listener) => {
      servers.get(port)?.listen(listener).unref();
      finishIfAllTaken();
    });
    finishIfAllTaken();
  });

/** One running sandbox, as seen from outside. */
export class Sandbox {
  /** Resolves once every process in it is gone. */
  readonly ended: Promise<void>;
  /** Ending this process ends all that is inside. */
  readonly firstProcess: number;
  readonly #control: ClientHttp2Session;

  private constructor(control: ClientHttp2Session, firstProcess: number, exited: Promise<unknown>, start: Start) {
    this.#control = control;
    this.firstProcess = firstProcess;
    const lost = new Promise((resolve) => control.on("close", resolve));
    this.ended = Promise.race([exited, lost]).then(async () => {
      await endProcess(firstProcess);
      control.destroy();
      for (const server of start.servers.values()) server.close();
    });
  }

  static async start(start: Start): Promise<Sandbox> {
    const [program = "", ...args] = start.command;
    const own = start.inheritsStdio
      ? (["inherit", "inherit", "inherit"] as const)
      : (["ignore", "ignore", "pipe"] as const);
    const child = spawn(program, args, {
      cwd: "/",
      env: start.env,
      stdio: [...own, "pipe", "ipc", ...(IS_LINUX ? (["pipe", "pipe"] as const) : [])],
      // Ctrl-C would otherwise reach bubblewrap, which dies without letting the command handle it.
      detached: true,
    });
    const pipes: readonly unknown[] = child.stdio;
    let complaint = "";
    child.stderr?.on("data", (chunk) => {
      complaint = `${complaint}${chunk}`.slice(0, 500);
    });
    (pipes[FILTER_FD] as Writable | undefined)?.on("error", () => undefined).end(syscallFilter());
    const control = connect("http://sandbox", { createConnection: () => pipes[CONTROL_FD] as Socket });
    control.on("error", () => undefined);
    const exited = once(child, "exit").catch(() => undefined);
    const ready = Promise.all([
      IS_LINUX ? text(pipes[INFO_FD] as Readable) : undefined,
      once(control, "remoteSettings"),
      takePorts(child, start.servers),
    ]).catch(() => exited.then(() => undefined));
    const [info] = (await Promise.race([
      ready,
      exited.then(() => undefined),
      setTimeout(START_MS, undefined, { ref: false }),
    ])) ?? [null];
    if (info !== null) return new Sandbox(control, info ? JSON.parse(info)["child-pid"] : child.pid, exited, start);
    child.kill("SIGKILL");
    for (const server of start.servers.values()) server.close();
    throw cannotStart(
      printable(complaint.trim()) || `${program} ended with ${child.signalCode ?? `code ${child.exitCode}`}`,
    );
  }

  get isRunning(): boolean {
    return !this.#control.destroyed && !this.#control.closed;
  }

  #open(path: string): ClientHttp2Stream {
    return this.#control.request({ ":method": "POST", ":path": path }).on("error", () => undefined);
  }

  /** A stream of frames, whose first is this message. */
  request(path: "/run" | "/status" | "/probe", message: object): Duplex {
    const stream = this.#open(path);
    void sendMessage(stream, message);
    return stream;
  }

  /** Undefined if the supervisor does not answer in time. */
  async ask<T>(path: "/status" | "/probe", message: object = {}): Promise<T | undefined> {
    if (!this.isRunning) return undefined;
    const stream = this.request(path, message);
    const answer = nextMessage<T>(framesIn(stream)).catch(() => undefined);
    return Promise.race([answer, setTimeout(ANSWER_MS, undefined, { ref: false })]).finally(() => stream.destroy());
  }

  /** A lie gains a command nothing: an idle sandbox is ended, and it could listen on any port. */
  async status(): Promise<Status> {
    const { busy, ports } = (await this.ask<Partial<Status>>("/status")) ?? {};
    const isPort = (port: unknown): boolean => Number.isInteger(port) && Number(port) > 0 && Number(port) < 65_536;
    return { busy: busy === true, ports: Array.isArray(ports) ? ports.filter(isPort).slice(0, MAX_PORTS) : [] };
  }

  /** Undefined unless something inside listens there. */
  connect(port: number): Promise<Duplex | undefined> {
    if (!this.isRunning) return Promise.resolve(undefined);
    const stream = this.#open(`/${port}`);
    return new Promise((resolve) => {
      stream.on("close", () => resolve(undefined));
      stream.on("response", ({ ":status": status }) => (status === 200 ? resolve(stream) : stream.destroy()));
    });
  }

  stop(): Promise<void> {
    this.#control.destroy();
    return this.ended;
  }
}
