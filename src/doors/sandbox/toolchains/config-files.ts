import { statSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import ini from "ini";
import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";
import { readText } from "../../../base/files.ts";
import { toJson } from "../../../base/values.ts";
import type { Machine } from "../../../guard/workspace/client-files.ts";
import { isObject, type Json, type JsonObject, own } from "../../../kernel/json.ts";

const MAX_BYTES = 8_000_000;

/** Empty for a file that is missing or unreadable. A pipe is never opened, as that could wait for ever. */
export const textAt = (file: string): string => {
  try {
    return statSync(file).isFile() ? readText(file, "input", MAX_BYTES).replace(/\r\n?/g, "\n") : "";
  } catch {
    return "";
  }
};

const pairsIn = (text: string, line: RegExp): JsonObject =>
  Object.fromEntries([...text.matchAll(line)].map(([, key = "", value = ""]) => [key, value]));

/** Python's dialect of INI also has `key: value`, `_` for `-`, and values that go on in indented lines. */
const asPlainIni = (text: string): string =>
  text.replace(/\n[ \t]+(?=[^\s#;])/g, " ").replace(/^([\w-]+)\s*[:=]/gm, (_, key) => `${key.replaceAll("_", "-")}=`);

const PARSERS = {
  json: JSON.parse,
  toml: parseToml,
  yaml: (text: string): unknown => parseYaml(text, { logLevel: "error" }),
  ini: ini.parse,
  pip: (text: string): unknown => ini.parse(asPlainIni(text)),
  yarnrc: (text: string): unknown => pairsIn(text, /^"?([^\s"#]+)"?[ \t]+"?([^"\n]*?)"?[ \t]*$/gm),
  goenv: (text: string): unknown => pairsIn(text, /^(\w+)=(.*)$/gm),
};

export type Format = keyof typeof PARSERS;

/** A file that cannot be parsed has no settings: nothing of it is passed on, and no host is listed for it. */
export const settingsAt = (file: string, format: Format): JsonObject => {
  try {
    const value = toJson(PARSERS[format](textAt(file)));
    return isObject(value) ? value : {};
  } catch {
    return {};
  }
};

/** The values at a path such as `tool.uv.index.*.url`, where `*` is every entry of a table or a list. */
export const valuesAt = (value: Json | undefined, path: string): Json[] =>
  path.split(".").reduce<Json[]>(
    (found, key) =>
      found.flatMap((each) => {
        if (key === "*") return typeof each === "object" && each !== null ? Object.values(each) : [];
        const child = isObject(each) ? own(each, key) : undefined;
        return child === undefined ? [] : [child];
      }),
    value === undefined ? [] : [value],
  );

export const textsAt = (value: Json | undefined, ...paths: string[]): string[] =>
  paths.flatMap((path) => valuesAt(value, path)).filter((each) => typeof each === "string");

/** The place that a variable names, or else the usual one, which is given from the home folder. */
export const placeOf = ({ env, home }: Machine, variable: string, usual: string): string => {
  const named = env[variable] ?? env[variable.toLowerCase()];
  return named && isAbsolute(named) ? named : isAbsolute(usual) ? usual : join(home, usual);
};

export const configHome = (machine: Machine): string => placeOf(machine, "XDG_CONFIG_HOME", ".config");
export const dataHome = (machine: Machine): string => placeOf(machine, "XDG_DATA_HOME", ".local/share");
export const cacheHome = (machine: Machine): string =>
  placeOf(machine, "XDG_CACHE_HOME", machine.platform === "darwin" ? "Library/Caches" : ".cache");
export const cargoHome = (machine: Machine): string => placeOf(machine, "CARGO_HOME", ".cargo");

const onMac = ({ platform, home }: Machine, path: string): string[] =>
  platform === "darwin" ? [join(home, "Library", path)] : [];

/** Each tool's settings outside the project. A later file overrides an earlier one. */
const USER_FILES = {
  npm: ["ini", (m): string[] => [placeOf(m, "NPM_CONFIG_USERCONFIG", ".npmrc")]],
  pnpm: ["ini", (m): string[] => [...onMac(m, "Preferences/pnpm/rc"), join(configHome(m), "pnpm/rc")]],
  pnpmYaml: [
    "yaml",
    (m): string[] => [...onMac(m, "Preferences/pnpm/config.yaml"), join(configHome(m), "pnpm/config.yaml")],
  ],
  yarn: ["yarnrc", (m): string[] => [join(m.home, ".yarnrc")]],
  berry: ["yaml", (m): string[] => [join(m.home, ".yarnrc.yml")]],
  bun: ["toml", (m): string[] => [join(m.home, ".bunfig.toml"), join(configHome(m), ".bunfig.toml")]],
  pip: [
    "pip",
    (m): string[] => [
      join(m.root, "etc/pip.conf"),
      join(m.home, ".pip/pip.conf"),
      ...onMac(m, "Application Support/pip/pip.conf"),
      placeOf(m, "PIP_CONFIG_FILE", join(configHome(m), "pip/pip.conf")),
    ],
  ],
  uv: [
    "toml",
    (m): string[] => [join(m.root, "etc/uv/uv.toml"), placeOf(m, "UV_CONFIG_FILE", join(configHome(m), "uv/uv.toml"))],
  ],
  poetry: [
    "toml",
    (m): string[] => [
      ...onMac(m, "Application Support/pypoetry/config.toml"),
      join(placeOf(m, "POETRY_CONFIG_DIR", join(configHome(m), "pypoetry")), "config.toml"),
    ],
  ],
  go: [
    "goenv",
    (m): string[] => [placeOf(m, "GOENV", onMac(m, "Application Support/go/env")[0] ?? join(configHome(m), "go/env"))],
  ],
  cargo: ["toml", (m): string[] => ["config.toml", "config"].map((name) => join(cargoHome(m), name))],
  mise: [
    "toml",
    (m): string[] => {
      const folder = placeOf(m, "MISE_CONFIG_DIR", join(configHome(m), "mise"));
      return [placeOf(m, "MISE_GLOBAL_CONFIG_FILE", join(folder, "config.toml"))];
    },
  ],
} as const satisfies Record<string, readonly [Format, (machine: Machine) => string[]]>;

export type Tool = keyof typeof USER_FILES;

export const allUserFiles = (machine: Machine): string[] =>
  Object.values(USER_FILES).flatMap(([, filesOn]) => filesOn(machine));

const merged = (earlier: JsonObject, later: JsonObject): JsonObject => ({
  ...earlier,
  ...Object.fromEntries(
    Object.entries(later).map(([key, value]) => {
      const before = own(earlier, key);
      return [key, isObject(before) && isObject(value) ? merged(before, value) : value];
    }),
  ),
});

/** As they are written, logins included. */
export const userSettings = (tool: Tool, machine: Machine): JsonObject => {
  const [format, filesOn] = USER_FILES[tool];
  return filesOn(machine)
    .map((file) => settingsAt(file, format))
    .reduce(merged, {});
};
