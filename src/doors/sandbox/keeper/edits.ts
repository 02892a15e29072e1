import { setTimeout as sleep } from "node:timers/promises";
import { MINUTE_MS } from "../../../base/durations.ts";
import type { Enclosure } from "../enclosure.ts";
import { otherSandboxesOf } from "../files/recovery.ts";
import { pause } from "../process/pause.ts";

/** A client does not say when its user has refused an edit, so no wait for one is longer than these. */
const [LONGEST_PAUSE_MS, OTHERS_WAIT_MS, COMMAND_WAITS_MS] = [15 * MINUTE_MS, 3000, 2000];

/** Holds the project's other conversations still, but not for as long as a person may think. */
const pauseOthers = async (project: string): Promise<() => void> => {
  const paused = await Promise.all(otherSandboxesOf(project).map(pause));
  const resume = (): void => {
    for (const each of paused.splice(0)) each?.();
  };
  setTimeout(resume, OTHERS_WAIT_MS);
  return resume;
};

/**
 * A client's edit tool works outside. Between the hook's check and the write, a job inside could put a link in the file's
 * place, and so have the tool write anywhere. So the sandbox stands still meanwhile.
 */
export class Edits {
  readonly #underWay = new Set<string>();
  #paused: Promise<(() => void) | undefined> | undefined;
  #others: (() => void)[] = [];
  #timer: NodeJS.Timeout | undefined;

  get isPaused(): boolean {
    return this.#paused !== undefined;
  }

  async begin(call: string, enclosure: Enclosure): Promise<void> {
    const sandbox = enclosure.inUse?.sandbox;
    if (process.platform !== "linux") return;
    const stop = (cause: string): Promise<void> => enclosure.stop({ cause, showedSecret: false });
    this.#underWay.add(call);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(
      () => void stop("an edit was left waiting").finally(() => this.resume()),
      LONGEST_PAUSE_MS,
    ).unref();
    // With no sandbox in use there is nothing to stop, but a new command still has to wait.
    this.#paused ??= sandbox ? pause(sandbox.firstProcess) : Promise.resolve(() => undefined);
    if (!(await this.#paused)) await stop("a job would not stand still for an edit");
    this.#others.push(await pauseOthers(enclosure.files.root));
  }

  async end(call: string): Promise<void> {
    if (this.#underWay.delete(call) && this.#underWay.size === 0) await this.resume();
  }

  async resume(): Promise<void> {
    const paused = this.#paused;
    this.#paused = undefined;
    this.#underWay.clear();
    clearTimeout(this.#timer);
    for (const resume of this.#others.splice(0)) resume();
    (await paused)?.();
  }

  /** Call it before anything is sent into the sandbox. */
  async settled(): Promise<void> {
    for (const began = performance.now(); this.isPaused && performance.now() - began < COMMAND_WAITS_MS; )
      await sleep(5);
    await this.resume();
  }
}
