import { linksIn, replaceLinks } from "./links.ts";
import { parseMarkup } from "./markup.ts";

const MAY_BE_MARKUP = /<[a-z!/?]|\][(:]|&[#a-z]|\\[.:/-]/i;
const UNSEEN = /\p{Default_Ignorable_Code_Point}/gu;
/** A reserved name, so this link leads nowhere. */
const [SITE, WITH_SCHEME] = ["found.example", "https://found.example"];

/** A host is read with these dropped or folded, as the URL standard says. A full stop in Chinese prose is no dot. */
const asAHostIsRead = (text: string): string =>
  text
    .normalize("NFKC")
    .replace(UNSEEN, "")
    .replace(/(?<=[a-z\d])。(?=[a-z\d])/gi, ".");

/** Every address that a mail client, a chat or a browser could load or link to, if it were shown this text. */
export const addressesIn = (text: string): string[] => {
  const plain = linksIn(text);
  const isMarkup = MAY_BE_MARKUP.test(text);
  if (!isMarkup && !/[^\0-\x7f]/.test(text)) return plain;
  const parsed = isMarkup ? [...parseMarkup(text).addresses] : [];
  const escaped = new Set(parsed.map((address) => address.replaceAll("&", "&amp;")));
  // Decoding must not make a second link of one that has been found. A stand-in shows what is joined to its start.
  const rest = replaceLinks(text, (link) => (/^\w+:/.test(link) ? WITH_SCHEME : SITE));
  const shown = isMarkup ? parseMarkup(rest).texts.join(" ") : rest;
  const decoded = linksIn(asAHostIsRead(shown)).filter((link) => link !== SITE && link !== WITH_SCHEME);
  // HTML has to write "&" as "&amp;", and that is the same link.
  return [...new Set([...plain.filter((link) => !(link.includes("&") && escaped.has(link))), ...parsed, ...decoded])];
};
