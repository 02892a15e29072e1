import { existsSync, lstatSync, readFileSync } from "node:fs";
import { userInfo } from "node:os";
import { contentsOf, realPlaces } from "../../../guard/workspace/real-place.ts";

/** Programs, libraries and their settings. All else at the top of the disk may be someone's data, and is hidden. */
const SYSTEM =
  /^\/(?:usr|s?bin|lib\w*|etc|opt|nix|gnu|snap|sys|proc|dev|System|Library|Applications|private|cores|\.\w+)$/;
const PRIVATE_IN_SYSTEM = ["/private/tmp", "/private/var/folders", "/private/var/root", "/Library/Keychains"];

export const isSystemPlace = (path: string): boolean => SYSTEM.test(`/${path.split("/")[1]}`);

/** Lists of packages and of fonts, in a folder that is hidden. */
export const HARMLESS_SYSTEM_FILES = ["/var/lib/dpkg", "/var/cache/fontconfig"];

/** A container's user may have no account. */
const accountHome = (): string[] => {
  try {
    return [userInfo().homedir];
  } catch {
    return [];
  }
};

/** What not everyone may read, such as a host's keys. It matters where the user is root, or in a special group. */
const restrictedBelow = (folder: string): string[] =>
  contentsOf(folder).flatMap((path) => {
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (stats === undefined || stats.isSymbolicLink()) return [];
    if ((stats.mode & 0o004) === 0) return [path];
    return stats.isDirectory() ? restrictedBelow(path) : [];
  });

let restricted: string[] | undefined;

/** All that is hidden on this machine, whatever the project. */
export const closedPlaces = (home: string): string[] => {
  restricted ??= restrictedBelow("/etc");
  const top = contentsOf("/").filter((path) => !SYSTEM.test(path) && !lstatSync(path).isSymbolicLink());
  const places = realPlaces([...top, ...PRIVATE_IN_SYSTEM, ...restricted, "/etc/ssh", home, ...accountHome()]);
  return [...new Set(places)].filter((path) => path !== "/" && existsSync(path));
};

/** The paths at which this machine's programs listen. A read-only mount does not keep a command from connecting. */
export const listeningSockets = (): string[] =>
  process.platform === "linux"
    ? realPlaces(readFileSync("/proc/net/unix", "utf8").match(/(?<=^\w+: (?:\w+ +){6})\/.*/gm) ?? [])
    : [];
