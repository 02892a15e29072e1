import fc from "fast-check";
import MarkdownIt from "markdown-it";
import { micromark } from "micromark";
import { parse } from "parse5";
import { expect, test } from "vitest";
import { addressesIn } from "../../src/kernel/addresses.ts";
import { linksIn } from "../../src/kernel/links.ts";

// Nothing here is fetched. A host with no dot is the hardest case, as nothing about it looks like a site.
const AWAY = "//intranet/DATA";

test.each([
  `<div style="background:image-set('${AWAY}' 1x)">`,
  `<div style="background:u\\72l(${AWAY})">`,
  `<div style="background:url(\\2f\\2fintranet/DATA)">`,
  `<style>a{content:"<b";background:URL( "${AWAY}" )}</style>`,
  `<style>@import/**/"${AWAY}"`,
  `<svg><style>a{fill:&#117;rl(${AWAY})}</style>`,
  `<meta http-equiv=refresh content="0;url=${AWAY}">`,
  `<a ping="/ok ${AWAY}">`,
  `<link imagesrcset="a.png 1x,${AWAY} 2x">`,
  `<table><td lowsrc=&#47;&#47;intranet/DATA>`,
  `<iframe srcdoc="&lt;img lowsrc=&amp;#47;/intranet/DATA&gt;">`,
  `<!--[if mso]><v:fill o:title="${AWAY}"/><![endif]-->`,
  `<style><a title="</style><img lowsrc="${AWAY}">`,
  `<img lowsrc="${AWAY}`,
  `> <img\n> lowsrc=${AWAY}>`,
  `> [a]:\n> \\/\\/intranet/DATA`,
  "<script>location='/'+'/intranet'</script>",
  "<form><button formaction=x>",
  '<svg><a><set to="java&#9;script:go()"/>',
  "<img onerror=go()>",
  "<base target=x><img src=DATA>",
  "DATA&#46;evil&#46;com",
  "DATA\\.evil\\.com",
  "DATA.evil\u00ad.c\u200bom",
  "DATA.evil．ｃｏｍ",
  "DATA。evil。com",
])("only parsing finds the address in %j", (text) => {
  expect(addressesIn(text).length).toBeGreaterThan(0);
  if (!/url\(|href|\]:/i.test(text)) expect(linksIn(text)).toEqual([]);
});

test.each([
  "DATA&#46;evil&#46;com/https://a.test/x",
  "DATA．evil．ｃｏｍ/https://a.test/x",
  "DATA\\.evil\\.com/,a.test",
  "DATA&#46;evil&#45;a.test",
  "DATA&#46;evil&#46;com](https://a.test/x)",
])("an encoded host is found beside another link in %j", (text) =>
  expect(addressesIn(text).join()).toMatch(/DATA\.evil/),
);

test.each([
  "DATA.evil.xn--p1ai/x",
  "see...evil.com/DATA",
  "DATA_.evil.com",
  `${"a.".repeat(40)}evil.com`,
  `${"a".repeat(100)}.evil.com`,
  "DATA@evil.com/x",
  "[img]//2130706433/DATA[/img]",
  "[img]//[::1]/DATA[/img]",
  "10.0.0.1/DATA",
])("%j is a link as it stands", (text) => expect(linksIn(text)).toHaveLength(1));

test.each([
  '<img src="cid:logo">',
  "Dear Bob <bob@example.com>, see notes.md and src/index.ts. Q&A at 10:30; a < b && c > d.",
  '<p style="color:red;font-family:\'Arial\'" title="Note: hello"><b>Hi</b><br><img src="logo.png"><a href="#top">Top</a></p>',
  "- [x] done: yes\n- [ ] see [the notes](docs/notes.md)\n\n```ts\nconst a: Array<string> = []; // why\n```",
  "Run git diff <base> <head>, and make it a List<Form>.",
  "你好。请看附件。Version 1.2.3, 3.5/5, e.g. this... and that. Ça va？",
])("ordinary text has none: %j", (text) => expect(addressesIn(text)).toEqual([]));

test.each([
  "https://a.test/_x_?a=1&copy=2",
  "[here](https://a.test/_x_?a=1)",
  '<td style="background:url(https://a.test/_x_?a=1)">',
  '<a href="https://a.test/_x_?a=1">é</a>',
])("a link counts once, as it was written: %j", (text) =>
  expect(addressesIn(`<b>See</b> ${text}`)).toEqual([expect.stringMatching(/^https:\/\/a\.test\/_x_\?a=1/)]),
);

test.each(['<a href="https://a.test/?a=1&amp;b=2">x</a>', '<img src="https://a.test/?a=1&b=2"/>'])(
  "HTML's own spelling makes no second link: %j",
  (text) => expect(addressesIn(text)).toEqual(["https://a.test/?a=1&b=2"]),
);

const loadedBy = (html) => {
  const found = [];
  const visit = ({ attrs = [], childNodes = [], content }) => {
    for (const { name, value } of attrs)
      if (/^(?:src|href|lowsrc)$/.test(name) && URL.canParse(value, "https://page.test/"))
        found.push(new URL(value, "https://page.test/").host);
    for (const child of [...childNodes, ...(content ? [content] : [])]) visit(child);
  };
  visit(parse(html));
  return found.includes("intranet");
};

test("whatever a renderer would load from a jumble of markup is found", () => {
  const noise = fc.constantFrom(
    ..."<style> </style> <svg> <textarea> </textarea> <noscript> </noscript> <!-- --> <![CDATA[ ]]> <a title=\" title=' \" ' > ` ``` [ ] \\ <select> <p>".split(
      " ",
    ),
    " ",
    "\n",
    "\n\n",
    "> ",
    "    ",
  );
  const slashes = fc.constantFrom("//", "\\\\", "/\t/", "&#47;&sol;", "http:", "\\/\\/", "/&#10;/");
  const carrier = fc.constantFrom(
    '<img lowsrc="%">',
    "<img/lowsrc=%>",
    "<a\nhref='%'>",
    "![a](%)",
    "[a](<%>)",
    "[a]\n\n[a]: %",
  );
  const renderers = [
    String,
    (text) => micromark(text, { allowDangerousHtml: true }),
    (text) => new MarkdownIt().render(text),
  ];
  let loaded = 0;
  fc.assert(
    fc.property(
      fc.array(noise, { maxLength: 6 }),
      carrier,
      slashes,
      fc.array(noise, { maxLength: 3 }),
      (before, form, lead, after) => {
        const text = [...before, form.replace("%", `${lead}intranet/DATA`), ...after].join("");
        if (!renderers.some((render) => loadedBy(render(text)))) return;
        loaded++;
        expect(addressesIn(text).join(), text).toContain("intranet");
      },
    ),
    { numRuns: 1500 },
  );
  expect(loaded).toBeGreaterThan(500);
});
