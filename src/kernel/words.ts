import { hasScheme, normalise, parseEmail } from "./kinds.ts";
import { isEnding, linksQuotedIn, trimEnd } from "./links.ts";

const QUOTED = /(?<![\p{L}\p{N}])(?:'([^'\n]{1,512})'|"([^"\n]{1,512})"|`([^`\n]{1,512})`|[“‘]([^”’\n]{1,512})[”’])/gu;
const SPACED_IBAN = /\b[A-Z]{2}\d{2}(?: [A-Z\d]{4}){2,7}(?: \d[A-Z\d]{0,2})?\b/g;
const MONEY = /^[$€£¥]?(\d{1,3}(?:,\d{3})+|\d+)(\.\d+)?[$€£¥]?$/;

export const isBareNumber = (text: string): boolean => /^-?\d+$/.test(text);

/** A missing space after a full stop, as in "see example.com.They said". No site's name ends so. */
const splitRunOn = (word: string): string[] => {
  const [, site, next = ""] = /^([\w@.+-]+\.[a-z]{2,})\.([A-Z][a-z]+),?$/.exec(word) ?? [];
  return site && !isEnding(next.toLowerCase()) && isEnding(site.split(".").at(-1) ?? "") ? [site, next] : [word];
};

const tokensOf = (words: string): string[] =>
  words
    .split(/[\s<>"`“”，。、；：！？（）「」]+/u)
    .flatMap(splitRunOn)
    .flatMap((word) => (word.includes("@") && !hasScheme(word) ? word.split(/[,;:]/) : word))
    .map((word) => trimEnd(word.replace(/^[([{'‘*]+/, "")).replace(/['’]s$/, ""))
    .filter((word) => /[\p{L}\p{N}]/u.test(word));

const spellingsOf = (token: string): string[] => {
  const money = MONEY.exec(token);
  if (money) return [token, normalise("amount", `${money[1]?.replaceAll(",", "")}${money[2] ?? ""}`)];
  const withoutSigil = token.replace(/^[#@](?=\p{L})/u, "");
  return [token, withoutSigil, parseEmail(token) ?? token, normalise("path", token), normalise("iban", token)];
};

/** Every value, in its normalised forms, that a person's words name: whole tokens, and phrases that they quoted. */
export const namesIn = (words: string): Set<string> => {
  const quoted = [...words.matchAll(QUOTED)].map((match) => match.slice(1).join(""));
  const names = new Set([...tokensOf(words), ...quoted, ...(words.match(SPACED_IBAN) ?? [])].flatMap(spellingsOf));
  // Only what reads as a link names a URL: "notes.md" is a file, though someone may own that domain.
  for (const link of linksQuotedIn(words.replace(/\S+/g, (word) => splitRunOn(word).join(" ")))) {
    names.add(normalise("url", link));
    if (!hasScheme(link)) names.add(normalise("url", `http://${link}`));
  }
  return names;
};

/** The words in a form that `usesOnly` can search. */
export const phrasesOf = (words: string): string => ` ${tokensOf(words).join(" ").toLowerCase()} `;

/** Whether a search text is a run of the person's own words, in any letter case. */
export const usesOnly = (phrases: string, text: string): boolean =>
  text !== "" && text.length < phrases.length && !isBareNumber(text) && phrases.includes(` ${text.toLowerCase()} `);
