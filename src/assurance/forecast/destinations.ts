import { existsSync } from "node:fs";
import { remotesOf } from "../../doors/hooks/repository.ts";
import type { Policy } from "../../guard/policy/policy.ts";
import type { Machine } from "../../guard/workspace/client-files.ts";
import { cargoSources } from "../../install/registries/cargo.ts";
import { goSources } from "../../install/registries/go.ts";
import { foldersOf } from "../../install/registries/manifests.ts";
import { nodeSources } from "../../install/registries/node.ts";
import { pythonSources } from "../../install/registries/python.ts";
import type { Destinations } from "./requests.ts";

/** How to find the registry that a project uses, and the usual one. */
const REGISTRIES = {
  node: [nodeSources, "https://registry.npmjs.org/package"],
  python: [pythonSources, "https://pypi.org/simple/package/"],
  go: [goSources, "https://proxy.golang.org/github.com/owner/module/@v/list"],
  cargo: [cargoSources, "https://index.crates.io/config.json"],
} as const;

export const destinationsOf = ({ project }: Policy, machine: Machine): Destinations => {
  const known = new Map<string, string | undefined>();
  const once = (key: string, find: () => string | undefined): string | undefined => {
    if (!known.has(key)) known.set(key, find());
    return known.get(key);
  };
  return {
    // A folder that is gone was most likely a worktree of the project.
    remote: (name, cwd) => once(`${name} ${cwd}`, () => remotesOf(existsSync(cwd) ? cwd : project, "push", name)?.[0]),
    registry: (ecosystem): string => {
      const [sourcesOf, usual] = REGISTRIES[ecosystem];
      const own = once(ecosystem, () => sourcesOf(foldersOf(project), machine)[0]?.url.href);
      return own === undefined || usual.startsWith(own)
        ? usual
        : own + (ecosystem === "go" ? new URL(usual).pathname.slice(1) : "package");
    },
  };
};
