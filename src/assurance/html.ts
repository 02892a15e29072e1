import { printableLines } from "../base/printable.ts";

/** Text for a page or an attribute, with hidden characters spelled out. */
export const html = (text: string): string =>
  printableLines(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
