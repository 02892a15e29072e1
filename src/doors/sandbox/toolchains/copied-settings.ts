import { existsSync } from "node:fs";
import { join } from "node:path";
import ini from "ini";
import { stringify as toToml } from "smol-toml";
import { stringify as toYaml } from "yaml";
import type { Machine } from "../../../guard/workspace/client-files.ts";
import { isObject, type JsonObject } from "../../../kernel/json.ts";
import {
  allUserFiles,
  cargoHome,
  placeOf,
  settingsAt,
  type Tool,
  textsAt,
  userSettings,
  valuesAt,
} from "./config-files.ts";
import { harmlessIn } from "./logins.ts";
import type { PrivateFolder } from "./private-folder.ts";
import type { Provision } from "./provision.ts";

const oneOf = (names: string): RegExp => new RegExp(`^(?:${names.trim().split(/\s+/).join("|")})$`);

/** The settings that a command keeps. Logins, proxies, certificates and the places of caches are not among them. */
const KEPT = {
  npm: oneOf(`(?:@[\\w.-]+:)?registry save(?:-[a-z]+)? ignore-scripts legacy-peer-deps engine-strict fund audit(?:-level)?
    loglevel progress update-notifier package-lock prefer-[a-z]+ fetch-[a-z-]+ before min(?:imum)?-release-age init-[a-z]+
    omit-lockfile-registry-resolved auto-install-peers strict-peer-dependencies shamefully-hoist node-linker`),
  yarn: oneOf("(?:@[\\w.-]+:)?registry ignore-scripts save-prefix network-timeout"),
  berry: oneOf("npmRegistryServer npmScopes npmMinimalAgeGate nodeLinker enable[A-Z]\\w+ unsafeHttpWhitelist"),
  bun: oneOf("install telemetry"),
  pip: oneOf(
    "(?:extra-)?index-url find-links trusted-host timeout retries (?:only|prefer)-binary require-[a-z]+ disable-pip-version-check",
  ),
  uv: oneOf(
    "index (?:extra-)?index-url index-strategy find-links exclude-newer python-(?:preference|downloads) no-build pip",
  ),
  poetry: oneOf("virtualenvs"),
  go: oneOf("GO(?:PROXY|SUMDB|PRIVATE|NOPROXY|NOSUMDB|INSECURE|FLAGS|TOOLCHAIN|EXPERIMENT|VCS|OS|ARCH) CGO_ENABLED"),
  cargo: oneOf("source registries registry alias profile target term cargo-new resolver"),
  mise: oneOf("tools alias tool_alias"),
} satisfies Partial<Record<Tool, RegExp>>;

const BUN_REGISTRY = ["install.registry", "install.registry.url"];

const lines = (settings: JsonObject, line: (key: string, value: string) => string): string =>
  Object.entries(settings)
    .map(([key, value]) => `${line(key, String(value))}\n`)
    .join("");

const pipConfig = (sections: JsonObject): string =>
  Object.entries(sections)
    .flatMap(([name, section]) =>
      isObject(section)
        ? `[${name}]\n${lines(harmlessIn(section, KEPT.pip), (key, value) => `${key} = ${value}`)}`
        : [],
    )
    .join("");

/** Gives each package manager a copy of the user's settings that has the registries, and none of the logins. */
export const copiedSettingsFor = (project: string, machine: Machine, folder: PrivateFolder): Provision => {
  const kept = (tool: keyof typeof KEPT): JsonObject => harmlessIn(userSettings(tool, machine), KEPT[tool]);
  const put = (name: string, text: string): string => folder.put("settings", name, text);
  const [yarn, berry, bun] = [kept("yarn"), kept("berry"), kept("bun")];
  const npm = { ...harmlessIn(userSettings("pnpm", machine), KEPT.npm), ...kept("npm") };
  const npmrc = put("npmrc", ini.stringify(npm));
  folder.put("cargo", "config.toml", toToml(kept("cargo")));
  folder.put("config/uv", "uv.toml", toToml(kept("uv")));

  // No variable moves these files. Where nothing can be mounted, a variable gives at least the main registry.
  const inHome = {
    ".npmrc": npmrc,
    ".yarnrc": put(
      "yarnrc",
      lines(yarn, (key, value) => `${JSON.stringify(key)} ${JSON.stringify(value)}`),
    ),
    ".yarnrc.yml": put("yarnrc.yml", toYaml(berry)),
    ".bunfig.toml": put("bunfig.toml", toToml(bun)),
  };
  const projectHasRegistry = [
    textsAt(settingsAt(join(project, ".npmrc"), "ini"), "registry"),
    textsAt(settingsAt(join(project, ".yarnrc"), "yarnrc"), "registry"),
    textsAt(settingsAt(join(project, ".yarnrc.yml"), "yaml"), "npmRegistryServer"),
    textsAt(settingsAt(join(project, "bunfig.toml"), "toml"), ...BUN_REGISTRY),
  ].some(({ length }) => length > 0);
  const registries = {
    YARN_REGISTRY: textsAt(yarn, "registry")[0],
    YARN_NPM_REGISTRY_SERVER: textsAt(berry, "npmRegistryServer")[0],
    BUN_CONFIG_REGISTRY: textsAt(bun, ...BUN_REGISTRY)[0] ?? textsAt(npm, "registry")[0],
  };
  const unset = Object.entries(registries).filter(([name]) => !machine.env[name]);
  const hasNpmVariable = Boolean(machine.env.npm_config_registry ?? machine.env.NPM_CONFIG_REGISTRY);
  return {
    environment: {
      ...(projectHasRegistry || hasNpmVariable ? {} : Object.fromEntries(unset)),
      npm_config_userconfig: npmrc,
      PIP_CONFIG_FILE: put("pip.conf", pipConfig(userSettings("pip", machine))),
      // UV_CONFIG_FILE would switch off the project's own settings.
      XDG_CONFIG_DIRS: `${join(folder.path, "config")}:/etc/xdg`,
      POETRY_VIRTUALENVS_IN_PROJECT:
        machine.env.POETRY_VIRTUALENVS_IN_PROJECT ?? valuesAt(kept("poetry"), "virtualenvs.in-project").map(String)[0],
      GOENV: put(
        "goenv",
        lines(kept("go"), (key, value) => `${key}=${value}`),
      ),
      MISE_GLOBAL_CONFIG_FILE: put("mise.toml", toToml(kept("mise"))),
      // mise's record of what the user trusts is hidden, and whatever the project's file runs is in the sandbox anyway.
      MISE_TRUSTED_CONFIG_PATHS: project,
    },
    mounts: Object.entries(inHome)
      .map(([name, from]) => ({ path: join(machine.home, name), from }))
      .filter(({ path }) => machine.platform === "linux" && existsSync(path)),
    suspects: [
      ...allUserFiles(machine),
      ...["credentials.toml", "credentials"].map((name) => join(cargoHome(machine), name)),
      ...["etc/npmrc", "usr/etc/npmrc", "usr/local/etc/npmrc"].map((name) => join(machine.root, name)),
      placeOf(machine, "NETRC", ".netrc"),
    ],
  };
};
