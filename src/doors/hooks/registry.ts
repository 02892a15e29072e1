import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { type JsonObject, textsIn } from "../../kernel/json.ts";
import { expand } from "./shell/globs.ts";

const DEFAULT_REGISTRY = "https://registry.npmjs.org/";
const LOCKS = ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock"];
const SECTIONS = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];

/** A version, and not an alias, an address or a file. */
const isRange = (text: string): boolean => /^(?!\.)[\w.^~<>=*|+$ -]*$/.test(text) && !/\.t(?:gz|ar)/.test(text);

const textAt = (file: string): string => (existsSync(file) ? readFileSync(file, "utf8") : "");

/** The nearest folder with a package.json. */
export const packageRoot = (folder: string): string | undefined => {
  if (existsSync(join(folder, "package.json"))) return folder;
  return dirname(folder) === folder ? undefined : packageRoot(dirname(folder));
};

export const registryFor = (root: string): string => {
  const configured = [root, homedir()].map(
    (folder) => /^\s*registry\s*=\s*["']?([^\s"']+)/m.exec(textAt(join(folder, ".npmrc")))?.[1],
  );
  const address =
    [process.env.npm_config_registry, process.env.NPM_CONFIG_REGISTRY, ...configured].find(Boolean) ?? DEFAULT_REGISTRY;
  return address.replace(/\/\/[^/@]*@/, "//").replace(/\/?$/, "/");
};

export type Packages = readonly (readonly [name: string, range: string])[];

const manifestAt = (folder: string): JsonObject =>
  JSON.parse(textAt(join(folder, "package.json")).replace(/^\ufeff/, "") || "{}");

/** All that an install with no names asks for. Undefined if a package could be swapped for another. */
export const dependenciesAt = (root: string): Packages | undefined => {
  const manifest = manifestAt(root);
  const { workspaces = null, overrides = null, resolutions = null, pnpm, packageManager = "" } = manifest;
  const members = textsIn(workspaces).map((pattern) => expand(root, pattern));
  const isPlain =
    textsIn([overrides, resolutions]).every(isRange) && /^(?:\w+@[\w.+-]+)?$/.test(String(packageManager));
  if (!isPlain || pnpm !== undefined || members.includes(undefined) || existsSync(join(root, "pnpm-workspace.yaml")))
    return undefined;
  return [manifest, ...members.flatMap((each) => each ?? []).map((folder) => manifestAt(join(root, folder)))].flatMap(
    (each) =>
      SECTIONS.flatMap((section) =>
        Object.entries(each[section] ?? {}).map(([name, range]) => [name, String(range)] as const),
      ),
  );
};

/** Of these packages, those that no lock file has. An alias or an address is given whole. */
export const newAmong = (root: string, packages: Packages): string[] => {
  const locks = LOCKS.map((name) => textAt(join(root, name))).join("\n");
  const entries = locks.matchAll(/node_modules\/((?:@[\w.-]+\/)?[\w.-]+)":|^ {0,2}["'/]?((?:@[\w.-]+\/)?[\w.-]+)@/gm);
  const locked = new Set([...entries].map(([, inNpm, inOthers]) => inNpm ?? inOthers));
  return packages.flatMap(([name, range]) => {
    if (isRange(range)) return locked.has(name) ? [] : [name];
    return locks.includes(`"${name}": ${JSON.stringify(range)}`) ? [] : [`${name}@${range}`];
  });
};
