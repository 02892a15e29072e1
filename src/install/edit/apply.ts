import { randomUUID } from "node:crypto";
import {
  accessSync,
  chmodSync,
  chownSync,
  constants,
  existsSync,
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  realpathSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname, resolve } from "node:path";
import { messageOf, SluicegateError } from "../../base/errors.ts";
import type { Edit } from "./plan.ts";
import { dropReceipt, receiptFor, writeReceipt } from "./receipts.ts";

const isLink = (path: string): boolean => lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true;

/** Where a write to `file` lands, also through a link to a file that is not there yet. */
export const targetOf = (file: string): string => {
  if (existsSync(file)) return realpathSync(file);
  return isLink(file) ? targetOf(resolve(realpathSync(dirname(file)), readlinkSync(file))) : file;
};

const write = (file: string, text: string): void => {
  const target = targetOf(file);
  const old = statSync(target, { throwIfNoEntry: false });
  const draft = `${target}.${randomUUID()}.tmp`;
  // A rename would go through where the user has made the file read-only.
  if (old) accessSync(target, constants.W_OK);
  mkdirSync(dirname(target), { recursive: true });
  try {
    // The draft may hold secrets, so it is never more open than the file.
    writeFileSync(draft, text, { mode: old?.mode, flag: "wx", flush: true });
    if (old && process.getuid?.() === 0) chownSync(draft, old.uid, old.gid);
    if (old) chmodSync(draft, old.mode);
    renameSync(draft, target);
  } finally {
    rmSync(draft, { force: true });
  }
};

const erase = (file: string): void => {
  rmSync(targetOf(file));
  if (!isLink(dirname(file)) && readdirSync(dirname(file)).length === 0) rmdirSync(dirname(file));
};

export const applyEdits = (edits: readonly Edit[], stateFolder: string): void => {
  // A client may have saved its settings while the user read the diff.
  for (const { file, before } of edits) {
    if ((existsSync(file) ? readFileSync(file, "utf8") : undefined) !== before)
      throw new SluicegateError(
        "input/file-changed",
        `${file} changed meanwhile, so nothing was written`,
        "run the command again",
      );
  }
  for (const { file, before, after, undone } of edits) {
    try {
      if (undone !== undefined) writeReceipt(receiptFor(stateFolder, file, after ?? ""), undone, before ?? "");
      if (after === undefined) erase(file);
      else write(file, after);
      if (before !== undefined) dropReceipt(receiptFor(stateFolder, file, before));
    } catch (cause) {
      const help = "make it writable, then run the command again; files listed before it are done";
      throw new SluicegateError("input/cannot-write", `cannot change ${file}: ${messageOf(cause)}`, help, { cause });
    }
  }
};
