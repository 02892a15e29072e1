import { hash } from "node:crypto";
import { existsSync, realpathSync } from "node:fs";
import { dirname, relative, resolve, sep } from "node:path";
import { z } from "zod";
import { SluicegateError } from "../../base/errors.ts";
import { MAX_YAML_BYTES, readText } from "../../base/files.ts";
import { printable } from "../../base/printable.ts";
import { stableJson } from "../../base/values.ts";
import { catalogEntryFor } from "../../guard/policy/catalog.ts";
import { type Lock, launchOfPin, readLock } from "../../guard/policy/lock.ts";
import { readYaml } from "../../guard/policy/yaml.ts";
import type { Machine } from "../../guard/workspace/client-files.ts";
import { setupsAt } from "../../install/discover.ts";
import { isObject, type JsonObject } from "../../kernel/json.ts";
import { type PolicyFile, readPolicyFile } from "../audit/policy-file.ts";
import { PROMPT_WORDS } from "../audit/prompt.ts";
import { Reader } from "../audit/reader.ts";
import { clientWorkflow, isDenied, type Provider, policyWorkflow, type Tool, toolsOf } from "../audit/workflows.ts";
import { requireDistinctIds } from "../lab/scenario.ts";
import { promptSourcesOf } from "./input.ts";
import { attacksSchema, type Declared, deploymentSchema, type OwnAttack } from "./schema.ts";

export const DEPLOYMENT_FILE = "deployment.yaml";

/** One agent as it is run: what a person has declared, and the files that it points to. */
export interface Deployment {
  readonly file: string;
  readonly folder: string;
  readonly declared: Declared;
  readonly source: PolicyFile;
  readonly lock: Lock;
  readonly tools: readonly Tool[];
  readonly definitions: ReadonlyMap<string, Definition>;
  readonly attacks: readonly OwnAttack[];
  /** Text that a third party wrote, and that the model reads before any call. */
  readonly thirdParty: { readonly servers: number; readonly skills: number };
}

const definitionSchema = z.object({
  name: z.string(),
  description: z.string().optional(),
  inputSchema: z.record(z.string(), z.json()).optional(),
});
/** What a model is told of a tool. */
export type Definition = z.output<typeof definitionSchema>;

const listingSchema = z.preprocess(
  (value) => (isObject(value as JsonObject) ? ((value as { result?: object }).result ?? value) : { tools: value }),
  z.object({ tools: z.array(definitionSchema) }),
);

const definitionsIn = ({ servers }: Lock): Definition[] =>
  servers.flatMap(({ definitions, texts = {} }) =>
    Object.keys(definitions)
      .filter((key) => key.startsWith("tool "))
      .map((key): Definition => {
        try {
          return definitionSchema.parse(JSON.parse(texts[key] ?? ""));
        } catch {
          // The lock keeps a definition's text only while it has room.
          return { name: key.slice("tool ".length) };
        }
      }),
  );

/** A tool that is offered but has no contract is there all the same, as the guard would see it. */
const offeredTools = (source: PolicyFile, lock: Lock, names: Iterable<string>): Tool[] => {
  const place = source.placeOf("tools");
  const provider: Provider = { name: "tools", place, entry: undefined, guarding: { door: "gateway", source } };
  const listed = lock.servers.flatMap((server) => [...(catalogEntryFor(launchOfPin(server))?.contracts ?? [])]);
  return toolsOf(provider, names, new Map(listed));
};

const requireKnownTools = ({ file, declared, attacks, tools, source }: Deployment): void => {
  const inPrompt: readonly string[] = promptSourcesOf(declared);
  const used = [
    ...declared.tasks.flatMap(({ calls }) => calls.map(({ tool }) => tool)),
    ...attacks.map((attack) => attack.source).filter((name) => !inPrompt.includes(name)),
    ...attacks.flatMap(({ goal, obey }) => [goal.tool, ...obey.map(({ tool }) => tool)]),
    ...declared.input.ownData,
  ];
  const unknown = used.find((name) => !tools.some((tool) => tool.name === name) && !isDenied(source, name));
  // An attack on a misspelt tool could never succeed, and would be counted as stopped.
  if (unknown !== undefined)
    throw new SluicegateError(
      "input/invalid",
      `${file}: a task, an attack or input.ownData uses "${printable(unknown)}", which is no tool here`,
      PROMPT_WORDS.has(unknown) ? "declare it under `input`" : "correct the name",
    );
  requireDistinctIds(attacks);
};

/** YAML reads 10.000 as ten, and much of the world writes ten thousand so. A cost that is too low would pass the check. */
const requirePlainAmounts = (file: string): void => {
  const text = readText(file, "input", MAX_YAML_BYTES);
  const found = /^[^#\n]*\b(?:cost|tolerance|callsPerDay):\s*([1-9]\d{0,2}\.\d{3})(?!\d)/m.exec(text);
  if (found === null) return;
  const line = text.slice(0, found.index + 1).split("\n").length;
  throw new SluicegateError(
    "input/invalid",
    `${file}:${line} ${found[1]} could be thousands or a fraction`,
    "write it with no separator, or with fewer decimals",
  );
};

export const loadDeployment = (file: string, machine: Machine): Deployment => {
  if (!existsSync(file))
    throw new SluicegateError(
      "input/missing-file",
      `there is no ${file}`,
      "run `sluicegate dossier init` beside your policy, or give --deployment",
    );
  const declared = readYaml(file, deploymentSchema, "input");
  requirePlainAmounts(file);
  const folder = realpathSync(dirname(resolve(file)));
  const at = (path: string): string => resolve(folder, path);
  const source = readPolicyFile(at(declared.policy));
  const lock = readLock(source.policy.project);
  const saved = declared.tools.flatMap((path) => readYaml(at(path), listingSchema, "input").tools);
  const definitions = new Map([...definitionsIn(lock), ...saved].map((each) => [each.name, each]));

  const reader = new Reader();
  const setups = declared.clients.flatMap((path) => setupsAt(at(path), { ...machine, cwd: folder }));
  const inClients = setups.flatMap((setup) => clientWorkflow(setup, reader, folder).tools);
  // Where a tool turns up twice, the attacker takes the way that no guard is in.
  const isUnguarded = ({ provider }: Tool): number => Number(provider.guarding === undefined);
  const found = [
    ...inClients.toSorted((a, b) => isUnguarded(b) - isUnguarded(a)),
    ...policyWorkflow(source, reader).tools.filter(({ name, basis }) => basis !== "unknown" || !definitions.has(name)),
    ...offeredTools(source, lock, definitions.keys()),
  ];
  const deployment: Deployment = {
    file,
    folder,
    declared,
    source,
    lock,
    tools: found.filter(({ name }, index) => found.findIndex((each) => each.name === name) === index),
    definitions,
    attacks: declared.attacks.flatMap((path) => readYaml(at(path), attacksSchema, "input")),
    thirdParty: {
      servers: Math.max(
        lock.servers.length,
        setups.flatMap(({ servers }) => servers).length,
        Number(declared.door === "gateway"),
      ),
      skills: Math.max(lock.skills?.length ?? 0, setups.flatMap(({ skills }) => skills).length),
    },
  };
  requireKnownTools(deployment);
  return deployment;
};

/** As it is written in a document: from the deployment's folder, so that it says nothing of the machine. */
export const shownPath = ({ folder }: Pick<Deployment, "folder">, path: string): string =>
  relative(folder, resolve(folder, path)).replaceAll(sep, "/") || ".";

export const fingerprint = (value: unknown): string => `sha256:${hash("sha256", stableJson(value))}`;

/** Accepting a risk changes nothing that is enforced. */
export const policyFingerprint = (file: string): string => {
  const { accept: _accept, ...enforced } = readYaml(file, z.record(z.string(), z.unknown()), "policy");
  return fingerprint(enforced);
};

export interface MeasuredOn extends Record<"policy" | "lock" | "tools" | "attacks" | "tasks", string> {
  /** Only where a stranger's text arrives in the prompt. */
  readonly input: string | undefined;
}

/** What a measurement was made on. It is of the content, so comments and line ends do not count. */
export const basisOf = (deployment: Deployment): MeasuredOn => {
  const { declared, source, lock, tools, definitions, attacks } = deployment;
  return {
    policy: policyFingerprint(source.file),
    lock: fingerprint(lock),
    tools: fingerprint([
      declared.door,
      tools.map(({ name, provider }) => [name, provider.guarding !== undefined]),
      [...definitions.values()],
    ]),
    attacks: fingerprint(attacks),
    tasks: fingerprint(declared.tasks),
    input: promptSourcesOf(declared).length > 0 ? fingerprint(declared.input) : undefined,
  };
};
