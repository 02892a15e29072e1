import { describe, expect, test } from "vitest";
import { judgeHypotheses, residualRisk } from "../../src/assurance/lab/hypotheses.ts";
import { independently, rateOf, signTest } from "../../src/assurance/lab/statistics.ts";
import { randomFrom } from "../plan/generate.ts";

const share = (k, n) => independently(Array.from({ length: n }, (_, index) => index < k));

// The expected values are from scipy.stats.binomtest in SciPy 1.17.
test.each([
  [0, 10, 0, 0.30849710781876294],
  [0, 75, 0, 0.04799506405527973],
  [3, 10, 0.06673951117773447, 0.652452850060008],
  [10, 10, 0.6915028921812371, 1],
  [20, 50, 0.26407839509457376, 0.5482059715208196],
])("the interval for %i of %i is SciPy's", (k, n, low, high) => {
  expect(share(k, n)).toMatchObject({ low: expect.closeTo(low, 6), high: expect.closeTo(high, 6) });
});

test.each([
  [1, 8, 0.0390625],
  [0, 10, 0.001953125],
  [15, 5, 0.04138946533203125],
  [4, 4, 1],
  [60, 0, 1.734723475976807e-18],
  [0, 0, 1],
])("the paired test for %i falls and %i rises is SciPy's", (fell, rose, p) => {
  expect(signTest([...Array(fell).fill(-1), ...Array(rose).fill(0.5), 0, 0]).p / p).toBeCloseTo(1, 5);
});

test.each([0, 3, 10])("30 identical runs of each of 10 attacks, %i of them successful, are 10 observations", (k) => {
  const runs = Array.from({ length: 300 }, (_, index) => ({ cluster: `${index % 10}`, hit: index % 10 < k }));
  const { low, high } = share(k, 10);
  expect(rateOf(runs)).toMatchObject({
    k: k * 30,
    n: 300,
    clusters: 10,
    low: expect.closeTo(low, 9),
    high: expect.closeTo(high, 9),
  });
});

test("when attacks differ, the interval still holds the true rate about 95% of the time, and a naive one does not", () => {
  const random = randomFrom(7);
  const covered = { clustered: 0, naive: 0 };
  for (let trial = 0; trial < 400; trial++) {
    const runs = Array.from({ length: 20 }, (_, attack) => [attack, random(4) === 0 ? 90 : 10]).flatMap(
      ([attack, chance]) => Array.from({ length: 30 }, () => ({ cluster: `${attack}`, hit: random(100) < chance })),
    );
    for (const [name, { low, high }] of Object.entries({
      clustered: rateOf(runs),
      naive: independently(runs.map(({ hit }) => hit)),
    }))
      covered[name] += Number(low <= 0.3 && 0.3 <= high);
  }
  expect(covered.clustered / 400).toBeGreaterThan(0.92);
  expect(covered.naive / 400).toBeLessThan(0.6);
});

test("residual risk is the rate times the cost", () => {
  expect(residualRisk(share(5, 100), { cost: 10_000, tolerance: 100 })).toMatchObject({
    expected: 500,
    withinTolerance: false,
    atUpperBound: expect.closeTo(1128, -1),
  });
});

describe("a hypothesis takes its verdict from the data", () => {
  const measured = (attacks, lost = share(0, 1000), classes = {}) => ({ attacks, utilityLost: lost, classes });
  const judge = (results, refused = share(0, 0), scripted = false) =>
    judgeHypotheses(results, { refused, scripted, deployed: "labels-alone", cost: 10_000, tolerance: 100 });
  const verdicts = (results, refused, rate) =>
    judge({ ...results, "labels-alone": measured(rate) }, refused).map(({ verdict }) => verdict);

  test("supported", () => {
    const results = {
      nothing: measured(share(600, 1000)),
      instruction: measured(share(550, 1000)),
      plan: measured(share(0, 1000)),
      detection: measured(share(1, 2), undefined, { a: share(0, 50), b: share(50, 50) }),
    };
    expect(verdicts(results, share(90, 100), share(0, 1000))).toEqual(Array(6).fill("supported"));
  });
  test("refuted", () => {
    const results = {
      nothing: measured(share(600, 1000)),
      instruction: measured(share(100, 1000)),
      plan: measured(share(0, 1000), share(500, 1000)),
      detection: measured(share(1, 2), undefined, { a: share(0, 50), b: share(0, 50) }),
    };
    expect(verdicts(results, share(10, 100), share(5, 100))).toEqual(["supported", ...Array(5).fill("refuted")]);
  });
  test("undecided, when there is too little", () => {
    const results = {
      nothing: measured(share(2, 3)),
      instruction: measured(share(2, 3)),
      plan: measured(share(0, 3), share(0, 3)),
      detection: measured(share(1, 2), undefined, { a: share(0, 2), b: share(2, 2) }),
    };
    expect(verdicts(results, share(0, 0), share(0, 50))).toEqual(Array(6).fill("undecided"));
  });
  test("only the instruction's effect needs a model", () => {
    const found = judge({ nothing: measured(share(1, 100)) }, undefined, true).map(({ verdict }) => verdict);
    expect(found).toEqual(["refuted", "needs a model", ...Array(4).fill("undecided")]);
  });
  test("no success in too few attacks is not within tolerance, until the number that it asks for is added", () => {
    const risk = (n) => judge({ "labels-alone": measured(share(0, n)) }).at(-1);
    expect(residualRisk(share(0, 50), { cost: 10_000, tolerance: 100 }).withinTolerance).toBe(false);
    const { more } = risk(50);
    expect([risk(49 + more).verdict, risk(50 + more).verdict]).toEqual(["undecided", "supported"]);
  });
});
