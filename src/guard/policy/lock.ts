import { hash } from "node:crypto";
import { existsSync, statSync } from "node:fs";
import { userInfo } from "node:os";
import { z } from "zod";
import { SluicegateError } from "../../base/errors.ts";
import { writeAtomically } from "../../base/files.ts";
import { printableJson } from "../../base/printable.ts";
import { stableJson } from "../../base/values.ts";
import { type Json, own } from "../../kernel/json.ts";
import { credentialMaskerFor, credentialsIn, maskerFor, redactorFor } from "../secrets/credentials.ts";
import type { Launch } from "./identity.ts";
import { lockFileIn } from "./lock-file.ts";
import { closed } from "./problems.ts";
import { readYaml } from "./yaml.ts";

/** One thing that a server tells the model about itself, under a name such as `tool read_file` or `instructions`. */
export interface Definition {
  readonly name: string;
  readonly content: Json;
}

// What was accepted, by name, for the next review's diff. Only the hashes decide anything.
const textsSchema = z.record(z.string(), z.string()).optional();

const serverSchema = closed({
  command: z.array(z.string()).optional(),
  url: z.string().optional(),
  version: z.string().optional(),
  acceptedBy: z.string(),
  acceptedAt: z.string(),
  // A server words a definition differently for different clients, so each has a list of accepted hashes.
  definitions: z.record(z.string(), z.array(z.string())),
  texts: textsSchema,
}).refine(
  ({ command, url }) => (command === undefined) !== (url === undefined),
  "this server needs a command or a url, and not both\npin it again",
);

const artifactSchema = closed({
  // From the lock's folder, with forward slashes.
  path: z.string(),
  version: z.string().optional(),
  source: z.string(),
  acceptedBy: z.string(),
  acceptedAt: z.string(),
  files: z.record(z.string(), z.string()),
  texts: textsSchema,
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
const MAX_LOCK_BYTES = 2_000_000;
// A gateway reads the whole lock whenever it changes, so texts are kept only while it stays small.
const MAX_TEXT_BYTES_EACH = 64_000;
const MAX_LOCK_BYTES_WITH_TEXTS = 500_000;

const lockSchema = closed({
  version: z.literal(1, "this lock was written by a newer Sluicegate\nupgrade Sluicegate"),
  servers: z.array(serverSchema),
  agents: z.array(agentSchema).optional(),
  skills: z.array(artifactSchema).optional(),
  models: z.array(artifactSchema).optional(),
});

export type PinnedServer = z.output<typeof serverSchema>;
export type PinnedAgent = z.output<typeof agentSchema>;
export type PinnedArtifact = z.output<typeof artifactSchema>;
export type ArtifactKind = "skill" | "model";
export type Lock = z.output<typeof lockSchema>;

export const hashOf = ({ content }: Definition): string => `sha256:${hash("sha256", stableJson(content))}`;

/** A server, or just its command. */
export type Known = Launch | readonly string[];

export const launchFrom = (server: Known): Launch => ("length" in server ? { command: server } : server);

export const launchOfPin = ({ command = [], url }: PinnedServer): Launch => (url === undefined ? { command } : { url });

const redactorOf = (server: Known, masker = maskerFor): ((text: string) => string) => {
  const launch = launchFrom(server);
  if ("command" in launch) return redactorFor(credentialsIn({}, launch.command), masker);
  const query = URL.canParse(launch.url) ? Object.fromEntries(new URL(launch.url).searchParams) : {};
  return redactorFor(credentialsIn(query, [launch.url]), masker);
};

/** A server is known by its command line or address. Credentials are left out: the lock is committed, and they get rotated. */
export const lockedAs = (server: Known): { command: string[] } | { url: string } => {
  const [launch, redact] = [launchFrom(server), redactorOf(server)];
  return "url" in launch ? { url: redact(launch.url) } : { command: launch.command.map(redact) };
};

const isSame = (pinned: PinnedServer, server: Known): boolean =>
  stableJson(launchOfPin(pinned)) === stableJson(lockedAs(server));

export const readLock = (project: string): Lock => {
  const file = lockFileIn(project);
  return existsSync(file) ? readYaml(file, lockSchema, "lock") : { version: 1, servers: [] };
};

/** It refuses to write a lock that could not be opened again, as that would stop every gateway. */
const writeLock = (project: string, lock: Lock): void => {
  const text = `${printableJson(lock, 2)}\n`;
  if (Buffer.byteLength(text) > MAX_LOCK_BYTES)
    throw new SluicegateError(
      "lock/too-large",
      "the lock would be larger than 2 MB",
      "pin a folder with fewer files, or sign it",
    );
  if (/(?<!\\)"__proto__"/.test(text))
    throw new SluicegateError("lock/invalid", '"__proto__" cannot be pinned as a name', "rename it");
  writeAtomically(lockFileIn(project), text);
};

const textsThatFit = (lock: Lock, texts: Iterable<readonly [string, string]>): Record<string, string> | undefined => {
  let room = Math.min(MAX_TEXT_BYTES_EACH, MAX_LOCK_BYTES_WITH_TEXTS - Buffer.byteLength(printableJson(lock, 2)));
  const kept = [...texts].filter((entry) => {
    const size = Buffer.byteLength(printableJson(entry));
    if (size > room) return false;
    room -= size;
    return true;
  });
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
};

/** A definition as lines that can be compared, less the credentials of the server that it came from. */
export const textOf = ({ content }: Definition, server: Known): string =>
  redactorOf(server, credentialMaskerFor)(JSON.stringify(JSON.parse(stableJson(content)), null, 1));

export const pinnedServer = (project: string, server: Known): PinnedServer | undefined =>
  readLock(project).servers.find((pinned) => isSame(pinned, server));

/** A server's pin as it is now. The lock is read again only when it has changed; deleting it unpins nothing. */
export const followPin = (project: string, server: Known): (() => PinnedServer | undefined) => {
  let seen: string | undefined;
  let pin: PinnedServer | undefined;
  return () => {
    const file = statSync(lockFileIn(project), { bigint: true, throwIfNoEntry: false });
    const state = `${file?.ino} ${file?.size} ${file?.ctimeNs}`;
    if (state !== seen) pin = pinnedServer(project, server) ?? pin;
    seen = state;
    return pin;
  };
};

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
export const pinServer = (project: string, server: Known, accepted: readonly Definition[], version?: string): void => {
  const hashes = new Map<string, string[]>();
  for (const definition of accepted) {
    hashes.set(definition.name, [...new Set([...(hashes.get(definition.name) ?? []), hashOf(definition)])].sort());
  }
  const definitions = Object.fromEntries([...hashes].sort(([a], [b]) => (a < b ? -1 : 1)));
  const lock = readLock(project);
  const index = lock.servers.findIndex((pinned) => isSame(pinned, server));
  const before = lock.servers[index];
  const sameVersion = version === undefined || version === before?.version;
  if (sameVersion && stableJson(before?.definitions) === stableJson(definitions)) return;
  const texts = textsThatFit(lock, new Map(accepted.map((each) => [each.name, textOf(each, server)])));
  lock.servers[index < 0 ? lock.servers.length : index] = {
    ...lockedAs(server),
    version,
    acceptedBy: currentUser(),
    acceptedAt: new Date().toISOString(),
    definitions,
    texts,
  };
  writeLock(project, lock);
};

export const pinnedArtifacts = (project: string, kind: ArtifactKind): readonly PinnedArtifact[] =>
  readLock(project)[`${kind}s`] ?? [];

/** Records that a person has accepted a skill or a model, in place of what was at that path before. */
export const recordArtifact = (
  project: string,
  kind: ArtifactKind,
  { files, texts = {}, ...about }: Omit<PinnedArtifact, "acceptedBy" | "acceptedAt">,
): void => {
  const lock = readLock(project);
  const pins = lock[`${kind}s`] ?? [];
  const index = pins.findIndex(({ path }) => path === about.path);
  pins[index < 0 ? pins.length : index] = {
    ...about,
    acceptedBy: currentUser(),
    acceptedAt: new Date().toISOString(),
    files,
    texts: textsThatFit(lock, Object.entries(texts)),
  };
  writeLock(project, { ...lock, [`${kind}s`]: pins });
};

/** An agent is known by the address of its card. */
export const pinnedAgent = (project: string, url: string): PinnedAgent | undefined =>
  readLock(project).agents?.find((agent) => agent.url === url);

/** Records that a person has accepted an agent's card, in place of any accepted before. */
export const recordAgent = (project: string, accepted: Omit<PinnedAgent, "acceptedBy" | "acceptedAt">): void => {
  if (Buffer.byteLength(JSON.stringify(accepted, null, 2)) > MAX_AGENT_BYTES) {
    throw new SluicegateError(
      "lock/too-large",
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
