import { existsSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { SluicegateError } from "../../base/errors.ts";
import type { ClientSetup, Place } from "../../doors/hooks/settings/setup.ts";
import { CONFIG_FILE, type Config, readConfig } from "../../doors/mcp/serve/config.ts";
import type { Repository } from "../../guard/policy/egress-schema.ts";
import { redactorFor } from "../../guard/secrets/credentials.ts";
import type { Machine } from "../../guard/workspace/client-files.ts";
import { discover, setupsAt } from "../../install/discover.ts";
import type { Grant } from "../../kernel/grant.ts";
import { distinct } from "../collections.ts";
import { type EgressRow, egressIn, sharedHostsIn } from "./egress.ts";
import { anyOf, hasAllThree, type Legs } from "./legs.ts";
import { type OptIn, optInsOf } from "./opt-ins.ts";
import { type AttackPath, pathsIn, ranked } from "./paths.ts";
import { isPolicyFile, type PolicyFile, readPolicyFile } from "./policy-file.ts";
import type { PromptSource } from "./prompt.ts";
import { type Problem, Reader } from "./reader.ts";
import { isEnforced } from "./routes.ts";
import { savedTokensIn } from "./saved-tokens.ts";
import { strangersIn } from "./search.ts";
import { describeServers, type Finding, findingsFor, maskFor, type ServerReport } from "./servers.ts";
import { isServeConfig, sharedCredentialsIn } from "./shared-credentials.ts";
import { notCoveredIn, type ThreatModel, threatModelOf } from "./threats.ts";
import { clientWorkflow, policyWorkflow, servedWorkflow, type Tool, type Workflow } from "./workflows.ts";

const DEFAULT_POLICY = "sluicegate.yaml";

export interface AuditOptions {
  readonly paths: readonly string[];
  readonly machine: Machine;
  /** The policy whose `accept` list applies to every path. */
  readonly policy?: string | undefined;
  readonly now?: Date;
  /** A stranger's text arrives this way too, so paths start there. */
  readonly prompt?: PromptSource | undefined;
}

export interface ToolRow extends Legs {
  readonly server: string;
  readonly name: string;
  readonly effect: string;
  readonly contract: Tool["basis"];
  readonly guarded: boolean;
}

export interface WorkflowReport {
  readonly name: string;
  readonly files: readonly string[];
  readonly legs: Legs;
  /** It has all three legs, which breaks the Rule of Two. A guard does not remove a leg: it closes paths. */
  readonly trifecta: boolean;
  readonly guarded: "yes" | "partly" | "no";
  readonly tools: readonly ToolRow[];
  readonly skills: ClientSetup["skills"];
}

export interface PolicyReport {
  readonly file: string;
  readonly mode: string;
  readonly grants: readonly (Grant & { readonly place: Place })[];
  readonly circle: readonly { readonly member: string; readonly openToStrangers: boolean; readonly place: Place }[];
  readonly repository: (Repository & { readonly place: Place }) | undefined;
  readonly egress: readonly EgressRow[];
  readonly optIns: readonly OptIn[];
}

export interface Report {
  readonly trifecta: boolean;
  readonly summary: Readonly<Record<"open" | "accepted" | "findings" | "problems", number>>;
  readonly servers: readonly ServerReport[];
  readonly workflows: readonly WorkflowReport[];
  /** Worst first. */
  readonly paths: readonly AttackPath[];
  readonly findings: readonly Finding[];
  readonly policies: readonly PolicyReport[];
  readonly threatModel: ThreatModel;
  readonly notCovered: readonly string[];
  readonly problems: readonly Problem[];
}

/** A policy's file, and the config of `serve` if one names it. */
interface PolicyTarget {
  readonly policy: string;
  readonly served?: { readonly file: string; readonly config: Config };
}

const servedBy = (file: string): PolicyTarget => {
  const config = readConfig(file);
  return { policy: resolve(config.folder, config.policy), served: { file, config } };
};

/** A folder with no client's config stands for its config of `serve` and its policy. */
const targetsIn = (path: string | undefined, machine: Machine, reader: Reader): (ClientSetup | PolicyTarget)[] => {
  const target = resolve(machine.cwd, path ?? ".");
  if (!existsSync(target))
    throw new SluicegateError("input/missing-file", `cannot read ${target}: there is no such file`, "check the path");
  const isFolder = statSync(target).isDirectory();
  if (!isFolder && basename(target) === CONFIG_FILE) return [servedBy(target)];
  if (!isFolder && isPolicyFile(target)) return [{ policy: target }];
  const setups = path === undefined ? discover(machine) : setupsAt(target, machine);
  if (setups.length > 0 || !isFolder) return setups;
  const [policy, config] = [join(target, DEFAULT_POLICY), join(target, CONFIG_FILE)];
  const served = reader.attempt(config, () => (isServeConfig(config) ? servedBy(config) : undefined));
  const found = served && existsSync(served.policy) ? [served] : [];
  return served?.policy !== policy && existsSync(policy) ? [...found, { policy }] : found;
};

const describeWorkflow = ({ name, place, setup, tools }: Workflow): WorkflowReport => {
  const legs = anyOf(tools.map((tool) => tool.legs));
  return {
    name,
    files: setup?.files ?? [place.file],
    legs,
    trifecta: hasAllThree(legs),
    guarded: !tools.some(isEnforced) ? "no" : tools.every(isEnforced) ? "yes" : "partly",
    tools: tools.map((tool) => ({
      server: tool.provider.name,
      name: tool.name,
      effect: tool.contract.effect,
      ...tool.legs,
      contract: tool.basis,
      guarded: isEnforced(tool),
    })),
    skills: setup?.skills ?? [],
  };
};

const redact = redactorFor([]);

/** A remote's address may hold a login. */
const withoutTokens = (args: Grant["args"]): Grant["args"] =>
  JSON.parse(JSON.stringify(args ?? {}, (_key, value) => (typeof value === "string" ? redact(value) : value)));

const describePolicy = ({ file, policy, placeOf }: PolicyFile): PolicyReport => ({
  file,
  mode: policy.settings.mode,
  grants: policy.grants.map((grant, index) => ({
    ...grant,
    args: withoutTokens(grant.args),
    place: placeOf("grants", index),
  })),
  circle: policy.settings.circle.map((member, index) => ({
    member: redact(member),
    openToStrangers: strangersIn(member).length > 0,
    place: placeOf("circle", index),
  })),
  repository: policy.repository && {
    ...policy.repository,
    url: redact(policy.repository.url),
    place: placeOf("repository", "url"),
  },
  egress: egressIn({ file, policy, placeOf }),
  optIns: optInsOf({ file, policy, placeOf }),
});

const faultIn = ({ client, hooksFault: fault }: ClientSetup): Finding[] =>
  fault ? [{ kind: "hooks-off", subject: client, message: fault.cause, place: fault.place, fix: fault.fix }] : [];

/** Reads files and decides made-up calls in memory. It starts nothing and writes nothing. The setups hold secrets. */
export const runAudit = async (options: AuditOptions): Promise<{ report: Report; setups: ClientSetup[] }> => {
  const { paths: given, machine, now = new Date() } = options;
  const { cwd } = machine;
  const reader = new Reader();
  const byDefault = join(cwd, DEFAULT_POLICY);
  const chosen = options.policy === undefined ? undefined : readPolicyFile(resolve(cwd, options.policy));
  const { policy } = chosen ?? (existsSync(byDefault) ? reader.policy(byDefault) : undefined) ?? {};

  const targets = distinct(
    (given.length > 0 ? given : [undefined]).flatMap((path) => targetsIn(path, machine, reader)),
  );
  const setups = targets.filter((target) => "client" in target);
  const workflows = targets.flatMap((target) => {
    if ("client" in target) return [clientWorkflow(target, reader, cwd)];
    const { served } = target;
    const source = reader.policy(target.policy);
    if (source === undefined) return [];
    return [served ? servedWorkflow(served.file, served.config, source, reader) : policyWorkflow(source, reader)];
  });
  const found: AttackPath[] = [];
  for (const workflow of workflows)
    found.push(...(await pathsIn(workflow, policy?.accepted ?? [], now, options.prompt)));

  const servers = setups.flatMap((setup) => describeServers(setup, reader, cwd, policy?.project ?? cwd));
  const inForce = workflows.flatMap(({ tools }) => tools.flatMap(({ provider }) => provider.guarding?.source ?? []));
  // A policy that only lists hosts guards no tool, and `run` uses it all the same.
  const named = targets.flatMap((target) => ("client" in target ? [] : (reader.policy(target.policy) ?? [])));
  const policies = distinct([...new Set([...inForce, ...named])].map(describePolicy));
  const folders = (given.length > 0 ? given : ["."])
    .map((path) => resolve(cwd, path))
    .map((path) => (statSync(path).isDirectory() ? path : dirname(path)));
  const findings = distinct([
    ...folders.flatMap((folder) => sharedCredentialsIn(folder, reader)),
    ...setups.flatMap(faultIn),
    ...servers.flatMap(findingsFor),
    ...distinct(setups.flatMap(({ files }) => files)).flatMap(savedTokensIn),
    ...policies.flatMap(({ egress }) => sharedHostsIn(egress)),
  ]);
  const mask = maskFor(setups.flatMap((setup) => setup.servers));
  const problems = distinct([...setups.flatMap((setup) => setup.problems), ...reader.problems]).map(
    ({ place, cause }) => ({ place, cause: mask(cause) }),
  );
  const described = workflows.map(describeWorkflow);
  const open = found.filter(({ status }) => status === "open").length;
  const report: Report = {
    trifecta: described.some(({ trifecta }) => trifecta),
    summary: { open, accepted: found.length - open, findings: findings.length, problems: problems.length },
    servers,
    workflows: described,
    paths: ranked(found),
    findings,
    policies,
    threatModel: threatModelOf(workflows),
    notCovered: notCoveredIn(workflows),
    problems,
  };
  return { report, setups };
};
