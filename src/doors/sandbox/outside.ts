import { statSync } from "node:fs";
import { join } from "node:path";
import { SluicegateError } from "../../base/errors.ts";
import { stateFolder } from "../../base/state-folder.ts";
import { askGit } from "../../guard/workspace/git.ts";

const WATCH_EVERY_MS = 200;

/** Hooks ask git about a folder that the event names. A repository made inside could answer by running a program. */
export const trustOnlyThisRepository = (root: string): void => {
  const [own = "/dev/null", common = own, top = root] =
    askGit(root, "rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir", "--show-toplevel") ?? [];
  Object.assign(process.env, { GIT_DIR: own, GIT_COMMON_DIR: common, GIT_WORK_TREE: top, GIT_ALLOW_PROTOCOL: "none" });
  // The real index can list such a repository as a submodule, which git would then enter.
  process.env.GIT_INDEX_FILE = join(stateFolder(), "no-index");
};

/** Replacing a file from outside, as many editors do, lifts the mount that protects it. The signal says when to stop. */
export const watchForReplacement = (paths: readonly string[]): { signal: AbortSignal; close(): void } => {
  const identity = (path: string): bigint | undefined => statSync(path, { bigint: true, throwIfNoEntry: false })?.ino;
  const before = paths.map(identity);
  const stop = new AbortController();
  const timer = setInterval(() => {
    const replaced = paths.find((path, index) => identity(path) !== before[index]);
    if (replaced === undefined) return;
    const problem = `${replaced} was replaced from outside, which ends its protection, so the sandbox was stopped`;
    stop.abort(new SluicegateError("policy/unsafe-setup", problem, "run the command again"));
  }, WATCH_EVERY_MS);
  return { signal: stop.signal, close: (): void => clearInterval(timer) };
};
