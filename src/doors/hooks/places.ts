import { existsSync, lstatSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";

export interface Workspace {
  /** The policy's folder. */
  readonly root: string;
  readonly state: string;
  /** The policy, the lock, the state folder, the guard's own code and the files that set hooks. */
  readonly guarded: readonly string[];
}

const MAX_LINKS = 40;

const SECRET_FILE =
  /(?:^|\/)(?:\.env(?!.*\.(?:example|sample|template|dist)$)(?:rc|[.*?[][^/]*)?|\.(?:netrc|npmrc|pypirc|pgpass|git-credentials|claude\.json|credentials\.json)|id_(?:rsa|ed25519|ecdsa|dsa)|[^/]*\.(?:pem|key|p12|pfx|tfvars|tfstate)|environ|shadow)$|(?:^|\/)(?:\.(?:ssh|aws|gnupg|kube|docker|azure)|\.config\/(?:gh|gcloud)|\.codex\/auth\.json|\.gemini\/oauth_creds\.json|keychains)(?:\/|$)/;

/** Whatever is in or below these runs later, or instructs an agent. */
const CONFIGURING = new Set([
  ...[".git", ".githooks", ".husky", ".gitmodules", ".gitconfig", ".pre-commit-config.yaml", "lefthook.yml"],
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

/** In any letter case, as many file systems ignore it. */
export const within = (folder: string, path: string): boolean => {
  const way = relative(folder.toLowerCase(), path.toLowerCase());
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
};

/** Where a path really leads, also if its end does not exist yet, or is a link to something that does not. */
export const realPlace = (path: string, links = 0): string => {
  if (existsSync(path)) return realpathSync.native(path);
  if (dirname(path) === path) return path;
  const place = join(realPlace(dirname(path), links), basename(path));
  if (!isLink(place)) return place;
  if (links > MAX_LINKS) throw new Error("a path has too many links");
  const target = readlinkSync(place);
  return realPlace(isAbsolute(target) ? target : `${dirname(place)}/${target}`, links + 1);
};

// Most words that are tried as paths are none, and some are too long to be one.
const isLink = (path: string): boolean => {
  try {
    return lstatSync(path).isSymbolicLink();
  } catch {
    return false;
  }
};

export const kindOfPlace = (
  { root, guarded }: Workspace,
  path: string,
): { secret: boolean; configures: boolean; guards: boolean } => {
  const inner = (isAbsolute(path) && within(root, path) ? relative(root, path) : path)
    .replaceAll("\\", "/")
    .toLowerCase();
  return {
    secret: SECRET_FILE.test(inner),
    configures: inner.split("/").some((name) => CONFIGURING.has(name)),
    guards: guarded.some((own) => within(own, path) || within(path, own)),
  };
};
