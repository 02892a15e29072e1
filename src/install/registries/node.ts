import { join } from "node:path";
import {
  type Format,
  settingsAt,
  type Tool,
  textsAt,
  userSettings,
} from "../../doors/sandbox/toolchains/config-files.ts";
import type { Machine } from "../../guard/workspace/client-files.ts";
import type { JsonObject } from "../../kernel/json.ts";
import { type Folder, having } from "./manifests.ts";
import { addressesOf, downloads, type Source, variables } from "./source.ts";

const NPM = "https://registry.npmjs.org/";
const YARN = "https://registry.yarnpkg.com/";
const AUDITS = ["advisories/bulk", "audits", "audits/quick"].map((name) => `-/npm/v1/security/${name}`);

const PROJECT_FILES: Readonly<Record<string, Format>> = {
  ".npmrc": "ini",
  ".yarnrc": "yarnrc",
  ".yarnrc.yml": "yaml",
  "bunfig.toml": "toml",
  "pnpm-workspace.yaml": "yaml",
};
const TOOLS: readonly Tool[] = ["npm", "pnpm", "pnpmYaml", "yarn", "berry", "bun"];

const mainIn = (settings: JsonObject): string[] =>
  textsAt(settings, "registry", "registries.default", "npmRegistryServer", "install.registry", "install.registry.url");

const scopedIn = (settings: JsonObject): string[] => [
  ...Object.entries(settings).flatMap(([key, value]) => (/^@.+:registry$/.test(key) ? String(value) : [])),
  ...textsAt(settings, "registries.*", "npmScopes.*.npmRegistryServer", "install.scopes.*", "install.scopes.*.url"),
];

const settingsIn = ({ path, files }: Folder): JsonObject[] =>
  Object.entries(PROJECT_FILES).flatMap(([name, format]) =>
    files.includes(name) ? [settingsAt(join(path, name), format)] : [],
  );

const sourcesAt = (url: URL): Source[] => {
  const audits: Source = { url, paths: AUDITS, methods: ["POST"], logins: ["npmrc"] };
  if (url.host === "npm.pkg.github.com")
    return [downloads(url.origin, ["*"], ["npmrc"]), downloads("https://pkg-npm.githubusercontent.com")];
  if (url.href !== NPM && url.href !== YARN) return [downloads(url, ["*"], ["npmrc"]), audits];
  // Only a scoped package can be private there, and the login opens the account's own pages too.
  return [downloads(url, ["@*"], ["npmrc"]), downloads(url), { ...audits, logins: [] }];
};

const usesYarn = ({ path, files }: Folder): boolean =>
  files.some((name) => /^(?:yarn\.lock|\.yarnrc(?:\.yml)?)$/.test(name)) ||
  textsAt(settingsAt(join(path, "package.json"), "json"), "packageManager").some((name) => name.startsWith("yarn@"));

/** The registries of npm, pnpm, Yarn, Bun and Corepack. */
export const nodeSources = (folders: readonly Folder[], machine: Machine): Source[] => {
  const packages = having(folders, /^package\.json$/);
  if (packages.length === 0) return [];
  const own = folders.flatMap(settingsIn);
  const all = [...own, ...TOOLS.map((tool) => userSettings(tool, machine))];
  const named = variables(
    machine,
    /^(?:p?npm_config_(?:@.+:)?registry|YARN_REGISTRY|YARN_NPM_REGISTRY_SERVER|BUN_CONFIG_REGISTRY|COREPACK_NPM_REGISTRY)$/i,
  );
  // Whoever else clones the project may have no mirror, so only the project's own choice replaces the public registry.
  const chosen = addressesOf(folders.slice(0, 1).flatMap(settingsIn).flatMap(mainIn), machine);
  const hasYarn = packages.some(usesYarn);
  const usual = chosen.length > 0 ? [] : [NPM, ...(hasYarn ? [YARN] : [])];
  const mirrors = chosen.length > 0 ? own : all;
  return [
    ...addressesOf([...mirrors.flatMap(mainIn), ...named, ...usual, ...all.flatMap(scopedIn)], machine).flatMap(
      sourcesAt,
    ),
    // Corepack fetches Yarn from there, and node-gyp the headers for a native module.
    ...(hasYarn ? [downloads("https://repo.yarnpkg.com")] : []),
    ...(usual.length > 0 ? [downloads("https://nodejs.org", ["download/release/*", "dist/*"])] : []),
  ];
};
