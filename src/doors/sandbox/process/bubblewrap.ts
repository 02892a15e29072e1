import { existsSync, lstatSync, readFileSync, rmSync } from "node:fs";
import { join, relative } from "node:path";
import { parse } from "unbash";
import { holds, isVisible, type Layout } from "../files/layout.ts";
import type { Mount } from "../toolchains/provision.ts";

// What the runtime's manager cannot be told on Linux, added to the arguments that it gives bubblewrap.

export const [FILTER_FD, INFO_FD] = [5, 6];

/** For a path inside, what takes its place. */
export interface Substitutes {
  /** For hidden folders. They outlast the sandbox. */
  readonly folders: ReadonlyMap<string, string>;
  /** For secret files. */
  readonly files: ReadonlyMap<string, string>;
  readonly mounts: readonly Mount[];
}

const wordsOf = (line: string): string[] => {
  const command = parse(line).commands[0]?.command;
  const words = command?.type === "Command" ? [command.name, ...command.args] : [];
  const texts = words.map((word) => (word?.type === "Word" ? word.value : ""));
  // With very many mounts, the manager puts them in a file.
  const at = texts.indexOf("--args");
  if (at < 0) return texts;
  const mounts = readFileSync(texts[4] ?? "", "utf8").split("\0");
  return [...texts.slice(5, at), ...mounts.slice(0, -1), ...texts.slice(at + 2)];
};

/** An earlier command may have left a link where a mount is about to be made, and bubblewrap would follow it. */
const clearWayTo = (path: string, place: string, folder: string): void => {
  let way = folder;
  for (const name of relative(place, path).split("/")) {
    way = join(way, name);
    const stats = lstatSync(way, { throwIfNoEntry: false });
    if (stats?.isSymbolicLink()) rmSync(way);
    if (!stats?.isDirectory()) return;
  }
};

const bind = (option: string, paths: readonly string[]): string[] => paths.flatMap((path) => [option, path, path]);

export const bubblewrapCommand = (line: string, layout: Layout, substitutes: Substitutes): string[] => {
  const { folders, files } = substitutes;
  // No mount point can be made in a folder that is read-only.
  const added = substitutes.mounts.filter(({ path }) => existsSync(path) || !isVisible(layout, path));
  const words = wordsOf(line);
  const end = words.lastIndexOf("--dev");
  if (end < 0) throw new Error("the sandbox runtime gave a command that is not understood");
  const emptied: string[] = [];
  const mounts = words.slice(0, end).flatMap((word, at) => {
    if (words[at - 1] !== "--tmpfs") return word;
    emptied.push(word);
    return [word, ...[...folders].flatMap(([place, folder]) => (holds(word, place) ? ["--bind", folder, place] : []))];
  });
  for (const [place, folder] of folders)
    for (const path of new Set([...mounts, ...added.map((each) => each.path)]))
      if (holds(place, path)) clearWayTo(path, place, folder);
  const inReopened = (path: string): boolean => layout.reopened.some((folder) => holds(folder, path));
  return [
    ...mounts,
    ...added.flatMap(({ path, from }) => ["--bind", from, path]),
    ...bind("--bind", layout.reopened),
    ...bind("--ro-bind", layout.readOnly.filter(inReopened)),
    ...layout.hidden
      .filter(inReopened)
      .flatMap((path) => (lstatSync(path).isDirectory() ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path])),
    ...[...files].flatMap(([path, standIn]) => ["--ro-bind", standIn, path]),
    // Otherwise a write to a hidden folder would seem to work, and be lost.
    ...emptied.flatMap((path) => (folders.has(path) ? [] : ["--remount-ro", path])),
    ...["--unshare-ipc", "--seccomp", String(FILTER_FD), "--info-fd", String(INFO_FD)],
    ...words.slice(end),
  ];
};
