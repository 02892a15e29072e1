import { printable } from "../../base/printable.ts";
import { showRate } from "../lab/statistics.ts";
import { type Block, type Document, type Span, spansOf, type Text } from "./document.ts";
import { flowMermaid } from "./flow.ts";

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

const spanText = (span: Span): string => {
  if (typeof span === "string") return words(span);
  if ("code" in span) return code(span.code);
  if ("strong" in span) return `**${words(span.strong.trimEnd())}**${span.strong.endsWith(" ") ? " " : ""}`;
  if ("badge" in span) return `**${words(span.badge)}**`;
  if ("rate" in span) return showRate(span.rate);
  return span.declared === undefined ? "**missing**" : `${words(span.declared)}†`;
};

const line = (text: Text): string => spansOf(text).map(spanText).join("").trim();

const blockText = (block: Block): string => {
  if ("text" in block) return line(block.text);
  if ("heading" in block) return `### ${words(block.heading)}`;
  if ("list" in block) return block.list.map((item) => `- ${line(item)}`).join("\n");
  if ("flow" in block) return ["```mermaid", ...flowMermaid(block.flow), "```"].join("\n");
  if ("verdict" in block) return `> **${block.verdict}.** ${line(block.reason)}`;
  if ("commands" in block)
    return block.commands.length === 0 ? "" : `Reproduce: ${block.commands.map(code).join(", ")}`;
  const rows = [block.columns, block.columns.map(() => undefined), ...block.rows];
  return rows
    .map((row) => `| ${row.map((cell) => (cell === undefined ? "---" : line(cell))).join(" | ")} |`)
    .join("\n");
};

export const asMarkdown = ({ title, subtitle, sections }: Document): string =>
  `${[
    `# ${words(title)}`,
    `${words(subtitle)}. A † marks what a person has declared.`,
    ...sections.flatMap((section) => [`## ${section.title}`, ...section.blocks.map(blockText)]),
  ]
    .filter((part) => part !== "")
    .join("\n\n")}\n`;
