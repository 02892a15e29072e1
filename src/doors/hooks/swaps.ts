import { lstatSync, readlinkSync } from "node:fs";
import { dirname, isAbsolute, join, parse, sep } from "node:path";
import { isLink, within } from "../../guard/workspace/real-place.ts";

// A file tool runs outside the sandbox. Between our check and its call, a job inside can put a link in the file's
// way, and take it back afterwards. It cannot set the time of that change back.

interface Stamp {
  readonly inode: string;
  /** When it was last renamed, written to or, for a folder, given or robbed of an entry. */
  readonly changed: string;
  /** The same, but for renaming. */
  readonly modified: string;
}

/** Each name on the way to a file, as it was when the call was checked. Null: there was none. */
export interface Way {
  readonly writes: boolean;
  readonly stamps: readonly (readonly [path: string, stamp: Stamp | null])[];
}

const MAX_NAMES = 400;

const stampOf = (path: string): Stamp | null => {
  try {
    const { dev, ino, ctimeNs, mtimeNs } = lstatSync(path, { bigint: true });
    return { inode: `${dev} ${ino}`, changed: String(ctimeNs), modified: String(mtimeNs) };
  } catch {
    return null;
  }
};

const namesOnTheWay = (path: string): string[] => {
  const [passed, ahead] = [[] as string[], path.split(sep)];
  let place = parse(path).root;
  for (let name = ahead.shift(); name !== undefined && passed.length < MAX_NAMES; name = ahead.shift()) {
    place = join(place, name);
    passed.push(place);
    if (!isLink(place)) continue;
    const target = readlinkSync(place);
    ahead.unshift(...target.split(sep));
    place = isAbsolute(target) ? parse(target).root : dirname(place);
  }
  return passed;
};

/** Only the workspace can be changed from inside the sandbox. */
export const wayTo = (root: string, path: string, writes: boolean): Way => ({
  writes,
  stamps: namesOnTheWay(path).flatMap((name) => (within(root, name) ? [[name, stampOf(name)] as const] : [])),
});

/** Whether any name on the way may have led elsewhere meanwhile. */
export const wasSwapped = ({ writes, stamps }: Way, failed: boolean): boolean => {
  const before = new Map(stamps);
  const hasChanged = (path: string): boolean =>
    before.has(path) && stampOf(path)?.changed !== before.get(path)?.changed;
  const lastFolder = stamps.slice(0, -1).findLast(([, stamp]) => stamp !== null)?.[0];
  return stamps.some(([path, was], at) => {
    const now = stampOf(path);
    // To replace a name is to change its folder too.
    if (!hasChanged(dirname(path))) return false;
    if (!writes) return was === null ? !failed : hasChanged(path);
    // A write makes the file, and any folder that it lacks, and changes the folder that they go in.
    if (was === null || at === stamps.length - 1) return isLink(path);
    return now?.inode !== was.inode || (hasChanged(path) && (path !== lastFolder || now.changed !== now.modified));
  });
};
