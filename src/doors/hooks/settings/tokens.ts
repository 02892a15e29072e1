import { credentialsIn, namesACredential } from "../../../guard/secrets/credentials.ts";

const PLACEHOLDER = /\$\{[^{}]{0,200}\}|\{(?:env|file):[^{}]{0,200}\}|\$[A-Z_][A-Z\d_]*\b|%[A-Z_]{2}[A-Z\d_]+%/g;
const DEFAULTED = /\$\{\w+:-([^{}]{0,2000})\}/g;
// What a README tells its reader to replace, and references into a password manager.
const STAND_IN = /^(?:(?:Bearer|Basic|Token) )?(?:<.*>|your[-_ ].*|op:\/\/.*|x+|\*+|\s*)$/i;
const PATH = /^(?:~|\.{1,2}|[a-z]:)[\\/]/i;

/** The credentials written out in one setting. A placeholder's default is written out too. */
export const tokensIn = (name: string, written: string): string[] => {
  const value = written.replace(DEFAULTED, "$1");
  const literal = value.replace(PLACEHOLDER, "");
  const isPlain = literal === value && !STAND_IN.test(value) && !PATH.test(value);
  const inQuery = [...literal.matchAll(/[?&]([\w-]{1,64})=([^&#\s]+)/g)].flatMap(([, key = "", inner = ""]) =>
    credentialsIn({ [key]: inner }),
  );
  const found = [...credentialsIn({ [isPlain ? name : ""]: literal }), ...inQuery];
  return [...new Set(found)].filter((token) => !STAND_IN.test(token));
};

/** Reads `--token X`, `--token=X`, `TOKEN=X` and `X-Api-Key: X` as a name and a value. */
export const settingAt = (words: readonly string[], index: number): [name: string, value: string] => {
  const word = words[index] ?? "";
  const [, name, value] = /^(?:--?[\w-]+=)??([\w-]{1,64})(?:=|: ?(?!\/\/))(.*)$/s.exec(word) ?? [];
  if (name !== undefined && value !== undefined) {
    if (namesACredential(name)) return [name, value];
    if (name.startsWith("-")) return settingAt([value], 0);
  }
  const previous = words[index - 1] ?? "";
  const isValue = /^--?[\w-]{1,64}$/.test(previous) && namesACredential(previous) && !word.startsWith("-");
  return [isValue ? previous : "args", word];
};
