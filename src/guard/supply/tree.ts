import { createHash, hash } from "node:crypto";
import { constants } from "node:fs";
import { open, readdir, readlink, stat } from "node:fs/promises";
import { basename, join } from "node:path";
import { hasCode, messageOf, SluicegateError } from "../../base/errors.ts";
import { printable } from "../../base/printable.ts";

const MAX_ENTRIES = 10_000;
const MAX_KEPT_BYTES = 50_000_000;
const CHUNK_BYTES = 1 << 18;
const HASH_PREFIX = "sha256:";

/** Each file's hash, by its path within the folder. A link, a pipe or a device has a description in place of one. */
export type Hashes = ReadonlyMap<string, string>;

export interface Tree {
  readonly hashes: Hashes;
  /** The very bytes that were hashed, for the files that were kept. */
  readonly contents: ReadonlyMap<string, Buffer>;
  /** In hex: of a lone file, its own hash; of a folder, the hash of its listing. */
  readonly sha256: string;
  readonly isFolder: boolean;
}

export interface TreeOptions {
  /** Hash what a link to a file leads to. Hugging Face's cache is made of such links. */
  readonly followLinks?: boolean;
  /** The most bytes of this file to keep. A longer one is only hashed. */
  readonly keep?: (name: string) => number;
}

export interface Change {
  readonly name: string;
  readonly how: "added" | "removed" | "changed";
}

const hashFile = async (path: string, follow: boolean, keep: number): Promise<[string, Buffer?]> => {
  // Checked once it is open, so that a file swapped for a link or a pipe is neither followed nor waited on.
  const file = await open(path, constants.O_RDONLY | constants.O_NONBLOCK | (follow ? 0 : constants.O_NOFOLLOW));
  try {
    if (!(await file.stat()).isFile()) return ["not a file"];
    const digest = createHash("sha256");
    const buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    const kept: Buffer[] = [];
    let size = 0;
    for (;;) {
      const { bytesRead } = await file.read(buffer, 0, CHUNK_BYTES);
      if (bytesRead === 0) break;
      size += bytesRead;
      digest.update(buffer.subarray(0, bytesRead));
      if (size <= keep) kept.push(Buffer.from(buffer.subarray(0, bytesRead)));
    }
    const found = HASH_PREFIX + digest.digest("hex");
    return keep > 0 && size <= keep ? [found, Buffer.concat(kept)] : [found];
  } finally {
    await file.close();
  }
};

const walk = async (root: string, { followLinks = false, keep }: TreeOptions): Promise<Tree> => {
  const hashes = new Map<string, string>();
  const contents = new Map<string, Buffer>();
  let room = MAX_KEPT_BYTES;
  let entries = 0;
  const add = async (name: string, path: string, follow: boolean): Promise<void> => {
    const [found, bytes] = await hashFile(path, follow, Math.min(room, keep?.(name) ?? 0));
    hashes.set(name, found);
    if (bytes) contents.set(name, bytes);
    room -= bytes?.length ?? 0;
  };
  const visit = async (prefix: string): Promise<void> => {
    const listed = await readdir(join(root, prefix), { withFileTypes: true });
    entries += listed.length;
    if (entries > MAX_ENTRIES)
      throw new SluicegateError(
        "input/too-large",
        `${printable(root)} holds over 10,000 files`,
        "give the item's own folder",
      );
    for (const entry of listed.sort((a, b) => (a.name < b.name ? -1 : 1))) {
      const name = prefix + entry.name;
      const path = join(root, name);
      if (entry.isDirectory()) await visit(`${name}/`);
      else if (entry.isFile()) await add(name, path, false);
      else if (!entry.isSymbolicLink()) hashes.set(name, "not a file");
      else if (followLinks && (await stat(path).catch(() => undefined))?.isFile()) await add(name, path, true);
      else hashes.set(name, `a link to ${await readlink(path)}`);
    }
  };
  const isFolder = (await stat(root)).isDirectory();
  await (isFolder ? visit("") : add(basename(root), root, true));
  const lone = isFolder ? undefined : hashes.get(basename(root));
  const sha256 = lone?.startsWith(HASH_PREFIX)
    ? lone.slice(HASH_PREFIX.length)
    : hash("sha256", JSON.stringify([...hashes]));
  return { hashes, contents, sha256, isFolder };
};

/** Hashes a file, or every file in a folder, hidden ones included. Each is read once, in pieces. */
export const readTree = (root: string, options: TreeOptions = {}): Promise<Tree> =>
  walk(root, options).catch((cause: unknown) => {
    if (cause instanceof SluicegateError) throw cause;
    const why = hasCode(cause, "ENOENT") ? "there is no such file" : messageOf(cause);
    throw new SluicegateError("input/unreadable-file", printable(`cannot read ${root}: ${why}`), "check the path", {
      cause,
    });
  });

/** What a link leads to can change while the link stays the same, so no hash can answer for it. */
export const requirePlainFiles = ({ hashes }: Tree): void => {
  for (const [name, found] of hashes) {
    if (!found.startsWith(HASH_PREFIX))
      throw new SluicegateError(
        "input/wrong-format",
        printable(`${name} is ${found}`),
        "put the real file in its place",
      );
  }
  if (hashes.size === 0) throw new SluicegateError("input/missing-file", "the folder holds no files", "check the path");
};

export const changesBetween = (before: Hashes, now: Hashes): Change[] =>
  [...new Set([...before.keys(), ...now.keys()])].sort().flatMap((name): Change[] => {
    if (!before.has(name)) return [{ name, how: "added" }];
    if (!now.has(name)) return [{ name, how: "removed" }];
    return before.get(name) === now.get(name) && now.get(name)?.startsWith(HASH_PREFIX)
      ? []
      : [{ name, how: "changed" }];
  });

export const describeChanges = (changes: readonly Change[]): string => {
  const shown = changes.slice(0, 5).map(({ name, how }) => `${printable(name, 100)} ${how}`);
  return [...shown, ...(changes.length > shown.length ? [`${changes.length - shown.length} more`] : [])].join(", ");
};
