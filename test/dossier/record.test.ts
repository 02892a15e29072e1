import { join } from "node:path";
import { expect, test } from "vitest";
import { historyOf, keepRecord } from "../../src/assurance/dossier/record.ts";
import { folder } from "../support/files.ts";

test("changes are counted from the signed revision, however often a draft or the signed one is written", () => {
  const file = join(folder(), "deployment.lock");
  const revision = (policy, risk) => ({ basis: { policy }, terms: { risk }, audit: { paths: [] }, exits: [] });
  const [first, draft, last] = [revision("a", "x"), revision("b", "x"), revision("b", "y")];
  expect(historyOf(file, first)).toEqual({ recorded: "no" });
  keepRecord(file, first, false);
  expect(historyOf(file, draft).since.signed).toBe(false);
  keepRecord(file, first, true);
  keepRecord(file, draft, false);
  const since = { signed: true, changes: ["The policy has changed.", expect.stringContaining("tolerance")] };
  expect(historyOf(file, last)).toEqual({ recorded: "no", since });
  expect([true, false].map((isSigning) => keepRecord(file, last, isSigning))).toEqual([true, false]);
  expect(historyOf(file, last)).toEqual({ recorded: "signed", since });
  expect(historyOf(file, revision("c", "y")).since.changes).toEqual(["The policy has changed."]);
});

test("a record that has no terms does not vouch for them", () => {
  const file = join(folder(), "deployment.lock");
  const revision = { basis: { policy: "a" }, audit: { paths: [] }, exits: [] };
  keepRecord(file, revision, false);
  expect(historyOf(file, { ...revision, terms: { risk: "x" } }).since.changes).toEqual([
    expect.stringContaining("too old"),
  ]);
});
