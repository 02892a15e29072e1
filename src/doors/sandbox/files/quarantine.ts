import { randomBytes } from "node:crypto";
import { readdirSync, readFileSync, readlinkSync, renameSync, statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { printable } from "../../../base/printable.ts";
import { realPlace, realPlaces } from "../../../guard/workspace/real-place.ts";
import { holds, isReadOnly, type Layout } from "./layout.ts";
import { gitFolderNamedIn, plainBytes } from "./repository.ts";
import { asBytes, asText, LONGEST_PATH, onDisk, type Survey, statsOf, unlock } from "./survey.ts";

// A mount protects only what exists. A command can make a new file that git, an editor or a client then acts on outside,
// and `git status` does not show all of those. Paths are byte strings here, as in a survey.

/** What was there before any command ran. It is plain data, so that it can outlast a crash. */
export interface Baseline extends Pick<Layout, "readOnly" | "reopened"> {
  readonly root: string;
  readonly writable: readonly string[];
  readonly skipped: readonly string[];
  /** As byte strings. */
  readonly known: readonly string[];
  /** Writable folders on the client's search path, such as that of an active virtual environment. */
  readonly searched: readonly string[];
  readonly unsurveyed: readonly string[];
}

const MAX_NAMED = 20;
const SET_ASIDE = /^quarantined-.*\.txt$/s;
/** What `init`, `clone` and `worktree add` write. None of it names a program. */
const PLAIN_LINE =
  /^(?:|\.\.\/\.\.|\[(?:core|user|extensions|(?:remote|branch|submodule) "[\w./@+-]+")\]|\t(?:repositoryformatversion|filemode|bare|logallrefupdates|ignorecase|precomposeunicode|symlinks|worktree|objectformat|url|fetch|tagopt|promisor|partialclonefilter|remote|merge|active|name|email) = (?!.*::)[^\\\r]*)$/i;
/** What clients, their shells and the guard start by name, with no one asking them to. */
const STARTED_BY_NAME =
  `git gh ssh sh bash zsh dash env node npm npx uvx bunx docker rg grep find ls cat sed awk ps pgrep
  which uname dirname basename head tail tr mkfifo bwrap sudo sluicegate claude codex gemini`.split(/\s+/);

export const programsIn = (folders: readonly string[]): string[] =>
  folders.flatMap((folder) => STARTED_BY_NAME.map((name) => asBytes(join(folder, name)))).filter(statsOf);

const isInside = (path: string | undefined, { writable }: Baseline): boolean =>
  path !== undefined && writable.some((folder) => holds(folder, path));

const isPlainSetting = (path: string, baseline: Baseline): boolean => {
  const text = /^(?:config(?:\.worktree)?|commondir)$/i.test(basename(path))
    ? plainBytes(onDisk(path))?.toString()
    : undefined;
  // Git writes a checkout's files wherever this says.
  const checkouts = [...(text ?? "").matchAll(/^\tworktree = (.*)/gim)].map(([, folder = ""]) => folder);
  const staysInside = (folder: string): boolean =>
    /^[\w./@+ -]+$/.test(folder) && isInside(realPlace(resolve(dirname(asText(path)), folder)), baseline);
  return text?.split("\n").every((line) => PLAIN_LINE.test(line)) === true && checkouts.every(staysInside);
};

/** Only there would a survey find what the repository's settings say. A later sandbox goes by the one at its top. */
const pointsInside = (path: string, baseline: Baseline): boolean =>
  basename(path).toLowerCase() === ".git" &&
  !baseline.writable.includes(dirname(asText(path))) &&
  isInside(gitFolderNamedIn(asText(path)), baseline);

/** Through such a link, git outside could come to a repository that no survey has seen. */
const leadsOutOfSight = (link: string, { unsurveyed }: Baseline): boolean => {
  const next = resolve(dirname(asText(link)), readlinkSync(onDisk(link)));
  const isThere = [next, ...realPlaces([asText(link)])].some((path) =>
    unsurveyed.some((folder) => holds(folder, path)),
  );
  return isThere && statSync(onDisk(link), { throwIfNoEntry: false })?.isFile() !== true;
};

/** Names a rebase's plan together with the commands in it. Undefined if it runs none. */
export const commandsOfRebase = (path: string): string | undefined => {
  const text = plainBytes(onDisk(path))?.toString();
  const commands = text === undefined ? ["unknown"] : text.match(/^\s*(?:exec|x)\s.*/gm);
  return commands ? [path, ...commands].join("\0") : undefined;
};

const addsNothingTo = (original: string, copy: string): boolean => {
  const [theirs, ours] = [statsOf(original), statsOf(copy)];
  if (ours?.isDirectory())
    return readdirSync(onDisk(copy), "latin1").every((name) => addsNothingTo(join(original, name), join(copy, name)));
  if (!ours?.isFile() || !theirs?.isFile() || ours.size !== theirs.size) return false;
  return readFileSync(onDisk(copy)).equals(readFileSync(onDisk(original)));
};

/** A new worktree repeats the project's own settings. */
const isRepeated = (path: string, baseline: Baseline): boolean => {
  const root = asBytes(baseline.root);
  let top = dirname(path);
  while (holds(root, top) && top !== root && !statsOf(join(top, ".git"))) top = dirname(top);
  const original = join(root, relative(top, path));
  // Compared with nothing, only an empty folder passes.
  return addsNothingTo(original !== path && isReadOnly(baseline, asText(original)) ? original : "/dev/null", path);
};

/** One that fails, as a decoy can be made to, must not spare the rest. Gives the new name, or undefined. */
export const setAside = (path: string): string | undefined => {
  const aside = join(
    // A folder that lies too deep to look into is brought up.
    dirname(path.length > LONGEST_PATH ? path.slice(0, LONGEST_PATH / 2) : path),
    `quarantined-${randomBytes(4).toString("hex")}-${basename(path).slice(0, 200)}.txt`,
  );
  try {
    unlock(dirname(path));
    renameSync(onDisk(path), onDisk(aside));
    return aside;
  } catch {
    return undefined;
  }
};

export const listed = (root: string, paths: readonly string[]): string => {
  const shown = paths.slice(0, MAX_NAMED).map((path) => printable(relative(root, asText(path))));
  return shown.join(", ") + (paths.length > MAX_NAMED ? ` and ${paths.length - MAX_NAMED} more` : "");
};

export interface Sweep {
  /** New, and left alone. */
  readonly harmless: readonly string[];
  readonly notices: readonly string[];
}

/** Renames what has appeared that would run outside. */
export const sweep = (
  baseline: Baseline,
  { runByGit, runOutside, links, rebasePlans }: Survey,
  isMidCommand = false,
): Sweep => {
  const known = new Set(baseline.known);
  const isNew = (path: string): boolean =>
    !known.has(path) &&
    !isReadOnly(baseline, asText(path)) &&
    (path.length > LONGEST_PATH || !SET_ASIDE.test(basename(path)));
  const unlessItFails =
    (test: (path: string) => boolean) =>
    (path: string): boolean => {
      try {
        return test(path);
      } catch {
        return false;
      }
    };
  const harmless = [
    ...runByGit
      .filter(isNew)
      .filter(unlessItFails((path) => isPlainSetting(path, baseline) || pointsInside(path, baseline))),
    ...runOutside.filter(isNew).filter(unlessItFails((path) => isRepeated(path, baseline))),
  ];
  const dubious = [
    ...links.filter(isNew).filter(unlessItFails((path) => leadsOutOfSight(path, baseline))),
    // While `git rebase --exec` runs, its commands run inside.
    ...(isMidCommand ? [] : rebasePlans).filter(
      (path) => !known.has(commandsOfRebase(path) ?? "") && commandsOfRebase(path),
    ),
  ];
  const outcomes = [...new Set([...runByGit, ...runOutside, ...dubious, ...programsIn(baseline.searched)])]
    .filter((path) => isNew(path) && !harmless.includes(path))
    .map((path) => ({ path, aside: setAside(path) }));
  const renamed = outcomes.flatMap(({ aside }) => aside ?? []);
  const stuck = outcomes.flatMap(({ path, aside }) => (aside === undefined && statsOf(path) ? path : []));
  const notice = (paths: string[], text: string): string[] =>
    paths.length > 0 ? [`${text}: ${listed(baseline.root, paths)}`] : [];
  return {
    harmless,
    notices: [
      ...notice(
        renamed,
        "new files that would run outside the sandbox were renamed. Read each before you rename it back",
      ),
      ...notice(stuck, "new files would run outside the sandbox and cannot be renamed. Remove them before you run git"),
    ],
  };
};
