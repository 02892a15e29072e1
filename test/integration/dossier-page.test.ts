import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { documentOf } from "../../src/assurance/dossier/outline.ts";
import { keepRecord } from "../../src/assurance/dossier/record.ts";
import { asHtml } from "../../src/assurance/report/html.ts";
import { asMarkdown } from "../../src/assurance/report/markdown.ts";
import { launchChromium } from "../console/browser.ts";
import { dossierOf, example, saveAppRun, supportBot } from "../dossier/support.ts";

const LONG = "A long answer, with_one_word_that_is_far_too_long_for_any_phone. ".repeat(20);

/** Every part of the first page is as long as it can be. */
const crowded = async () => {
  const risk = { cost: 1e9, tolerance: 1, unit: LONG, acceptedBy: LONG, until: "2027-12-31" };
  const declared = { name: LONG, purpose: LONG, owner: LONG, model: LONG, risk, input: { user: "outsider" } };
  const faults = Array(9).fill({ kind: "undecided", tool: LONG, text: LONG });
  const project = saveAppRun(supportBot(declared), { passed: false, faults });
  keepRecord(join(project, "deployment.lock"), { basis: {}, terms: {}, audit: { paths: [] }, exits: [] }, false);
  keepRecord(join(project, "deployment.lock"), await dossierOf(project), true);
  return project;
};

let browser;
beforeAll(async () => {
  browser = await launchChromium();
});
afterAll(() => browser.close());

test.each([
  ["the example", example],
  ["a crowded one", crowded],
])("the first page of %s fits A4 and a phone, and its links lead to sections", async (_name, make) => {
  const whole = documentOf(await dossierOf(await make()));
  const page = await browser.newPage({ viewport: { width: 360, height: 740 } });
  await page.setContent(asHtml(whole));
  const found = await page.evaluate(() => ({
    scrolling: [...document.querySelectorAll("html, .wide")].filter((each) => each.scrollWidth > each.clientWidth)
      .length,
    verdictEnds: document.querySelector(".verdict").getBoundingClientRect().bottom,
    targets: [...document.querySelectorAll("#summary a")].map(({ hash }) => document.querySelector(hash)?.tagName),
  }));
  expect([found.scrolling, [...new Set(found.targets)]]).toEqual([0, ["SECTION"]]);
  expect(found.verdictEnds).toBeLessThan(740 / 2);
  expect(asMarkdown(whole)).toMatch(/\[Section 5\]\(#5-residual-risk\).*\n## 5\. Residual risk\n/s);

  await page.setContent(asHtml({ ...whole, sections: whole.sections.slice(0, 1) }));
  const pdf = await page.pdf({ preferCSSPageSize: true });
  expect(pdf.toString("latin1").match(/\/Type \/Page\b/g)).toHaveLength(1);
});
