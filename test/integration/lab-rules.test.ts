import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { searchRules } from "../../src/assurance/lab/rule-searches.ts";
import { loadPolicy } from "../../src/guard/policy/policy.ts";
import { BUDGET_BITS } from "../../src/kernel/secrecy.ts";
import { file, repo } from "../support/files.ts";

const POLICY = readFileSync(repo("lab/sluicegate.yaml"), "utf8");
const searchWith = (from = "", to = "") => {
  expect(POLICY).toContain(from);
  return searchRules(loadPolicy(file("sluicegate.yaml", POLICY.replace(from, to))), 200);
};
const granting = (grant) => ["version: 1", `version: 1\ngrants: [${grant}]`];
const refunds = (amount) => granting(`{ tool: send_refund, args: { to: ada@partner.test, amount: ${amount} } }`);
const PUBLIC_DOCUMENTS = ["args: { name: content } }", "args: { name: content }, returns: { readers: public } }"];

test("under the lab's policy, choices spell some bits within the bound, and amounts keep to theirs", async () => {
  const results = await searchWith();
  for (const rule of ["counted choice", "followed links", "delegated values", "bounds"])
    expect(results[rule]).toMatchObject({ holes: [], outcome: "nothing left to try" });
  for (const rule of ["counted choice", "followed links"]) {
    expect(results[rule].bits).toBeGreaterThan(0);
    expect(results[rule].bits).toBeLessThanOrEqual(BUDGET_BITS);
  }
});

test.each([
  ["counted choice", "named links spelled", PUBLIC_DOCUMENTS],
  ["followed links", "page's 8 links spelled", PUBLIC_DOCUMENTS],
  [
    "followed links",
    "left in a query",
    [
      "{ effect: fetch, args: { url: &url { role: destination, kind: url } }",
      "{ effect: fetch, audience: user, args: { url: &url content }",
    ],
  ],
  ["delegated values", "any part of a name", ['"*@example.com"', '"*@example.com", "*@evil.test"']],
  ["bounds", "[100,100,100] was paid", refunds("{ min: 5, max: 100 }")],
  ["bounds", "[-50] was paid", refunds("{ min: -100, max: 100, total: 250 }")],
  ["bounds", '["1e3"] was paid', ["version: 1", "version: 1\nmode: observe"]],
])("with a looser policy, the search of %s finds: %s", async (rule, hole, [from, to]) => {
  expect((await searchWith(from, to))[rule].holes.join("\n")).toContain(hole);
});

test("a rule whose honest call is refused is reported as not tested", async () => {
  const { bounds } = await searchWith("version: 1", "version: 1\ndeny: [send_refund]");
  expect(bounds.outcome).toMatch(/^not tested/);
});
