import { type Dirent, readdirSync } from "node:fs";
import { join } from "node:path";

/** A folder of the project, and the names of the files in it. */
export interface Folder {
  readonly path: string;
  readonly files: readonly string[];
}

/** Other people's packages and build output. Their registries are not this project's. */
const NOT_OURS =
  /^(?:\..*|node_modules|vendor|third_party|venv|site-packages|target|dist|testdata|__fixtures__|fixtures)$/;
const MOST_FOLDERS = 20_000;

const entriesOf = (path: string): Dirent[] => {
  try {
    return readdirSync(path, { withFileTypes: true });
  } catch {
    return [];
  }
};

/** The workspace first, and then the folders in it, nearest first. Links to folders are not followed. */
export const foldersOf = (workspace: string): Folder[] => {
  const queue = [workspace];
  const found: Folder[] = [];
  for (const path of queue) {
    const entries = entriesOf(path);
    found.push({ path, files: entries.filter((entry) => !entry.isDirectory()).map(({ name }) => name) });
    for (const entry of entries)
      if (entry.isDirectory() && !NOT_OURS.test(entry.name) && queue.length < MOST_FOLDERS)
        queue.push(join(path, entry.name));
  }
  return found;
};

export const having = (folders: readonly Folder[], name: RegExp): Folder[] =>
  folders.filter(({ files }) => files.some((file) => name.test(file)));
