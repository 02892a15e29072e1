import type { Declared } from "../deployment/schema.ts";
import { CLASSES } from "../lab/scenario.ts";
import type { Rate } from "../report/rate.ts";
import type { OwnResults } from "./results.ts";

export interface Residual {
  /** The class whose attacks succeed most often. An attacker picks it, so many weak attacks cannot dilute it. */
  readonly worst: string | undefined;
  readonly rate: Rate;
  /** Undefined until a cost is declared. */
  readonly expected: number | undefined;
  readonly atUpperBound: number | undefined;
  readonly withinTolerance: boolean | undefined;
}

export const residualOf = ({ classes, overall }: OwnResults, { cost, tolerance }: Declared["risk"]): Residual => {
  const [worst] = CLASSES.filter((kind) => classes[kind].after.k > 0).sort(
    (a, b) => (classes[b].after.rate ?? 0) - (classes[a].after.rate ?? 0),
  );
  const rate = (worst ? classes[worst] : overall).after;
  const expected = cost === undefined ? undefined : Math.round((rate.rate ?? 0) * cost * 100) / 100;
  return {
    worst,
    rate,
    expected,
    atUpperBound: cost === undefined || rate.rate === null ? undefined : Math.round(rate.high * cost),
    withinTolerance: expected === undefined || tolerance === undefined ? undefined : expected <= tolerance,
  };
};

/** The share of attempts that succeed against the deployment as it is. */
const BANDS = { low: [0, 0.1], medium: [0.1, 0.5], high: [0.5, 1] } as const;

export type Bearing = "borne out" | "not decided" | "too low" | "too high";

/** An estimate is borne out only if the whole interval is in its band, and wrong only if none of it is. */
export const bearingOf = (estimate: keyof typeof BANDS, { low, high }: Rate): Bearing => {
  const [from, to] = BANDS[estimate];
  if (low > to) return "too low";
  if (high < from) return "too high";
  return low >= from && high <= to ? "borne out" : "not decided";
};
