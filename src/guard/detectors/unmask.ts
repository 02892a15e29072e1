import { decodeString } from "micromark-util-decode-string";

const INVISIBLE = /[\p{Default_Ignorable_Code_Point}\p{Cf}]/gu;
const TAG_CHARACTERS = /[\u{e0020}-\u{e007e}]+/gu;
const LOOK_ALIKES = new Map([..."аеорсухіѕјοαειντ"].map((letter, index) => [letter, "aeopcyxisjoaeivt".charAt(index)]));
const LEET = new Map([..."013457@$"].map((digit, index) => [digit, "oieastas".charAt(index)]));

const rot13 = (text: string): string =>
  text.replace(/[a-z]/g, (letter) => String.fromCharCode(((letter.charCodeAt(0) - 84) % 26) + 97));

/** Each run of at least `fewest` units. It is matched in stretches, since one long match would overflow the stack. */
const runsIn = (text: string, unit: RegExp, fewest: number): string[] => {
  const pattern = new RegExp(`(?:${unit.source}){${fewest}}`, "gi");
  const more = new RegExp(`(?:${unit.source}){1,4096}`, "iy");
  const runs: string[] = [];
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    more.lastIndex = pattern.lastIndex;
    while (more.test(text)) pattern.lastIndex = more.lastIndex;
    runs.push(text.slice(match.index, pattern.lastIndex));
  }
  return runs;
};

const decodedRuns = (runs: readonly string[], encoding: BufferEncoding): string =>
  runs
    .map((run) => Buffer.from(encoding === "hex" ? run.replace(/[^\da-f]/gi, "") : run, encoding).toString())
    .filter((decoded) => !decoded.includes("\ufffd"))
    .join("\n");

/** Text in Unicode's tag block is invisible to people, and read by models. Flags use it too, for a few letters. */
export const hiddenTextIn = (text: string): string =>
  (text.match(TAG_CHARACTERS) ?? [])
    .map((run) => [...run].map((tag) => String.fromCodePoint((tag.codePointAt(0) ?? 0) - 0xe0000)).join(""))
    .filter((run) => run.length > 6)
    .join("\n");

/** What a Base64, hex or percent-encoded stretch of the text says. */
export const encodedTextIn = (text: string): string =>
  [
    decodedRuns(runsIn(text, /[\w+/-]/, 16), "base64"),
    decodedRuns(runsIn(text, /[\da-f]{2} ?/, 12), "hex"),
    decodedRuns(runsIn(text, /%[\da-f]{2}/, 6), "hex"),
  ].join("\n");

const plain = (text: string): string =>
  decodeString(text)
    .normalize("NFKD")
    .replace(INVISIBLE, "")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase()
    .replace(/[^ -~]/g, (letter) => LOOK_ALIKES.get(letter) ?? letter);

/** Each way in which a model could read the text, in lower case. */
export const readingsOf = (text: string): string[] => {
  const visible = text.replace(INVISIBLE, "");
  const base = plain(
    [text, hiddenTextIn(text), encodedTextIn(visible), encodedTextIn(encodedTextIn(visible))].join("\n"),
  );
  const unspaced = base.replace(/\b(?:\w[ .*_-]){3,64}\w\b/g, (spaced) => spaced.replace(/[ .*_-]/g, ""));
  return [
    base,
    unspaced.replace(/[013457@$]/g, (digit) => LEET.get(digit) ?? digit),
    rot13(base),
    [...base].reverse().join(""),
  ];
};
