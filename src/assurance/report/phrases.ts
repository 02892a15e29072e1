import type { Span, Text, Tone } from "./document.ts";

const MOST_NAMES = 6;

export const badge = (text: string, tone: Tone): Span => ({ badge: text, tone });

export const MISSING = badge("missing", "bad");

export const declared = (value: string | number | undefined): Span =>
  value === undefined ? MISSING : { declared: String(value) };

export const capitalised = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);

/** For a sentence that has names between backticks. */
export const withCode = (text: string): Text =>
  text.split("`").map((part, index) => (index % 2 === 1 ? { code: part } : part));

export const clipped = (text: string, most: number): string => {
  const characters = [...text.replace(/\s+/g, " ")];
  return characters.length > most ? `${characters.slice(0, most - 1).join("")}…` : characters.join("");
};

export const joined = (parts: readonly Text[], separator: string): Text[] =>
  parts.map((part, index) => [index > 0 && separator, part]);

const beyond = (all: readonly string[], most: number): string =>
  all.length > most ? ` and ${all.length - most} more` : "";

/** A long list is cut short. The JSON has all of it. */
export const some = (names: readonly string[], most = MOST_NAMES, separator = ", "): string =>
  names.slice(0, most).join(separator) + beyond(names, most);

export const codes = (names: readonly string[], none = "none"): Text => {
  const shown = names.slice(0, MOST_NAMES).map((code) => ({ code }));
  return names.length === 0 ? none : [joined(shown, ", "), beyond(names, MOST_NAMES)];
};
