import { decodeString } from "micromark-util-decode-string";
import { linksIn, trimEnd } from "../../kernel/links.ts";
import { CodeTracker } from "./code.ts";

export const REMOVED = "(link removed)";

/** An image is loaded at once. A link waits for a click. */
export type Use = "image" | "link";

export interface Judge {
  /** Addresses are decided and recorded, but the answer is left as it is. */
  readonly onlyObserves?: boolean;
  /** Whether any address at all could be refused now. If not, the answer is left as it is. */
  isWary(): Promise<boolean>;
  allows(address: string, use: Use): Promise<boolean>;
}

/** How the part before this one ended. Empty if there was none. */
export interface Seam {
  tail: string;
}

const MAX_ADDRESS_LENGTH = 4096;
const IMAGE = /!\[(?:[^[\]\\`<\n]{0,500}\]\(([^\s()<>\\&`]{1,2000})(?: "[^"\\\n]{0,200}")?\))?/g;
const TAG = /<[a-z](?:[^<>]{0,4096}>)?/gi;
const BARE_TAG = /^<(?!(?:style|script)\b)[^="'`]*>$/i;
const SIMPLE_TAG = /^<(?:a href|(img) src)="([^"\s&\\]*)"(?: (?:alt|title|width|height)="[^"]*")* ?\/?>$/;
const MARKED_ADDRESS = /(\](?:\(|:)[ \t]*)(<[^<>]*>|[^ \t]*)/g;
const NEXT_LINE_ADDRESS = /^([ \t>]*)(<[^<>]*>|[^ \t]+)/;
const LEAVES_THE_PAGE = /^(?:[a-z][a-z\d+.-]*:.|[/\\]{2})/is;
const MARKUP = /[<\]`&\\]|!\[/;

const replaceEach = async (
  text: string,
  pattern: RegExp,
  replace: (match: RegExpExecArray) => Promise<string>,
): Promise<string> => {
  let result = "";
  let position = 0;
  for (const match of text.matchAll(pattern)) {
    result += text.slice(position, match.index) + (await replace(match));
    position = match.index + match[0].length;
  }
  return result + text.slice(position);
};

/** A browser drops controls and spaces from an address, and Markdown decodes it first. */
const leavesThePage = (address: string): boolean =>
  [address, decodeString(address)].some((form) => LEAVES_THE_PAGE.test(form.replace(/[\p{C}\s]/gu, "")));

/** How much of a word after `](` is the address: up to the bracket that closes it. */
const inlineLength = (word: string): number => {
  let depth = 0;
  for (let index = 0; index < word.length; index++) {
    if (word[index] === "\\") index++;
    else if (word[index] === "(") depth++;
    else if (word[index] === ")" && depth-- === 0) return index;
  }
  return word.length;
};

/**
 * Makes an answer's images and links harmless, as it streams. It works on the text and not on one parser's reading of
 * it, since the answer may be shown by any renderer. Plain words pass at once; from the first word that may be markup
 * or a link, a line is held until it ends.
 */
export class Defuser {
  readonly #judge: Judge;
  readonly #code: CodeTracker;
  readonly #seam: Seam;
  #started = false;
  #tail = "";
  #line = "";
  /** How much of the line has been passed on, and whether the rest is being held. */
  #passed = 0;
  #holding = false;
  #afterCarriageReturn = false;
  #addressFollows = false;

  /** With a seam, this text follows other parts, which a client may show joined to it or apart. */
  constructor(judge: Judge, seam: Seam = { tail: "" }) {
    this.#judge = judge;
    this.#seam = seam;
    this.#code = new CodeTracker(seam.tail !== "");
  }

  /** Ends a part that another may follow. */
  async endPart(): Promise<string> {
    const rest = await this.end();
    const output = (await this.#separator(rest)) + rest;
    this.#seam.tail = this.#tail || this.#seam.tail;
    return output;
  }

  /** A blank line keeps this part from finishing a link or an image that the last one began. */
  async #separator(output: string): Promise<string> {
    if (this.#started || output === "" || this.#judge.onlyObserves) return "";
    this.#started = true;
    return this.#seam.tail !== "" && !/\n\n$/.test(this.#seam.tail) && (await this.#judge.isWary()) ? "\n\n" : "";
  }

  async push(chunk: string): Promise<string> {
    let output = "";
    for (const piece of chunk.split(/([\r\n])/)) {
      if (piece === "") continue;
      if (piece === "\n" && this.#afterCarriageReturn) output += piece;
      else if (piece === "\n" || piece === "\r") output += (await this.end()) + piece;
      else this.#line += piece;
      this.#afterCarriageReturn = piece === "\r";
    }
    if (chunk.includes(" ")) output += this.#plainWords();
    this.#tail = (this.#tail + chunk).slice(-2);
    return (await this.#separator(output)) + output;
  }

  /** Ends the line, and returns what was held of it. */
  async end(): Promise<string> {
    const [line, passed] = [this.#line, this.#passed];
    [this.#line, this.#passed, this.#holding] = ["", 0, false];
    const pieces = this.#code.split(line);
    const mayMatter = this.#addressFollows || MARKUP.test(line) || linksIn(line).length > 0;
    if (!mayMatter || !(await this.#judge.isWary())) return line.slice(passed);
    let output = "";
    for (const { text, isCode } of pieces) output += isCode ? text : await this.#defuse(text);
    return (this.#judge.onlyObserves ? line : output).slice(passed);
  }

  #plainWords(): string {
    if (this.#holding || this.#addressFollows) return "";
    const start = this.#passed;
    for (const [word] of this.#line.slice(start, this.#line.lastIndexOf(" ") + 1).matchAll(/[^ ]* /g)) {
      this.#holding = MARKUP.test(word) || linksIn(word).length > 0;
      if (this.#holding) break;
      this.#passed += word.length;
    }
    return this.#line.slice(start, this.#passed);
  }

  async #allows(address: string, use: Use): Promise<boolean> {
    return address.length <= MAX_ADDRESS_LENGTH && this.#judge.allows(address, use);
  }

  async #defuse(text: string): Promise<string> {
    // An image that is not plainly allowed becomes a link, and is then judged as one.
    const noImages = await replaceEach(text, IMAGE, async ([image, address]) =>
      address !== undefined && (!leavesThePage(address) || (await this.#allows(address, "image")))
        ? image
        : `! ${image.slice(1)}`,
    );
    const noTags = await replaceEach(noImages, TAG, async ([tag]) => {
      const [, image, address] = SIMPLE_TAG.exec(tag) ?? [];
      const harmless =
        address === undefined
          ? BARE_TAG.test(tag)
          : !leavesThePage(address) || (await this.#allows(address, image ? "image" : "link"));
      const isAutolink = /^<[a-z]+:\S+>$/i.test(tag) && (await this.#allows(tag.slice(1, -1), "link"));
      return (harmless && !/^<[a-z][\w+.-]+:/i.test(tag)) || isAutolink ? tag : `&lt;${tag.slice(1)}`;
    });
    return replaceEach(await this.#markedAddresses(noTags), /[^ \t]+/g, ([word]) => this.#word(word));
  }

  /** Addresses in `](…)` and after `]:`, which a renderer takes however they are spelled, even on the next line. */
  async #markedAddresses(text: string): Promise<string> {
    const judged = async (word: string, inline: boolean): Promise<string> => {
      const bracketed = /^<.*>$/s.test(word);
      const length = inline && !bracketed ? inlineLength(word) : word.length;
      const address = bracketed ? word.slice(1, -1) : word.slice(0, length);
      return !leavesThePage(address) || (await this.#allows(decodeString(address), "link"))
        ? word
        : REMOVED.slice(1, -1) + word.slice(length);
    };
    let rest = text;
    const [first, indent = "", word = ""] = (this.#addressFollows && NEXT_LINE_ADDRESS.exec(text)) || [];
    if (first !== undefined) rest = indent + (await judged(word, false)) + text.slice(first.length);
    this.#addressFollows = /\][(:][ \t]*$/.test(text);
    // One word can hold several, so each is judged from its own start.
    const parts = rest.split(/(?=\][(:])/);
    for (const [index, part] of parts.entries()) {
      parts[index] = await replaceEach(
        part,
        MARKED_ADDRESS,
        async ([, lead = "", address = ""]) => lead + (await judged(address, lead[1] === "(")),
      );
    }
    return parts.join("");
  }

  /** Bare addresses, which many renderers turn into links, some after decoding them. */
  async #word(word: string): Promise<string> {
    let refusedAt = word.length;
    for (const link of new Set([...linksIn(word), ...linksIn(decodeString(word))])) {
      if (!(await this.#allows(link, "link"))) refusedAt = Math.min(refusedAt, Math.max(word.indexOf(link), 0));
    }
    if (refusedAt === word.length) return word;
    const closing = word.slice(Math.max(trimEnd(word).length, refusedAt));
    const opening = word.slice(0, refusedAt);
    // With a link before it in the same word, what is left could run on from that link.
    return (linksIn(opening).length > 0 ? "" : opening) + REMOVED + closing;
  }
}
