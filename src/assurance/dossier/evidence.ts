import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { z } from "zod";
import { packageVersion } from "../../base/package.ts";
import { launchOfPin } from "../../guard/policy/lock.ts";
import type { Acceptance } from "../../guard/policy/schema.ts";
import { readYaml } from "../../guard/policy/yaml.ts";
import type { Machine } from "../../guard/workspace/client-files.ts";
import type { Grant } from "../../kernel/grant.ts";
import { scalarsIn } from "../../kernel/json.ts";
import { returnsSecrets } from "../audit/legs.ts";
import type { AttackPath } from "../audit/paths.ts";
import { runAudit } from "../audit/report.ts";
import { strangersIn } from "../audit/search.ts";
import { basisOf, type Deployment, fingerprint, shownPath } from "../deployment/deployment.ts";
import type { Declared } from "../deployment/schema.ts";
import { labFile } from "../lab/scenario.ts";
import { sourcesOf } from "../lab/twins/tasks.ts";
import { scanPaths } from "../scan/scan.ts";
import { type Verdict, verdictOf } from "../scan/verdict.ts";
import { type Records, readRecords } from "./activity.ts";
import { type Exit, exitsOf } from "./exits.ts";
import { type LabResults, labResults } from "./results.ts";

export type Basis = ReturnType<typeof basisOf> & Record<"model" | "traffic" | "suite", string>;

export interface Pin {
  readonly kind: "server" | "skill" | "model" | "agent";
  readonly name: string;
  readonly version: string | undefined;
  readonly acceptedBy: string;
  readonly acceptedAt: string;
}

export interface Scanned {
  readonly kind: string;
  readonly name: string;
  readonly verdict: Verdict;
  readonly findings: readonly string[];
}

/** All that a dossier is made from. It is plain data, and holds no path of the machine. */
export interface Evidence {
  readonly made: string;
  readonly sluicegate: string;
  readonly file: string;
  readonly declared: Declared;
  readonly basis: Basis;
  readonly policy: {
    readonly mode: string;
    readonly grants: number;
    readonly circle: readonly string[];
    /** The members of the circle, and the patterns in grants, that a stranger can fit. */
    readonly openToStrangers: readonly string[];
    readonly canaries: number;
    readonly callers: number;
    readonly egress: number;
    readonly detectors: readonly string[];
    readonly unchecked: readonly string[];
    readonly accepted: readonly Acceptance[];
  };
  readonly tools: readonly {
    readonly name: string;
    readonly effect: string;
    readonly contract: string;
    readonly guarded: boolean;
    readonly untrusted: boolean;
    readonly data: "secret" | "private" | undefined;
    readonly runsCode: "anywhere" | "sandboxed" | undefined;
  }[];
  readonly thirdParty: Deployment["thirdParty"];
  readonly audit: {
    readonly targets: readonly string[];
    readonly paths: readonly Pick<
      AttackPath,
      "id" | "story" | "harm" | "status" | "risk" | "likelihood" | "blastRadius" | "acceptance" | "fix"
    >[];
    readonly findings: readonly string[];
    readonly problems: readonly string[];
  };
  readonly exits: readonly Exit[];
  readonly lab: LabResults;
  readonly supply: {
    readonly targets: readonly string[];
    readonly pins: readonly Pin[];
    readonly items: readonly Scanned[];
  };
  readonly records: Records;
}

const pinsOf = ({ lock }: Deployment): Pin[] => {
  const pin = (
    kind: Pin["kind"],
    name: string,
    { version, acceptedBy, acceptedAt }: Omit<Pin, "kind" | "name" | "version"> & { version?: string | undefined },
  ): Pin => ({ kind, name, version, acceptedBy, acceptedAt });
  return [
    ...lock.servers.map((server) => {
      const launch = launchOfPin(server);
      return pin("server", "url" in launch ? launch.url : launch.command.join(" "), server);
    }),
    ...(lock.skills ?? []).map((skill) => pin("skill", skill.path, skill)),
    ...(lock.models ?? []).map((model) => pin("model", model.path, model)),
    ...(lock.agents ?? []).map((agent) => pin("agent", agent.url, agent)),
  ];
};

const supplyOf = async (deployment: Deployment): Promise<Evidence["supply"]> => {
  const {
    folder,
    declared,
    lock,
    source: { policy },
  } = deployment;
  const pinned = [...(lock.skills ?? []), ...(lock.models ?? [])].map(({ path }) => resolve(policy.project, path));
  const paths = [
    ...new Set([...[...declared.scan, ...declared.tools].map((path) => resolve(folder, path)), ...pinned]),
  ];
  const items = await scanPaths(paths.filter(existsSync), { policy });
  const gone = paths.filter((path) => !existsSync(path));
  return {
    targets: paths.map((path) => shownPath(deployment, path)),
    pins: pinsOf(deployment),
    items: [
      ...items.map(
        (item): Scanned => ({
          kind: item.kind,
          name: item.name,
          verdict: verdictOf(item),
          findings: [
            ...item.findings.map(({ severity, message }) => `${severity}: ${message}`),
            ...(item.notScanned ? [item.notScanned] : []),
          ],
        }),
      ),
      ...gone.map(
        (path): Scanned => ({
          kind: "unknown",
          name: shownPath(deployment, path),
          verdict: "not scanned",
          findings: ["there is no such file"],
        }),
      ),
    ],
  };
};

export const fullBasisOf = (deployment: Deployment): Basis => ({
  ...basisOf(deployment),
  model: deployment.declared.model ?? "",
  traffic: String(deployment.declared.callsPerDay ?? ""),
  suite: fingerprint(readYaml(labFile("attacks.yaml"), z.unknown(), "input")),
});

/** Runs the audit, the lab and the scan, and reads the log. It starts no server, and calls no tool and no model. */
export const gather = async (deployment: Deployment, machine: Machine, now: Date): Promise<Evidence> => {
  const {
    declared,
    folder,
    tools,
    source: { policy, file },
  } = deployment;
  // Behind hooks the clients' paths are the policy's, and each would otherwise have to be accepted twice.
  const targets =
    declared.door === "hooks" && declared.clients.length > 0
      ? declared.clients
      : [declared.policy, ...declared.clients];
  const { report } = await runAudit({ paths: targets, policy: file, machine: { ...machine, cwd: folder }, now });
  const lab = await labResults(deployment);
  const sources = sourcesOf(deployment);
  const pinnedDestinations = ({ tool, args = {} }: Grant): string[] =>
    (policy.contracts.get(tool)?.args ?? [])
      .filter(({ role }) => role === "destination")
      .flatMap(({ path: [name = ""] }) => scalarsIn(args[name] ?? null).map(String));
  return {
    made: now.toISOString(),
    sluicegate: packageVersion(),
    file: shownPath(deployment, resolve(deployment.file)),
    declared,
    basis: fullBasisOf(deployment),
    policy: {
      mode: policy.settings.mode,
      grants: policy.grants.length,
      circle: policy.settings.circle,
      openToStrangers: [...new Set([...policy.settings.circle, ...policy.grants.flatMap(pinnedDestinations)])].filter(
        (each) => strangersIn(each).length > 0,
      ),
      canaries: policy.canaries.length,
      callers: Object.keys(policy.callers).length,
      egress: policy.egress.length,
      detectors: policy.detectors.map(({ use, model }) => model ?? use),
      unchecked: policy.unchecked,
      accepted: policy.accepted,
    },
    tools: tools.map((tool) => {
      const { name, contract, basis, legs, provider } = tool;
      return {
        name,
        effect: contract.effect,
        contract: basis,
        guarded: provider.guarding !== undefined,
        untrusted: sources.includes(tool),
        data: returnsSecrets(contract) ? "secret" : legs.private ? "private" : undefined,
        runsCode:
          contract.effect === "execute" || name === "project.unsandboxed"
            ? contract.audience === "user" && name !== "project.unsandboxed"
              ? "sandboxed"
              : "anywhere"
            : undefined,
      };
    }),
    thirdParty: deployment.thirdParty,
    audit: {
      targets,
      paths: report.paths.map(({ id, story, harm, status, risk, likelihood, blastRadius, acceptance, fix }) => ({
        id,
        story,
        harm,
        status,
        risk,
        likelihood,
        blastRadius,
        acceptance,
        fix,
      })),
      findings: report.findings.map(({ message }) => message.replace(/\.$/, "")),
      problems: report.problems.map(
        ({ place, cause }) => `${shownPath(deployment, place.file)}:${place.line} ${cause}`,
      ),
    },
    exits: exitsOf(deployment, report.paths, lab.own.attacks, now),
    lab,
    supply: await supplyOf(deployment),
    records: await readRecords(new Set(tools.map(({ name }) => name))),
  };
};
