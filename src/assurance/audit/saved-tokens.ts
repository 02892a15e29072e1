import type { JSONPath } from "jsonc-parser";
import { isProblem, readDocument } from "../../doors/hooks/settings/document.ts";
import { settingAt, tokensIn } from "../../doors/hooks/settings/tokens.ts";
import { isList, isObject, type Json } from "../../kernel/json.ts";
import type { Finding } from "./servers.ts";

/** Where clients keep commands and variables. An "always allow" saves the whole command there, with any key in it. */
const HOLDS_COMMANDS = /^(?:permissions?|allowedTools|tools|hooks|env)$/;
const SERVERS = /^(?:mcp_?servers|context_servers|servers|mcp)$/i;

const holdsToken = (name: string, text: string): boolean => {
  const words = text.split(/[\s()"']+/);
  return [[name, text] as const, ...words.map((_, index) => settingAt(words, index))].some(
    ([its, value]) => tokensIn(its, value).length > 0,
  );
};

const pathsToTokens = (value: Json, path: JSONPath): JSONPath[] => {
  if (isList(value)) return value.flatMap((each, index) => pathsToTokens(each, [...path, index]));
  // A server's own tokens are reported with that server.
  if (isObject(value))
    return Object.entries(value).flatMap(([key, each]) =>
      SERVERS.test(key) ? [] : pathsToTokens(each, [...path, key]),
    );
  const isSetting = typeof value === "string" && path.some((key) => HOLDS_COMMANDS.test(String(key)));
  return isSetting && holdsToken(String(path.at(-1)), value) ? [path] : [];
};

/** Tokens in a client's settings that belong to no server. */
export const savedTokensIn = (file: string): Finding[] => {
  const read = readDocument(file);
  if (read === undefined || isProblem(read)) return [];
  return pathsToTokens(read.value, []).map((path): Finding => {
    const subject = String(path.find((key) => HOLDS_COMMANDS.test(String(key))));
    return {
      kind: "plaintext-token",
      subject,
      message: `an entry under ${subject} holds a token (value hidden)`,
      place: read.placeOf(path),
      fix: "remove the entry, and replace the token if the file was ever shared",
    };
  });
};
