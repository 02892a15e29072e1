import { homedir } from "node:os";
import { dirname, isAbsolute, relative, resolve, sep } from "node:path";
import { decodingsOf } from "../../kernel/ceiling.ts";
import { climbsOut } from "../../kernel/kinds.ts";
import { realPlace, within } from "./real-place.ts";

/** No system opens a longer path, though a tool may first tidy it into a shorter one. */
const MAX_PATH_LENGTH = 4096;

/** Every path that a tool might take this text for. Tools differ in what they decode, trim and expand. */
export const readingsOf = (text: string): string[] => [
  ...new Set(
    decodingsOf(text)
      .flatMap((each) => [each, each.split("\0", 1).join().trim().replaceAll("\\", "/")])
      .flatMap((each) => (/^file:/i.test(each) ? each.replace(/^file:(?:\/\/[^/]*)?|[?#].*/gis, "") : each))
      .flatMap((each) => [each, each.replace(/^~(?=$|\/)/, () => homedir())]),
  ),
];

/** The folders from which a tool may take a path: its own, the project's, and any above that from which it leads in. */
export const startsOf = (path: string, toolFolder: string, project: string): string[] => {
  if (isAbsolute(path)) return [project];
  const starts = new Set([resolve(toolFolder), project]);
  for (let above = project; above !== dirname(above); ) {
    above = dirname(above);
    if (within(project, resolve(above, path))) starts.add(above);
  }
  return [...starts];
};

/** Where a path leads from a folder: as it is written, and through links. */
export const placesOf = (path: string, folder: string): { written: string; real: string[] } => {
  const written = resolve(folder, path);
  // After a link, ".." leads one way for the system, and another for a tool that tidies the path first.
  const untidied = isAbsolute(path) ? path : `${folder}/${path}`;
  const ways = [...new Set([written, untidied])].filter(({ length }) => length <= MAX_PATH_LENGTH);
  return { written, real: ways.map((each) => realPlace(each)) };
};

/** A longer path has too many folders to look up, and no real one has them. */
const MOST_FOLDERS = 256;

/** For each folder that a path names, how its real places are written from there. One outside it starts with "..". */
export const routesTo = (
  path: string,
  real: readonly string[],
  realOf: (folder: string) => string[],
): Map<string, string[]> => {
  const folders = ["", ...[...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index + 1))];
  if (folders.length > MOST_FOLDERS) throw new RangeError("a path has too many folders");
  return new Map(
    folders.map((folder) => {
      const starts = realOf(folder || ".");
      const from = (place: string): string => {
        const ways = starts.map((start) => relative(start, place).split(sep).join("/"));
        return folder + (ways.find((way) => !climbsOut(way)) ?? "..");
      };
      return [folder, real.map(from)];
    }),
  );
};
