import { fileURLToPath } from "node:url";
import { z } from "zod";
import type { Contract } from "../kernel/contract.ts";
import { identityOf, type Launch } from "./identity.ts";
import { compileContract, type Policy } from "./policy/policy.ts";
import { closed } from "./policy/problems.ts";
import { contractSchema } from "./policy/schema.ts";
import { readYaml } from "./policy/yaml.ts";

export interface CatalogEntry {
  readonly id: string;
  readonly name: string;
  /** For reports: what a stranger can write in its results, and what private data it reaches. */
  readonly words: { readonly untrusted?: string | undefined; readonly private?: string | undefined };
  readonly contracts: ReadonlyMap<string, Contract>;
}

const entrySchema = closed({
  name: z.string(),
  words: closed({ untrusted: z.string().optional(), private: z.string().optional() }),
  tools: z.record(z.string(), contractSchema),
});

export const catalogFile = (name: string): string => fileURLToPath(new URL(`../../catalog/${name}`, import.meta.url));

const load = (id: string, file: string): CatalogEntry => {
  const { tools, ...rest } = readYaml(catalogFile(file), entrySchema, "policy");
  const contracts = new Map(Object.entries(tools).map(([tool, contract]) => [tool, compileContract(contract)]));
  return { id, ...rest, contracts };
};

/** For each server's id, the identities that it goes by. */
export const catalogIndex = (): Record<string, string[]> =>
  readYaml(catalogFile("index.yaml"), z.record(z.string(), z.array(z.string())), "policy");

export const catalogServer = (id: string): CatalogEntry | undefined =>
  Object.hasOwn(catalogIndex(), id) ? load(id, `servers/${id}.yaml`) : undefined;

export const catalogEntryFor = (launch: Launch): CatalogEntry | undefined => {
  const { key } = identityOf(launch);
  const [id] = Object.entries(catalogIndex()).find(([, identities]) => identities.includes(key)) ?? [];
  return id === undefined ? undefined : catalogServer(id);
};

let loaded: CatalogEntry | undefined;

/** What a coding agent's own tools and its shell commands come down to. */
export const builtIns = (): CatalogEntry => {
  loaded ??= load("built-in", "built-in.yaml");
  return loaded;
};

/** The policy, with the catalog's contracts for this server wherever it is silent. */
export const withCatalog = (policy: Policy, launch: Launch): Policy => ({
  ...policy,
  contracts: new Map([...(catalogEntryFor(launch)?.contracts ?? []), ...policy.contracts]),
});
