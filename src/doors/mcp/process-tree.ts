import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import type { Socket } from "node:net";
import { join } from "node:path";

/** Windows has no process groups. */
export const HAS_GROUPS = process.platform !== "win32";

// It reads the ids of more processes until its input ends, which also happens if this process is killed. The server's
// own group is killed last, so that `sluicegate run` can clear up after its sandbox.
const WATCHER = `
alive() { for group; do kill -0 "-$group" && return; done; return 1; }
await() { tenths=$1; shift; while alive "$@" && [ $((tenths -= 1)) -ge 0 ]; do sleep 0.1; done; }
while read -r id; do others="$others $id"; done
kill -TERM "-$1"
await 20 "$1" $others
for group in $others; do kill -KILL "-$group"; done
await 5 "$1"
alive "$1" && kill -KILL "-$1"`;

/** Empty where there is no /proc. */
const descendantsOf = (pid: number | string): string[] => {
  try {
    const threads = `/proc/${pid}/task`;
    return readdirSync(threads)
      .flatMap((thread) => readFileSync(join(threads, thread, "children"), "utf8").match(/\d+/g) ?? [])
      .flatMap((child) => [child, ...descendantsOf(child)]);
  } catch {
    return [];
  }
};

/** Ends a server with all that it has started: `npx` and shells do not pass a signal on. Start the server `detached`. */
export class ProcessTree {
  readonly #root: ChildProcess;
  #watcher: ChildProcess | undefined;
  #hasEnded = false;

  constructor(root: ChildProcess) {
    this.#root = root;
    if (!HAS_GROUPS) return;
    const watcher = spawn("/bin/sh", ["-c", WATCHER, "sluicegate", String(root.pid)], {
      detached: true,
      env: { PATH: "/usr/bin:/bin" },
      stdio: ["pipe", "ignore", "ignore"],
    });
    watcher.on("error", () => undefined).unref();
    (watcher.stdin as Socket | null)?.on("error", () => undefined).unref();
    if (watcher.pid !== undefined) this.#watcher = watcher;
  }

  get #isRunning(): boolean {
    return this.#root.exitCode === null && this.#root.signalCode === null;
  }

  /** Notes those that may have left the server's group. They cannot be found once their parent has gone. */
  noteDescendants(): void {
    if (this.#hasEnded || !this.#isRunning) return;
    for (const id of descendantsOf(String(this.#root.pid))) this.#watcher?.stdin?.write(`${id}\n`);
  }

  /** It does not wait, so it can be called as this process exits. */
  end(): void {
    const { pid } = this.#root;
    if (this.#hasEnded || pid === undefined) return;
    this.noteDescendants();
    this.#hasEnded = true;
    if (this.#watcher) this.#watcher.stdin?.end();
    else if (HAS_GROUPS) this.#killWithNoShell(pid);
    else if (this.#isRunning) {
      const taskkill = join(process.env.SystemRoot ?? "C:\\Windows", "System32", "taskkill.exe");
      spawnSync(taskkill, ["/pid", String(pid), "/t", "/f"], { stdio: "ignore" });
    }
  }

  #killWithNoShell(pid: number): void {
    try {
      process.kill(-pid, "SIGKILL");
    } catch {
      // They have all ended.
    }
  }
}
