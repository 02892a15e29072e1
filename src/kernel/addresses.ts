import { linksIn } from "./links.ts";
import { parseMarkup } from "./markup.ts";

const MAY_BE_MARKUP = /<[a-z!/?]|\][(:]|&[#a-z]|\\[.:/-]/i;
const UNSEEN = /\p{Default_Ignorable_Code_Point}/gu;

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
  // Decoding must not make a second link of one that has been found, so those are taken out first.
  const rest = text.replace(/[^ \t\r\n<]+/g, (word) => (linksIn(word).length > 0 ? "_" : word));
  const shown = isMarkup ? parseMarkup(rest).texts.join(" ") : rest;
  return [...new Set([...plain, ...parsed, ...linksIn(asAHostIsRead(shown))])];
};
