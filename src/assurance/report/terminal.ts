import { stripVTControlCharacters } from "node:util";
import { printable } from "../../base/printable.ts";
import {
  type Block,
  type Blocks,
  type Document,
  present,
  type Span,
  shownBlocks,
  shownSections,
  spansOf,
  type Table,
  type Text,
} from "./document.ts";
import { showRate } from "./rate.ts";

const COLOURS = { good: "green", warn: "yellow", bad: "red", plain: "dim" } as const;
const BAR_WIDTH = 10;
/** One long name must not widen every row of its table. */
const LONGEST_CELL = 200;

type TerminalStyle = Partial<Record<(typeof COLOURS)[keyof typeof COLOURS] | "bold", (text: string) => string>> & {
  /** Text is cut after this many characters. */
  readonly longest?: number;
  readonly chart?: boolean;
};

export const terminalBar = (share: number, width: number): string =>
  "█".repeat(Math.round(share * width)).padEnd(width, "·");

const spanText = (span: Span, style: TerminalStyle): string => {
  const words = (text: string, paint: (text: string) => string = String): string =>
    paint(printable(text, style.longest));
  if (typeof span === "string") return words(span);
  if ("strong" in span) return words(span.strong, style.bold);
  if ("badge" in span) return words(span.badge, style[COLOURS[span.tone]]);
  if ("link" in span) return words(span.link);
  if (!("rate" in span)) return "code" in span ? words(span.code) : `${words(span.declared)}†`;
  return (style.chart && span.rate ? `${terminalBar(span.rate.rate ?? 0, BAR_WIDTH)} ` : "") + showRate(span.rate);
};

const line = (text: Text, style: TerminalStyle): string =>
  spansOf(text)
    .map((span) => spanText(span, style))
    .join("");

const tableLines = ({ columns, rows, chart }: Table, style: TerminalStyle): string[] => {
  const cells = present([columns, ...rows]).map((row) =>
    row.map((cell, index) => line(cell, { ...style, chart, ...(index < row.length - 1 && { longest: LONGEST_CELL }) })),
  );
  const width = (cell = ""): number => stripVTControlCharacters(cell).length;
  const widths = cells[0]?.map((_, index) => Math.max(...cells.map((row) => width(row[index])))) ?? [];
  const padded = (cell: string, index: number): string => cell + " ".repeat((widths[index] ?? 0) - width(cell));
  return cells.map((row) => row.map(padded).join("  ").trimEnd());
};

const indented = (lines: readonly string[]): string[] => lines.map((each) => each && `  ${each}`);

const blockLines = (block: Block, style: TerminalStyle): string[] => {
  const lines = (texts: readonly Text[]): string[] => present(texts).map((text) => line(text, style));
  if ("rows" in block) return tableLines(block, style);
  if ("text" in block) return lines([block.text]);
  if ("list" in block) return lines(block.list);
  if ("lines" in block) return lines(block.lines);
  if ("commands" in block) return lines(block.commands);
  if ("verdict" in block) return lines([[{ badge: block.verdict, tone: block.tone }, ". ", block.reason]]);
  // A drawing only repeats the table beside it.
  return "flow" in block ? [] : [...lines([block.folded]), ...indented(blocksLines(block.blocks, style))];
};

const titleLines = (title: string | undefined, style: TerminalStyle): string[] =>
  title === undefined ? [] : [line({ strong: title }, style)];

const blocksLines = (blocks: Blocks, style: TerminalStyle): string[] =>
  shownBlocks(blocks).flatMap((block) => [...titleLines(block.heading, style), ...blockLines(block, style)]);

/** Lines in which only the style's own colours can drive the terminal. */
export const asTerminal = (document: Document, style: TerminalStyle = {}): string[] => {
  const head = [...titleLines(document.title, style), ...blocksLines([{ lines: [document.subtitle] }], style)];
  const sections = shownSections(document).map(({ title, blocks }) =>
    title === undefined
      ? blocksLines(blocks, style)
      : [...titleLines(title, style), ...indented(blocksLines(blocks, style))],
  );
  return [...head, ...sections.flatMap((lines, index) => (index + head.length > 0 ? ["", ...lines] : lines))];
};
