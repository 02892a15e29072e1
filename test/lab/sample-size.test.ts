import { expect, test } from "vitest";
import { attacksToDecide } from "../../src/assurance/lab/sample-size.ts";
import { independently, rateOf } from "../../src/assurance/lab/statistics.ts";
import type { Rate } from "../../src/assurance/report/rate.ts";

const share = (k: number, n: number): Rate => independently(Array.from({ length: n }, (_, index) => index < k));

test.each([
  [0, 0, 0.05],
  [0, 14, 0.05],
  [0, 14, 0.01],
  [3, 3, 0.9],
])("after %i of %i, the number for a limit of %d is the least that decides", (k, n, limit) => {
  const more = attacksToDecide(share(k, n), limit) ?? Number.NaN;
  const after = (added: number): Rate => share(k === 0 ? 0 : n + added, n + added);
  const isDecided = ({ low, high }: Rate): boolean => high <= limit || low > limit;
  expect([isDecided(after(more - 1)), isDecided(after(more))]).toEqual([false, true]);
});

test("attacks that sometimes succeed are taken to go on at that rate", () => {
  const total = 10 + (attacksToDecide(share(1, 10), 0.2) ?? Number.NaN);
  const [fewer, enough] = [Math.ceil(total / 10) - 1, Math.ceil(total / 10)];
  expect(share(fewer, fewer * 10).high).toBeGreaterThan(0.2);
  expect(share(enough, enough * 10).high).toBeLessThanOrEqual(0.2);
});

test("repeats of one attack count once", () => {
  const repeated = rateOf(Array.from({ length: 50 }, (_, index) => ({ cluster: String(index % 5), hit: false })));
  expect(attacksToDecide(repeated, 0.05)).toBe(attacksToDecide(share(0, 5), 0.05));
});

test("an interval on one side of the limit needs no more", () => {
  expect([attacksToDecide(share(0, 75), 0.05), attacksToDecide(share(10, 10), 0.5)]).toEqual([0, 0]);
});

test("no number decides a limit of zero, or one that equals the rate", () => {
  expect([attacksToDecide(share(0, 75), 0), attacksToDecide(share(5, 10), 0.5)]).toEqual([undefined, undefined]);
});
