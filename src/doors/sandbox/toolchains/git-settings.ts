import { spawnSync } from "node:child_process";
import { isAbsolute, join } from "node:path";
import type { Machine } from "../../../guard/workspace/client-files.ts";
import { contentsOf, searchPathOutside } from "../../../guard/workspace/real-place.ts";
import { configHome } from "./config-files.ts";
import { holdsLogin, mentionsLogin } from "./logins.ts";
import type { PrivateFolder } from "./private-folder.ts";
import type { Provision } from "./provision.ts";

type Setting = readonly [key: string, value: string];

const TIMEOUT_MS = 3000;

const KEPT_SECTIONS =
  /^(?:advice|alias|apply|blame|branch|checkout|color|diff|fetch|filter\.lfs|grep|log|merge|pull|rebase|rerere|safe|status|submodule)\./;
const KEPT_KEYS =
  /^(?:(?:user|author|committer)\.(?:name|email)|init\.defaultbranch|push\.(?:default|autosetupremote|followtags)|core\.(?:autocrlf|eol|safecrlf|editor|whitespace|quotepath|precomposeunicode|commentchar))$/;
/** A rewrite to SSH is left out, as only HTTP passes the proxy. */
const KEPT_REWRITES = /^url\.https?:\/\/.*\.(?:push)?insteadof$/;
const NAMES_A_FILE = /^(?:core\.(?:excludesfile|attributesfile|hookspath)|commit\.template)$/;

/** For GIT_CONFIG_PARAMETERS, which overrides a repository's own settings too. */
export const UNSIGNED =
  "'commit.gpgSign=false' 'tag.gpgSign=false' 'tag.forceSignAnnotated=false' 'push.gpgSign=false'";

interface Entry {
  readonly scope: string;
  readonly file: string;
  readonly setting: Setting;
}

/** Git reads its own files, so that `include` and `includeIf` count as they do outside. */
const entriesIn = (project: string, { env, home }: Machine, writable: readonly string[]): Entry[] => {
  const { stdout } = spawnSync("git", ["config", "--list", "--null", "--show-scope", "--show-origin"], {
    cwd: project,
    env: { ...env, HOME: home, PATH: searchPathOutside(writable) },
    encoding: "utf8",
    timeout: TIMEOUT_MS,
  });
  return [...(stdout ?? "").matchAll(/([^\0]*)\0([^\0]*)\0([^\0\n]*)(?:\n([^\0]*))?\0/g)].map(
    ([, scope = "", origin = "", key = "", value = "true"]) => ({
      scope,
      file: origin.replace(/^file:/, ""),
      setting: [key, value],
    }),
  );
};

const quoted = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;

const written = ([key, value]: Setting): string => {
  const [, section, subsection, name] = /^([^.]+)(?:\.(.*))?\.([^.]+)$/.exec(key) ?? [];
  return `[${section}${subsection === undefined ? "" : ` ${quoted(subsection)}`}]\n\t${name} = ${quoted(value)}\n`;
};

const isKept = ([key, value]: Setting): boolean =>
  [KEPT_SECTIONS, KEPT_KEYS, KEPT_REWRITES, NAMES_A_FILE].some((kept) => kept.test(key)) &&
  !holdsLogin(key) &&
  !mentionsLogin(value);

/** A copy of the user's git settings, with their name and habits, and with no login, credential helper or key. */
export const gitSettingsFor = (
  project: string,
  machine: Machine,
  folder: PrivateFolder,
  writable: readonly string[],
): Provision => {
  const entries = entriesIn(project, machine, writable);
  const outside = entries.filter(({ scope }) => scope === "global" || scope === "system");
  const kept = outside.map(({ setting }) => setting).filter(isKept);
  const named = kept
    .flatMap(([key, value]) => (NAMES_A_FILE.test(key) ? value.replace(/^~(?=\/)/, machine.home) : []))
    .filter((path) => isAbsolute(path));
  const [, signs = ""] = entries.findLast(({ setting: [key] }) => key === "commit.gpgsign")?.setting ?? [];
  return {
    environment: {
      GIT_CONFIG_GLOBAL: folder.put("settings", "gitconfig", kept.map(written).join("")),
      GIT_CONFIG_NOSYSTEM: "1",
    },
    readable: [...named, ...["ignore", "attributes"].map((name) => join(configHome(machine), "git", name))],
    suspects: [
      ...outside.map(({ file }) => file),
      ...named.flatMap(contentsOf),
      join(configHome(machine), "git/credentials"),
    ],
    notices: /^(?:true|yes|on|1)$/i.test(signs)
      ? [
          "commits made in the sandbox are not signed, as your key stays outside; review them, then sign them with `git rebase --force-rebase --gpg-sign @{upstream}`",
        ]
      : [],
  };
};
