import { z } from "zod";
import { SluicegateError } from "../../base/errors.ts";

/** A time, as a Date or in ISO 8601, or a span from now: "90s", "15m", "2h", "7d". */
export type Expiry = Date | string;

const UNIT_MS: Readonly<Record<string, number>> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const isoTime = z.union([z.iso.date(), z.iso.datetime({ offset: true })]);

const millisecondsOf = (expiry: Expiry): number => {
  if (expiry instanceof Date) return expiry.getTime();
  const [, count, unit = ""] = /^(\d{1,6})([smhd])$/.exec(expiry) ?? [];
  if (count !== undefined) return Date.now() + Number(count) * (UNIT_MS[unit] ?? 0);
  return isoTime.safeParse(expiry).success ? Date.parse(expiry) : Number.NaN;
};

export const timeOf = (expiry: Expiry): string => {
  const time = new Date(millisecondsOf(expiry));
  if (time.getUTCFullYear() >= 0 && time.getUTCFullYear() <= 9999) return time.toISOString();
  const help = "give a span such as 15m, 2h or 7d, or a time with its zone such as 2030-01-31T18:00:00Z";
  throw new SluicegateError("input/bad-time", "this is not a time", help);
};

/** By the clock alone. Where there is a store, `hasPassed` also knows what it has seen. */
export const isPast = (time: string | undefined, now = Date.now()): boolean =>
  time !== undefined && !(now < Date.parse(time));
