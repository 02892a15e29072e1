import { readdirSync } from "node:fs";
import { join } from "node:path";

/** What the sandbox sees. Whatever is not named here is readable and not writable. */
export interface Layout {
  readonly writable: readonly string[];
  readonly readOnly: readonly string[];
  /** Writable although they lie in a read-only folder. */
  readonly reopened: readonly string[];
  readonly hidden: readonly string[];
  readonly readable: readonly string[];
  /** Hidden files, for which a copy without the secrets may stand in. */
  readonly secrets: readonly string[];
}

/** Unlike the hooks' test, this one minds letter case, as mounts do. Give it tidy, absolute paths. */
export const holds = (folder: string, path: string): boolean =>
  path.startsWith(folder) && (path.length === folder.length || path[folder.length] === "/" || folder === "/");

/** The length of the nearest of these folders around a path, or -1. */
const nearest = (folders: readonly string[], path: string): number =>
  folders.reduce((most, folder) => (holds(folder, path) ? Math.max(most, folder.length) : most), -1);

export const isVisible = ({ hidden, secrets, readable, writable }: Layout, path: string): boolean =>
  !secrets.includes(path) && nearest(hidden, path) <= nearest([...readable, ...writable], path);

export const isReadOnly = ({ readOnly, reopened }: Pick<Layout, "readOnly" | "reopened">, path: string): boolean =>
  nearest(readOnly, path) > nearest(reopened, path);

/** A read-only mount would cover a writable one below it, so the way down to that is left out. */
export const around = (path: string, writable: readonly string[]): string[] => {
  if (writable.some((each) => holds(each, path))) return [];
  if (!writable.some((each) => holds(path, each))) return [path];
  return readdirSync(path).flatMap((name) => around(join(path, name), writable));
};
