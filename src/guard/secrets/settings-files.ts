import {
  isHarmless,
  isHarmlessSetting,
  issuedTokensIn,
  looksGenerated,
  mayNameACredential,
  STAND_IN,
} from "./harmless.ts";

// Libraries for these formats skip what they cannot read. Here such a line has to be noticed, as it may be the secret.

export type SettingsFormat = "env" | "npmrc" | "git";

/** One entry of a file. `shown` is how it is written in a copy without secrets. */
export interface Entry {
  readonly shown: string;
  readonly secret: boolean;
}

const kept = (shown: string): Entry => ({ shown, secret: false });
const hidden = (shown: string): Entry => ({ shown, secret: true });

/** A comment is never copied. It makes the file secret if it seems to hold an old key. */
const comment = (text: string): Entry => {
  const settings = [...text.matchAll(/(?<![\w.-])([\w.-]+) ?= ?["']?([^\s"']+)/g)];
  const setsOne = settings.some(([, name = "", value = ""]) =>
    mayNameACredential(name) || /:\/\/\S*@/.test(value) ? !isHarmless(name, value) : false,
  );
  return { shown: "", secret: setsOne || looksGenerated(text) };
};

const unquoted = (value: string): string => /^(["'`])(.*)\1$/s.exec(value)?.[2] ?? value;

/** A line of Base64 that ends in `=` reads as a name. */
const isName = (name: string): boolean =>
  name.split(/[^A-Za-z\d]/).every((word) => /^[A-Z]+$/.test(word) || !looksGenerated(word));

const ENV_ENTRY =
  /[ \t]*(?:((?:export[ \t]+)?)([A-Za-z_][\w.-]*)[ \t]*=[ \t]*("(?:[^"\\]|\\.)*"|'[^']*'|`[^`]*`|(?!["'`])\S*(?:[ \t]+[^\s#]\S*)*)|((?:use|layout|dotenv|dotenv_if_exists|source_up|watch_file|PATH_add)\b[\w ./-]*))?[ \t]*(#[^\n]*)?(?:\n|$)/gsy;

const envEntries = (text: string): Entry[] | undefined => {
  const matches = [...text.matchAll(ENV_ENTRY)];
  const isWhole = matches.reduce((length, [all]) => length + all.length, 0) === text.length;
  if (!isWhole || !matches.every(([, , name, , directive]) => isName(name ?? directive ?? ""))) return undefined;
  return matches.flatMap(([, prefix = "", name, value = "", directive, remark]) => {
    const remarks = remark === undefined ? [] : [comment(remark)];
    if (name === undefined) return [kept(directive ?? ""), ...remarks];
    const start = `${prefix}${name}=`;
    return [isHarmless(name, unquoted(value)) ? kept(start + value) : hidden(start + STAND_IN), ...remarks];
  });
};

const npmrcEntry = (line: string): Entry | undefined => {
  if (/^[#;]/.test(line)) return comment(line);
  const [, key, value = ""] = /^([\w@/:.[\]-]+)\s*=\s*(.*)$/.exec(line) ?? [];
  if (key === undefined || looksGenerated(key)) return undefined;
  const name = key.slice(key.lastIndexOf(":") + 1);
  return isHarmlessSetting(name, unquoted(value)) ? kept(line) : hidden(`${key}=${STAND_IN}`);
};

/** The address still works without its login, as the egress proxy adds the real one. */
const withoutLogin = (text: string): string =>
  text.replace(/(https?:\/\/)[^\s/]*@/gi, "$1").replace(/(:\/\/[^\s/:@]*):[^\s/]*@/g, "$1@");

/** Names and addresses, which can have any spelling, and without which git does not work. */
const GIT_NAMES =
  /^(?:url|pushurl|fetch|push|merge|remote|pushremote|worktree|hookspath|name|email|signingkey|path|insteadof|pushinsteadof|vscode-merge-base)$/i;

const gitEntry = (line: string): Entry | undefined => {
  if (/^[#;]/.test(line)) return comment(line);
  const bare = withoutLogin(line);
  const hasToken = issuedTokensIn(bare).length > 0;
  const entry = { shown: bare, secret: bare !== line };
  if (/^\[[\w.-]+(?: "[^"\\]*")?\]$/.test(line)) return hasToken ? undefined : entry;
  const [, name, value = ""] = /^([A-Za-z][A-Za-z\d-]*)\s*(?:=\s*(.*))?$/.exec(bare) ?? [];
  if (name === undefined || !isName(name) || line.endsWith("\\")) return undefined;
  const isKept = GIT_NAMES.test(name)
    ? !hasToken && !/[?#;]/.test(value)
    : !/^extraheader$|pass$/i.test(name) && isHarmlessSetting(name, unquoted(value));
  return isKept ? entry : hidden(`${name} = ${STAND_IN}`);
};

const byLine =
  (read: (line: string) => Entry | undefined) =>
  (text: string): Entry[] | undefined => {
    const entries = text.split("\n").map((line) => (line.trim() === "" ? kept("") : read(line.trim())));
    return entries.every((entry) => entry !== undefined) ? entries : undefined;
  };

const READERS: Record<SettingsFormat, (text: string) => Entry[] | undefined> = {
  env: envEntries,
  npmrc: byLine(npmrcEntry),
  git: byLine(gitEntry),
};

/** Undefined if any part of the text is not understood. */
export const entriesIn = (format: SettingsFormat, text: string): Entry[] | undefined =>
  // The bound on a line keeps the patterns quick on a file that was made to be slow.
  text.split("\n").some(({ length }) => length > 8192) ? undefined : READERS[format](text.replace(/\r\n?/g, "\n"));
