import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { type Json, own } from "../kernel/json.ts";
import { writeAtomically } from "./files.ts";
import { closed } from "./policy/problems.ts";
import { readYaml } from "./policy/yaml.ts";
import { credentialsIn, redactorFor } from "./secrets.ts";
import { stableJson } from "./values.ts";

/** One thing that a server tells the model about itself, under a name such as `tool read_file` or `instructions`. */
export interface Definition {
  readonly name: string;
  readonly content: Json;
}

const serverSchema = closed({
  command: z.array(z.string()),
  acceptedBy: z.string(),
  acceptedAt: z.string(),
  // A server words a definition differently for different clients, so each has a list of accepted hashes.
  definitions: z.record(z.string(), z.array(z.string())),
});

const lockSchema = closed({
  version: z.literal(1, "this lock was written by a newer Sluicegate\nupgrade Sluicegate"),
  servers: z.array(serverSchema),
});

export type PinnedServer = z.output<typeof serverSchema>;
type Lock = z.output<typeof lockSchema>;

export const lockFileIn = (project: string): string => join(project, "sluicegate.lock");

export const hashOf = ({ content }: Definition): string => `sha256:${hash("sha256", stableJson(content))}`;

/** A server is known by its command line. Credentials are left out: the lock is committed, and they get rotated. */
const identityOf = (command: readonly string[]): string[] => command.map(redactorFor(credentialsIn({}, command)));

const isSame = (server: PinnedServer, command: readonly string[]): boolean =>
  stableJson(server.command) === stableJson(identityOf(command));

const readLock = (project: string): Lock => {
  const file = lockFileIn(project);
  return existsSync(file) ? readYaml(file, lockSchema, "lock") : { version: 1, servers: [] };
};

export const pinnedServer = (project: string, command: readonly string[]): PinnedServer | undefined =>
  readLock(project).servers.find((server) => isSame(server, command));

export type PinStatus = "pinned" | "changed" | "new";

export const pinStatus = (server: PinnedServer | undefined, definition: Definition): PinStatus => {
  const accepted = own(server?.definitions, definition.name);
  if (accepted === undefined) return "new";
  return accepted.includes(hashOf(definition)) ? "pinned" : "changed";
};

const currentUser = (): string => {
  try {
    return userInfo().username;
  } catch {
    return "unknown"; // A container's user may have no name.
  }
};

/** Records that a person has accepted these definitions, in place of any accepted before. */
export const pinServer = (project: string, command: readonly string[], accepted: readonly Definition[]): void => {
  const hashes = new Map<string, string[]>();
  for (const definition of accepted) {
    hashes.set(definition.name, [...new Set([...(hashes.get(definition.name) ?? []), hashOf(definition)])].sort());
  }
  const definitions = Object.fromEntries([...hashes].sort(([a], [b]) => (a < b ? -1 : 1)));
  const lock = readLock(project);
  const index = lock.servers.findIndex((server) => isSame(server, command));
  if (stableJson(lock.servers[index]?.definitions) === stableJson(definitions)) return;
  lock.servers[index < 0 ? lock.servers.length : index] = {
    command: identityOf(command),
    acceptedBy: currentUser(),
    acceptedAt: new Date().toISOString(),
    definitions,
  };
  writeAtomically(lockFileIn(project), `${JSON.stringify(lock, null, 2)}\n`);
};
