import { type Dirent, readdirSync } from "node:fs";
import { join } from "node:path";
import { within } from "../../guard/workspace/real-place.ts";
import { reading, type Step, type Surroundings } from "./steps.ts";

/** Packages bring certificates and test keys, which are no secrets of the user's. */
const NOT_OURS = /\/(?:node_modules|\.git|\.?venv)\//;

export interface Reach {
  /** What it finds is not shown whole, so a credential in it would not be recognised. */
  readonly reshaped: boolean;
  readonly followsLinks: boolean;
}

const entriesOf = (folder: string): Dirent[] => {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
};

/** The first secret that a search of a folder would open unnoticed. Outside the workspace, the folder itself is one. */
export const secretBelow = (around: Surroundings, given: string, { reshaped, followsLinks }: Reach): Step[] => {
  const whole = reading(around, given, true);
  if (whole.tool !== "file.read") return [whole];
  const { root } = around.workspace;
  const folders = new Set(reshaped || followsLinks ? [String(whole.args.path)] : []);
  for (const folder of folders) {
    for (const entry of entriesOf(folder)) {
      const path = join(folder, entry.name);
      const isOurs = !NOT_OURS.test(`${path.slice(root.length)}/`);
      if (entry.isDirectory() && (isOurs || followsLinks)) folders.add(path);
      const isFollowed = entry.isSymbolicLink() && followsLinks;
      if (!isFollowed && !(reshaped && isOurs && around.workspace.isSecret(path))) continue;
      const step = reading(around, path, true);
      if (step.tool !== "file.read") return [step];
      if (isFollowed && within(root, String(step.args.path))) folders.add(String(step.args.path));
    }
  }
  return [];
};
