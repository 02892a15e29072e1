/** One line of an `.npmrc` that holds a part of a login. */
export interface LoginLine {
  /** A host and the start of a path, with a slash at the end. */
  readonly place: string;
  readonly key: string;
  /** As it is written, with any `${NAME}`. */
  readonly value: string;
}

const LINE = /^\s*"?\/\/(\S+?)\/?:(_authToken|_auth|username|_password)"?\s*=(.*)$/gm;
const VARIABLE = /\$\{(\w+)\??\}/g;

/** Words that say of a variable no more than that it is for a registry. */
const NEUTRAL =
  /^(?:p?npm|npmrc|node|yarn|bun|auth|authtoken|token|pat|user|username|password|registry|packages?|pkg|private|read|readonly|only|access|ci|artifactory|jfrog|nexus|verdaccio|codeartifact)$/;

export const loginLinesIn = (content: string): LoginLine[] =>
  [...content.matchAll(LINE)].map(([, place = "", key = "", written = ""]) => ({
    place: `${place}/`,
    key,
    value: /^(["'])(.*)\1$/.exec(written.trim())?.[2] ?? written.replace(/[;#].*/, "").trim(),
  }));

export const variablesIn = ({ value }: LoginLine): string[] =>
  [...value.matchAll(VARIABLE)].map(([, name = ""]) => name);

export const expanded = ({ value }: LoginLine, env: NodeJS.ProcessEnv): string =>
  value.replace(VARIABLE, (_all, name: string) => env[name] ?? "");

/**
 * Whoever wrote a project's file could name any of the user's secrets there. So its variable must be named for a
 * registry, as NPM_TOKEN is, or for this one's owner, as GITHUB_TOKEN is at npm.pkg.github.com.
 */
export const namesOnlyItsOwn = (line: LoginLine): boolean => {
  const [, owner] = /^(?:[\w-]+\.)*?([\w-]+)\.(?:com?\.(?=\w\w[:/]))?[a-z]+[:/]/i.exec(line.place) ?? [];
  const own = owner?.toLowerCase().split("-") ?? [];
  const fits = (word: string): boolean => NEUTRAL.test(word) || own.includes(word === "gh" ? "github" : word);
  return variablesIn(line).every((name) => name.toLowerCase().split("_").every(fits));
};
