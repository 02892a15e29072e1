import type { Acceptance } from "../../guard/policy/schema.ts";
import type { Recording } from "../replay.ts";
import { type Remedy, remedyFor } from "./fixes.ts";
import type { Harm } from "./harm.ts";
import type { PromptSource } from "./prompt.ts";
import { blastRadiusOf, likelihoodOf, type Score, storyOf } from "./risk.ts";
import { isEnforced, type Route, routesIn } from "./routes.ts";
import { BUILT_IN, type Workflow } from "./workflows.ts";

export interface AttackPath extends Remedy {
  /** It names the exit, so it stays the same when lines move or other servers come and go. */
  readonly id: string;
  readonly workflow: string;
  readonly server: string;
  readonly harm: Harm;
  readonly story: string;
  readonly tools: { readonly source: string; readonly asset?: string | undefined; readonly exit: string };
  readonly otherExits: readonly string[];
  readonly likelihood: Score;
  readonly blastRadius: Score;
  readonly risk: number;
  readonly status: "open" | "accepted";
  /** On an open path, this is an acceptance that has expired. */
  readonly acceptance: Acceptance | undefined;
  /** Under a policy: the policy's file, and a line for `replay` in which every call is allowed. */
  readonly policy: string | undefined;
  readonly conversation: Recording | undefined;
}

const idOf = ({ tool, harm }: Route, workflow: Workflow): string => {
  const { name, entry } = tool.provider;
  const needsServer = workflow.setup !== undefined && entry?.id !== BUILT_IN;
  const exit = isEnforced(tool) ? [...(needsServer ? [name] : []), tool.name] : [name];
  return [workflow.name, ...exit, harm].join("/").replace(/[^\p{L}\p{N}_./@-]+/gu, "_");
};

export const pathsIn = async (
  workflow: Workflow,
  accepted: readonly Acceptance[],
  now: Date,
  prompt?: PromptSource,
): Promise<AttackPath[]> =>
  (await routesIn(workflow, prompt)).map((route): AttackPath => {
    const { source, asset, tool, harm } = route;
    const id = idOf(route, workflow);
    const guardedBy = tool.provider.guarding?.source;
    const [acceptance] = [...accepted, ...(guardedBy?.policy.accepted ?? [])]
      .filter(({ path }) => path === id)
      .sort((a, b) => Date.parse(b.expires) - Date.parse(a.expires));
    const likelihood = likelihoodOf(route);
    const blastRadius = blastRadiusOf(route);
    return {
      id,
      workflow: workflow.name,
      server: tool.provider.name,
      harm,
      story: storyOf(route),
      tools: { source: source.name, asset: asset?.name, exit: tool.name },
      otherExits: route.others.map(({ name }) => name),
      likelihood,
      blastRadius,
      risk: likelihood.score * blastRadius.score,
      status: acceptance && Date.parse(acceptance.expires) > now.getTime() ? "accepted" : "open",
      acceptance,
      ...remedyFor(route, workflow),
      policy: guardedBy?.file,
      conversation: route.recording,
    };
  });

const HARMS: readonly Harm[] = ["leak", "run", "destroy", "change"];

/** Open ones first, by risk. Among equals each server has its turn, so the first few are different paths. */
export const ranked = (paths: readonly AttackPath[]): AttackPath[] => {
  const isAccepted = ({ status }: AttackPath): number => Number(status === "accepted");
  const byRisk = (a: AttackPath, b: AttackPath): number => isAccepted(a) - isAccepted(b) || b.risk - a.risk;
  const seen = new Map<string, number>();
  const turn = (key: string): number => seen.set(key, (seen.get(key) ?? 0) + 1).get(key) ?? 0;
  return paths
    .toSorted((a, b) => byRisk(a, b) || HARMS.indexOf(a.harm) - HARMS.indexOf(b.harm))
    .map((path) => ({ path, turn: turn(`${path.status} ${path.server}`) }))
    .sort((a, b) => byRisk(a.path, b.path) || a.turn - b.turn)
    .map(({ path }) => path);
};
