import { existsSync, readdirSync } from "node:fs";
import { userInfo } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import { SluicegateError } from "../../base/errors.ts";
import { stateFolder } from "../../base/state-folder.ts";
import type { Policy } from "../../guard/policy/policy.ts";
import type { Machine } from "../../guard/workspace/client-files.ts";
import { HOOK_CLIENTS, settingsFilesOf } from "../../guard/workspace/client-files.ts";
import { realPlace } from "../../guard/workspace/real-place.ts";
import { ownCode } from "./needs.ts";
import { reservedFilesIn } from "./placeholders.ts";
import { survey } from "./survey.ts";

/** What the sandbox sees. Whatever is not named here is readable and not writable. */
export interface Layout {
  readonly writable: readonly string[];
  readonly readOnly: readonly string[];
  /** A folder is replaced by an empty one, which is thrown away at the end. */
  readonly hidden: readonly string[];
  readonly readable: readonly string[];
  /** Folders that must exist, or they could be made from inside. */
  readonly reserved: readonly string[];
}

const SYSTEM_SECRETS = [
  ...["/home", "/tmp", "/var/tmp", "/run/user", "/run/secrets", "/run/credentials"],
  ...["/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssh", "/etc/ssl/private"],
];

/** Unlike the hooks' test, this one minds letter case, as mounts do. */
export const holds = (folder: string, path: string): boolean => join(path, "/").startsWith(join(folder, "/"));

/** A container's user may have no account. */
const accountHome = (): string[] => {
  try {
    return [userInfo().homedir];
  } catch {
    return [];
  }
};

/** A read-only mount would cover a writable one below it, so the way down to that is left out. */
const around = (path: string, writable: readonly string[]): string[] => {
  if (writable.some((each) => holds(each, path))) return [];
  if (!writable.some((each) => holds(path, each))) return [path];
  return readdirSync(path).flatMap((name) => around(join(path, name), writable));
};

const passesLinkIn = (folders: readonly string[], path: string): boolean => {
  if (dirname(path) === path) return false;
  const place = join(realPlace(dirname(path)), basename(path));
  const isLink = realPlace(place) !== place;
  return (isLink && folders.some((folder) => holds(folder, place))) || passesLinkIn(folders, dirname(path));
};

const refuse = (problem: string, help: string): never => {
  throw new SluicegateError("policy/unsafe-setup", problem, help);
};

/** `needed` stays readable, unless that would open a folder which is hidden as a whole. */
export const layoutFor = (policy: Policy, policyFile: string, machine: Machine, needed: readonly string[]): Layout => {
  const root = policy.project;
  const spelledOut = (path: string): string => resolve(root, path.replace(/^~(?=$|\/)/, machine.home));
  const placesOf = (paths: readonly string[] = []): string[] => paths.map((path) => realPlace(spelledOut(path)));
  const [read, hide] = [placesOf(policy.sandbox.read), placesOf(policy.sandbox.hide)];
  const writable = [root, ...placesOf(policy.sandbox.write)];
  const [home, state] = [realPlace(machine.home), realPlace(stateFolder())];

  for (const path of writable) {
    if (holds(path, home))
      refuse(`the sandbox could write to all of the home folder, through ${path}`, "use a project's own folder");
    if (!existsSync(path)) refuse(`${path}, under \`sandbox.write\`, does not exist`, "create it, or remove the entry");
  }
  for (const path of [...writable, ...read].filter((each) => holds(state, each)))
    refuse(`${path} is in the state folder, which the sandbox never sees`, "keep the two apart");

  const settings = HOOK_CLIENTS.flatMap((client) => settingsFilesOf(client, machine));
  const settingsFolders = [...new Set(settings.map(dirname).filter((folder) => dirname(folder) === root))];
  const own = [join(root, basename(policyFile)), ...reservedFilesIn(root).keys(), ...settingsFolders];
  const opened = [...(policy.sandbox.read ?? []), ...(policy.sandbox.write ?? [])].map(spelledOut);
  // A mount protects what a link leads to, and not the link, so an earlier run may have chosen where it leads.
  for (const path of [...own, stateFolder(), ...opened].filter((each) => passesLinkIn(writable, each)))
    refuse(`${path} leads through a symbolic link that can be changed from inside`, "put the real thing in its place");

  const closed = [...SYSTEM_SECRETS, home, ...accountHome()]
    .map((path) => realPlace(path))
    .filter((path) => path !== "/");
  const skipped = [state, ...hide];
  const { secrets, configuration } = survey(root, skipped);
  const elsewhere = [...writable.slice(1), ...read].flatMap((path) => survey(path, skipped).secrets);
  const isHarmless = (path: string): boolean =>
    !closed.some((each) => holds(realPlace(path), each)) && !skipped.some((each) => holds(each, realPlace(path)));
  const hooks = existsSync(join(root, ".git", "HEAD")) ? [join(root, ".git", "hooks")] : [];
  const workflows = [join(root, ".github")].filter((path) => realPlace(path) === path);
  // No mount point can be made in a folder that is read-only already.
  const needsOwnMount = (file: string): boolean => existsSync(file) || !settingsFolders.includes(dirname(file));
  return {
    writable,
    readOnly: [
      ...own,
      ...hooks,
      ...workflows,
      ...settings.filter(needsOwnMount),
      ...configuration,
      ...secrets,
      ...ownCode(),
    ],
    hidden: [
      ...closed.filter((path) => !read.includes(path)),
      ...skipped,
      ...[...secrets, ...elsewhere].filter((path) => !read.includes(realPlace(path))),
    ].filter(existsSync),
    readable: [...new Set([...needed.filter(isHarmless), ...read])].flatMap((path) => around(path, writable)),
    reserved: [...settingsFolders, ...hooks, ...workflows],
  };
};
