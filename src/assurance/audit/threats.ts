import { distinct, groupBy } from "../collections.ts";
import { assetWords, sourceWords } from "./risk.ts";
import { ANY_TOOL, BUILT_IN, type Tool, UNSANDBOXED, type Workflow } from "./workflows.ts";

export interface Exposure {
  readonly what: string;
  /** The servers through which the agent meets it. */
  readonly through: readonly string[];
}

export interface ThreatModel {
  readonly assets: readonly Exposure[];
  readonly entryPoints: readonly Exposure[];
  readonly attackers: readonly string[];
}

const exposures = (pairs: readonly (readonly [what: string, through: string])[]): Exposure[] =>
  [...groupBy(distinct(pairs), ([what]) => what)].map(([what, all]) => ({ what, through: all.map(([, by]) => by) }));

export const threatModelOf = (workflows: readonly Workflow[]): ThreatModel => {
  const tools = workflows.flatMap((workflow) => workflow.tools);
  const servers = workflows.flatMap(({ setup }) => setup?.servers.filter(({ disabled }) => !disabled) ?? []);
  const skills = workflows.flatMap(({ setup }) => setup?.skills ?? []);
  const having = (leg: "private" | "untrusted", words: (tool: Tool) => string): [string, string][] =>
    tools.filter(({ legs }) => legs[leg]).map((tool) => [words(tool), tool.provider.name]);
  const attackers: [boolean, string][] = [
    [tools.some(({ legs }) => legs.untrusted), "a stranger who can write where the agent reads"],
    [servers.length > 0, "whoever publishes a server or its next version"],
    [skills.length > 0, "whoever wrote an installed skill"],
    [servers.some(({ plaintextTokens }) => plaintextTokens.length > 0), "anyone who can read a config file"],
  ];
  return {
    assets: exposures(having("private", assetWords)),
    entryPoints: exposures([
      ...having("untrusted", sourceWords),
      ...skills.map(({ name }) => ["a skill's instructions", name] as const),
    ]),
    attackers: attackers.flatMap(([applies, who]) => (applies ? [who] : [])),
  };
};

/** What no policy can hold, where it applies. */
export const notCoveredIn = (workflows: readonly Workflow[]): string[] => {
  if (workflows.length === 0) return [];
  const unsandboxed = workflows.filter(({ setup, tools }) =>
    tools.some(({ name, provider, contract }) =>
      provider.entry?.id === BUILT_IN
        ? name === UNSANDBOXED && !setup?.sandbox.enforced
        : name !== ANY_TOOL && contract.effect === "execute" && contract.audience !== "user",
    ),
  );
  const names = distinct(unsandboxed.map(({ name }) => name)).join(", ");
  return [
    `Code that runs outside a sandbox can do anything that you can${names && ` (${names})`}.`,
    "An image that a client shows in an answer can carry data out in its address.",
  ];
};
