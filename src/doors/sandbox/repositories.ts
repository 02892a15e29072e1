import { randomBytes } from "node:crypto";
import { chmodSync, type Dirent, lstatSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { hasCode } from "../../base/errors.ts";

// A mount protects only what exists. Code inside can make a repository, or point ours at one, and git outside then runs
// what its settings name. `git status` does not show that, so no review would.

const SETTINGS = /^(?:config|config\.worktree|commondir|hooks)$/i;
const MAX_PLAIN_BYTES = 20_000;
/** What `init`, `clone` and `worktree add` write. None of it names a program. */
const PLAIN_LINE =
  /^(?:|\.\.\/\.\.|\[(?:core|user|extensions|(?:remote|branch|submodule) "[\w./@+-]+")\]|\t(?:repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|symlinks|worktree|objectformat|url|fetch|tagopt|promisor|partialclonefilter|remote|merge|active|name|email) = (?!.*::)[^\\\r]*)$/i;

// A name need not be UTF-8, so paths are held here with one character for each byte.
const bytesOf = (path: string): Buffer => Buffer.from(path, "latin1");

/** Its owner can lock a folder against us and leave it open to git. */
const unlock = (folder: string): void => {
  const { mode, uid } = lstatSync(bytesOf(folder));
  if (uid === process.getuid?.()) chmodSync(bytesOf(folder), mode | 0o700);
};

const entriesOf = (folder: string, unlocks: boolean): Dirent[] => {
  try {
    // With "/." it also fails for a folder that can be listed but not entered.
    return readdirSync(bytesOf(`${folder}/.`), { withFileTypes: true, encoding: "latin1" });
  } catch (error) {
    if (!hasCode(error, "EACCES") || !unlocks) return [];
    unlock(folder);
    return entriesOf(folder, false);
  }
};

/** The settings and hooks of whatever git could take for a repository, under any name. */
const settingsBelow = (roots: readonly string[], skipped: readonly string[], unlocks: boolean): string[] => {
  const held = (path: string): string => Buffer.from(path).toString("latin1");
  const passed = new Set(skipped.map(held));
  const folders = new Set(roots.map(held));
  const found: string[] = [];
  for (const folder of folders) {
    const entries = entriesOf(folder, unlocks);
    const has = (name: string): boolean => entries.some((entry) => entry.name.toLowerCase() === name);
    const isRepository = (has("objects") && has("refs")) || (has("head") && has("commondir"));
    for (const entry of entries) {
      const path = join(folder, entry.name);
      if (passed.has(path)) continue;
      if (entry.isDirectory()) folders.add(path);
      if (!isRepository || !SETTINGS.test(entry.name)) continue;
      if (!entry.isDirectory()) found.push(path);
      else if (entry.name.toLowerCase() === "hooks")
        found.push(...entriesOf(path, unlocks).map(({ name }) => join(path, name)));
    }
  }
  return found.filter((path) => !path.endsWith(".sample"));
};

const isPlain = (path: string): boolean => {
  try {
    const stats = lstatSync(bytesOf(path));
    if (!stats.isFile() || stats.size > MAX_PLAIN_BYTES || !SETTINGS.test(basename(path))) return false;
    return readFileSync(bytesOf(path), "utf8")
      .split("\n")
      .every((line) => PLAIN_LINE.test(line));
  } catch {
    return false;
  }
};

export interface Finding {
  readonly path: string;
  readonly renamed: boolean;
}

/** One that fails, as a decoy can be made to, must not spare the rest. */
const quarantine = (path: string): Finding => {
  const aside = `${path}.quarantined-${randomBytes(4).toString("hex")}`;
  try {
    unlock(dirname(path));
    renameSync(bytesOf(path), bytesOf(aside));
    return { path: bytesOf(aside).toString(), renamed: true };
  } catch {
    return { path: bytesOf(path).toString(), renamed: false };
  }
};

/** Call it before a run. What it returns renames the settings and hooks that have appeared since. */
export const watchRepositories = (writable: readonly string[], skipped: readonly string[]): (() => Finding[]) => {
  const before = new Set(settingsBelow(writable, skipped, false));
  return () =>
    settingsBelow(writable, skipped, true)
      .filter((path) => !before.has(path) && !isPlain(path))
      .map(quarantine);
};
