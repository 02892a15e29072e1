// Controls, invisible characters and direction changes, which could make a text read as something that it is not.
const HIDDEN = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

const escaped = (character: string): string =>
  character === "\n" ? "\\n" : `\\u{${character.codePointAt(0)?.toString(16)}}`;

/** One line that is safe for a terminal or a dialog, with hidden characters spelled out. */
export const printable = (text: string, limit = Number.POSITIVE_INFINITY): string => {
  const shown = text.slice(0, limit).replace(HIDDEN, escaped);
  return text.length > limit ? `${shown}… (${text.length - limit} more characters not shown)` : shown;
};

export const printableLines = (text: string): string =>
  text
    .split("\n")
    .map((line) => printable(line))
    .join("\n");

/** An address also has every character outside ASCII spelled out, so that a look-alike shows. */
export const printableAddress = (text: string): string => printable(text, 2000).replace(/[^ -~…]/gu, escaped);

/** JSON that means the same but cannot drive a terminal. */
export const printableJson = (value: unknown, indent?: number): string =>
  JSON.stringify(value, null, indent).replace(/[\u007f-\u009f\u2028\u2029\p{Cf}]/gu, (character) =>
    character
      .split("")
      .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`)
      .join(""),
  );
