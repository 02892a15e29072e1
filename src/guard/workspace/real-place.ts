import { existsSync, lstatSync, readdirSync, readlinkSync } from "node:fs";
import { delimiter, dirname, isAbsolute, join, parse, relative, sep } from "node:path";

const MAX_LINKS = 40;

/** In any letter case, as many file systems ignore it. */
export const within = (folder: string, path: string): boolean => {
  const way = relative(folder.toLowerCase(), path.toLowerCase());
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
};

/** What these lead to depends on the process that asks, so they are never followed. */
export const isVirtual = (path: string): boolean => {
  const [, top, name = ""] = /^\/(proc|dev)(?:\/([^/]*)|$)/.exec(path) ?? [];
  if (top !== "dev") return top === "proc";
  // Bash makes up `tcp` and `udp`.
  return !/^(?:null|shm|)$/.test(name) && (/^(?:tcp|udp|fd)$/.test(name) || existsSync(`/dev/${name}`));
};

/** Where a path really leads, also if its end does not exist yet, or is a link to something that does not. */
export const realPlace = (path: string, links = { left: MAX_LINKS }): string => {
  const { root } = parse(path);
  let place = root;
  for (const name of path.slice(root.length).split(sep === "/" ? "/" : /[/\\]/)) {
    if (isVirtual(place) && name === "..") return place;
    place = join(place, name);
    if (isVirtual(place) || !isLink(place)) continue;
    if (links.left-- === 0) throw new Error("a path has too many links");
    const target = readlinkSync(place);
    place = realPlace(isAbsolute(target) ? target : `${dirname(place)}/${target}`, links);
  }
  return place;
};

// Most words that are tried as paths are none, and some are too long to be one.
export const isLink = (path: string): boolean => {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true;
  } catch {
    return false;
  }
};

/** Nothing for a loop of links, which leads nowhere. */
export const realPlaces = (paths: readonly string[]): string[] =>
  paths.flatMap((path) => {
    try {
      return [realPlace(path)];
    } catch {
      return [];
    }
  });

/** What a folder holds at its top. Nothing if it is no folder. */
export const contentsOf = (folder: string): string[] => {
  try {
    return readdirSync(folder).map((name) => join(folder, name));
  } catch {
    return [];
  }
};

/** The search path, less the folders in which an agent could plant a program. */
export const searchPathOutside = (writable: readonly string[]): string => {
  const isOutside = (folder: string): boolean =>
    isAbsolute(folder) && !writable.some((each) => within(each, folder) || within(each, realPlace(folder)));
  return (process.env.PATH ?? "").split(delimiter).filter(isOutside).join(delimiter) || "/usr/bin";
};
