import { mkdirSync } from "node:fs";
import type { Server } from "node:net";
import { join, resolve } from "node:path";
import type { Duplex } from "node:stream";
import { stateFolder } from "../../base/state-folder.ts";
import type { Policy } from "../../guard/policy/policy.ts";
import { holdsSecrets } from "../../guard/secrets/files.ts";
import { thisMachine } from "../../guard/workspace/client-files.ts";
import { realPlace } from "../../guard/workspace/real-place.ts";
import type { Authority } from "../egress/authority.ts";
import { drawBlueprint } from "./blueprint.ts";
import { buildSandbox, scratchIn } from "./build.ts";
import { programFiles } from "./files/needs.ts";
import { OwnFiles } from "./files/own-files.ts";
import { ProjectFiles } from "./files/project-files.ts";
import { probe } from "./probe.ts";
import type { Launch } from "./process/protocol.ts";
import { cannotStart, requireSandbox } from "./process/runtime.ts";
import type { Sandbox } from "./process/sandbox.ts";

export interface SealedOptions {
  readonly policy: Policy;
  /** A private folder outside, which no other sandbox uses. */
  readonly folder: string;
  readonly program: string;
  /** The only certificate authority that its programs trust. */
  readonly authority: Authority;
  /** All that it can reach, by port of its own loopback. One of them stands in for the proxy. */
  readonly servers: ReadonlyMap<number, Server>;
}

export interface Sealed {
  readonly sandbox: Sandbox;
  /** Where its `/tmp` is, outside. */
  readonly temporary: string;
  /** Gives the command's stream of frames. */
  run(command: readonly string[], variables: Readonly<Record<string, string>>): Duplex;
}

/** A sandbox with no way out: it has no egress and no credential, and can only read the project. */
export const startSealed = async ({
  folder,
  program,
  authority,
  servers,
  ...given
}: SealedOptions): Promise<Sealed> => {
  if (process.platform !== "linux") throw cannotStart("only on Linux does it have a network of its own");
  requireSandbox();
  mkdirSync(stateFolder(), { recursive: true, mode: 0o700 });
  // The variables and secret files that a policy lets in hold real keys.
  const { env: _env, read = [], ...places } = given.policy.sandbox;
  const isSecret = (path: string): boolean =>
    holdsSecrets(resolve(given.policy.project, path.replace(/^~(?=$|\/)/, thisMachine().home)));
  const policy = {
    ...given.policy,
    sandbox: { ...places, read: read.filter((path) => !isSecret(path)) },
    egress: [],
    repository: undefined,
  };
  const machine = { ...thisMachine(), cwd: policy.project };
  const policyFile = policy.file ?? join(policy.project, "sluicegate.yaml");
  const files = new ProjectFiles(policy, policyFile, machine, [], new OwnFiles(policy.project));
  const scratch = scratchIn(folder);
  const egress = { proxyUrl: undefined, caFile: authority.file, environment: authority.environment, gitConfig: [] };
  const wishes = { env: {}, readable: programFiles(program, machine), onlyReads: true };
  const blueprint = drawBlueprint({ policy, machine, files, scratch, egress, isSealed: true }, wishes);
  const home = realPlace(machine.home);
  const sandbox = await buildSandbox({ ...blueprint, scratch, home, servers, inheritsStdio: false });
  await probe(sandbox, policyFile, folder).catch(async (error: unknown) => {
    await sandbox.stop();
    throw error;
  });
  return {
    sandbox,
    temporary: scratch.temporary,
    run: (command, variables): Duplex => {
      const env = { ...blueprint.environment(machine.env), ...variables };
      return sandbox.request("/run", { command, cwd: process.cwd(), env, stdio: "merged" } satisfies Launch);
    },
  };
};
