import { existsSync, readFileSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { isSecretFile } from "../../guard/secrets/files.ts";
import { askGit } from "../../guard/workspace/git.ts";
import { within } from "../../guard/workspace/real-place.ts";
import { filesBelow } from "./files-below.ts";
import { isFolder, placeOf, reading, type Step, type Surroundings } from "./steps.ts";

export interface Search {
  readonly paths: readonly string[];
  /** Regular expressions of any dialect. An empty one matches all. */
  readonly patterns: readonly string[];
  /** The names that it is limited to. They also make ripgrep open files that git ignores. */
  readonly globs: readonly string[];
  readonly opensIgnored: boolean;
  /** Its result names each file that it shows, so a file that is secret by its content alone can be found there. */
  readonly namesFiles?: boolean;
}

const LARGEST_READ = 1_000_000;

/** False only if each alternative needs a word that the text lacks. That holds in every dialect, and in any letter case. */
const mayMatch = (pattern: string, text: string): boolean =>
  pattern.includes("(?") ||
  pattern.split(/\\?\||\n/).some((alternative) => {
    const [plain = ""] = alternative.replace(/\\[bsdwBSDW.]/g, "~").split(/(?<=[([{\\])/);
    // What follows a letter may make it optional.
    const words = plain.replace(/\w(?=[?*+{\\])/g, " ").match(/\w+/g) ?? [];
    return words.every((word) => text.includes(word.toLowerCase()));
  });

const mayBeShown = (file: string, patterns: readonly string[]): boolean => {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size > LARGEST_READ) return stats !== undefined;
  const text = readFileSync(file, "utf8").replaceAll("\0", "").toLowerCase();
  return patterns.some((pattern) => mayMatch(pattern, text));
};

/** Only a pattern such as `*.ts` or `src/*.{ts,js}` is known to leave a file out. */
const mayTakeIn = (glob: string, file: string): boolean => {
  const [, one, several] = /^[\w./*-]*\.(?:(\w+)|\{([\w,]+)\})$/.exec(glob) ?? [];
  return (one ?? several)?.split(",").some((end) => file.toLowerCase().endsWith(`.${end.toLowerCase()}`)) ?? true;
};

/** Git is asked at the workspace's top, as a repository below it could be the agent's own. */
const notIgnored = (root: string, folder: string): string[] | undefined => {
  const listed = askGit(root, "--literal-pathspecs", "ls-files", "-zco", "--exclude-standard", "--", folder);
  const files = listed?.join("\n").split("\0").filter(Boolean) ?? [];
  const mayBeOverruled = files.some((file) => /(?:^|\/)\.(?:rg)?ignore$/.test(file));
  // A folder that is ignored is searched all the same when it is named.
  return files.length === 0 || mayBeOverruled ? undefined : files.map((file) => join(root, file));
};

/** A read for each path, and one for a secret file below it in which the search could find anything. */
export const secretsSearched = (around: Surroundings, { paths, patterns, globs, ...search }: Search): Step[] =>
  paths.map((path) => {
    const whole = reading(around, path, isFolder(around, path));
    if (whole.tool !== "file.read" || !isFolder(around, path)) return whole;
    const { workspace } = around;
    const folder = placeOf(around, path);
    const files =
      (search.opensIgnored || globs.length > 0 ? undefined : notIgnored(workspace.root, folder)) ?? filesBelow(folder);
    const secret = files.find(
      (file) =>
        (globs.length === 0 || globs.some((glob) => mayTakeIn(glob, file))) &&
        (!search.namesFiles || isSecretFile(file)) &&
        workspace.isSecret(file) &&
        mayBeShown(file, patterns),
    );
    return secret === undefined ? whole : { tool: "file.read-secret", args: { path: secret } };
  });

/** Whether a search's result names a secret file, as it can once the agent has changed what is ignored. */
export const namesSecret = (
  { workspace }: Surroundings,
  folders: readonly string[],
  texts: readonly string[],
): boolean => {
  const lines = texts.flatMap((text) => text.split("\n")).map((line) => line.replace(/^File: /, "").slice(0, 1000));
  const names = lines.flatMap((line) =>
    [...line.matchAll(/:|$/g)].slice(0, 4).map(({ index }) => line.slice(0, index)),
  );
  return [...new Set(names)]
    .flatMap((name) => folders.map((folder) => resolve(folder, name)))
    .some((path) => within(workspace.root, path) && existsSync(path) && workspace.isSecret(path));
};
