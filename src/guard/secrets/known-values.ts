import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseEnv } from "node:util";
import { credentialsIn, maskerFor } from "./credentials.ts";

const ENV_FILE = /^\.env(?:\.(?!example$|sample$|template$|dist$).+)?$/;
// A development password such as "postgres" is also an ordinary word.
const isDistinctive = (value: string): boolean => value.length >= 12 && /\d/.test(value) && /[a-z]/i.test(value);

/** Finds the credentials of this process and of the workspace's .env files in a text, plain or encoded. */
export const secretFinder = (root: string): ((text: string) => boolean) => {
  const files = readdirSync(root, { withFileTypes: true }).filter(
    (entry) => entry.isFile() && ENV_FILE.test(entry.name),
  );
  const environments = files.map(
    ({ name }) => parseEnv(readFileSync(join(root, name), "utf8").replace(/^\ufeff/, "")) as NodeJS.ProcessEnv,
  );
  const mask = maskerFor([process.env, ...environments].flatMap((each) => credentialsIn(each)).filter(isDistinctive));
  return (text) => mask(text) !== text;
};
