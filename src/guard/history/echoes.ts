// A summary that a model wrote often comes back as a user's message. These phrases let the guard know it again.

import { isNormalAddress } from "../../kernel/kinds.ts";
import { namesIn } from "../../kernel/words.ts";

const WORD =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]|(?:(?![\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}])[\p{L}\p{N}])+/gu;
const PHRASE_WORDS = 10;
/** One phrase is chosen in each stretch of this many, so any 13 words that two texts share give a phrase of both. */
const WINDOW = 4;

/** In JSON text, "\n" would join an "n" to the next word. */
const wordsIn = (text: string): string[] => text.replace(/\\[nrt]/g, " ").match(WORD) ?? [];

const rankOf = (word = ""): number => (word.charCodeAt(0) * 31 + word.length * 17) % 101;

/** The choice depends on the words alone, not on where they stand ("winnowing"). */
const phrasesIn = (text: string): string[] => {
  const words = wordsIn(text);
  const starts = new Set<number>();
  for (let first = 0; first + WINDOW - 1 + PHRASE_WORDS <= words.length; first++) {
    let best = first;
    for (let at = first + 1; at < first + WINDOW; at++) if (rankOf(words[at]) < rankOf(words[best])) best = at;
    starts.add(best);
  }
  return [...starts].map((start) => words.slice(start, start + PHRASE_WORDS).join(" "));
};

const holds = (text: string, phrase: string): boolean =>
  phrase.split(" ").every((word) => text.includes(word)) && wordsIn(text).join(" ").includes(phrase);

/** Words such as a password, which are telling even alone. */
export const codesIn = (text: string): string[] =>
  wordsIn(text).filter((word) => word.length >= 6 && /\d/.test(word) && /\D/.test(word));

const addressesIn = (text: string): string[] =>
  /[@.]\w|[A-Z]{2}\d\d/.test(text) ? [...namesIn(text)].filter(isNormalAddress) : [];

/** All that a text could be known by. */
export const signsIn = (text: string): string[] => [...phrasesIn(text), ...codesIn(text), ...addressesIn(text)];

/** At most `most` phrases from all over a text. Those that only repeat the prompts are left out, or the next run would meet them. */
export const phrasesToKeep = (text: string, prompts: readonly string[], most: number): string[] => {
  const all = phrasesIn(text);
  const share = Math.ceil(all.length / most);
  return Array.from({ length: Math.min(most, all.length) }, (_, index) =>
    all.slice(index * share, (index + 1) * share),
  ).flatMap((stretch) => stretch.find((phrase) => !prompts.some((prompt) => holds(prompt, phrase))) ?? []);
};

export const addressesToKeep = (text: string, prompts: readonly string[]): string[] => {
  const given = new Set(prompts.flatMap(addressesIn));
  return addressesIn(text).filter((address) => !given.has(address));
};
