import { resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Policy } from "../../../guard/policy/policy.ts";
import { decoded, type Target } from "../target.ts";

/** The address under which the sandbox reaches a repository on this machine. No such name can exist. */
export const LOCAL_ALIAS = "http://repository.invalid/remote";

// A user or a host that began with a dash would be an option to ssh.
const SSH_URL = /^(?:git\+)?ssh:\/\/(?:(\w[\w.-]*)@)?(\w[\w.-]*)(?::(\d{1,5}))?(\/[\w.~/+-]+)$/;
const SSH_SHORT = /^(?:(\w[\w.-]*)@)?(\w[\w.-]*):()(?!\/\/)([\w.~/][\w.~/+-]*)$/;
const GIT_PATH = /^(.*?)\/(info\/refs|git-upload-pack|git-receive-pack)\/*$/i;

export interface SshAddress {
  readonly user: string | undefined;
  readonly host: string;
  readonly port: string | undefined;
  readonly path: string;
}

export const sshAddressOf = (text: string): SshAddress | undefined => {
  const [, user, host, port, path] = SSH_URL.exec(text) ?? SSH_SHORT.exec(text) ?? [];
  return host && path ? { user, host, port: port || undefined, path: path.replace(/^\/~/, "~") } : undefined;
};

export const withoutGitSuffix = (text: string): string => text.replace(/(?:\.git)?\/*$/, "");

/** A repository's address on the web, with no login and no `.git`, however a remote spells it. */
export const webAddressOf = (text: string): URL | undefined => {
  const ssh = sshAddressOf(text);
  const address = ssh ? `https://${ssh.host}/${ssh.path.replace(/^\/+/, "")}` : text;
  if (!/^https?:\/\//i.test(address) || !URL.canParse(address)) return undefined;
  const { origin, pathname } = new URL(address);
  return new URL(origin + withoutGitSuffix(pathname));
};

export const folderOf = (text: string, from: string): string =>
  text.startsWith("file:///") ? fileURLToPath(text) : resolve(from, text);

export interface Recorded {
  /** How a question names it. */
  readonly name: string;
  /** Where requests for it go. */
  readonly web: URL;
  /** Set if it is a folder on this machine. */
  readonly folder: string | undefined;
  readonly mayPush: boolean;
}

export const recordedIn = ({ repository, project }: Policy): Recorded | undefined => {
  if (repository === undefined) return undefined;
  const mayPush = repository.push === true;
  const web = webAddressOf(repository.url);
  if (web) return { name: web.href, web, folder: undefined, mayPush };
  const folder = folderOf(repository.url, project);
  return { name: pathToFileURL(folder).href, web: new URL(LOCAL_ALIAS), folder, mayPush };
};

/** GitHub ignores letter case. On another host, another case may be another repository. */
export const isRecorded = ({ web }: Recorded, other: URL | undefined): boolean =>
  web.hostname === "github.com" ? other?.href.toLowerCase() === web.href.toLowerCase() : other?.href === web.href;

export type GitService = "git-upload-pack" | "git-receive-pack";

/** A request of git's smart HTTP protocol. */
export interface GitRequest {
  /** The repository's path, as the request spells it. */
  readonly base: string;
  readonly service: GitService;
  /** It asks only for the list of refs. */
  readonly lists: boolean;
}

export const gitRequestOf = ({ method, path, query }: Target): GitRequest | undefined => {
  const [, base = "", end] = GIT_PATH.exec(path) ?? [];
  const lists = end === "info/refs";
  const service = (["git-upload-pack", "git-receive-pack"] as const).find((each) =>
    lists ? method === "GET" && query === `?service=${each}` : method === "POST" && end === each && query === "",
  );
  return service && { base, service, lists };
};

/** Whether a lax server could take the request for a push, in any spelling. */
export const mayBePush = ({ method, path, query }: Target): boolean =>
  method !== "GET" &&
  method !== "HEAD" &&
  /git-receive-pack/i.test((decoded(path) ?? path) + (decoded(query) ?? query));
