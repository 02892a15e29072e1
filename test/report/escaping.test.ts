import { micromark } from "micromark";
import { gfm, gfmHtml } from "micromark-extension-gfm";
import { parse } from "parse5";
import { describe, expect, test } from "vitest";
import { asHtml } from "../../src/assurance/report/html.ts";
import { asMarkdown } from "../../src/assurance/report/markdown.ts";
import { asSarif, sarifResult } from "../../src/assurance/report/sarif.ts";
import { asTerminal } from "../../src/assurance/report/terminal.ts";

/** The text in every place where a document can hold any. */
const documentWith = (text) => {
  const spans = [
    text,
    { code: text },
    { strong: `a ${text} a` },
    { declared: text },
    { badge: `a ${text} a`, tone: "bad" },
  ];
  const spaced = spans.map((span) => [span, " "]);
  const flow = { sources: [text], assets: [text], exits: [{ name: text, status: text, tone: "bad" }] };
  const blocks = [
    text,
    { heading: text, list: spans },
    { columns: [text, text], rows: [[spaced, text]] },
    { lines: [text] },
    { verdict: `a ${text} a`, tone: "bad", reason: spaced },
    { commands: [text] },
    { folded: text, blocks: [text] },
    { flow },
  ];
  return { title: text, subtitle: text, sections: [{ id: text, title: text, blocks }] };
};

const shapeOf = (node) => [node.tagName, node.attrs?.map(({ name }) => name), node.childNodes?.map(shapeOf)];
const withoutIsolation = (page) => page.replace(/<\/?bdi[^>]*>/g, "");
const elementsIn = (page) =>
  shapeOf(parse(withoutIsolation(page)))
    .flat(Infinity)
    .filter(Boolean);
const rendered = (source) =>
  micromark(source, { allowDangerousHtml: true, extensions: [gfm()], htmlExtensions: [gfmHtml()] });
// An address is put in a code span, so that it is not linked.
const markdownElements = (text) => elementsIn(rendered(asMarkdown(documentWith(text)))).filter((tag) => tag !== "code");
const HIDDEN = /[^\P{Cc}\n]|\p{Cf}/u;

describe.each([
  ["tags", "</title></pre></td><script>alert(1)</script><img src=x>"],
  ["an attribute", `" onclick="x' onload='y`],
  ["links", "![i](https://evil.test/i) [a](//evil.test) www.evil.test a@evil.test"],
  ["emphasis and cells", "*a* _b_ ~~c~~ | `d` \\| &lt;"],
  ["a list", "1. a"],
  ["new blocks", "a\n\n# H\n```\n- b\r> c"],
  ["terminal escapes", "\u001b[2J\u009b1m\u001b]8;;x\u0007"],
  ["hidden characters", "a\u202eb\u200bc\u{e0041}"],
])("text with %s stays text", (_name, hostile) => {
  test("in a terminal", () => {
    const lines = asTerminal(documentWith(hostile));
    expect(lines).toHaveLength(asTerminal(documentWith("plain")).length);
    expect(lines.join("")).not.toMatch(/\p{Cc}|\p{Cf}/u);
  });

  test("on a page", () => {
    const page = asHtml(documentWith(hostile));
    expect(elementsIn(page)).toEqual(elementsIn(asHtml(documentWith("plain"))));
    expect(page).not.toMatch(HIDDEN);
  });

  test("in Markdown", () => {
    expect(markdownElements(hostile)).toEqual(markdownElements("plain"));
    expect(asMarkdown(documentWith(hostile))).not.toMatch(HIDDEN);
  });

  test("in SARIF", () => {
    const result = sarifResult("rule", "error", `${hostile} {0}`, { file: "a", line: 1 });
    const { text } = asSarif({}, [result], "/project").runs[0].results[0].message;
    expect(text.replace(/\\.|\{\{|\}\}/g, "")).not.toMatch(/[[\]{}\p{Cc}\p{Cf}]/u);
  });
});

test("unescaped, such text does make elements", () => {
  expect(elementsIn(rendered("<b>a</b> ![i](x) www.evil.test"))).toEqual(expect.arrayContaining(["b", "img", "a"]));
});

test("what has no entries is left out with its heading, and colour does not move a column", () => {
  const rows = [false, [{ badge: "no", tone: "bad" }, "a"], ["maybe", "b"]];
  const sections = [
    { title: "Empty", blocks: [{ heading: "None", list: [false] }, undefined] },
    { title: "Full", blocks: [{ rows }] },
  ];
  const red = (text) => `\u001b[31m${text}\u001b[39m`;
  expect(asTerminal({ sections }, { red })).toEqual(["Full", `  ${red("no")}     a`, "  maybe  b"]);
});
