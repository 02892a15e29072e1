import { type Dirent, lstatSync, readdirSync, realpathSync, type Stats } from "node:fs";
import { basename, dirname } from "node:path";
import { hasCode, messageOf, SluicegateError } from "../../base/errors.ts";
import { isAbandonedDraft, removeDraft, replaceByCopy } from "./hard-links/copy.ts";

// pnpm, uv and bun give a package's files a second name in a store that all projects share, and a local `git clone` does
// the same with its objects. A write to such a file in the workspace is a write outside it.

/** A package manager adds, removes or renames something in one of these whenever it installs. */
const PACKAGE_LIST = /\/(?:site-packages|node_modules(?:\/(?:\.pnpm|\.bun|\.store|@[^/]+))?)$/;
const IN_PACKAGES = /\/(?:site-packages|node_modules)\//;
const GIT_OBJECTS = /\/\.git\/objects\/[^/]+$/;
/** How many of the folders nearest to the top are looked at in every call. */
const MOST_WATCHED = 300;
/** How long each call spends on looking through the other folders in turn. */
const ROUND_MS = 1;
/** A folder's time has coarse steps, so it may not show a change that comes this soon after the last. */
const UNSETTLED_MS = 20;

/** What shows that a folder has changed, or that it has been linked to as a whole. */
interface Stamp {
  /** Undefined if it was still changing. */
  readonly changed: number | undefined;
  readonly sample: { readonly path: string; readonly links: number } | undefined;
}

interface Linked {
  readonly path: string;
  readonly stats: Stats;
}

const isGone = (error: unknown): boolean => ["ENOENT", "ENOTDIR", "ELOOP"].some((code) => hasCode(error, code));

const statsOf = (path: string): Stats | undefined => {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch (error) {
    if (isGone(error)) return undefined;
    throw error;
  }
};

const isAnothers = ({ uid }: Stats): boolean => uid !== process.getuid?.();

const entriesOf = (folder: string, stats: Stats): Dirent[] => {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (error) {
    // A command can open again a folder of the user's own, but not someone else's.
    if (isGone(error) || (hasCode(error, "EACCES") && isAnothers(stats))) return [];
    throw error;
  }
};

const identityOf = ({ dev, ino }: Stats): string => `${dev}:${ino}`;

const entryAt = (path: string): string => `${realpathSync.native(dirname(path))}/${basename(path)}`;

const isPackageList = (folder: string): boolean =>
  PACKAGE_LIST.test(folder) && !IN_PACKAGES.test(folder.replace(PACKAGE_LIST, "/"));

/** What one process knows of one writable folder. */
class Tree {
  readonly #root: string;
  readonly #stamps = new Map<string, Stamp>();
  readonly #watched = new Set<string>();
  /** The names that were seen of each file that has several. */
  readonly #names = new Map<string, Set<string>>();
  #round: Iterator<string> = this.#stamps.keys();
  #nearTop = 0;

  constructor(root: string) {
    this.#root = root;
  }

  /** The files that have come to have a name outside. */
  sharedFiles(skipped: ReadonlySet<string>): Linked[] {
    const found = new Map<string, Linked>();
    const seen = new Set<string>();
    const scan = (start: string, whole: boolean): void => {
      const queue = [start];
      for (const folder of queue) {
        if (whole && seen.has(folder)) continue;
        if (whole) seen.add(folder);
        for (const below of this.#read(folder, skipped, found))
          if (whole || !this.#stamps.has(below)) queue.push(below);
      }
    };
    if (!this.#stamps.has(this.#root)) scan(this.#root, true);
    else {
      for (const folder of [...this.#watched])
        if (!seen.has(folder) && this.#hasChanged(folder)) scan(folder, isPackageList(folder));
      const end = performance.now() + ROUND_MS;
      for (let left = this.#stamps.size; left > 0 && performance.now() < end; left--) scan(this.#nextInRound(), false);
    }
    return [...found.values()].filter(({ stats }) => this.#namesInside(stats, found) < stats.nlink);
  }

  #nextInRound(): string {
    const { done, value } = this.#round.next();
    if (done) this.#round = this.#stamps.keys();
    return done ? this.#root : value;
  }

  #hasChanged(folder: string): boolean {
    const { changed, sample } = this.#stamps.get(folder) ?? {};
    if (changed === undefined || statsOf(folder)?.ctimeMs !== changed) return true;
    return sample !== undefined && statsOf(sample.path)?.nlink !== sample.links;
  }

  /** Notes the linked files in one folder, and gives the folders in it. */
  #read(folder: string, skipped: ReadonlySet<string>, found: Map<string, Linked>): string[] {
    const own = statsOf(folder);
    if (!own?.isDirectory() || skipped.has(folder)) {
      this.#stamps.delete(folder);
      this.#watched.delete(folder);
      return [];
    }
    const changed = Math.abs(Date.now() - own.ctimeMs) > UNSETTLED_MS ? own.ctimeMs : undefined;
    const folders: string[] = [];
    let sample: Stamp["sample"];
    for (const entry of entriesOf(folder, own)) {
      const path = `${folder}/${entry.name}`;
      if (entry.isDirectory()) folders.push(path);
      else if (isAbandonedDraft(entry.name)) removeDraft(path);
      else if (entry.isFile() && !skipped.has(path)) {
        const stats = statsOf(path);
        if (!stats?.isFile()) continue;
        sample ??= { path, links: stats.nlink };
        if (stats.nlink === 1 || (isAnothers(stats) && (stats.mode & 0o022) === 0)) continue;
        found.set(path, { path, stats });
        this.#names.set(identityOf(stats), (this.#names.get(identityOf(stats)) ?? new Set<string>()).add(path));
      }
    }
    const isNearTop = !this.#stamps.has(folder) && !IN_PACKAGES.test(folder) && this.#nearTop++ < MOST_WATCHED;
    if (isNearTop || folder === this.#root || isPackageList(folder) || GIT_OBJECTS.test(folder))
      this.#watched.add(folder);
    this.#stamps.set(folder, { changed, sample });
    return folders;
  }

  /** Cargo links its outputs to one another. Such a file stays as it is, if all its names are here. */
  #namesInside(stats: Stats, found: ReadonlyMap<string, Linked>): number {
    const identity = identityOf(stats);
    const names = [...(this.#names.get(identity) ?? [])].filter((path) => {
      const now = found.get(path)?.stats ?? statsOf(path);
      return now !== undefined && identityOf(now) === identity;
    });
    // Through a symbolic link, one name could be counted twice.
    const count = names.length < stats.nlink ? names.length : new Set(names.map(entryAt)).size;
    if (count < stats.nlink) this.#names.delete(identity);
    return count;
  }
}

const trees = new Map<string, Tree>();

/**
 * Gives each file below `root` that has a name outside it a copy of its own, and returns how many there were. `root` is
 * a real path. `skipped` is what commands cannot write to: it is left alone, and a name there counts as outside.
 *
 * The first call walks everything. A later one looks at what package managers and git change and at the top of the tree,
 * and goes a little further through the rest. It throws if a file stays shared, and then no command may run.
 */
export const detachHardLinks = (root: string, skipped: readonly string[] = []): number => {
  const tree = trees.get(root) ?? new Tree(root);
  // After a failure, the next call starts again.
  trees.delete(root);
  try {
    const shared = tree.sharedFiles(new Set(skipped.filter((path) => path !== root)));
    // Packages can be installed again, so they are not worth a wait for the disk.
    replaceByCopy(
      shared.map(({ path }) => path),
      (path) => !IN_PACKAGES.test(path),
    );
    trees.set(root, tree);
    return shared.length;
  } catch (cause) {
    throw new SluicegateError(
      "input/cannot-write",
      `cannot make sure that no file here is a hard link to one outside: ${messageOf(cause)}`,
      "check that you can read and replace that file and that the disk has room, or list its folder under `sandbox.hide`",
      { cause },
    );
  }
};
