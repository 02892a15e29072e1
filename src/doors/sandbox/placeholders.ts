import { hash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, readFileSync, rmdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hasCode } from "../../base/errors.ts";
import { stateFolder } from "../../base/state-folder.ts";
import { lockFileIn } from "../../guard/policy/lock-file.ts";

/** Files that must exist, or they could be made from inside, each with a text that says nothing. */
export const reservedFilesIn = (project: string): ReadonlyMap<string, string> =>
  new Map([
    [lockFileIn(project), `${JSON.stringify({ version: 1, servers: [] })}\n`],
    [join(project, ".mcp.json"), `${JSON.stringify({ mcpServers: {} })}\n`],
  ]);

export interface Placeholders {
  /** Those of this run, and of others in the same project. */
  readonly paths: readonly string[];
  release(): void;
}

const isRunning = (pid: number): boolean => {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return !hasCode(error, "ESRCH");
  }
};

const removeIfUnused = (path: string, empty: string | undefined): void => {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (stats?.isDirectory() && readdirSync(path).length === 0) rmdirSync(path);
  if (stats?.isFile() && readFileSync(path, "utf8") === empty) rmSync(path);
};

/**
 * Only what exists can be mounted read-only, so a missing file or folder is made, empty. Removing one would lift its mount
 * in every other sandbox, so the last run in the project does that.
 */
export const holdPlaces = (project: string, folders: readonly string[]): Placeholders => {
  const register = join(stateFolder(), "runs", hash("sha256", project));
  const files = reservedFilesIn(project);
  const places = [...files.keys(), ...folders];
  const noteOf = (path: string): string => join(register, `made-${hash("sha256", path)}`);
  mkdirSync(register, { recursive: true });
  writeFileSync(join(register, String(process.pid)), "");
  for (const path of places.filter((each) => !existsSync(each))) {
    writeFileSync(noteOf(path), "");
    const empty = files.get(path);
    if (empty !== undefined) writeFileSync(path, empty);
    else mkdirSync(path, { recursive: true });
  }
  const made = (): string[] => places.filter((path) => existsSync(noteOf(path)));
  return {
    paths: made(),
    release: (): void => {
      rmSync(join(register, String(process.pid)), { force: true });
      if (readdirSync(register).some((name) => /^\d+$/.test(name) && isRunning(Number(name)))) return;
      for (const path of made()) {
        removeIfUnused(path, files.get(path));
        rmSync(noteOf(path), { force: true });
      }
    },
  };
};
