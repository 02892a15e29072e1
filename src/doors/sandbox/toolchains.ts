import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { stateFolder } from "../../base/state-folder.ts";
import type { Policy } from "../../guard/policy/policy.ts";
import type { Machine } from "../../guard/workspace/client-files.ts";
import { isVirtual, realPlace, realPlaces, within } from "../../guard/workspace/real-place.ts";
import { PROXY_PORT } from "./process/protocol.ts";
import { cachesFor } from "./toolchains/caches.ts";
import { configHome, dataHome, textAt } from "./toolchains/config-files.ts";
import { copiedSettingsFor } from "./toolchains/copied-settings.ts";
import { gitSettingsFor, UNSIGNED } from "./toolchains/git-settings.ts";
import { mentionsLogin } from "./toolchains/logins.ts";
import { PrivateFolder, privateFoldersOn } from "./toolchains/private-folder.ts";
import { programsFor } from "./toolchains/programs.ts";
import type { Mount, Provision } from "./toolchains/provision.ts";
import { passedVariables } from "./toolchains/variables.ts";

const FETCH_PRELOAD = fileURLToPath(new URL("./toolchains/fetch-preload.cjs", import.meta.url));

/** What compilers and package managers need in a sandbox that hides the home folder. */
export interface Toolchains {
  /** Programs and their libraries. They exist. */
  readonly readable: readonly string[];
  /** Files with a login among those, or outside the home folder. They exist. */
  readonly hidden: readonly string[];
  /** Caches that nothing outside the sandbox uses, and copies of settings. They exist. */
  readonly writable: readonly string[];
  /** None except on Linux. Without them pnpm's store does not last, and Yarn and Bun miss the user's scoped registries. */
  readonly mounts: readonly Mount[];
  /** These override the variables that a command keeps. */
  readonly environment: Readonly<Record<string, string>>;
  /** To add to GIT_CONFIG_PARAMETERS. */
  readonly gitParameters: string;
  /** What works differently inside, a line each. */
  readonly notices: readonly string[];
}

/** Node's `fetch` and Yarn do not read the usual variables for a proxy. */
const proxyFor = (proxy: string, { NODE_OPTIONS = "" }: Readonly<Record<string, string>>): Provision => ({
  environment: {
    NODE_OPTIONS: `--require ${JSON.stringify(FETCH_PRELOAD)} ${NODE_OPTIONS}`.trim(),
    YARN_HTTP_PROXY: proxy,
    YARN_HTTPS_PROXY: proxy,
  },
});

const withoutNested = (paths: readonly string[]): string[] =>
  paths.filter((path) => !paths.some((other) => path.startsWith(`${other}/`)));

/** Makes the project's private caches, and copies the user's settings into them afresh. `proxy` is as a command sees it. */
export const toolchainsFor = (
  policy: Policy,
  machine: Machine,
  proxy = `http://127.0.0.1:${PROXY_PORT}`,
): Toolchains => {
  const { project, sandbox } = policy;
  const { home } = machine;
  const listed = (sandbox.write ?? []).map((path) => resolve(project, path.replace(/^~(?=$|\/)/, home)));
  const changeable = [project, ...realPlaces(listed)];
  const folder = new PrivateFolder(project, machine, changeable);
  const writable = [...changeable, privateFoldersOn(machine)];
  const provisions = [
    ...programsFor(project, machine, writable),
    ...cachesFor(project, machine, folder),
    copiedSettingsFor(project, machine, folder),
    gitSettingsFor(project, machine, folder, writable),
    proxyFor(proxy, passedVariables(machine.env)),
  ];
  // A variable may name too much, as PYENV_ROOT=~/.local would.
  const closed = realPlaces([home, configHome(machine), dataHome(machine), stateFolder(), folder.path]);
  const mayOpen = (path: string): boolean =>
    existsSync(path) &&
    // A way through /proc can end anywhere, and the checks below would not see where.
    !isVirtual(realPlace(path)) &&
    !closed.some((each) => within(realPlace(path), each)) &&
    !writable.some((each) => within(each, path) || within(each, realPlace(path)));
  const readable = withoutNested([...new Set(provisions.flatMap((each) => each.readable ?? []))].filter(mayOpen));
  const isInSight = (file: string): boolean =>
    !within(realPlace(home), file) || readable.some((each) => within(realPlace(each), file));
  const suspects = realPlaces(provisions.flatMap((each) => each.suspects ?? []).filter((file) => existsSync(file)));
  const variables = provisions.flatMap((each) => Object.entries(each.environment ?? {}));
  return {
    readable,
    hidden: [...new Set(suspects)].filter((file) => isInSight(file) && mentionsLogin(textAt(file))),
    writable: folder.parts,
    mounts: provisions.flatMap((each) => each.mounts ?? []),
    environment: Object.fromEntries(variables.flatMap(([name, value]) => (value === undefined ? [] : [[name, value]]))),
    gitParameters: UNSIGNED,
    notices: provisions.flatMap((each) => each.notices ?? []),
  };
};
