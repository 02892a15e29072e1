import { climbsOut, hasScheme, parseEmail, parseUrl } from "./kinds.ts";

const WILDCARD = /(?<!\\)\*/;

export const isPattern = (pin: unknown): pin is string => typeof pin === "string" && WILDCARD.test(pin);

export const unescapeStars = (text: string): string => text.replaceAll("\\*", "*");

/** `*` is any run of characters. Matching each piece at its first place needs no backtracking. */
export const glob = (pattern: string, text: string): boolean => {
  const [head = "", ...pieces] = pattern.split(WILDCARD).map(unescapeStars);
  const tail = pieces.pop();
  if (tail === undefined) return text === head;
  if (!text.startsWith(head)) return false;
  let position = head.length;
  for (const piece of pieces) {
    const found = text.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  return text.length - tail.length >= position && text.endsWith(tail);
};

// Scheme, host and the rest are matched apart, so that a star in the host never reaches into a path.
const matchesUrl = (pattern: string, text: string): boolean => {
  const [, scheme = "", host = "", rest = ""] = /^([^:]*):\/\/([^/]*)(.*)$/s.exec(pattern) ?? [];
  const url = parseUrl(text);
  if (url === undefined || url.username !== "" || url.password !== "" || climbsOut(url.pathname)) return false;
  // "https://example.com*" means that host, not example.com.evil.test.
  const openEnded = /[^:.]\*$/.test(host);
  return (
    glob(scheme.toLowerCase(), url.protocol.slice(0, -1)) &&
    glob((openEnded ? host.slice(0, -1) : host).toLowerCase(), url.host) &&
    glob(rest || (openEnded ? "*" : "/"), url.pathname + url.search + url.hash)
  );
};

/** Matches a normalised destination or target. The pattern's own shape says what the value has to be. */
export const matchesAddress = (pattern: string, text: string, kind?: string): boolean => {
  if (pattern === "*") return true;
  if (/^[a-z*]+:\/\//i.test(pattern)) return matchesUrl(pattern, text);
  if (/^[^\s/]*@[^\s/]*$/.test(pattern)) return parseEmail(text) !== undefined && glob(pattern.toLowerCase(), text);
  const mayBeUrl = kind !== "path" && /^[^/]*\.[a-z]/i.test(pattern) && text.includes("/");
  if (kind === "url" || hasScheme(text) || mayBeUrl) return matchesUrl(`https://${pattern}`, text);
  if (kind === "email" && parseEmail(text) === undefined) return false;
  return !climbsOut(text) && glob(pattern, text);
};
