import { parse } from "yaml";
import { z } from "zod";
import { SluicegateError } from "../../base/errors.ts";
import { printable } from "../../base/printable.ts";
import { SKILL_FILE } from "./provenance.ts";
import type { Tree } from "./tree.ts";

const MAX_FRONT_MATTER = 32_000;

const frontMatterSchema = z.object({
  name: z.string().min(1),
  description: z.string().min(1),
  "allowed-tools": z.union([z.string(), z.array(z.string())]).nullish(),
  metadata: z.object({ version: z.string() }).optional().catch(undefined),
});

/** What a skill's SKILL.md says. */
export interface Manifest {
  readonly name: string;
  readonly description: string;
  readonly version: string | undefined;
  /** Such as `Read` or `Bash(git status:*)`. */
  readonly allowedTools: readonly string[];
  readonly instructions: string;
}

/** Spaces and commas part the entries, except within brackets. An open bracket takes all the rest, and so grants nothing. */
const entriesIn = (declared: string): string[] => {
  const entries = [""];
  let depth = 0;
  for (const character of declared) {
    if (character === "(") depth++;
    if (character === ")") depth--;
    entries.push(depth === 0 && /[\s,]/.test(character) ? "" : `${entries.pop()}${character}`);
  }
  return entries.filter(Boolean);
};

/** The tree must have kept SKILL.md. An error quotes nothing from it, since a model may be shown the error. */
export const manifestOf = (root: string, { contents, isFolder }: Tree): Manifest => {
  const refuse = (problem: string, help: string): never => {
    throw new SluicegateError("input/wrong-format", `${printable(root)} is not a skill: ${problem}`, help);
  };
  const bytes = isFolder ? contents.get(SKILL_FILE) : undefined;
  if (!bytes) return refuse(`it has no ${SKILL_FILE}, or one that is too large`, "give the skill's own folder");
  const text = new TextDecoder().decode(bytes);
  const [whole = "", front = ""] =
    /^---[ \t]*\r?\n(.*?\n)---[ \t]*(?:\r?\n|$)/s.exec(text.slice(0, MAX_FRONT_MATTER)) ?? [];
  try {
    const read = frontMatterSchema.parse(parse(front, { logLevel: "error" }));
    return {
      name: read.name,
      description: read.description,
      version: read.metadata?.version,
      allowedTools: [read["allowed-tools"] ?? []].flat().flatMap(entriesIn),
      instructions: text.slice(whole.length),
    };
  } catch {
    return refuse(
      `the front matter of its ${SKILL_FILE} cannot be read`,
      "start it with YAML between --- lines, with text for name, description and any allowed-tools",
    );
  }
};
