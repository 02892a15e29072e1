import { isOneSlipFrom } from "../../base/slips.ts";
import { glob, isPattern } from "../../kernel/pattern.ts";

/** Shorter names are too often one letter apart on purpose, as `cc` and `bcc` are. */
const SHORTEST_WITH_A_TYPO = 4;

/** A name without what people forget: letter case, and what separates its words. */
const bare = (name: string): string =>
  name
    .normalize("NFKC")
    .toLowerCase()
    .replace(/[^\p{L}\p{N}*]/gu, "");

/** Such as `v1` and `v2`, or `get_user` and `set_user`. */
const areSiblings = (a: string, b: string): boolean => {
  const family = (name: string): string => name.replace(/\d+/g, "0").replaceAll("set", "get");
  return family(a) === family(b);
};

const isAlike = (a: string, b: string): boolean =>
  a === b || (Math.max(a.length, b.length) >= SHORTEST_WITH_A_TYPO && isOneSlipFrom(a, b) && !areSiblings(a, b));

/** A tool may have its server before it, as in `notes/purge` and `mcp__notes__purge`. */
export const partsOf = (name: string): string[] => name.split(/\/|__/);

/** Whether someone who wrote this name, or pattern, plainly meant the other. */
export const isNearMiss = (written: string, name: string): boolean => {
  if (isPattern(written)) return glob(bare(written), bare(name)) && fitsWordForWord(written, name);
  const [ours, theirs] = [partsOf(written).map(bare), partsOf(name).map(bare)];
  if (ours.length !== theirs.length) return ours.join("") === theirs.join("");
  return ours.every((part, index) => isAlike(part, theirs[index] ?? ""));
};

/** `Delete-*` means `delete_note` and `deleteNote`, but not `deleted_notes`. */
const fitsWordForWord = (pattern: string, name: string): boolean => {
  const words = (text: string): string =>
    text
      .replace(/(\p{Ll})(\p{Lu})/gu, "$1_$2")
      .toLowerCase()
      .replace(/[^\p{L}\p{N}*]+/gu, "_");
  return glob(words(pattern), words(name));
};

/** The known name that was meant, if what was written matches none. */
export const meantBy = (written: string, known: readonly string[]): string | undefined =>
  known.some((name) => glob(written, name)) ? undefined : known.find((name) => isNearMiss(written, name));
