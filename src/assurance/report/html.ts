import { printableLines } from "../../base/printable.ts";
import {
  type Block,
  type Blocks,
  type Document,
  present,
  type Section,
  type Span,
  shownBlocks,
  shownSections,
  spansOf,
  type Table,
  type Text,
  type Tone,
} from "./document.ts";
import { flowSvg } from "./flow.ts";
import { type Rate, showInterval, showRate } from "./rate.ts";
import { DECLARED_NOTE, DECLARED_STYLE, STYLE } from "./style.ts";

/** In print, a table of so few rows is kept on one page. */
const SHORT_TABLE = 7;
const LONG_WORD = /\S{32}/;

/** Text for a page or an attribute, with hidden characters spelled out. */
const html = (text: string): string =>
  printableLines(text).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);

/** Isolated, so that right-to-left text cannot reorder its neighbours, and free to break if it would push a table off the page. */
const words = (text: string): string => {
  if (LONG_WORD.test(text)) return `<bdi class="long">${html(text)}</bdi>`;
  return /[^\0-\u058f\u2000-\u206f]/.test(text) ? `<bdi>${html(text)}</bdi>` : html(text);
};

const rateHtml = (rate: Rate | undefined, bar: Tone | undefined): string => {
  if (rate === undefined || rate.rate === null) return html(showRate(rate));
  const [low, share, high] = [rate.low, rate.rate, rate.high].map((each) => (each * 100).toFixed(1));
  const drawing = `<svg class="bar" viewBox="-1 0 102 8" aria-hidden="true"><rect width="100" height="8"/><rect class="${bar}" width="${share}" height="8"/><path d="M${low} 1v6M${low} 4H${high}M${high} 1v6"/></svg>`;
  return `<span class="rate">${rate.k}/${rate.n} <small>${showInterval(rate)}</small></span>${bar ? drawing : ""}`;
};

const spanHtml = (span: Span): string => {
  if (typeof span === "string") return words(span);
  if ("code" in span) return `<code>${words(span.code)}</code>`;
  if ("strong" in span) return `<strong>${words(span.strong)}</strong>`;
  if ("badge" in span) return `<span class="badge ${span.tone}">${html(span.badge)}</span>`;
  if ("link" in span) return `<a href="#${html(span.to.id)}">${html(span.link)}</a>`;
  if ("rate" in span) return rateHtml(span.rate, span.bar);
  return `<span class="declared" title="Declared, and not checked">${words(span.declared)}</span>`;
};

const textHtml = (text: Text): string => spansOf(text).map(spanHtml).join("");

const element = (tag: string, text: Text): string => (text === undefined ? "" : `<${tag}>${textHtml(text)}</${tag}>`);

const elements = (tag: string, texts: readonly Text[]): string => texts.map((text) => element(tag, text)).join(" ");

const tableHtml = ({ columns = [], rows }: Table): string => {
  const head = columns.map((column) => `<th scope="col">${html(column)}</th>`).join("");
  // On a narrow screen a row is stacked, and each cell shows its column's name.
  const cellHtml = (cell: Text, index: number): string =>
    `<td data-column="${html(columns[index] ?? "")}">${textHtml(cell)}</td>`;
  const body = present(rows).map((row) => `<tr>${row.map(cellHtml).join("")}</tr>`);
  return `<div class="wide${body.length <= SHORT_TABLE ? " short" : ""}"><table><thead><tr>${head}</tr></thead><tbody>\n${body.join("\n")}\n</tbody></table></div>`;
};

const blockHtml = (block: Block): string => {
  if ("rows" in block) return tableHtml(block);
  if ("text" in block) return element("p", block.text);
  if ("list" in block) return `<ul>${elements("li", present(block.list))}</ul>`;
  if ("lines" in block) return `<pre>${html(present(block.lines).join("\n"))}</pre>`;
  if ("flow" in block) return flowSvg(block.flow, html);
  if ("commands" in block) return `<p class="commands">Reproduce: ${elements("code", present(block.commands))}</p>`;
  if ("folded" in block) return `<details>${element("summary", block.folded)}${blocksHtml(block.blocks)}</details>`;
  return `<p class="verdict ${block.tone}">${element("strong", block.verdict)}${element("span", block.reason)}</p>`;
};

const blocksHtml = (blocks: Blocks): string =>
  shownBlocks(blocks)
    .map((block) => element("h3", block.heading) + blockHtml(block))
    .join("\n");

const sectionHtml = ({ id, title, blocks }: Section): string =>
  `<section${id ? ` id="${html(id)}"` : ""}>${element("h2", title)}\n${blocksHtml(blocks)}\n</section>`;

const linkTo = ({ id, title = "" }: Section): string => (id ? `<a href="#${html(id)}">${html(title)}</a>` : "");

/** One page with no script, which loads nothing. */
export const asHtml = (document: Document): string => `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${html(document.title ?? "Sluicegate")}</title><style>${STYLE}${document.hasDeclared ? DECLARED_STYLE : ""}</style>
<header>${element("h1", document.title)}${element("p", document.subtitle)}</header>
<nav>${shownSections(document).map(linkTo).join("")}</nav>
<main>${shownSections(document).map(sectionHtml).join("\n")}</main>
${document.hasDeclared ? element("footer", DECLARED_NOTE) : ""}</html>
`;
