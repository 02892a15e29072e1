import { basename, join } from "node:path";
import { hooksFolderOf } from "./git.ts";
import { contentsOf, isLink, realPlaces } from "./real-place.ts";

/** Whatever is in or below these runs later, or instructs an agent. */
const NAMES = new Set(
  `.git .githooks .husky .gitmodules .gitconfig .pre-commit-config.yaml lefthook.yml lefthook.yaml mise.toml .mise.toml
   .travis.yml .github .gitlab-ci.yml .circleci .buildkite .ci jenkinsfile azure-pipelines.yml
   .claude .cursor .codex .gemini .agents .windsurf .zed .opencode .vscode .idea .devcontainer
   .mcp.json .claude.json opencode.json opencode.jsonc .cursorrules .windsurfrules
   claude.md claude.local.md agents.md agents.override.md gemini.md skill.md
   .npmrc .yarnrc .yarnrc.yml .yarn .pnpmfile.cjs pnpm-workspace.yaml .env .envrc
   package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock node_modules .venv venv
   .bashrc .bash_profile .zshrc .zshenv .profile sluicegate.yaml sluicegate.lock`.split(/\s+/),
);

/** A folder with a HEAD file can pass for a repository, whose config runs code. */
export const runsLaterByName = (path: string): boolean => {
  const names = path.toLowerCase().split(/[/\\]/);
  return names.some((name) => NAMES.has(name)) || names.at(-1) === "head";
};

/** Sluicegate's other files beside the policy. Elsewhere these names are common, and mean something else. */
export const settingsBeside = (root: string): string[] =>
  ["gateway.yaml", "deployment.yaml"].map((name) => join(root, name));

const targetsOf = (paths: readonly string[]): string[] => realPlaces(paths.filter(isLink));

/** Where the links in a folder lead. A git hook is often a link to one of the project's scripts. */
export const linkedFrom = (folder: string): string[] =>
  targetsOf(contentsOf(folder).filter((path) => !path.endsWith(".sample")));

/** What runs later although its name does not say so, as when CLAUDE.md is a link to a page of the docs. */
export const unnamedThatRunLater = (root: string): string[] => [
  ...targetsOf(contentsOf(root).filter((path) => NAMES.has(basename(path).toLowerCase()))),
  ...hooksFolderOf(root).flatMap((folder) => [folder, ...realPlaces([folder]), ...linkedFrom(folder)]),
  ...realPlaces(settingsBeside(root)),
];
