import { join } from "node:path";
import { settingsAt, textAt, textsAt, userSettings } from "../../doors/sandbox/toolchains/config-files.ts";
import type { Machine } from "../../guard/workspace/client-files.ts";
import { type Folder, having } from "./manifests.ts";
import { addressesOf, downloads, type Source, variables, wordsOf } from "./source.ts";

const REQUIREMENTS = /^(?:.*[-_])?requirements.*\.(?:txt|in)$/;
const MANIFEST = /^(?:pyproject\.toml|setup\.(?:py|cfg)|Pipfile|uv\.(?:lock|toml)|poetry\.lock)$/;

const IN_UV = ["index.*.url", ...["", "pip."].flatMap((table) => [`${table}index-url`, `${table}extra-index-url.*`])];
const IN_TOML: Readonly<Record<string, readonly string[]>> = {
  "pyproject.toml": [...IN_UV.map((path) => `tool.uv.${path}`), "tool.poetry.source.*.url", "tool.pdm.source.*.url"],
  "uv.toml": IN_UV,
  Pipfile: ["source.*.url"],
};

const PYPI = [
  downloads("https://pypi.org", ["simple/*", "pypi/*"]),
  downloads("https://files.pythonhosted.org", ["packages/*"]),
];

const indexesIn = ({ path, files }: Folder): string[] =>
  files.flatMap((name) => {
    const file = join(path, name);
    if (Object.hasOwn(IN_TOML, name)) return textsAt(settingsAt(file, "toml"), ...(IN_TOML[name] ?? []));
    return REQUIREMENTS.test(name)
      ? (textAt(file).match(/(?<=^[ \t]*(?:-i|--(?:extra-)?index-url)[ \t=]+)[^\s=]\S*/gm) ?? [])
      : [];
  });

/** A private index keeps its files beside its `simple` folder. */
const sourcesAt = (index: URL): Source[] =>
  index.host === "pypi.org" ? PYPI : [downloads(index.href.replace(/(?<=\/)\+?simple\/$/, ""), ["*"], ["netrc"])];

/** The indexes of pip, uv, Poetry, PDM and Pipenv. */
export const pythonSources = (folders: readonly Folder[], machine: Machine): Source[] => {
  const projects = [...new Set([...having(folders, MANIFEST), ...having(folders, REQUIREMENTS)])];
  if (projects.length === 0) return [];
  const indexes = wordsOf([
    ...projects.flatMap(indexesIn),
    ...textsAt(userSettings("pip", machine), "*.index-url", "*.extra-index-url"),
    ...textsAt(userSettings("uv", machine), ...IN_UV),
    ...variables(machine, /^(?:(?:PIP|UV)_(?:EXTRA_)?INDEX_URL|UV_(?:DEFAULT_)?INDEX)$/),
  ]);
  // uv lets a variable name an index, as in `own=https://…`.
  const addresses = addressesOf(
    indexes.map((text) => text.replace(/^[\w.-]+=/, "")),
    machine,
  );
  return [...addresses.flatMap(sourcesAt), ...PYPI];
};
