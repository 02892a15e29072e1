import { setTimeout } from "node:timers/promises";
import type { Enclosure } from "../enclosure.ts";
import { pause } from "../process/pause.ts";

/** A client does not say when its user has refused an edit, so no wait for one is longer than these. */
const [LONGEST_PAUSE_MS, COMMAND_WAITS_MS] = [30_000, 2000];

/**
 * A client's edit tool works outside. Between the hook's check and the write, a job inside could put a link in the file's
 * place, and so have the tool write anywhere. So the sandbox stands still meanwhile.
 */
export class Edits {
  readonly #underWay = new Set<string>();
  #paused: Promise<(() => void) | undefined> | undefined;
  #timer: NodeJS.Timeout | undefined;

  get isPaused(): boolean {
    return this.#paused !== undefined;
  }

  async begin(call: string, enclosure: Enclosure): Promise<void> {
    const sandbox = enclosure.inUse?.sandbox;
    if (process.platform !== "linux") return;
    this.#underWay.add(call);
    clearTimeout(this.#timer);
    this.#timer = globalThis.setTimeout(() => void this.resume(), LONGEST_PAUSE_MS).unref();
    // With no sandbox in use there is nothing to stop, but a new command still has to wait.
    this.#paused ??= sandbox ? pause(sandbox.firstProcess) : Promise.resolve(() => undefined);
    if (!(await this.#paused))
      await enclosure.stop({ cause: "a job would not stand still for an edit", showedSecret: false });
  }

  async end(call: string): Promise<void> {
    if (this.#underWay.delete(call) && this.#underWay.size === 0) await this.resume();
  }

  async resume(): Promise<void> {
    const paused = this.#paused;
    this.#paused = undefined;
    this.#underWay.clear();
    (await paused)?.();
  }

  /** Call it before anything is sent into the sandbox. */
  async settled(): Promise<void> {
    for (const began = performance.now(); this.isPaused && performance.now() - began < COMMAND_WAITS_MS; )
      await setTimeout(5);
    await this.resume();
  }
}
