import { appendFileSync, existsSync, lstatSync, readdirSync, readFileSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { askGit, gitOutput } from "../../../guard/workspace/git.ts";
import { realPlace } from "../../../guard/workspace/real-place.ts";
import { holds } from "./layout.ts";

/** The git repository that a workspace belongs to. */
export interface Repository {
  /** The top of the checkout. The workspace is this folder, or lies in it. */
  readonly top: string;
  readonly own: string;
  /** Holds the objects and the settings. For a linked worktree it is the main checkout's `.git`. */
  readonly common: string;
}

const MAX_FILE_BYTES = 5e6;

/** Undefined unless it is a plain file that can be read. A command could have put a pipe there, or a link to a secret. */
export const plainBytes = (path: string | Buffer): Buffer | undefined => {
  try {
    const stats = lstatSync(path);
    return stats.isFile() && stats.size <= MAX_FILE_BYTES ? readFileSync(path) : undefined;
  } catch {
    return undefined;
  }
};

export const plainText = (path: string | Buffer): string => plainBytes(path)?.toString() ?? "";

/** Where a `.git` file leads. */
export const gitFolderNamedIn = (file: string): string | undefined => {
  const named = /^gitdir: (.+?)\r?\n?$/.exec(plainText(file))?.[1];
  return named === undefined ? undefined : realPlace(named.startsWith("/") ? named : `${dirname(file)}/${named}`);
};

/** A `.git` file counts only if the repository names this checkout in turn. Otherwise it could open any repository. */
export const repositoryOf = (top: string, home: string): Repository | undefined => {
  if (top === home || dirname(top) === top) return undefined;
  const marker = join(top, ".git");
  if (!existsSync(marker)) return repositoryOf(dirname(top), home);
  if (lstatSync(marker).isDirectory()) return { top, own: marker, common: marker };
  const own = gitFolderNamedIn(marker);
  // What lies in the checkout could have been written by a command.
  if (own === undefined || holds(top, own)) return undefined;
  const leadsTo = (text = ""): string => realPlace(resolve(own, text.trim()));
  if (basename(dirname(own)) === "worktrees" && leadsTo(plainText(join(own, "gitdir"))) === marker)
    return { top, own, common: dirname(dirname(own)) };
  const ofSubmodule = /^\s*worktree = (.*)/m.exec(plainText(join(own, "config")))?.[1];
  return leadsTo(ofSubmodule) === top ? { top, own, common: own } : undefined;
};

/** From now on, git in this process ignores any repository that is made inside, which could answer by running a program. */
export const trustOnly = (repository: Repository | undefined, noIndex: string): void => {
  const { own = "/dev/null", common = own, top = "/" } = repository ?? {};
  Object.assign(process.env, { GIT_DIR: own, GIT_COMMON_DIR: common, GIT_WORK_TREE: top, GIT_ALLOW_PROTOCOL: "none" });
  // The real index can list such a repository as a submodule, which git would then enter.
  process.env.GIT_INDEX_FILE = noIndex;
};

/** Git in this process is held to one repository, so any other's settings are read as files. */
export const hooksFoldersIn = (repository: Repository | undefined): string[] => {
  if (repository === undefined) return [];
  const { top, own, common } = repository;
  const sources = [
    ["--system"],
    ["--global"],
    ["--file", join(common, "config")],
    ["--file", join(own, "config.worktree")],
  ];
  const isSet = ([, file]: string[]): boolean => file === undefined || existsSync(file);
  const named = sources
    .filter(isSet)
    .flatMap((source) => askGit(top, "config", ...source, "--includes", "--path", "core.hooksPath") ?? []);
  return [join(common, "hooks"), ...named.map((folder) => resolve(top, folder))];
};

/** Through these, a command could have git read another repository of the user's. */
const borrowsObjects = ({ common }: Repository): boolean => {
  const objects = join(common, "objects");
  return (
    existsSync(join(objects, "info", "alternates")) ||
    realPlace(objects) !== objects ||
    readdirSync(objects, { recursive: true, withFileTypes: true }).some((entry) => entry.isSymbolicLink())
  );
};

/** A file as the last commit has it. A command can get that from git, so there is no use in hiding it. */
export const committedForm = (repository: Repository | undefined, path: string): Buffer | undefined => {
  if (repository === undefined) return undefined;
  const committed = gitOutput(repository.top, "cat-file", "blob", `HEAD:${relative(repository.top, path)}`);
  return committed === undefined || borrowsObjects(repository) ? undefined : committed;
};

/** Git's settings are read-only inside, so `git push -u` cannot note where a branch went. This does, for the current one. */
export const recordUpstream = (repository: Repository | undefined): void => {
  if (repository === undefined) return;
  const { top, own, common } = repository;
  const branch = /^ref: refs\/heads\/(\w[\w./+-]*)\n$/.exec(plainText(join(own, "HEAD")))?.[1];
  const config = plainText(join(common, "config"));
  if (branch === undefined || !config.includes('[remote "origin"]')) return;
  const section = `[branch "${branch}"]`;
  const isNew =
    !config.includes(`merge = refs/heads/${branch}\n`) && existsSync(join(common, "refs/remotes/origin", branch));
  // In place: a new file would lose its protection.
  if (isNew && askGit(top, "config", `branch.${branch}.remote`) === undefined)
    appendFileSync(join(common, "config"), `\n${section}\n\tremote = origin\n\tmerge = refs/heads/${branch}\n`);
};
