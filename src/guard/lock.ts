import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { userInfo } from "node:os";
import { join } from "node:path";
import { z } from "zod";
import { type Json, own } from "../kernel/json.ts";
import { SluicegateError } from "./errors.ts";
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

// Any one of the lists will do, and all that is in it is needed.
const alternativesSchema = z.array(z.array(closed({ scheme: z.string(), scopes: z.array(z.string()) })));

const agentSchema = closed({
  url: z.string(),
  acceptedBy: z.string(),
  acceptedAt: z.string(),
  hash: z.string(),
  keys: z.array(z.record(z.string(), z.string())),
  addresses: z.array(closed({ url: z.string(), binding: z.string(), version: z.string(), tenant: z.string() })),
  schemes: z.array(closed({ name: z.string(), settings: z.record(z.string(), z.string()) })),
  requires: alternativesSchema,
  skills: z.array(closed({ id: z.string(), requires: alternativesSchema })),
});

// A stranger's card must not make the lock too large to open.
const MAX_AGENT_BYTES = 64_000;

const lockSchema = closed({
  version: z.literal(1, "this lock was written by a newer Sluicegate\nupgrade Sluicegate"),
  servers: z.array(serverSchema),
  agents: z.array(agentSchema).optional(),
});

export type PinnedServer = z.output<typeof serverSchema>;
export type PinnedAgent = z.output<typeof agentSchema>;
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

const writeLock = (project: string, lock: Lock): void =>
  writeAtomically(lockFileIn(project), `${JSON.stringify(lock, null, 2)}\n`);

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
  writeLock(project, lock);
};

/** An agent is known by the address of its card. */
export const pinnedAgent = (project: string, url: string): PinnedAgent | undefined =>
  readLock(project).agents?.find((agent) => agent.url === url);

/** Records that a person has accepted an agent's card, in place of any accepted before. */
export const recordAgent = (project: string, accepted: Omit<PinnedAgent, "acceptedBy" | "acceptedAt">): void => {
  if (Buffer.byteLength(JSON.stringify(accepted, null, 2)) > MAX_AGENT_BYTES) {
    throw new SluicegateError(
      "lock",
      "this card has too many addresses, schemes or scopes to pin",
      "ask its owner for a smaller one",
    );
  }
  const lock = readLock(project);
  const agents = lock.agents ?? [];
  const index = agents.findIndex(({ url }) => url === accepted.url);
  const before = agents[index];
  if (before && stableJson(before) === stableJson({ ...before, ...accepted })) return;
  const { url, ...terms } = accepted;
  agents[index < 0 ? agents.length : index] = {
    url,
    acceptedBy: currentUser(),
    acceptedAt: new Date().toISOString(),
    ...terms,
  };
  writeLock(project, { ...lock, agents });
};
