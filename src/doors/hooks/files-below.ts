import { type Dirent, readdirSync } from "node:fs";
import { join } from "node:path";

/** Packages bring certificates and test keys, which are no secrets of the user's. */
const NOT_OURS = /[/\\](?:node_modules|\.?venv|\.git[/\\]objects)$/;

const entriesOf = (folder: string): Dirent[] => {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
};

/** The project's own files in a folder and all below it. Links are listed, and not followed. */
export const filesBelow = (top: string): string[] => {
  const [folders, files] = [[top], [] as string[]];
  for (const folder of folders)
    for (const entry of entriesOf(folder)) {
      const path = join(folder, entry.name);
      if (!entry.isDirectory()) files.push(path);
      else if (!NOT_OURS.test(path)) folders.push(path);
    }
  return files;
};
