import { parseEmail } from "./kinds.ts";

// Endings that mean a site far more often than a file. Any other bare host needs "www." or a path to be a link.
const SITE_ENDINGS = new Set(
  `com org net edu gov info biz io co dev app ai me ly xyz top site online link click shop store tech cloud page test
   example uk de fr es it nl ch at be se no dk fi ie pt eu us ca au nz jp cn tw kr in br mx ru tv cc ws tk`.split(
    /\s+/,
  ),
);

const WORD = /[^\s<>"`|“”«»]+/gu;
const WITH_SCHEME = /(?:[a-z][a-z\d+]{1,15}:\/\/|\b(?:https?|mailto):(?=[^\s:])).*/is;
const BARE_HOST =
  /(?<![\p{L}\p{N}@.-])(?:[\p{L}\p{N}-]{1,63}\.){1,20}(\p{L}{2,24}|\d{1,3})(?![\p{L}\p{N}@-])(?::\d{1,5})?([/?#].+)?/gsu;
const IPV4 = /^\d{1,3}(?:\.\d{1,3}){3}\b/;
// Where Markdown, HTML and CSS take an address. A renderer decodes these, so they count however they are spelled.
const MARKUP_ADDRESS =
  /(?:\]\(|\]:|\b(?:src|srcset|href|action|poster|background|data)\s{0,64}=|\burl\()[\s"'<]{0,64}([^\s"'<>)]+)/gi;
const LEAVES_THE_PAGE = /^[/\\&%]{2}|^[^/?#]{0,256}(?:&[#a-z]|[a-z]\\?:[^\s\d])/i;
const ADDRESS_IN_TEXT = /(?<![\w.+'=-])[\w.+'=-]{1,64}@[a-z\d-]{1,63}(?:\.[a-z\d-]{1,63}){1,10}/gi;

/** Drops the punctuation that ends a sentence or closes a bracket opened before the word. */
export const trimEnd = (word: string): string => {
  let end = word.length;
  while (end > 0 && ".,;:!?'’*]})".includes(word.charAt(end - 1))) end--;
  const closesItsOwn = word.charAt(end) === ")" && word.lastIndexOf("(", end) > word.lastIndexOf(")", end - 1);
  return word.slice(0, closesItsOwn ? end + 1 : end);
};

const linkIn = (word: string): string | undefined => {
  const schemed = word.includes(":") ? WITH_SCHEME.exec(word) : null;
  const before = schemed ? word.slice(0, schemed.index) : word;
  for (const { 0: found, 1: ending = "", 2: path, index } of before.includes(".") ? before.matchAll(BARE_HOST) : []) {
    const isSite = /^\d/.test(ending)
      ? IPV4.test(found) && path !== undefined
      : path !== undefined || /^www\./i.test(found) || SITE_ENDINGS.has(ending.toLowerCase());
    // To the end of the word, so that nothing can ride behind a link that is allowed.
    if (isSite) return word.slice(index);
  }
  return schemed?.[0];
};

/** Everything in the text that a mail or chat client may turn into a link or load as an image. */
export const linksIn = (text: string): string[] => {
  const links = new Set<string>();
  for (const [word] of text.replaceAll("](", "] (").matchAll(WORD)) {
    const link = linkIn(trimEnd(word));
    if (link !== undefined) links.add(trimEnd(link));
  }
  for (const [, address = ""] of text.matchAll(MARKUP_ADDRESS)) {
    if (LEAVES_THE_PAGE.test(address) && !address.includes("(")) links.add(trimEnd(address));
    else if (LEAVES_THE_PAGE.test(address) && !links.has(`${address})`)) links.add(address);
  }
  return [...links];
};

export const emailsIn = (text: string): string[] =>
  text.includes("@")
    ? [...text.matchAll(ADDRESS_IN_TEXT)].flatMap(([found]) => parseEmail(found.replace(/^'+/, "")) ?? [])
    : [];
