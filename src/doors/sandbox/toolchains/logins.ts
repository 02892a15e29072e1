import { holdsCredential } from "../../../guard/secrets/credentials.ts";
import { isList, isObject, type Json, type JsonObject } from "../../../kernel/json.ts";

/** In a web address even a lone user name counts, since code hosts take a token there. So does a query. */
const LOGIN_IN_ADDRESS = /(?<=https?:\/\/)[^\s/]*@|(?<=https?:\/\/[^\s?]*)\?\S*/gi;
const LOGIN_KEY = /auth|token|secret|passw|credential|api[-_]?key|private[-_]?key|^username$|^key$/i;
const LOGIN_SETTING = /(?:auth|token|secret|passw(?:or)?d|passphrase)\w*["']?\s*[=:>]|\blogin\s+\S+\s+password\s/i;

export const holdsLogin = (text: string): boolean => text.search(LOGIN_IN_ADDRESS) >= 0 || holdsCredential(text);

/** For a whole file of settings, in any format. Maven's stock file has examples in its comments. */
export const mentionsLogin = (file: string): boolean => {
  const text = file.replace(/<!--.*?-->/gs, "");
  return holdsLogin(text) || LOGIN_SETTING.test(text);
};

/** Takes the login out of each address. Undefined if something that looks like a credential is left. */
export const withoutLogin = (text: string): string | undefined => {
  const rest = text.replace(LOGIN_IN_ADDRESS, "");
  return holdsCredential(rest) ? undefined : rest;
};

const cleaned = (value: Json): Json | undefined => {
  if (typeof value === "string") return withoutLogin(value);
  if (isList(value)) return value.map(cleaned).filter((each) => each !== undefined);
  return isObject(value) ? harmlessIn(value, /^/) : value;
};

/** The settings whose keys are `known`, with no login at any depth. */
export const harmlessIn = (settings: JsonObject, known: RegExp): JsonObject =>
  Object.fromEntries(
    Object.entries(settings).flatMap(([key, value]) => {
      // A scope may have any name, such as @auth0.
      const isLogin = LOGIN_KEY.test(key) && !key.startsWith("@");
      const kept = known.test(key) && !isLogin && !holdsLogin(key) ? cleaned(value) : undefined;
      return kept === undefined ? [] : [[key, kept]];
    }),
  );
