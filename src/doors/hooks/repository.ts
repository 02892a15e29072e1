import { existsSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { askGit, hooksFolderOf } from "../../guard/workspace/git.ts";

/** One spelling for a repository, whether it is reached over SSH or HTTPS, and without any login. */
export const remoteUrl = (address: string): string => {
  const [, host, path] =
    /^(?:https|ssh):\/\/(?:[^/@]*@)?([\w.-]+(?::\d+)?)\/(.+)$/.exec(address) ??
    /^(?:[\w.-]+@)?([\w.-]{2,}):(?![/:])(.+)$/.exec(address) ??
    [];
  return host && path ? `https://${host}/${path.replace(/(?:\.git)?\/?$/, "")}` : address;
};

/** Where a remote leads now, after git's own rewriting. With no name, every remote. */
export const remotesOf = (cwd: string, direction: "push" | "fetch", name?: string): string[] | undefined => {
  const urls = (name === undefined ? askGit(cwd, "remote") : [name])?.map((each) =>
    askGit(cwd, "remote", "get-url", "--all", ...(direction === "push" ? ["--push"] : []), "--", each),
  );
  return urls === undefined || urls.length === 0 || urls.includes(undefined)
    ? undefined
    : [...new Set(urls.flatMap((each) => each ?? []).map(remoteUrl))];
};

/** A folder with a HEAD file can pass for a repository, and its config, which the agent could write, can run code. */
export const isRealRepository = (folder: string): boolean => {
  if (existsSync(join(folder, ".git"))) return true;
  return !existsSync(join(folder, "HEAD")) && dirname(folder) !== folder && isRealRepository(dirname(folder));
};

export const hasGitHooks = (cwd: string): boolean =>
  hooksFolderOf(cwd).some(
    (folder) => existsSync(folder) && readdirSync(folder).some((name) => !name.endsWith(".sample")),
  );

/** Husky makes a stub of every hook in a folder "_", which runs only what is in the folder above. */
export const hasCheckoutHook = (cwd: string): boolean =>
  hooksFolderOf(cwd).some((folder) => existsSync(join(folder.replace(/[/\\]_$/, ""), "post-checkout")));
