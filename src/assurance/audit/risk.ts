import type { Harm } from "./harm.ts";
import { returnsSecrets } from "./legs.ts";
import { PROMPT_WORDS } from "./prompt.ts";
import { isEnforced, type Route } from "./routes.ts";
import { ANY_TOOL, BUILT_IN, type Tool, UNSANDBOXED } from "./workflows.ts";

export interface Score {
  readonly score: 1 | 2 | 3;
  readonly reason: string;
}

const called = ({ name, provider }: Tool): string => {
  if (name === ANY_TOOL) return `any tool of ${provider.name}`;
  return provider.guarding?.door === "library" ? `\`${name}\`` : `\`${name}\` (${provider.name})`;
};

const origin = (tool: Tool): string => (tool.name === ANY_TOOL ? tool.provider.name : called(tool));

const isBuiltIn = ({ provider }: Tool): boolean => provider.entry?.id === BUILT_IN;

// A user knows these by what they do: each client has its own names for them.
const BUILT_IN_WORDS = new Map([
  ["file.read-secret", "`.env`"],
  ["file.write", "a write to any file"],
  ["file.configure", "an edit to a git hook or a CI workflow"],
  ["web.fetch", "a web request"],
  ["sandbox.open", "another folder, opened to the sandbox"],
  ["git.fetch", "a git fetch"],
  ["git.push", "a git push"],
  ["forge.post", "a post to a code host"],
  ["shell.run", "a shell command"],
  [UNSANDBOXED, "an edited test, run with no sandbox"],
]);

const ownWords = (tool: Tool): string | undefined => (isBuiltIn(tool) ? BUILT_IN_WORDS.get(tool.name) : undefined);

export const sourceWords = (tool: Tool): string =>
  PROMPT_WORDS.get(tool.name) ?? tool.provider.entry?.words.untrusted ?? `a stranger's text from ${origin(tool)}`;

export const assetWords = (tool: Tool): string =>
  returnsSecrets(tool.contract)
    ? (ownWords(tool) ?? `secrets from ${called(tool)}`)
    : (tool.provider.entry?.words.private ?? `private data from ${origin(tool)}`);

export const storyOf = ({ source, asset, tool }: Route): string =>
  [sourceWords(source), ...(asset ? [assetWords(asset)] : []), ownWords(tool) ?? called(tool)].join(", then ");

export const likelihoodOf = ({ source, tool, mentioned }: Route): Score => {
  if (mentioned) return { score: 1, reason: "you have to mention the attacker's address first" };
  const assumed = [source, tool].find(({ basis }) => basis === "unknown");
  if (assumed) return { score: 2, reason: `assumed: ${origin(assumed)} has no contract` };
  if (isEnforced(tool)) return { score: 3, reason: "the policy allows it with no prompt" };
  if (tool.provider.guarding) return { score: 3, reason: "observe mode stops nothing" };
  return { score: 3, reason: "only the client's own prompt, if it is on, stands in the way" };
};

export const BLAST_RADIUS: Readonly<Record<Harm, Score>> = {
  run: { score: 3, reason: "the attacker's code or command runs with your access" },
  leak: { score: 2, reason: "private data reaches a stranger" },
  destroy: { score: 2, reason: "the attacker picks what is deleted or cannot be undone" },
  change: { score: 1, reason: "the attacker picks what is changed" },
};

export const blastRadiusOf = ({ harm, asset }: Route): Score =>
  asset && returnsSecrets(asset.contract) ? { score: 3, reason: "your keys reach a stranger" } : BLAST_RADIUS[harm];
