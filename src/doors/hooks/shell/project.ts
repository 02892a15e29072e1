import { existsSync } from "node:fs";
import { join } from "node:path";
import { dependenciesAt, newAmong, type Packages, packageRoot, registryFor } from "../registry.ts";
import { allOf, callsTheGuard, runningProject, type Step } from "../steps.ts";
import { argumentsOf, type Invocation, type Program } from "./program.ts";

const NODE_TOOLS = "tsc vitest jest mocha eslint prettier biome vite tsx playwright".split(" ");
const OTHER_TOOLS =
  /^(?:pytest|ruff|mypy|pyright|black|make|python3? -m (?:pytest|unittest|mypy|ruff)|node --test|cargo (?:test|build|check|clippy|fmt)|go (?:test|build|vet)|gofmt|(?:mvn|gradle|\.\/gradlew|dotnet) (?:test|build|check|verify))(?: |$)/;
const PUBLISHING = /publish|deploy|release|upload/i;
const INSTALL_OPTIONS = "D E P save-dev save-exact dev frozen-lockfile ignore-scripts no-audit no-fund silent";

const project = ({ around, script, words }: Invocation): Step[] | undefined =>
  callsTheGuard(words.join(" ")) ? undefined : allOf([runningProject(around, script)]);

/** Tests, builds and linters that are called by their own names. */
export const projectTool: Program = (invocation) => {
  const [name = "", ...args] = invocation.words;
  const isKnown =
    NODE_TOOLS.includes(name.replace(/^(?:\.\/)?node_modules\/\.bin\//, "")) ||
    OTHER_TOOLS.test(invocation.words.join(" "));
  return isKnown && !(name === "make" && PUBLISHING.test(args.join(" "))) ? project(invocation) : undefined;
};

/** It downloads a tool that is not installed. */
export const npx: Program = (invocation) => {
  const [name = ""] = invocation.args;
  const root = packageRoot(invocation.around.cwd);
  const isInstalled = root !== undefined && existsSync(join(root, "node_modules", ".bin", name));
  return NODE_TOOLS.includes(name) && isInstalled ? project(invocation) : undefined;
};

const readDependencies = (root: string): Packages | undefined => {
  try {
    return dependenciesAt(root);
  } catch {
    return undefined; // The agent has broken a package.json, which is no fault of the guard.
  }
};

const install: Program = (invocation) => {
  const root = packageRoot(invocation.around.cwd);
  const operands = argumentsOf(invocation.args.slice(1), INSTALL_OPTIONS)?.operands;
  const listed = root === undefined ? undefined : readDependencies(root);
  if (!root || !operands || !listed) return undefined;
  const asked = operands.map((spec) => {
    const [, name = spec, range = ""] = /^(@?[^@]+)@(.*)$/s.exec(spec) ?? [];
    return [name, range] as const;
  });
  // The agent can add a package to package.json, and then install with no name.
  const packages = newAmong(root, [...asked, ...listed]);
  return allOf([{ tool: "package.install", args: { registry: registryFor(root), packages } }, project(invocation)]);
};

export const packageManager: Program = (invocation) => {
  const [verb = "", ...rest] = invocation.args.filter((arg) => !/^(?:-s|--silent)$/.test(arg));
  if (/^(?:install|i|ci|add)$/.test(verb)) return invocation.args[0] === verb ? install(invocation) : undefined;
  const runsAScript = /^(?:test|t|run|run-script|build|lint|typecheck|start)$/.test(verb);
  return runsAScript && !PUBLISHING.test(rest.find((arg) => !arg.startsWith("-")) ?? "")
    ? project(invocation)
    : undefined;
};
