import { existsSync, readFileSync } from "node:fs";
import { z } from "zod";
import { writeAtomically } from "../../base/files.ts";
import { printableJson } from "../../base/printable.ts";
import { closed } from "../../guard/policy/problems.ts";
import { readYaml } from "../../guard/policy/yaml.ts";
import { distinct } from "../collections.ts";
import type { Basis, Evidence, Terms } from "./evidence.ts";

// What the last dossier rested on. It is committed, so that CI can tell when the document no longer describes the agent.

const BASIS: Record<keyof Basis, string> = {
  policy: "The policy has",
  lock: "The lock has",
  model: "The model has",
  tools: "The tools or the door have",
  input: "The declared input has",
  attacks: "The team's attacks have",
  tasks: "The tasks have",
  suite: "The lab's suite of attacks has",
  traffic: "The declared traffic has",
};
const TERMS: Record<keyof Terms, string> = {
  risk: "The cost, the tolerance or the acceptance of the risk has",
  accepted: "The accepted paths have",
  results: "The saved results have",
  answers: "Other declared answers have",
};

const revision = {
  basis: z.record(z.string(), z.string().optional()),
  terms: z.record(z.string(), z.string()).optional(),
  paths: z.array(z.string()),
  /** It was written with `--sign`. The signature itself is beside the document, and is not checked here. */
  signed: z.boolean().default(false),
};
const recordSchema = closed({
  version: z.literal(1, "this was written by a newer Sluicegate\nupgrade Sluicegate"),
  ...revision,
  /** The earlier revision that this one is compared with. */
  since: closed(revision).optional(),
});
type Revision = z.output<z.ZodObject<typeof revision>>;
type Recorded = z.output<typeof recordSchema>;
type Described = Pick<Evidence, "basis" | "terms" | "audit" | "exits">;

export interface History {
  /** Whether the record already holds this very revision. */
  readonly recorded: "no" | "unsigned" | "signed";
  /** The last earlier revision that was signed, or failing that, the last one. */
  readonly since: { readonly signed: boolean; readonly changes: readonly string[] } | undefined;
}

export const recordFileFor = (deployment: string): string => `${deployment.replace(/\.(?:ya?ml|json)$/i, "")}.lock`;

const readRecord = (file: string): Recorded | undefined =>
  existsSync(file) ? readYaml(file, recordSchema, "lock") : undefined;

const pathsIn = ({ audit, exits }: Described): string[] =>
  distinct([
    ...audit.paths.map(({ id }) => id),
    ...exits.flatMap(({ open, acceptances }) => [...open, ...acceptances.map(({ path }) => path)]),
  ]).sort();

const changed = <Parts extends object>(
  subjects: Record<keyof Parts & string, string>,
  then: Revision["basis"],
  now: Parts,
): string[] =>
  Object.entries<string>(subjects).flatMap(([part, subject]) =>
    then[part] === now[part as keyof Parts] ? [] : `${subject} changed.`,
  );

/** The changes that make a document untrue of the agent. */
const driftSince = ({ basis, paths }: Revision, now: Described): string[] => [
  ...changed(BASIS, basis, now.basis),
  ...pathsIn(now).flatMap((path) => (paths.includes(path) ? [] : `A new path is open: ${path}.`)),
];

const changesSince = (then: Revision, now: Described): string[] => [
  ...driftSince(then, now),
  ...(then.terms
    ? changed(TERMS, then.terms, now.terms)
    : ["Its record is too old to compare the tolerance, the acceptances or other answers."]),
  ...then.paths.flatMap((path) => (pathsIn(now).includes(path) ? [] : `A path is no longer open: ${path}.`)),
];

/** Neither writing a revision again nor an unsigned draft replaces the signed revision that it is compared with. */
const placeIn = (record: Recorded | undefined, now: Described): { same?: Revision; since?: Revision | undefined } => {
  if (record === undefined) return {};
  const { version: _version, since, ...last } = record;
  if (changesSince(last, now).length === 0) return { same: last, since };
  return { since: !last.signed && since?.signed ? since : last };
};

export const historyOf = (file: string, now: Described): History => {
  const { same, since } = placeIn(readRecord(file), now);
  return {
    recorded: same ? (same.signed ? "signed" : "unsigned") : "no",
    since: since && { signed: since.signed, changes: changesSince(since, now) },
  };
};

/** It holds no date, so a dossier that rests on the same things leaves the file as it is. Returns whether it wrote. */
export const keepRecord = (file: string, now: Described, isSigning: boolean): boolean => {
  const { same, since } = placeIn(readRecord(file), now);
  const signed = isSigning || same?.signed === true;
  const record: Recorded = {
    version: 1,
    basis: { ...now.basis },
    terms: now.terms,
    paths: pathsIn(now),
    signed,
    since,
  };
  const text = `${printableJson(record, 2)}\n`;
  if (existsSync(file) && readFileSync(file, "utf8") === text) return false;
  writeAtomically(file, text);
  return true;
};

export const driftFrom = (file: string, now: Described): string[] => {
  const record = readRecord(file);
  return record
    ? driftSince(record, now)
    : ["No dossier is on record. Write one with --out, and commit the lock that it leaves."];
};
