import { existsSync, readlinkSync, statSync } from "node:fs";
import { basename, delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import type { Machine } from "../../../guard/workspace/client-files.ts";
import { contentsOf, isLink, realPlaces, within } from "../../../guard/workspace/real-place.ts";
import { cargoHome, dataHome, placeOf } from "./config-files.ts";
import type { Provision } from "./provision.ts";

interface Manager {
  readonly variable: string;
  /** Where it may be if the variable is not set. */
  readonly usual: readonly string[];
  /** The parts to open. The default is all of it. */
  readonly parts?: readonly string[];
  /** Where each installed version is. */
  readonly installs?: string;
}

// biome-ignore format: a table.
const managersOn = (data: string): Manager[] => [
  { variable: "NVM_DIR", usual: [".nvm", ".config/nvm"], parts: ["versions", "alias", "nvm.sh", "nvm-exec"], installs: "versions/node/*" },
  { variable: "FNM_DIR", usual: [`${data}/fnm`, ".fnm", "Library/Application Support/fnm"], installs: "node-versions/*/installation" },
  { variable: "VOLTA_HOME", usual: [".volta"], installs: "tools/image/node/*" },
  { variable: "NODENV_ROOT", usual: [".nodenv"], installs: "versions/*" },
  { variable: "BUN_INSTALL", usual: [".bun"], parts: ["bin", "install/global/node_modules"] },
  { variable: "DENO_INSTALL", usual: [".deno"], parts: ["bin"] },
  { variable: "ASDF_DIR", usual: [".asdf"], installs: "installs/*/*" },
  { variable: "ASDF_DATA_DIR", usual: [".asdf"], installs: "installs/*/*" },
  { variable: "MISE_DATA_DIR", usual: [`${data}/mise`], parts: ["installs", "shims", "plugins"], installs: "installs/*/*" },
  { variable: "PYENV_ROOT", usual: [".pyenv"], installs: "versions/*" },
  { variable: "UV_TOOL_DIR", usual: [`${data}/uv/tools`], installs: "*" },
  { variable: "PIPX_HOME", usual: [`${data}/pipx`, ".local/pipx"], parts: ["venvs", "shared"], installs: "venvs/*" },
  { variable: "RBENV_ROOT", usual: [".rbenv"], installs: "versions/*" },
  { variable: "RUSTUP_HOME", usual: [".rustup"] },
  { variable: "GOENV_ROOT", usual: [".goenv"] },
  { variable: "SDKMAN_DIR", usual: [".sdkman"], parts: ["bin", "src", "libexec", "candidates"], installs: "candidates/*/*" },
  { variable: "HOMEBREW_PREFIX", usual: ["/home/linuxbrew/.linuxbrew", ".linuxbrew"], parts: ["bin", "sbin", "lib", "include", "share", "opt", "Cellar"] },
];

const VERSION_FILES = [".tool-versions", ".nvmrc", ".node-version", ".python-version", ".ruby-version"];
/** Variables that name one installed version. */
const INSTALLS = ["VIRTUAL_ENV", "CONDA_PREFIX", "JAVA_HOME", "GOROOT"];
/** Not `etc`, `share` or `var`, where programs keep logins. */
const PROGRAM_PARTS = ["bin", "lib", "lib64", "libexec", "include", "pyvenv.cfg"];
/** Where a package manager may keep a login inside an installed version. */
const SETTINGS_IN_INSTALL = [
  "etc/npmrc",
  "pip.conf",
  "conf/settings.xml",
  "uv-receipt.toml",
  "pipx_metadata.json",
  ".condarc",
];
const CARGO_PROGRAMS = "/.cargo/bin";
const MOST_LINKS = 8;

const matching = (folder: string, pattern: string): string[] =>
  pattern
    .split("/")
    .reduce((found, name) => found.flatMap((each) => (name === "*" ? contentsOf(each) : join(each, name))), [folder]);

const realOf = (path: string): string => realPlaces([path])[0] ?? path;

/** A manager's folder, as a folder on PATH shows it. A name with no dot could be anyone's, unless it holds shims. */
const managerAbove = (folder: string, { variable, usual }: Manager): string | undefined => {
  if (variable === "RUSTUP_HOME") return folder.endsWith(CARGO_PROGRAMS) ? join(folder, "../../.rustup") : undefined;
  const names = usual.map((each) => basename(each).replace(/^\./, "")).join("|");
  return new RegExp(`^.*?/(?:\\.(?:${names})(?=/)|(?:${names})(?=/(?:shims|installs|(?:node-)?versions)(?:/|$)))`).exec(
    folder,
  )?.[0];
};

const managerFor = (manager: Manager, machine: Machine, onPath: readonly string[]): Provision => {
  const { variable, usual, parts = [""], installs } = manager;
  const folder = [...onPath.flatMap((each) => managerAbove(each, manager) ?? []), ...usual]
    .map((each) => placeOf(machine, variable, each))
    .find((each) => existsSync(each));
  if (folder === undefined) return {};
  return {
    // Shims name the folder as it was spelt when they were made.
    readable: [folder, realOf(folder)].flatMap((each) => parts.map((part) => join(each, part))),
    environment: { [variable]: realOf(folder) },
    suspects: (installs ? matching(folder, installs) : []).flatMap((each) =>
      SETTINGS_IN_INSTALL.map((name) => join(each, name)),
    ),
  };
};

/** What the programs in `prefix/bin` load. Go and Java load from all of their folders. */
const partsOf = (prefix: string, { home }: Machine): string[] => {
  if (within(prefix, home)) return [];
  const isWhole = ["pkg/tool", "lib/modules"].some((name) => existsSync(join(prefix, name)));
  return isWhole ? [prefix] : PROGRAM_PARTS.map((name) => join(prefix, name));
};

/** Each place that a link passes on its way, and the last. */
const stepsFrom = (path: string, left = MOST_LINKS): string[] => {
  if (left === 0 || !isLink(path)) return [];
  const next = resolve(realOf(dirname(path)), readlinkSync(path));
  return [next, ...stepsFrom(next, left - 1)];
};

const isProgram = (path: string): boolean => {
  try {
    const stats = statSync(path);
    return stats.isFile() && (stats.mode & 0o111) !== 0;
  } catch {
    return false;
  }
};

const neededBy = (program: string, machine: Machine): string[] => {
  const [modules] = /^.*?\/node_modules(?=\/)/.exec(program) ?? [];
  if (modules) return [modules];
  return [program, ...(basename(dirname(program)) === "bin" ? partsOf(dirname(dirname(program)), machine) : [])];
};

/**
 * A command can point the workspace's virtualenv anywhere. So a place is opened only if it holds a whole Python, and
 * then only the parts that are Python's.
 */
const pythonBehind = (venv: string, machine: Machine): string[] => {
  const python = join(venv, "bin/python");
  return [...stepsFrom(python), realOf(python)].flatMap((step) => {
    const prefix = dirname(dirname(step));
    const library = matching(prefix, "lib/*").filter((each) => /\/(?:lib)?(?:python|pypy)[^/]*$/.test(each));
    const isPython =
      /\/bin\/(?:python|pypy)[\d.t]*$/.test(step) && library.some((each) => existsSync(join(each, "os.py")));
    return isPython ? partsOf(prefix, machine) : [];
  });
};

/** A link in a hidden folder, such as fnm makes for each shell, is missing inside. So it is followed beforehand. */
export const searchPathInside = (path: string, { home }: Machine, writable: readonly string[]): string =>
  path
    .split(delimiter)
    .map((folder) => {
      if (!isAbsolute(folder) || writable.some((each) => within(each, folder))) return folder;
      return within(home, folder) || within(home, realOf(folder)) ? realOf(folder) : folder;
    })
    .join(delimiter);

/** Opens the user's compilers and interpreters. No link that a command could have made is taken at its word. */
export const programsFor = (project: string, machine: Machine, writable: readonly string[]): Provision[] => {
  const { env, home } = machine;
  const isUsers = (path: string): boolean =>
    isAbsolute(path) && !writable.some((each) => within(each, path) || within(each, realOf(path)));
  const spelled = (env.PATH ?? "").split(delimiter).filter(isUsers);
  const onPath = spelled.map(realOf);
  const inHome = [...new Set(onPath)].filter((folder) => within(realOf(home), folder));
  const linked = [...inHome, "/usr/local/bin"]
    .flatMap(contentsOf)
    .filter((path) => isLink(path) && isProgram(path))
    .map((path) => [...stepsFrom(path), realOf(path)])
    .filter((steps) => steps.every(isUsers));
  const prefixes = [
    ...inHome.filter((folder) => basename(folder) === "bin").map(dirname),
    ...INSTALLS.flatMap((name) => env[name] ?? []).filter(isUsers),
    ...matching(join(home, "sdk"), "*").filter((path) => /\/go1[^/]*$/.test(path)),
  ];
  const programs = [...new Set(linked.flat())];
  const venvs = [
    project,
    ...contentsOf(project),
    ...matching(project, "*/*").filter((path) => !path.includes("/node_modules/")),
  ]
    .flatMap((folder) => [join(folder, ".venv"), join(folder, "venv")])
    .filter((folder) => existsSync(folder));
  const pythons = [...venvs, ...prefixes, ...programs.map((each) => dirname(dirname(each)))];
  return [
    ...managersOn(dataHome(machine)).map((manager) => managerFor(manager, machine, [...spelled, ...onPath])),
    {
      readable: [
        ...VERSION_FILES.map((name) => join(home, name)),
        join(cargoHome(machine), "bin"),
        ...onPath.filter((folder) => folder.endsWith(CARGO_PROGRAMS)),
        join(home, ".local/lib"),
        ...inHome,
        ...prefixes.flatMap((prefix) => partsOf(prefix, machine)),
        ...programs.flatMap((program) => neededBy(program, machine)),
        ...[...new Set(pythons)].flatMap((venv) => pythonBehind(venv, machine)),
      ],
      environment: { PATH: env.PATH && searchPathInside(env.PATH, machine, writable) },
    },
  ];
};
