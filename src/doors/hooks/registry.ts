import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";

const DEFAULT_REGISTRY = "https://registry.npmjs.org/";
const LOCKS = ["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock"];
const SECTIONS = ["dependencies", "devDependencies", "optionalDependencies", "peerDependencies"];
/** These fetch or swap packages in ways that the lists of dependencies do not show. */
const INDIRECT = ["workspaces", "overrides", "resolutions", "pnpm", "packageManager"];
const RANGE = /^[\w.^~<>=*|+ -]*$/;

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

export interface Manifest {
  readonly dependencies: readonly (readonly [name: string, range: string])[];
  /** The part that can bring in packages which are not listed, as text to compare. */
  readonly indirect: string;
}

export const manifestOf = (text: string): Manifest => {
  const manifest: Record<string, Record<string, unknown> | undefined> = JSON.parse(text.replace(/^\ufeff/, ""));
  return {
    dependencies: SECTIONS.flatMap((section) =>
      Object.entries(manifest[section] ?? {}).map(([name, range]) => [name, String(range)] as const),
    ),
    indirect: JSON.stringify(INDIRECT.map((key) => manifest[key])),
  };
};

/** Of these packages, those that no lock file has. An alias or an address is given whole. */
export const newAmong = (root: string, packages: Manifest["dependencies"]): string[] => {
  const locks = LOCKS.map((name) => textAt(join(root, name))).join("\n");
  const entries = locks.matchAll(/node_modules\/((?:@[\w.-]+\/)?[\w.-]+)":|^ {0,2}["'/]?((?:@[\w.-]+\/)?[\w.-]+)@/gm);
  const locked = new Set([...entries].map(([, inNpm, inOthers]) => inNpm ?? inOthers));
  return packages.flatMap(([name, range]) => {
    if (RANGE.test(range) && !/^\.|\.t(?:gz|ar)/.test(range)) return locked.has(name) ? [] : [name];
    return locks.includes(`"${name}": ${JSON.stringify(range)}`) ? [] : [`${name}@${range}`];
  });
};
