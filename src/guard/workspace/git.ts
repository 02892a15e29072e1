import { spawnSync } from "node:child_process";
import { resolve } from "node:path";
import { searchPathOutside } from "./real-place.ts";

const TIMEOUT_MS = 3000;
const MAX_BYTES = 100e6;

/** Only for git commands that run no hook, filter or pager. Undefined if git fails. */
export const gitOutput = (cwd: string, ...args: string[]): Buffer | undefined => {
  const env = { ...process.env, PATH: searchPathOutside([cwd]) };
  const settings = ["-c", "core.fsmonitor=false", "-c", "core.quotePath=false"];
  const { status, stdout } = spawnSync("git", [...settings, ...args], {
    cwd,
    env,
    timeout: TIMEOUT_MS,
    maxBuffer: MAX_BYTES,
  });
  return status === 0 ? stdout : undefined;
};

export const askGit = (cwd: string, ...args: string[]): string[] | undefined =>
  gitOutput(cwd, ...args)
    ?.toString()
    .split("\n")
    .filter(Boolean);

/** None outside a repository. */
export const hooksFolderOf = (cwd: string): string[] =>
  (askGit(cwd, "rev-parse", "--git-path", "hooks") ?? []).map((folder) => resolve(cwd, folder));
