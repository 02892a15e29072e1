import { existsSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Machine } from "../../../guard/workspace/client-files.ts";
import { contentsOf, within } from "../../../guard/workspace/real-place.ts";
import { cacheHome, dataHome, placeOf, settingsAt, textAt, textsAt, userSettings } from "./config-files.ts";
import type { PrivateFolder } from "./private-folder.ts";
import type { Provision } from "./provision.ts";

/** The variable that moves each tool's cache. XDG_CACHE_HOME moves most others. */
const CACHES = {
  XDG_CACHE_HOME: "other",
  npm_config_cache: "npm",
  PNPM_HOME: "pnpm",
  YARN_GLOBAL_FOLDER: "yarn",
  BUN_INSTALL_CACHE_DIR: "bun",
  DENO_DIR: "deno",
  PIP_CACHE_DIR: "pip",
  UV_CACHE_DIR: "uv",
  POETRY_CACHE_DIR: "poetry",
  GOPATH: "go",
  GOMODCACHE: "go/pkg/mod",
  GOCACHE: "go-build",
  MISE_CACHE_DIR: "mise",
  GRADLE_USER_HOME: "gradle",
};

/** Large downloads. The user's own are shared read-only; if there are none, the project gets a folder for them. */
const downloadsOn = (machine: Machine): Record<string, string> => ({
  UV_PYTHON_INSTALL_DIR: join(dataHome(machine), "uv/python"),
  PLAYWRIGHT_BROWSERS_PATH: join(cacheHome(machine), "ms-playwright"),
  PUPPETEER_CACHE_DIR: ".cache/puppeteer",
  CYPRESS_CACHE_FOLDER: join(cacheHome(machine), "Cypress"),
});

const downloadsFor = (machine: Machine, caches: string): Provision[] =>
  Object.entries(downloadsOn(machine)).map(([variable, usual]) => {
    // To Playwright, 0 means "in node_modules".
    if (machine.env[variable] === "0") return { environment: { [variable]: "0" } };
    const theirs = placeOf(machine, variable, usual);
    return contentsOf(theirs).length > 0
      ? { readable: [theirs], environment: { [variable]: theirs } }
      : { environment: { [variable]: join(caches, variable.toLowerCase()) } };
  });

/** The project's folder and those one or two levels below it, where a monorepo keeps its applications. */
const foldersNearTop = (project: string): string[] => {
  const below = (folder: string): string[] =>
    contentsOf(folder).filter((path) => !/\/(?:\.[^/]*|node_modules)$/.test(path));
  return [project, ...below(project).flatMap((folder) => [folder, ...below(folder)])];
};

const topOfDisk = (folder: string): string =>
  dirname(folder) !== folder && statSync(dirname(folder)).dev === statSync(folder).dev
    ? topOfDisk(dirname(folder))
    : folder;

/** Found from the user's settings alone. What node_modules says of it could have been written by a command. */
const pnpmStoreOutside = (project: string, machine: Machine): string => {
  const { env, home } = machine;
  const [chosen] = [
    ...textsAt(env as Record<string, string>, "pnpm_config_store_dir", "npm_config_store_dir", "NPM_CONFIG_STORE_DIR"),
    ...textsAt(userSettings("npm", machine), "store-dir"),
    ...textsAt(userSettings("pnpm", machine), "store-dir"),
    ...textsAt(userSettings("pnpmYaml", machine), "storeDir"),
  ];
  if (chosen) return resolve(project, chosen.replace(/^~(?=\/)/, home));
  const onOwnDisk = join(topOfDisk(project), ".pnpm-store");
  if (existsSync(onOwnDisk) && topOfDisk(project) !== topOfDisk(home)) return onOwnDisk;
  return join(placeOf(machine, "PNPM_HOME", join(dataHome(machine), "pnpm")), "store");
};

/**
 * pnpm refuses a node_modules that was made with a store at another path. So on Linux the private store is mounted at
 * the path of the real one. Elsewhere nothing can be mounted, and pnpm has to install again.
 */
const pnpmStoreFor = (project: string, machine: Machine, folder: PrivateFolder): Provision => {
  const hasOwn = [
    ...textsAt(settingsAt(join(project, ".npmrc"), "ini"), "store-dir"),
    ...textsAt(settingsAt(join(project, "pnpm-workspace.yaml"), "yaml"), "storeDir"),
  ].some((path) => !path.startsWith("~") && within(project, resolve(project, path)));
  if (hasOwn) return {};
  const from = folder.part("pnpm-store");
  const at = (path: string): Record<string, string> => ({ npm_config_store_dir: path, pnpm_config_store_dir: path });
  if (machine.platform !== "linux") return { environment: { ...at(from), npm_config_confirm_modules_purge: "false" } };
  const path = pnpmStoreOutside(project, machine);
  if (within(project, path)) return { environment: at(path) };
  const canMount = within(machine.home, path) || existsSync(path);
  return canMount ? { environment: at(path), mounts: [{ path, from }] } : { environment: at(from) };
};

/** Corepack fetches package managers again, but starts from the versions that the user chose. */
const corepackFor = (machine: Machine, folder: PrivateFolder): Provision => {
  const usual = join(placeOf(machine, "XDG_CACHE_HOME", ".cache"), "node/corepack");
  const chosen = textAt(join(placeOf(machine, "COREPACK_HOME", usual), "lastKnownGood.json"));
  if (chosen) folder.put("corepack", "lastKnownGood.json", chosen);
  return { environment: { COREPACK_HOME: folder.part("corepack"), COREPACK_ENABLE_DOWNLOAD_PROMPT: "0" } };
};

/** Points every package manager at a cache of the project's own, so that none that is used outside can be poisoned. */
export const cachesFor = (project: string, machine: Machine, folder: PrivateFolder): Provision[] => {
  const caches = folder.part("caches");
  const moved = Object.entries(CACHES).map(([variable, name]) => [variable, join(caches, name)]);
  const folders = foldersNearTop(project);
  const has = (name: string): boolean => folders.some((each) => existsSync(join(each, name)));
  const [manager = ""] = textsAt(settingsAt(join(project, "package.json"), "json"), "packageManager");
  // npm warns of pnpm's variable, so other projects do without it.
  const usesPnpm = has("pnpm-lock.yaml") || has("pnpm-workspace.yaml") || manager.startsWith("pnpm@");
  const berry = [join(machine.home, ".yarn/berry"), join(dataHome(machine), "yarn/berry")];
  return [
    { environment: { ...Object.fromEntries(moved), CARGO_HOME: folder.part("cargo"), UV_LINK_MODE: "copy" } },
    ...downloadsFor(machine, caches),
    corepackFor(machine, folder),
    usesPnpm ? pnpmStoreFor(project, machine, folder) : {},
    // A project that Yarn has installed outside loads its packages straight from Yarn's cache.
    has(".pnp.cjs")
      ? { readable: berry.map((usual) => join(placeOf(machine, "YARN_GLOBAL_FOLDER", usual), "cache")) }
      : {},
  ];
};
