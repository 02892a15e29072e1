import { CI_PATHS } from "../../../guard/workspace/ci-files.ts";
import { type Objects, Unreadable, unlessUnreadable } from "./objects.ts";

const MOST_ENTRIES = 20_000;
const MOST_BRANCHES = 300;
const MOST_COMMITS = 20_000;
const FOLDER_MODE = /^0*4[0-7]{4}$/;

const CI = CI_PATHS.map((path) => `${path.toLowerCase()}/`);

/** Each file's mode and content, by its path. */
export type CiFiles = ReadonlyMap<string, string>;

/** In any letter case, as a build machine may ignore it. A link on the way to a CI folder counts as a CI file. */
const bearsOnCi = (path: string): boolean => {
  const own = `${path.normalize("NFKC").toLowerCase()}/`;
  return CI.some((each) => own.startsWith(each) || each.startsWith(own));
};

const ciFilesOf = async (objects: Objects, commit: string): Promise<CiFiles> => {
  const files = new Map<string, string>();
  const folders = [["", (await objects.commit(commit)).tree] as const as readonly [string, string]];
  for (const [start, tree] of folders) {
    for (const { name, mode, id } of await objects.tree(tree)) {
      const path = start + name;
      if (!bearsOnCi(path)) continue;
      // A forged tree can hold one name twice, or the same folder without end.
      if (files.has(path) || files.size + folders.length > MOST_ENTRIES) throw new Unreadable();
      if (FOLDER_MODE.test(mode)) folders.push([`${path}/`, id]);
      else files.set(path, `${mode} ${id}`);
    }
  }
  return files;
};

/**
 * The CI files of a commit that are on none of the remote's branches as they are here. `tips` begins with the commit
 * that it replaces or builds on, and a file of that which is gone counts too. Throws `Unreadable` if it cannot tell.
 */
export const ciChangesIn = async (objects: Objects, commit: string, tips: readonly string[]): Promise<CiFiles> => {
  if (tips.includes(commit)) return new Map();
  const changes = new Map(await ciFilesOf(objects, commit));
  let compared = 0;
  for (const tip of [...new Set(tips)].slice(0, MOST_BRANCHES)) {
    const known = await unlessUnreadable(ciFilesOf(objects, tip));
    if (known === undefined) continue;
    if (compared++ === 0) for (const path of known.keys()) if (!changes.has(path)) changes.set(path, "");
    for (const [path, value] of changes) if ((known.get(path) ?? "") === value) changes.delete(path);
    if (changes.size === 0) break;
  }
  return changes;
};

/** False also if it cannot tell. */
export const descendsFrom = async (objects: Objects, commit: string, ancestor: string): Promise<boolean> => {
  const found = new Set([commit]);
  for (const id of found) {
    if (found.has(ancestor) || found.size > MOST_COMMITS) break;
    for (const parent of (await unlessUnreadable(objects.commit(id)))?.parents ?? []) found.add(parent);
  }
  return found.has(ancestor);
};
