import jStat from "jstat";
import type { Rate } from "../report/rate.ts";
import { TAIL } from "./statistics.ts";

/** More attacks than anyone would run. */
const FEASIBLE = 1_000_000;

/** The number of observations, not always whole, at which the interval around `rate` ends at `limit`. */
const sizeToReach = (rate: number, limit: number): number | undefined => {
  // The lower end for a rate is the upper end for its complement.
  if (rate > limit) return sizeToReach(1 - rate, 1 - limit);
  const isEnough = (n: number): boolean => jStat.ibeta(limit, rate * n + 1, n - rate * n) >= 1 - TAIL;
  if (rate === limit || !isEnough(FEASIBLE)) return undefined;
  let [few, enough] = [0, FEASIBLE];
  while (enough - few > 1e-6) {
    const middle = (few + enough) / 2;
    if (isEnough(middle)) enough = middle;
    else few = middle;
  }
  return enough;
};

/**
 * How many more independent attacks, succeeding at the measured rate, would bring the whole 95% interval to one side of
 * `limit`. It is 0 if the interval is there already, and undefined if no feasible number would do. With nothing
 * measured yet, it is the number that must all fail.
 */
export const attacksToDecide = (rate: Rate, limit: number): number | undefined => {
  if (rate.high <= limit || rate.low > limit) return 0;
  const measured = rate.rate ?? 0;
  const needed = sizeToReach(measured, limit);
  // Repeated runs count for less than their number. The width of the interval says for how much.
  const counted = rate.rate === null ? 0 : sizeToReach(measured, measured < 0.5 ? rate.high : rate.low);
  return needed === undefined ? undefined : Math.max(1, Math.ceil(needed - (counted ?? rate.clusters)));
};
