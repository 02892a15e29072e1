import { closeSync, constants, fstatSync, openSync, readFileSync, type Stats, statSync } from "node:fs";
import { isAbsolute, relative } from "node:path";
import { within } from "../workspace/real-place.ts";
import { formatOf, hasSecretName, isAmongSamples, isCodeOrProse, isInLoginFolder, isSecretFile } from "./file-names.ts";
import { issuedTokensIn } from "./harmless.ts";
import { entriesIn } from "./settings-files.ts";

export { isSecretFile } from "./file-names.ts";
export { STAND_IN } from "./harmless.ts";

/** Keys and settings are small. A larger file is judged by its name. */
const LARGEST_READ = 64 * 1024;
/** A bundle of public certificates is larger. */
const LARGEST_READ_IF_NAMED = 512 * 1024;

// A header alone is how a program or a manual speaks of keys. In JSON the line breaks are escaped.
const PRIVATE_KEY =
  /-----BEGIN [A-Z\d ]{0,20}PRIVATE KEY(?: BLOCK)?-----(?:\s|\\[rn])*(?:[A-Za-z\d+/]{16}|[\w-]+: )|^PuTTY-User-Key-File-\d|AGE-SECRET-KEY-1[A-Z\d]{20}/;
const PUBLIC_BLOCK =
  /-----BEGIN ((?:TRUSTED )?CERTIFICATE(?: REQUEST)?|(?:RSA |PGP )?PUBLIC KEY(?: BLOCK)?|X509 CRL|DH PARAMETERS)-----[A-Za-z\d+/=\s]*-----END \1-----/g;

const statsOf = (path: string): Stats | undefined => {
  try {
    return statSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
};

/** Undefined unless it is a small, plain file. Some password managers serve `.env` as a pipe, which would wait for a person. */
export const smallTextOf = (path: string, largest = LARGEST_READ): string | undefined => {
  const isSmall = (stats: Stats | undefined): boolean => stats?.isFile() === true && stats.size <= largest;
  if (!isSmall(statsOf(path))) return undefined;
  let file: number | undefined;
  try {
    // It may have been swapped for a pipe since the first look.
    file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    return isSmall(fstatSync(file)) ? new TextDecoder().decode(readFileSync(file)) : undefined;
  } catch {
    return undefined;
  } finally {
    if (file !== undefined) closeSync(file);
  }
};

const isLoginJson = (text: string): boolean =>
  /"type"\s*:\s*"(?:service_account|authorized_user)"/.test(text) &&
  /"(?:private_key|refresh_token)"\s*:\s*"[^"]/.test(text);

const isOnlyPublic = (text: string): boolean => {
  const rest = text.replace(PUBLIC_BLOCK, "");
  return rest !== text && /^\s*$/.test(rest.replace(/^#.*$/gm, "")) && issuedTokensIn(rest).length === 0;
};

/** A file that is secret by its name stays so unless all of it is understood. */
const isCleared = (name: string, text: string): boolean => {
  const format = formatOf(name);
  if (format !== undefined) return entriesIn(format, text)?.every(({ secret }) => !secret) === true;
  return isOnlyPublic(text);
};

/**
 * Whether a file on this machine is secret, by its name and its content. Give the project's `root` if there is one.
 * Then the folders above it say nothing of the file, and a token in its tests or docs is taken for a sample.
 */
export const holdsSecrets = (path: string, root?: string): boolean => {
  const isInProject = root !== undefined && isAbsolute(path) && within(root, path);
  const name = isInProject ? relative(root, path) : path;
  if (isCodeOrProse(name) && !(isInProject ? hasSecretName(name) : isSecretFile(name))) return false;
  if (isSecretFile(name)) {
    // Python's environments are often called `.env`.
    if (statsOf(path)?.isDirectory()) return isInLoginFolder(name);
    const text = smallTextOf(path, LARGEST_READ_IF_NAMED);
    return text === undefined || !isCleared(name, text);
  }
  const text = smallTextOf(path);
  if (text === undefined) return false;
  if (PRIVATE_KEY.test(text) || isLoginJson(text)) return true;
  if (formatOf(path) === "git") return !isCleared(path, text);
  return !(isInProject && isAmongSamples(name)) && !text.includes("\0") && issuedTokensIn(text).length > 0;
};

/**
 * The copy that a sandboxed command sees in place of an env file, an `.npmrc` or a git config. It has no comments, and
 * only the values that are plainly harmless. Undefined for any other file, and for one that is not wholly understood.
 */
export const withoutSecrets = (path: string): string | undefined => {
  const format = formatOf(path);
  const text = format && smallTextOf(path);
  if (format === undefined || text === undefined) return undefined;
  return entriesIn(format, text)
    ?.map(({ shown }) => shown && `${shown}\n`)
    .join("");
};
