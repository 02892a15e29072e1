import {
  chmodSync,
  closeSync,
  constants,
  fchmodSync,
  fchownSync,
  fstatSync,
  fsyncSync,
  futimesSync,
  openSync,
  readSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname } from "node:path";
import { hasCode } from "../../../base/errors.ts";

const DRAFT = ".sluicegate-copy-";
const OWNER_WRITES = 0o200;

let chunk: Buffer | undefined;

/**
 * Works in a folder by names without a slash. A running command may swap any folder on the way for a link, but it cannot
 * change which folder this process is in. Node has no `openat`, so the working folder stands in for it.
 */
const inFolder = (folder: string, work: () => void): void => {
  const before = process.cwd();
  try {
    process.chdir(folder);
    if (process.cwd() !== folder) throw new Error(`${folder} was moved, or replaced by a link`);
    const { mode } = statSync(".");
    const isLocked = (mode & OWNER_WRITES) === 0;
    if (isLocked) chmodSync(".", mode | OWNER_WRITES);
    try {
      work();
    } finally {
      if (isLocked) chmodSync(".", mode);
    }
  } finally {
    process.chdir(before);
  }
};

const copyTo = (draft: string, source: number, durable: boolean): void => {
  const { mode, uid, gid, atimeMs, mtimeMs } = fstatSync(source);
  const target = openSync(draft, "wx", 0o600);
  try {
    chunk ??= Buffer.allocUnsafe(1 << 20);
    for (let length = readSync(source, chunk); length > 0; length = readSync(source, chunk))
      writeFileSync(target, chunk.subarray(0, length));
    if (process.getuid?.() === 0) fchownSync(target, uid, gid);
    fchmodSync(target, mode & 0o777);
    futimesSync(target, atimeMs / 1000, mtimeMs / 1000);
    if (durable) fsyncSync(target);
  } finally {
    closeSync(target);
  }
};

const replace = (name: string, durable: boolean): void => {
  const draft = `${DRAFT}${process.pid}`;
  const source = openSync(name, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    if (!fstatSync(source).isFile()) return;
    copyTo(draft, source, durable);
    renameSync(draft, name);
  } catch (error) {
    rmSync(draft, { force: true });
    throw error;
  } finally {
    closeSync(source);
  }
};

/** Each file is replaced in one step, so a crash leaves the old one or the whole new one. */
export const replaceByCopy = (paths: readonly string[], isDurable: (path: string) => boolean): void => {
  const byFolder = new Map<string, string[]>();
  for (const path of paths) {
    const others = byFolder.get(dirname(path));
    if (others) others.push(path);
    else byFolder.set(dirname(path), [path]);
  }
  for (const [folder, files] of byFolder)
    inFolder(folder, () => {
      for (const path of files) replace(basename(path), isDurable(path));
    });
};

const isRunning = (pid: number): boolean => {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return hasCode(error, "EPERM");
  }
};

/** Whether this is half a copy that a crash has left. */
export const isAbandonedDraft = (name: string): boolean => {
  const pid = name.startsWith(DRAFT) ? Number(name.slice(DRAFT.length)) : 0;
  return pid > 0 && (pid === process.pid || !isRunning(pid));
};

export const removeDraft = (path: string): void =>
  inFolder(dirname(path), () => rmSync(basename(path), { force: true }));
