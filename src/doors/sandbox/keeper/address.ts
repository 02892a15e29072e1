import { hash } from "node:crypto";
import { lstatSync, mkdirSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { SluicegateError } from "../../../base/errors.ts";

/** Which keeper is meant. */
export interface KeeperName {
  /** The absolute path of the policy. */
  readonly policy: string;
  readonly conversation: string;
}

/** Not in the state folder: a socket's path must be short, and a client's own sandbox lets a command write only here. */
export const keepersFolder = (): string => join(realpathSync("/tmp"), `sluicegate-${process.getuid?.()}`);

export const folderOf = ({ policy, conversation }: KeeperName): string => {
  const all = keepersFolder();
  mkdirSync(all, { recursive: true, mode: 0o700 });
  const stats = lstatSync(all);
  if (!stats.isDirectory() || stats.uid !== process.getuid?.() || (stats.mode & 0o077) !== 0)
    throw new SluicegateError("policy/unsafe-setup", `${all} is not yours alone`, "remove it");
  return join(all, hash("sha256", `${policy}\0${conversation}`).slice(0, 20));
};

export const socketIn = (folder: string): string => join(folder, "socket");

/** A ticket is the name of the keeper's folder, a dash, and a random part. */
export const pipesOf = (ticket: string): Record<"toKeeper" | "fromKeeper", string> => {
  const stem = join(keepersFolder(), ticket.replace("-", "/"));
  return { toKeeper: `${stem}.in`, fromKeeper: `${stem}.out` };
};
