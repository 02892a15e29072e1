import { basename, resolve } from "node:path";
import type { ClientSetup, ConfiguredServer, Place } from "../../doors/hooks/settings/setup.ts";
import type { Config } from "../../doors/mcp/serve/config.ts";
import { denyingOn, prefixed, prefixOf } from "../../doors/mcp/serve/server-policy.ts";
import type { CatalogEntry } from "../../guard/policy/catalog.ts";
import { redactorFor } from "../../guard/secrets/credentials.ts";
import { type Contract, NO_CONTRACT } from "../../kernel/contract.ts";
import { glob } from "../../kernel/pattern.ts";
import { type Legs, legsOf } from "./legs.ts";
import type { PolicyFile } from "./policy-file.ts";
import type { Reader } from "./reader.ts";

export const BUILT_IN = "built-in";
export const UNSANDBOXED = "project.unsandboxed";
/** Stands for whatever an unknown server offers. */
export const ANY_TOOL = "(any tool)";

export interface Guarding {
  readonly door: "hooks" | "gateway" | "library";
  /** Undefined if it cannot be read, which the audit reports as a problem. */
  readonly source: PolicyFile | undefined;
}

/** Where tools come from: an MCP server, a client's built-in tools, or the code of an agent. */
export interface Provider {
  readonly name: string;
  readonly place: Place;
  readonly entry: CatalogEntry | undefined;
  readonly guarding: Guarding | undefined;
}

export interface Tool {
  readonly name: string;
  readonly provider: Provider;
  readonly contract: Contract;
  readonly basis: "policy" | "catalog" | "unknown";
  readonly legs: Legs;
}

/** All the tools that can meet in one conversation. */
export interface Workflow {
  readonly name: string;
  readonly place: Place;
  readonly setup: ClientSetup | undefined;
  readonly tools: readonly Tool[];
}

export const nameOf = ({ name }: ConfiguredServer): string => redactorFor([])(name);

export const isDenied = (source: PolicyFile | undefined, name: string): boolean =>
  source?.policy.settings.deny.some((pattern) => glob(pattern, name)) === true;

export const toolsOf = (provider: Provider, names: Iterable<string>, catalog = provider.entry?.contracts): Tool[] => {
  const source = provider.guarding?.source;
  return [...new Set(names)]
    .filter((name) => !isDenied(source, name))
    .map((name): Tool => {
      const declared = source?.policy.contracts.get(name);
      const listed = catalog?.get(name);
      const contract = declared ?? listed ?? NO_CONTRACT;
      const basis = declared ? "policy" : listed ? "catalog" : "unknown";
      const isUnchecked = provider.entry === undefined && source?.policy.unchecked.includes(name);
      const its = isUnchecked ? { ...provider, guarding: undefined } : provider;
      return { name, provider: its, contract, basis, legs: legsOf(contract) };
    });
};

const namedIn = (source: PolicyFile | undefined): string[] => [
  ...(source?.policy.contracts.keys() ?? []),
  ...(source?.policy.grants.map(({ tool }) => tool) ?? []),
];

const builtInTools = (reader: Reader, place: Place, guarding: Guarding | undefined, sandboxed: boolean): Tool[] =>
  toolsOf(
    { name: BUILT_IN, place, entry: reader.builtIns, guarding },
    [...reader.builtIns.contracts.keys()].filter(
      (name) => name !== "agent.note" && (sandboxed || name !== "project.sandboxed"),
    ),
  );

const hooksOf = ({ hooks }: ClientSetup, reader: Reader, cwd: string): Guarding | undefined =>
  hooks && { door: "hooks", source: reader.policy(resolve(cwd, hooks.policy)) };

/** Behind both doors, a call has to pass both. Judging it by one can only find more paths. */
export const guardingOf = (
  server: ConfiguredServer,
  setup: ClientSetup,
  reader: Reader,
  cwd: string,
): Guarding | undefined => {
  const hooks = hooksOf(setup, reader, cwd);
  if (server.gatewayPolicy === undefined) return hooks;
  const source = reader.policy(resolve(cwd, server.gatewayPolicy));
  return hooks && hooks.source?.policy.settings.mode !== "observe" ? hooks : { door: "gateway", source };
};

export const clientWorkflow = (setup: ClientSetup, reader: Reader, cwd: string): Workflow => {
  const { client, files, hooks, sandbox } = setup;
  const place = hooks?.place ?? { file: files[0] ?? cwd, line: 1 };
  const providers = setup.servers
    .filter(({ disabled }) => !disabled)
    .map(
      (server): Provider => ({
        name: nameOf(server),
        place: server.place,
        entry: reader.entry(server.launch),
        guarding: guardingOf(server, setup, reader, cwd),
      }),
    );
  const taken = new Set(
    [reader.builtIns, ...providers.map(({ entry }) => entry)].flatMap((entry) => [...(entry?.contracts.keys() ?? [])]),
  );
  // A tool that the policy names and no known server has may be any unknown server's.
  const served = providers.flatMap((provider) =>
    toolsOf(
      provider,
      provider.entry?.contracts.keys() ?? [
        ...namedIn(provider.guarding?.source).filter((name) => !taken.has(name)),
        ANY_TOOL,
      ],
    ),
  );
  const own =
    client === "claude-desktop" || client === "unknown"
      ? []
      : builtInTools(reader, place, hooksOf(setup, reader, cwd), sandbox.enforced);
  return { name: client === "unknown" ? basename(place.file) : client, place, setup, tools: [...served, ...own] };
};

/** An agent built with the library. A policy that grants built-in tools is a coding agent's, so it has them all. */
export const policyWorkflow = (source: PolicyFile, reader: Reader): Workflow => {
  const name = basename(source.file);
  const place = source.placeOf("tools");
  const names = namedIn(source);
  const isBuiltIn = (tool: string): boolean => reader.builtIns.contracts.has(tool);
  const provider: Provider = { name: "tools", place, entry: undefined, guarding: { door: "library", source } };
  const own = names.some(isBuiltIn) ? builtInTools(reader, place, { door: "hooks", source }, true) : [];
  const declared = toolsOf(
    provider,
    [...names, ...source.policy.unchecked].filter((tool) => !isBuiltIn(tool)),
  );
  return { name, place, setup: undefined, tools: [...declared, ...own] };
};

/** The servers behind `serve`. They share each caller's conversation, and so does whatever else the policy names. */
export const servedWorkflow = (file: string, config: Config, written: PolicyFile, reader: Reader): Workflow => {
  const prefixes = Object.keys(config.servers).flatMap((name) => prefixOf(name, config) ?? []);
  const source = { ...written, policy: denyingOn(written.policy, prefixes) };
  const served = Object.entries(config.servers).flatMap(([name, { command = [], url }]) => {
    const prefix = prefixOf(name, config) ?? "";
    const entry = prefixed(reader.entry(url === undefined ? { command } : { url }), prefix);
    const named = namedIn(source).filter((tool) => tool.startsWith(prefix) && !reader.builtIns.contracts.has(tool));
    const provider: Provider = { name, place: { file, line: 1 }, entry, guarding: { door: "gateway", source } };
    return toolsOf(provider, [...named, ...(entry?.contracts.keys() ?? [prefix + ANY_TOOL])]);
  });
  const rest = policyWorkflow(source, reader);
  return {
    ...rest,
    tools: [...served, ...rest.tools.filter(({ name }) => !served.some((tool) => tool.name === name))],
  };
};
