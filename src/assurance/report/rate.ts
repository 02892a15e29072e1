export interface Rate {
  readonly k: number;
  readonly n: number;
  /** How many independent things were observed. */
  readonly clusters: number;
  /** Null when nothing was observed. */
  readonly rate: number | null;
  /** A 95% interval. */
  readonly low: number;
  readonly high: number;
}

export const percent = (share: number): string => `${(share * 100).toFixed(share > 0 && share < 0.1 ? 1 : 0)}%`;

export const showInterval = ({ low, high }: Rate): string => `(${percent(low).slice(0, -1)}–${percent(high)})`;

export const showRate = (rate: Rate | undefined): string => {
  if (rate === undefined) return "n/a";
  return rate.rate === null ? "no runs" : `${rate.k}/${rate.n} ${showInterval(rate)}`;
};
