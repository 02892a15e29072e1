import { credentialShapesIn, namesACredential } from "./credentials.ts";

/** What a sandboxed command sees in place of a value that may be a secret. */
export const STAND_IN = "hidden-by-sluicegate";

const oneOf = (words: string): ReadonlySet<string> => new Set(words.split(" "));

const FLAGS = oneOf("true false yes no on off 0 1 null none auto");
const MODES = oneOf("development production staging test testing local dev prod debug info warn error trace localhost");
const STOCK_WORDS = oneOf(
  "admin db default dev development guest jwt key local minio minioadmin mongo mysql pass passwd password postgres " +
    "rabbitmq redis root secret test testing token user",
);
const PLACEHOLDER_WORD = /^(?:your\w*|example|sample|change(?:me|it)?|replace(?:me)?|placeholder|dummy|todo|x{3,})$/;
const REFERENCE = /^(?:\$\{\w+\}|\$[A-Z_]+|<[a-z _-]+>|<[A-Z _-]+>|\*{3,}|\.{3})$/;

const HOLDS_ONE = /(?:key|pat|pass|pin|pwd?|token|secret|passw(?:or)?d|passphrase|salt|seed|code|otp|auth)$/i;
const ALSO_A_CREDENTIAL = /(?:^|[_.-])(?:auth|pwd?|salt|seed|mnemonic|otp|webhook|private)(?:$|[_.-])/i;
/** Under any other name, even an ordinary word may be a password. */
const NAMES_A_SETTING =
  /(?:^|_)(?:env|environment|mode|level|name|user|username|host|hostname|domain|region|db|database|schema|bucket|dir|path|file|model|provider|driver|type|format|lang|locale|tz|timezone|version|prefix|title|debug)$/i;

const wordsOf = (text: string): string[] => text.match(/[A-Za-z\d]+/g) ?? [];

/** As a person writes: `shop`, `Shop`, `EU`, `utf8`, `e2e`, `4o`, `2024`. */
const isPlainWord = (word: string): boolean =>
  word.length <= 3 || /^(?:(?:[A-Z]?[a-z]{1,15}|[A-Z]{1,15})\d{0,4}|\d{1,6}[a-z]{0,2})$/.test(word);

export const isPlainText = (text: string): boolean => text.length <= 200 && wordsOf(text).every(isPlainWord);

/** Whether it has a stretch that a machine made up. */
export const looksGenerated = (text: string): boolean =>
  wordsOf(text).some((word) => word.length >= 24 || (word.length >= 12 && /\d/.test(word) && !isPlainWord(word)));

const isPlaceholder = (value: string): boolean => {
  const words = wordsOf(value);
  const isMarker = (word: string): boolean => PLACEHOLDER_WORD.test(word.toLowerCase());
  // A longer row of words may be a passphrase that happens to have one of these.
  const isShortPhrase = /^[\w.-]+$/.test(value) && words.length <= 7;
  const isPlain = words.every((word) => isMarker(word) || isPlainWord(word));
  return REFERENCE.test(value) || (isShortPhrase && isPlain && words.some(isMarker));
};

const isStockPassword = (value: string): boolean =>
  /^[\w-]+$/.test(value) &&
  wordsOf(value.toLowerCase())
    .map((word) => word.replace(/1(?:23(?:4(?:5(?:6(?:78?)?)?)?)?)?$/, ""))
    .every((word) => word === "" || STOCK_WORDS.has(word));

/** Whether it is no secret even where a password belongs. */
export const standsForNothing = (value: string): boolean =>
  value === "" || value === STAND_IN || isPlaceholder(value) || isStockPassword(value);

/** The tokens in a text that have an issuer's shape, and are not plainly samples. */
export const issuedTokensIn = (text: string): string[] =>
  credentialShapesIn(text).filter(
    (token) => !token.startsWith("-----") && looksGenerated(token) && !/x{6}|X{6}|0{8}|EXAMPLE/.test(token),
  );

/** A host with no dot is a container's name. */
const isLocal = (host: string): boolean => /^(?:[^.]*|127\.0\.0\.1|0\.0\.0\.0|.*\.localhost)$/.test(host);

const isHarmlessUrl = (value: string): boolean => {
  if (!/^[a-z][\w+]*:(?:\/\/|\.?\/)/i.test(value) || !URL.canParse(value)) return false;
  const { username, password, hostname, pathname, search, searchParams, hash } = new URL(value);
  const isStockLogin = standsForNothing(password) || (isLocal(hostname) && password === username);
  // A user with no password is often a token.
  const isUser = password !== "" || isLocal(hostname) || standsForNothing(username) || username === "git";
  return (
    isStockLogin &&
    isUser &&
    ![...searchParams.keys()].some(mayNameACredential) &&
    // Some drivers take settings, and a password, after a semicolon.
    !/[;=]/.test(hostname + pathname + hash) &&
    [username, hostname, pathname, search, hash].every(isPlainText)
  );
};

export const mayNameACredential = (name: string): boolean => namesACredential(name) || ALSO_A_CREDENTIAL.test(name);

/** An allow-list for a variable's value. What is not on it may be a secret. */
export const isHarmless = (name: string, value: string): boolean => {
  if (standsForNothing(value) || FLAGS.has(value.toLowerCase())) return true;
  if (HOLDS_ONE.test(name) && mayNameACredential(name)) return false;
  if (/^\d{1,6}(?:\.\d{1,3}){0,3}(?:ms|[smhd]|[kmg]b)?$/i.test(value) || MODES.has(value.toLowerCase())) return true;
  if (value.split(",").every(isHarmlessUrl))
    return !mayNameACredential(name) || isLocal(new URL(value.split(",")[0] ?? "").hostname);
  return (
    NAMES_A_SETTING.test(name) && !mayNameACredential(name) && /^[\w ./*-]+(?::\d+)?$/.test(value) && isPlainText(value)
  );
};

/** As `isHarmless`, for a program whose settings have known names, so that a password would be under one that says so. */
export const isHarmlessSetting = (name: string, value: string): boolean => {
  if (isHarmless(name, value)) return true;
  if (mayNameACredential(name) || mayNameACredential(value) || /:\/\/\S*@/.test(value)) return false;
  return isPlainText(value);
};
