import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { SluicegateError } from "../../base/errors.ts";
import { printable } from "../../base/printable.ts";
import { loadPolicy } from "../../guard/policy/policy.ts";
import { manifestOf } from "../../guard/supply/manifest.ts";
import { provenanceOfTree, readArtifact, rootOf, SKILL_FILE } from "../../guard/supply/provenance.ts";
import { SIGNATURE_FILE } from "../../guard/supply/signature.ts";
import { requirePlainFiles } from "../../guard/supply/tree.ts";
import type { ToolMap } from "./grants.ts";
import { Skill } from "./skill.ts";

export interface SkillOptions {
  /** The policy file. It gives the lock, the publishers and the sandbox. */
  readonly policy: string;
  readonly tools?: ToolMap | undefined;
}

export interface Shelf {
  readonly skills: readonly Skill[];
  /** For a person, not a model: a folder's name and an error's file names are a stranger's words. */
  readonly refused: readonly { readonly folder: string; readonly error: SluicegateError }[];
}

/** Reads a skill once, and verifies what it read. Throws if that differs from its pin or its publisher's signature. */
export const loadSkill = async (path: string, { policy: file, tools = {} }: SkillOptions): Promise<Skill> => {
  const policy = loadPolicy(file);
  const folder = rootOf(path, "skill");
  const tree = await readArtifact(folder, "skill", () => Number.POSITIVE_INFINITY);
  const provenance = await provenanceOfTree(folder, "skill", tree, policy);
  if (provenance.state === "changed" || provenance.state === "bad-signature") {
    const problem = `${printable(folder)} is withheld; ${provenance.detail}`;
    throw new SluicegateError("withheld/not-pinned", problem, "restore it, or review it with `sluicegate pin --skill`");
  }
  requirePlainFiles(tree);
  if (tree.contents.size < tree.hashes.size)
    throw new SluicegateError(
      "input/too-large",
      `${printable(folder)} is larger than 50 MB`,
      "keep large data outside the skill",
    );
  // A signature does not cover its own file.
  const files = new Map([...tree.contents].filter(([name]) => name !== SIGNATURE_FILE));
  const manifest = manifestOf(folder, tree);
  return new Skill({ folder, provenance, manifest, files, policy, policyFile: resolve(file), tools });
};

/** Loads each skill directly under a folder. One that is refused does not stop the others. */
export const loadSkills = async (parent: string, options: SkillOptions): Promise<Shelf> => {
  if (!existsSync(parent))
    throw new SluicegateError("input/missing-file", `there is no ${printable(parent)}`, "check the path");
  const skills: Skill[] = [];
  const refused: Shelf["refused"][number][] = [];
  for (const name of readdirSync(parent).sort()) {
    const folder = resolve(parent, name);
    if (!existsSync(join(folder, SKILL_FILE))) continue;
    try {
      skills.push(await loadSkill(folder, options));
    } catch (error) {
      if (!(error instanceof SluicegateError) || error.code === "policy" || error.code === "lock") throw error;
      refused.push({ folder, error });
    }
  }
  return { skills, refused };
};
