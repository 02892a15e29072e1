import type { Rate } from "./rate.ts";

// What a report says, apart from how it is written out. Every string in it is text, whoever wrote it.

export type Tone = "good" | "warn" | "bad" | "plain";

export type Span =
  | string
  | { readonly code: string }
  | { readonly strong: string }
  /** A person's word, which nothing has checked. */
  | { readonly declared: string }
  | { readonly badge: string; readonly tone: Tone }
  /** To a section of the same document. */
  | { readonly link: string; readonly to: { readonly id: string; readonly title: string } }
  | { readonly rate: Rate | undefined; readonly bar?: Tone };

/** False and undefined are left out, so that a part can be written as `condition && part`. */
export type Optional<T> = T | false | undefined;
export type Text = Optional<Span> | readonly Text[];
/** A string is a paragraph. */
export type Blocks = readonly Optional<Block | string>[];

export interface Table {
  readonly columns?: readonly string[];
  readonly rows: readonly Optional<readonly Text[]>[];
  /** Draw its bars in a terminal too. */
  readonly chart?: boolean;
}

export interface Flow {
  readonly sources: readonly string[];
  readonly assets: readonly string[];
  readonly exits: readonly { readonly name: string; readonly status: string; readonly tone: Tone }[];
}

export type Block = { readonly heading?: string } & (
  | Table
  | { readonly text: Text }
  | { readonly list: readonly Text[] }
  /** Shown with the spacing that they have. */
  | { readonly lines: readonly Optional<string>[] }
  | { readonly verdict: string; readonly tone: Tone; readonly reason: Text }
  | { readonly flow: Flow }
  /** What reproduces the figures above. */
  | { readonly commands: readonly Optional<string>[] }
  /** On a page, the reader opens it to see its blocks. */
  | { readonly folded: Text; readonly blocks: Blocks }
);

export interface Section {
  /** A section that has one is in a page's table of contents. */
  readonly id?: string;
  readonly title?: string;
  readonly blocks: Blocks;
}

export interface Document {
  readonly title?: string;
  readonly subtitle?: string;
  /** Whether to explain the mark on declared text. */
  readonly hasDeclared?: boolean;
  readonly sections: readonly Section[];
}

export const present = <T>(all: readonly Optional<T>[]): T[] =>
  all.filter((each): each is T => each !== false && each !== undefined);

export const spansOf = (text: Text): Span[] => (Array.isArray(text) ? text.flatMap(spansOf) : present([text as Span]));

const entriesOf = (block: Block): readonly unknown[] => {
  if ("rows" in block) return block.rows;
  if ("list" in block) return block.list;
  return "lines" in block ? block.lines : "commands" in block ? block.commands : [block];
};

/** A block with no entries is left out with its heading, and so is a section with no blocks. */
export const shownBlocks = (blocks: Blocks): Block[] =>
  present(blocks)
    .map((block) => (typeof block === "string" ? { text: block } : block))
    .filter((block) => present(entriesOf(block)).length > 0);

export const shownSections = ({ sections }: Document): Section[] =>
  sections.filter(({ blocks }) => shownBlocks(blocks).length > 0);
