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
import { flowMermaid } from "./flow.ts";
import { showRate } from "./rate.ts";

/** In a code span nothing is markup or a link. A table still splits at a bar, so that is spelled out. */
const code = (text: string): string => {
  const shown = printable(text).replaceAll("|", "\\u{7c}");
  const fence = "`".repeat(Math.max(0, ...(shown.match(/`+/g) ?? []).map((run) => run.length)) + 1);
  const pad = /^[` ]|[` ]$|^$/.test(shown) ? " " : "";
  return `${fence}${pad}${shown}${pad}${fence}`;
};

/** Renderers link an address even when it is escaped, so one goes in a code span. */
const words = (text: string): string =>
  printable(text.replace(/\s*\n\s*/g, " "))
    .split(/(\S*(?:@|:\/\/|www\.)\S*)/i)
    .map((part, index) =>
      index % 2 === 1 ? code(part) : part.replace(/[\\`*_[\]<>|&~#$!]|(?<=^\s*)[-+=]|(?<=^\s*\d+)[.)]/g, "\\$&"),
    )
    .join("");

/** The anchor that GitHub and most other renderers give a heading. */
const anchorOf = (title: string): string =>
  title
    .toLowerCase()
    .replace(/[^\w -]/g, "")
    .replaceAll(" ", "-");

const spanText = (span: Span): string => {
  if (typeof span === "string") return words(span);
  if ("code" in span) return code(span.code);
  if ("strong" in span) return `**${words(span.strong.trimEnd())}**${span.strong.endsWith(" ") ? " " : ""}`;
  if ("badge" in span) return `**${words(span.badge)}**`;
  if ("link" in span) return `[${words(span.link)}](#${anchorOf(span.to.title)})`;
  if ("rate" in span) return showRate(span.rate);
  return `${words(span.declared)}†`;
};

const line = (text: Text): string => spansOf(text).map(spanText).join("").trim();

const tableText = ({ rows, columns = present(rows)[0]?.map(() => "") ?? [] }: Table): string =>
  [columns.map(line), columns.map(() => "---"), ...present(rows).map((row) => row.map(line))]
    .map((cells) => `| ${cells.join(" | ")} |`)
    .join("\n");

const blockText = (block: Block): string => {
  const each = (texts: readonly Text[], format: (text: Text) => string): string =>
    present(texts).map(format).join("\n");
  if ("rows" in block) return tableText(block);
  if ("text" in block) return line(block.text);
  if ("list" in block) return each(block.list, (item) => `- ${line(item)}`);
  if ("lines" in block) return each(block.lines, (text) => `${code(String(text))}  `);
  if ("flow" in block) return ["```mermaid", ...flowMermaid(block.flow), "```"].join("\n");
  if ("commands" in block) return `Reproduce: ${present(block.commands).map(code).join(", ")}`;
  if ("folded" in block) return [line(block.folded), ...paragraphs(block.blocks)].join("\n\n");
  return `> **${line(block.verdict)}.** ${line(block.reason)}`;
};

/** A number at the start of a heading cannot begin a list, so it needs no escape. */
const heading = (marks: string, title: string | undefined): string[] =>
  title ? [`${marks} ${words(title).replace(/^(\d+)\\\./, "$1.")}`] : [];

const paragraphs = (blocks: Blocks): string[] =>
  shownBlocks(blocks).flatMap((block) => [...heading("###", block.heading), blockText(block)]);

export const asMarkdown = (document: Document): string => {
  const parts = [
    ...heading("#", document.title),
    line([document.subtitle, document.hasDeclared && ". A † marks what a person has declared."]),
    ...shownSections(document).flatMap(({ title, blocks }) => [...heading("##", title), ...paragraphs(blocks)]),
  ];
  return `${parts.filter(Boolean).join("\n\n")}\n`;
};
