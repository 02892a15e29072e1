import type { Pasted } from "../../guard/conversation.ts";

/** It has no end tag, so pasted text has nothing to forge: a second mark can only stand in what is untrusted already. */
const MARK = /<sluicegate:untrusted\b(?: author="([^"<>\n]{1,320})")?/i;

export const hasMark = (text: string): boolean => MARK.test(text);

/** A text's own words, and all that follows its first mark. */
export const splitAtMark = (text: string): { words: string; pasted: Pasted[] } => {
  const { index, 1: author } = MARK.exec(text) ?? ({} as Partial<RegExpExecArray>);
  if (index === undefined) return { words: text, pasted: [] };
  return { words: text.slice(0, index), pasted: [{ text: text.slice(index), author: author?.trim() || undefined }] };
};
