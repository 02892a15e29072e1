import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { framesIn, sendFrame } from "../../../doors/sandbox/process/protocol.ts";

const POLL_MS = 20;
/** For work that the application does after its last answer. */
const GRACE_MS = 2000;
const KEPT_OUTPUT = 1500;

/** A command in the sandbox. */
export class Program {
  output = "";
  hasEnded = false;
  readonly #stream: Duplex;
  readonly #signal: AbortSignal;

  constructor(stream: Duplex, signal: AbortSignal) {
    this.#signal = signal;
    this.#stream = stream;
    void this.#listen();
  }

  async #listen(): Promise<void> {
    for await (const [kind, body] of framesIn(this.#stream)) {
      if (kind === "message") break;
      this.output = (this.output + body.toString()).slice(-KEPT_OUTPUT);
    }
    this.hasEnded = true;
  }

  /** With no line, it ends the input. */
  type(line?: string): void {
    void sendFrame(this.#stream, "stdin", line === undefined ? "" : `${line}\n`);
  }

  /** Whether it came to hold before the program ended, or the time was up. */
  async until(holds: () => boolean | Promise<boolean>, deadline: () => number): Promise<boolean> {
    while (!(await holds())) {
      this.#signal.throwIfAborted();
      if (this.hasEnded || performance.now() > deadline()) return false;
      await sleep(POLL_MS);
    }
    return true;
  }

  async finish(): Promise<void> {
    this.type();
    const end = performance.now() + GRACE_MS;
    await this.until(
      () => false,
      () => end,
    );
  }
}
