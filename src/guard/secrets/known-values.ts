import { readFileSync, statSync } from "node:fs";
import { basename, resolve } from "node:path";
import { parseEnv } from "node:util";
import { contentsOf } from "../workspace/real-place.ts";
import { credentialsIn, type Mask, maskerFor } from "./credentials.ts";

const ENV_FILE = /^\.env(?:\.(?!example$|sample$|template$|dist$).+)?$/;
const NO_SECRET = /(?:^|_)(?:public|publishable|tokeni[sz]ers?)(?:_|$)(?!.*(?:secret|private|password))/i;
/** Reading the environment takes longer than a decision, so a burst of calls shares one reading. */
const FRESH_S = 0.25;

// A development password such as "postgres" is also an ordinary word, and a storage "key" is often a file's name.
const isDistinctive = (value: string): boolean =>
  value.length >= 12 && /\d/.test(value) && /[a-z]/i.test(value) && !/^[\w./-]+\/[\w-]+\.[a-z]{2,4}$/.test(value);

const variablesIn = (file: string): NodeJS.ProcessEnv => {
  try {
    // Some password managers serve the file as a pipe, and reading that would wait for a person.
    return statSync(file).isFile() ? (parseEnv(new TextDecoder().decode(readFileSync(file))) as NodeJS.ProcessEnv) : {};
  } catch {
    return {}; // What this process cannot read, its agent cannot either.
  }
};

const credentialsAround = (project: string): string[] =>
  [
    process.env,
    ...[...new Set([resolve(project), resolve()])]
      .flatMap(contentsOf)
      .flatMap((file) => (ENV_FILE.test(basename(file)) ? [variablesIn(file)] : [])),
  ]
    .flatMap((all) => credentialsIn(Object.fromEntries(Object.entries(all).filter(([name]) => !NO_SECRET.test(name)))))
    .filter(isDistinctive);

const finds = (mask: Mask | undefined, value: unknown): boolean => {
  if (mask === undefined) return false;
  const text = JSON.stringify(value);
  return mask(text) !== text;
};

/** The values that the guard recognises, plain or encoded: canaries, and the credentials of this process and project. */
export class KnownValues {
  readonly #project: string;
  readonly #canaries: Mask | undefined;
  #credentials: { readonly values: string; readonly mask: Mask | undefined } | undefined;
  #readAt = Number.NEGATIVE_INFINITY;

  constructor(project: string, canaries: readonly string[] = []) {
    this.#project = project;
    const spellings = canaries.flatMap((each) => [each, each.toLowerCase(), each.toUpperCase()]);
    this.#canaries = canaries.length > 0 ? maskerFor(spellings) : undefined;
  }

  holdsCanary(value: unknown): boolean {
    return finds(this.#canaries, value);
  }

  holdsCredential(value: unknown): boolean {
    if (process.uptime() - this.#readAt > FRESH_S) {
      const found = credentialsAround(this.#project);
      const values = found.join("\0");
      if (values !== this.#credentials?.values)
        this.#credentials = { values, mask: found.length > 0 ? maskerFor(found) : undefined };
      this.#readAt = process.uptime();
    }
    return finds(this.#credentials?.mask, value);
  }
}
