import type { Policy } from "../../guard/policy/policy.ts";
import type { Machine } from "../../guard/workspace/client-files.ts";
import { realPlaces } from "../../guard/workspace/real-place.ts";
import { gitVariables } from "../egress/git/settings.ts";
import type { Egress } from "../egress/proxy.ts";
import type { Scratch } from "./build.ts";
import { gitIgnoring, keptVariables, proxyVariables, WITH_READ_ONLY_CONFIG } from "./environment.ts";
import { holds } from "./files/layout.ts";
import { neededOn, searchFolders, settingsWithOurHooks } from "./files/needs.ts";
import { holdPlaces } from "./files/placeholders.ts";
import type { Plan, ProjectFiles } from "./files/project-files.ts";
import { identityOf } from "./files/replacements.ts";
import { plainText } from "./files/repository.ts";
import { PROXY_PORT } from "./process/protocol.ts";
import { type Toolchains, toolchainsFor } from "./toolchains.ts";

const IS_MAC = process.platform === "darwin";

/** What the next command brings along. It comes from the client, and never from the model. */
export interface Wishes {
  readonly env: NodeJS.ProcessEnv;
  readonly readable: readonly string[];
  readonly onlyReads?: boolean | undefined;
}

/** All that a sandbox is built from, and that its commands get. */
export interface Blueprint extends Pick<Toolchains, "mounts" | "notices"> {
  readonly plan: Plan;
  /** Two blueprints with the same one give the same sandbox. */
  readonly fingerprint: string;
  readonly searchFolders: readonly string[];
  readonly onlyReads: boolean;
  /** A command's variables, given those that it had outside. */
  readonly environment: (outside: NodeJS.ProcessEnv) => NodeJS.ProcessEnv;
}

export interface Site {
  readonly policy: Policy;
  readonly machine: Machine;
  readonly files: ProjectFiles;
  readonly scratch: Scratch;
  readonly egress: Pick<Egress, "proxyUrl" | "caFile" | "environment" | "gitConfig">;
  /** No command will ever write to the project, so no place in it has to be held. */
  readonly isSealed?: boolean | undefined;
}

/** Looks at the disk as it is now, and makes the placeholders and the private caches. No command may be running. */
export const drawBlueprint = ({ policy, files, scratch, egress, ...site }: Site, wishes: Wishes): Blueprint => {
  const proxyUrl = egress.proxyUrl ?? `http://127.0.0.1:${PROXY_PORT}`;
  const machine = { ...site.machine, env: { ...site.machine.env, ...wishes.env } };
  const toolchains = toolchainsFor(policy, machine, proxyUrl);
  const placeholders = site.isSealed ? [] : holdPlaces(files.root, files.reserved);
  const onlyReads = wishes.onlyReads === true;
  const plan = files.plan({
    readable: [...neededOn(machine), ...toolchains.readable, ...wishes.readable, scratch.shown, egress.caFile],
    hidden: toolchains.hidden,
    private: [...toolchains.writable, ...(IS_MAC ? [scratch.temporary] : [])],
    scratch: [scratch.temporary, scratch.home],
    onlyReads,
  });
  const { layout, links, standIns } = plan;

  const top = files.repository?.top ?? files.root;
  const ours = [policy.file ?? top, ...placeholders, ...settingsWithOurHooks(machine)];
  const ignored = [...layout.secrets, ...layout.hidden, ...realPlaces(ours)].filter(
    (path) => path !== top && holds(top, path),
  );
  const git = [
    ...gitIgnoring(top, machine.home, ignored, scratch.shown),
    ...WITH_READ_ONLY_CONFIG,
    ...egress.gitConfig,
  ];
  const own = {
    ...proxyVariables(policy, proxyUrl),
    TMPDIR: IS_MAC ? scratch.temporary : "/tmp",
    ...toolchains.environment,
    ...egress.environment,
    ...gitVariables(git),
    GIT_CONFIG_PARAMETERS: toolchains.gitParameters,
  };
  // A copy of settings that is mounted has to be mounted again once it has been replaced.
  const copies = toolchains.mounts.map(({ path, from }) => [path, plainText(from)]);
  // A mount keeps hold of a folder that was deleted, also when a new one has its name.
  const mounted = [...layout.writable, ...layout.readable];
  return {
    plan,
    mounts: toolchains.mounts,
    notices: toolchains.notices,
    fingerprint: JSON.stringify([
      layout,
      mounted.map(identityOf),
      links,
      copies,
      [...standIns].map(([path, text]) => [path, text.toString()]),
    ]),
    searchFolders: searchFolders(machine.env),
    onlyReads,
    environment: (outside): NodeJS.ProcessEnv => ({ ...keptVariables(policy, outside), ...own }),
  };
};
