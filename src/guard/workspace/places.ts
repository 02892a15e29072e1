import { lstatSync, readdirSync, readlinkSync } from "node:fs";
import { dirname, isAbsolute, join, parse, relative, sep } from "node:path";
import { isSecretFile } from "../secrets/files.ts";

export interface Workspace {
  /** The policy's folder. */
  readonly root: string;
  readonly state: string;
  /** The policy, the lock, the state folder, the guard's own code and the files that set hooks. */
  readonly guarded: () => readonly string[];
  /** What runs later although its name does not say so, such as a server's script. */
  readonly configuring: () => readonly string[];
}

const MAX_LINKS = 40;

/** Whatever is in or below these runs later, or instructs an agent. */
const CONFIGURING = new Set([
  ...[
    ".git",
    ".githooks",
    ".husky",
    ".gitmodules",
    ".gitconfig",
    ".pre-commit-config.yaml",
    "lefthook.yml",
    "lefthook.yaml",
    "mise.toml",
    ".mise.toml",
    ".travis.yml",
  ],
  ...[".github", ".gitlab-ci.yml", ".circleci", ".buildkite", ".ci", "jenkinsfile", "azure-pipelines.yml"],
  ...[".claude", ".cursor", ".codex", ".gemini", ".agents", ".windsurf", ".zed", ".opencode", ".vscode", ".idea"],
  ...[
    ".mcp.json",
    ".claude.json",
    "opencode.json",
    "opencode.jsonc",
    ".devcontainer",
    ".cursorrules",
    ".windsurfrules",
  ],
  ...["claude.md", "claude.local.md", "agents.md", "agents.override.md", "gemini.md", "skill.md"],
  ...[".npmrc", ".yarnrc", ".yarnrc.yml", ".yarn", ".pnpmfile.cjs", "pnpm-workspace.yaml", ".env", ".envrc"],
  ...["package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "yarn.lock", "node_modules", ".venv", "venv"],
  ...[".bashrc", ".bash_profile", ".zshrc", ".zshenv", ".profile", "sluicegate.yaml", "sluicegate.lock"],
]);

/** Sluicegate's other files beside the policy. Elsewhere these names are common, and mean something else. */
export const settingsBeside = (root: string): string[] =>
  ["gateway.yaml", "deployment.yaml"].map((name) => join(root, name));

/** What a dossier rests on. */
export const dossierRecordIn = (root: string): string => join(root, "deployment.lock");

/** In any letter case, as many file systems ignore it. */
export const within = (folder: string, path: string): boolean => {
  const way = relative(folder.toLowerCase(), path.toLowerCase());
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
};

/** What these lead to depends on the process that asks, so they are never followed. */
export const isVirtual = (path: string): boolean => /^\/(?:proc|dev)(?:\/|$)/.test(path) && path !== "/dev/null";

/** Where a path really leads, also if its end does not exist yet, or is a link to something that does not. */
export const realPlace = (path: string, links = { left: MAX_LINKS }): string => {
  const { root } = parse(path);
  let place = root;
  for (const name of path.slice(root.length).split(sep === "/" ? "/" : /[/\\]/)) {
    if (isVirtual(place) && name === "..") return place;
    place = join(place, name);
    if (isVirtual(place) || !isLink(place)) continue;
    if (links.left-- === 0) throw new Error("a path has too many links");
    const target = readlinkSync(place);
    place = realPlace(isAbsolute(target) ? target : `${dirname(place)}/${target}`, links);
  }
  return place;
};

// Most words that are tried as paths are none, and some are too long to be one.
const isLink = (path: string): boolean => {
  try {
    return lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true;
  } catch {
    return false;
  }
};

export const kindOfPlace = (
  { root, guarded, configuring }: Workspace,
  path: string,
): { secret: boolean; configures: boolean; guards: boolean } => {
  const inner = (isAbsolute(path) && within(root, path) ? relative(root, path) : path)
    .replaceAll("\\", "/")
    .toLowerCase();
  return {
    secret: isSecretFile(inner) || isVirtual(path),
    // A folder with a HEAD file can pass for a repository, whose config runs code.
    get configures(): boolean {
      const byName = inner.split("/").some((name) => CONFIGURING.has(name)) || /(?:^|\/)head$/.test(inner);
      return byName || configuring().some((own) => within(own, path) || within(path, own));
    },
    get guards(): boolean {
      return isVirtual(path) || guarded().some((own) => within(own, path) || within(path, own));
    },
  };
};

/** What a folder holds, at any depth or at its top. Nothing if it is no folder. */
export const contentsOf = (folder: string, recursive: boolean): string[] => {
  try {
    return readdirSync(folder, { recursive, encoding: "utf8" }).map((name) => join(folder, name));
  } catch {
    return [];
  }
};

/** Where the links in a folder lead. A git hook is often a link to one of the project's scripts. */
export const linkedFrom = (folder: string): string[] =>
  contentsOf(folder, false)
    .filter((path) => !path.endsWith(".sample") && isLink(path))
    .map((path) => realPlace(path));

/** Where the links lead that have the name of such a file, as when CLAUDE.md is a link to a page of the docs. */
export const linkedConfiguration = (root: string): string[] =>
  contentsOf(root, false)
    .filter((path) => CONFIGURING.has(relative(root, path).toLowerCase()) && isLink(path))
    .map((path) => realPlace(path));
