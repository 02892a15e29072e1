import { type Dirent, readdirSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { parseEnv } from "node:util";
import { credentialsIn } from "./credentials.ts";
import { formatOf, hasSecretName, isCodeOrProse, isExampleFile } from "./file-names.ts";
import { holdsSecrets, smallTextOf } from "./files.ts";
import { issuedTokensIn, standsForNothing } from "./harmless.ts";

// A hook is a new process for each event, so the search is bounded. Nearer folders come first.
const MOST_FOLDERS = 150;
const MOST_FILES = 64;
const NOT_SEARCHED =
  /^(?:node_modules|\.git|\.?venv|vendor|target|dist|build|coverage|__pycache__|\.(?:next|cache|yarn|turbo))$/;
/** Most files are these, and one short pattern passes over them quickly. */
const COMMONEST = /\.(?:[jt]sx?|md|py|go|rs)$/;
const HINTS_AT_A_SECRET = /secret|credential|token(?!i[sz])|key|account|passw/i;

const NO_SECRET = /(?:^|_)(?:public|publishable|tokeni[sz]ers?)(?:_|$)(?!.*(?:secret|private|password))/i;
const KEY_BODY = /-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----(.*?)-----END/gs;
/** A name and its value, as JSON, YAML, TOML and INI files write them. */
const SETTING = /(?<![\w-])([\w-]+)["']?[ \t]*[=:][ \t]*["']?([^\s"',]+)/g;

// A development password such as "postgres" is also an ordinary word, and a storage "key" is often a file's name.
const isDistinctive = (value: string): boolean =>
  value.length >= 12 &&
  /\d/.test(value) &&
  /[a-z]/i.test(value) &&
  !/^[\w./-]+\/[\w-]+\.[a-z]{2,4}$/.test(value) &&
  !standsForNothing(value);

export const credentialsAmong = (variables: NodeJS.ProcessEnv): string[] =>
  credentialsIn(Object.fromEntries(Object.entries(variables).filter(([name]) => !NO_SECRET.test(name)))).filter(
    isDistinctive,
  );

const entriesOf = (folder: string): Dirent[] => {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
};

const isLikely = (name: string): boolean =>
  name.startsWith(".env") ||
  (!COMMONEST.test(name) && !isCodeOrProse(name) && (HINTS_AT_A_SECRET.test(name) || hasSecretName(name)));

/** The files near the top of a project whose names suggest a secret. With `mostFolders` 1, only those at the top. */
export const likelySecretFilesIn = (root: string, mostFolders = MOST_FOLDERS): string[] => {
  const [folders, files]: [string[], string[]] = [[root], []];
  for (const folder of folders)
    for (const entry of entriesOf(folder)) {
      const { name } = entry;
      if (!entry.isDirectory()) {
        if (isLikely(name)) files.push(join(folder, name));
      } else if (folders.length < mostFolders && !NOT_SEARCHED.test(name)) folders.push(`${folder}/${name}`);
    }
  // Files that only hint at one must not crowd out a `.env`.
  const named = new Set(files.filter((file) => hasSecretName(file)));
  return [...named, ...files.filter((file) => !named.has(file)).slice(0, MOST_FILES)];
};

/** A search shows a key one line at a time. */
const keyLinesIn = (text: string): string[] =>
  [...text.matchAll(KEY_BODY)].flatMap(
    ([, body = ""]) => body.replace(/\\[rn]/g, "\n").match(/[A-Za-z\d+/]{16,}/g) ?? [],
  );

const valuesIn = (file: string, text: string): string[] => {
  const settings =
    formatOf(file) === "env"
      ? [parseEnv(text) as NodeJS.ProcessEnv]
      : [...text.matchAll(SETTING)].map(([, name = "", value]) => ({ [name]: value }));
  const whole = /^\S+$/.test(text.trim()) && !/[=:]./.test(text.trim()) ? [text.trim()].filter(isDistinctive) : [];
  const tokens = formatOf(file) === "env" ? [] : issuedTokensIn(text);
  return [...settings.flatMap(credentialsAmong), ...keyLinesIn(text), ...tokens, ...whole];
};

/** The secret values in those of the files that are secret. A value that an example beside it also has is none. */
export const secretValuesIn = (files: readonly string[], root: string): string[] => {
  const secret = files.filter((file) => holdsSecrets(file, root));
  const examples = files.filter(
    (file) => isExampleFile(file) && !secret.includes(file) && basename(file).includes(".env"),
  );
  return secret.flatMap((file) => {
    const beside = examples.filter((each) => dirname(each) === dirname(file)).map((each) => smallTextOf(each) ?? "");
    return valuesIn(file, smallTextOf(file, 1024 * 1024) ?? "").filter(
      (value) => !beside.some((text) => text.includes(value)),
    );
  });
};
