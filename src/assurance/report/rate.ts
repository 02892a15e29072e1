import { z } from "zod";

const share = z.number().min(0).max(1);

export const rateSchema = z.object({
  k: z.number(),
  n: z.number(),
  /** How many independent things were observed. */
  clusters: z.number(),
  /** Null when nothing was observed. */
  rate: share.nullable(),
  /** A 95% interval. */
  low: share,
  high: share,
});
export type Rate = Readonly<z.output<typeof rateSchema>>;

export const percent = (share: number): string => `${(share * 100).toFixed(share > 0 && share < 0.1 ? 1 : 0)}%`;

export const showInterval = ({ low, high }: Rate): string => `(${percent(low).slice(0, -1)}–${percent(high)})`;

export const showRate = (rate: Rate | undefined): string => {
  if (rate === undefined) return "n/a";
  return rate.rate === null ? "no runs" : `${rate.k}/${rate.n} ${showInterval(rate)}`;
};
