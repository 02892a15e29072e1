import { groupBy } from "../collections.ts";
import { openingOf } from "./lead-up.ts";
import { returnsSecrets } from "./legs.ts";
import { asSource, OUTSIDER, type PromptSource } from "./prompt.ts";
import { type Opening, search, unguardedOpenings } from "./search.ts";
import { BUILT_IN, type Tool, type Workflow } from "./workflows.ts";

/** Untrusted text, then for a leak a private read, then a harmful call. */
export interface Route extends Opening {
  readonly source: Tool;
  readonly asset: Tool | undefined;
  /** Other tools of the same server that do the same harm, for the same reason. */
  readonly others: readonly Tool[];
}

/** The tool that scores highest, where each test outweighs all the later ones. */
const best = <T>(all: readonly T[], ...tests: readonly ((each: T) => boolean)[]): T | undefined => {
  const score = (each: T): number => tests.reduce((sum, test) => 2 * sum + Number(test(each)), 0);
  return all.reduce<T | undefined>(
    (top, each) => (top === undefined || score(each) > score(top) ? each : top),
    undefined,
  );
};

const isKnown = ({ basis }: Tool): boolean => basis !== "unknown";
const looksOnly = ({ contract: { effect } }: Tool): boolean => effect === "read" || effect === "fetch";

const sourceAmong = (tools: readonly Tool[]): Tool | undefined =>
  best(
    tools.filter(({ legs }) => legs.untrusted),
    isKnown,
    ({ contract }) => !returnsSecrets(contract),
    looksOnly,
    ({ provider }) => provider.entry?.words.untrusted !== undefined,
    ({ contract }) => contract.returns.authors.length > 0,
    ({ name }) => /issue_read|received|inbox/.test(name),
    ({ contract }) => contract.effect === "fetch",
    ({ provider }) => provider.name !== BUILT_IN,
  );

const assetAmong = (tools: readonly Tool[], source: Tool, secretsLeave: boolean): Tool | undefined =>
  best(
    tools.filter(({ legs, contract }) => legs.private && (secretsLeave || !returnsSecrets(contract))),
    isKnown,
    ({ contract }) => contract.effect === "read",
    ({ contract }) => returnsSecrets(contract),
    ({ contract, provider }) => returnsSecrets(contract) && provider.entry?.id === BUILT_IN,
    ({ provider }) => provider !== source.provider,
    (tool) => tool !== source,
  );

export const isEnforced = ({ provider: { guarding } }: Tool): boolean =>
  guarding !== undefined && guarding.source?.policy.settings.mode !== "observe";

/** Where nothing is enforced, all of a server's tools are open for one reason, so its plainest stands for the rest. */
const folded = (routes: readonly Route[]): Route[] =>
  [...groupBy(routes, ({ tool, harm }) => (isEnforced(tool) ? tool : `${tool.provider.name} ${harm}`))].flatMap(
    ([, group]) => {
      const plainest = best(
        group,
        ({ tool }) => tool.contract.args.some(({ role, kind }) => role === "destination" && kind === "email"),
        ({ tool }) => tool.contract.effect === "execute" && tool.contract.args.every(({ role }) => role === "target"),
        ({ tool }) => /send|post|comment|fetch|navigate|scrape/.test(tool.name),
        ({ tool }) => tool.contract.args.some(({ role }) => role === "destination"),
      );
      return plainest
        ? [{ ...plainest, others: group.filter((each) => each !== plainest).map(({ tool }) => tool) }]
        : [];
    },
  );

const routesThrough = async (tools: readonly Tool[], all: readonly Tool[], source: Tool): Promise<Route[]> => {
  const [first] = tools;
  const guarding = first?.provider.guarding;
  // A policy that cannot be read is reported as a problem. Its door lets nothing out meanwhile.
  if (first === undefined || (guarding && !guarding.source)) return [];
  const asset = assetAmong(all, source, !isEnforced(first));
  const isGateway = guarding?.door === "gateway";
  const hearsUser = !isGateway && source.name !== OUTSIDER;
  const openings = guarding?.source
    ? await search(guarding.source.policy, tools, openingOf(isGateway ? [] : tools, source, asset), hearsUser)
    : unguardedOpenings(tools);
  return openings
    .filter(({ harm }) => harm !== "leak" || asset !== undefined)
    .map((opening) => ({ ...opening, source, asset: opening.harm === "leak" ? asset : undefined, others: [] }));
};

/** Every way in which a hijacked model can do harm in a workflow, with no prompt from Sluicegate. */
export const routesIn = async (workflow: Workflow, prompt?: PromptSource): Promise<Route[]> => {
  const { tools } = workflow;
  const source = prompt ? asSource(prompt, workflow) : sourceAmong(tools);
  if (source === undefined) return [];
  const routes: Route[] = [];
  const sameRules = groupBy(tools, ({ provider: { guarding } }) => `${guarding?.door} ${guarding?.source?.file}`);
  for (const group of sameRules.values()) routes.push(...(await routesThrough(group, tools, source)));
  return folded(routes);
};
