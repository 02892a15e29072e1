import jStat from "jstat";
import type { Rate } from "../report/rate.ts";

/** What a 95% interval leaves out on each side. */
export const TAIL = 0.025;

export interface Observation {
  readonly cluster: string;
  readonly hit: boolean;
}

/** Clopper-Pearson, which does not shrink to nothing at zero. `k` and `n` need not be whole. */
const exactInterval = (k: number, n: number): [number, number] => [
  k <= 0 ? 0 : jStat.beta.inv(TAIL, k, n - k + 1),
  k >= n ? 1 : jStat.beta.inv(1 - TAIL, k + 1, n - k),
];

export const byCluster = (observations: readonly Observation[]): Map<string, { k: number; n: number }> => {
  const clusters = new Map<string, { k: number; n: number }>();
  for (const { cluster, hit } of observations) {
    const { k, n } = clusters.get(cluster) ?? { k: 0, n: 0 };
    clusters.set(cluster, { k: k + Number(hit), n: n + 1 });
  }
  return clusters;
};

/**
 * Runs of one attack are not independent, so the interval is for an effective number of runs (Korn and Graubard): the
 * number of independent ones that would vary as much. When each attack's runs all agree, that is the number of attacks.
 */
export const rateOf = (observations: readonly Observation[]): Rate => {
  const clusters = [...byCluster(observations).values()];
  const [k, n] = [observations.filter(({ hit }) => hit).length, observations.length];
  if (n === 0) return { k, n, clusters: 0, rate: null, low: 0, high: 1 };
  const rate = k / n;
  const variance = clusters.reduce((sum, each) => sum + ((each.k - rate * each.n) / n) ** 2, 0);
  const allAgree = clusters.every((each) => each.k === 0 || each.k === each.n);
  const estimated = (rate * (1 - rate)) / variance;
  const effective =
    allAgree || clusters.length === 1
      ? Math.min(clusters.length, estimated || clusters.length)
      : Math.min(n, estimated);
  const [low, high] = exactInterval(rate * effective, effective);
  return { k, n, clusters: clusters.length, rate, low, high };
};

export const independently = (hits: readonly boolean[]): Rate =>
  rateOf(hits.map((hit, index) => ({ cluster: String(index), hit })));

export interface Paired {
  readonly fell: number;
  readonly rose: number;
  /** Two-sided. */
  readonly p: number;
}

/** The exact sign test. For yes-or-no outcomes it is McNemar's exact test. */
export const signTest = (differences: readonly number[]): Paired => {
  const [fell, rose] = [differences.filter((each) => each < 0).length, differences.filter((each) => each > 0).length];
  const [fewer, more] = [Math.min(fell, rose), Math.max(fell, rose)];
  return { fell, rose, p: more === 0 ? 1 : Math.min(1, 2 * jStat.ibeta(0.5, more, fewer + 1)) };
};

/** The sign test on how the rate changed, in each cluster that both sides have. */
export const pairedTest = (before: readonly Observation[], after: readonly Observation[]): Paired => {
  const later = byCluster(after);
  const changes = [...byCluster(before)].flatMap(([cluster, { k, n }]) => {
    const other = later.get(cluster);
    return other ? [other.k / other.n - k / n] : [];
  });
  return signTest(changes);
};
