import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { searchPathOutside } from "./real-place.ts";

const TIMEOUT_MS = 3000;
const MAX_BYTES = 100e6;

/** Only for git commands that run no hook, filter or pager. Undefined if git fails. */
export const askGit = (cwd: string, ...args: string[]): string[] | undefined => {
  const env = { ...process.env, PATH: searchPathOutside([cwd]) };
  const options = { cwd, env, encoding: "utf8", timeout: TIMEOUT_MS, maxBuffer: MAX_BYTES } as const;
  const { status, stdout } = spawnSync(
    "git",
    ["-c", "core.fsmonitor=false", "-c", "core.quotePath=false", ...args],
    options,
  );
  return status === 0 ? stdout.split("\n").filter(Boolean) : undefined;
};

/** None outside a repository. */
export const hooksFolderOf = (cwd: string): string[] =>
  (askGit(cwd, "rev-parse", "--git-path", "hooks") ?? []).map((folder) => resolve(cwd, folder));
