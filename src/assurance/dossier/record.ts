import { existsSync, readFileSync } from "node:fs";
import { z } from "zod";
import { writeAtomically } from "../../base/files.ts";
import { printableJson } from "../../base/printable.ts";
import { closed } from "../../guard/policy/problems.ts";
import { readYaml } from "../../guard/policy/yaml.ts";
import type { Dossier } from "./dossier.ts";
import type { Basis } from "./evidence.ts";

// What the last dossier rested on. It is committed, so that CI can tell when the document no longer describes the agent.

const CHANGES: Record<keyof Basis, string> = {
  policy: "The policy has",
  lock: "The lock has",
  model: "The model has",
  tools: "The tools have",
  attacks: "The team's attacks have",
  tasks: "The tasks have",
  suite: "The lab's suite of attacks has",
  traffic: "The declared traffic has",
};

const recordSchema = closed({
  version: z.literal(1, "this was written by a newer Sluicegate\nupgrade Sluicegate"),
  basis: z.record(z.string(), z.string()),
  paths: z.array(z.string()),
});

export const recordFileFor = (deployment: string): string => `${deployment.replace(/\.(?:ya?ml|json)$/i, "")}.lock`;

const pathsIn = ({ audit, exits }: Dossier): string[] =>
  [
    ...new Set([
      ...audit.paths.map(({ id }) => id),
      ...exits.flatMap(({ open, acceptances }) => [...open, ...acceptances.map(({ path }) => path)]),
    ]),
  ].sort();

/** It holds no date, so a dossier that rests on the same things leaves the file as it is. Returns whether it wrote. */
export const keepRecord = (file: string, dossier: Dossier): boolean => {
  const text = `${printableJson({ version: 1, basis: dossier.basis, paths: pathsIn(dossier) }, 2)}\n`;
  if (existsSync(file) && readFileSync(file, "utf8") === text) return false;
  writeAtomically(file, text);
  return true;
};

export const driftFrom = (file: string, dossier: Dossier): string[] => {
  if (!existsSync(file)) return ["No dossier is on record. Write one with --out, and commit the lock that it leaves."];
  const { basis, paths } = readYaml(file, recordSchema, "lock");
  return [
    ...Object.entries(CHANGES).flatMap(([part, subject]) =>
      basis[part] === dossier.basis[part as keyof Basis] ? [] : [`${subject} changed since the dossier was written.`],
    ),
    ...pathsIn(dossier)
      .filter((path) => !paths.includes(path))
      .map((path) => `A new path is open: ${path}.`),
  ];
};
