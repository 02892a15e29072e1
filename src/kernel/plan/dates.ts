import { fail, type Plain } from "./value.ts";

// Dates and times are text. Arithmetic keeps the form that it was given, and never consults a time zone database.

const MOMENT = /^(\d{4}-\d{2}-\d{2})(?:([ T])(\d{2}:\d{2})(:\d{2}(?:\.\d{1,9})?)?(Z|[+-]\d{2}:\d{2})?)?$/;
const MINUTE_MS = 60_000;
export const DAY_MINUTES = 24 * 60;

interface Moment {
  readonly date: string;
  readonly separator: string | undefined;
  readonly time: string;
  readonly seconds: string;
  readonly zone: string;
  /** The time on its own clock, as if that were UTC. */
  readonly wall: number;
}

export const momentOf = (text: Plain): Moment => {
  const [, date = "", separator, time = "00:00", seconds = "", zone = ""] =
    (typeof text === "string" && MOMENT.exec(text)) || [];
  const wall = Date.parse(`${date}T${time}Z`);
  // Date.parse takes 31 February for a day in March.
  return Number.isNaN(wall) || !new Date(wall).toISOString().startsWith(date)
    ? fail("bad-value")
    : { date, separator, time, seconds, zone, wall };
};

export const addMinutes = (text: Plain, minutes: number): string => {
  const { separator, seconds, zone, wall } = momentOf(text);
  const moved = new Date(wall + Math.round(minutes) * MINUTE_MS).toJSON() ?? "";
  if (!/^\d{4}-/.test(moved)) return fail("bad-value");
  const [date, time] = [moved.slice(0, 10), moved.slice(11, 16)];
  return separator === undefined && minutes % DAY_MINUTES === 0
    ? date
    : `${date}${separator ?? " "}${time}${seconds}${zone}`;
};

export const minutesBetween = (from: Plain, to: Plain): number => {
  const [start = 0, end = 0] = [from, to]
    .map(momentOf)
    .map(({ date, time, seconds, zone }) => Date.parse(`${date}T${time}${seconds}${zone || "Z"}`));
  return (end - start) / MINUTE_MS;
};

export const weekday = (text: Plain): string =>
  new Date(momentOf(text).wall).toLocaleDateString("en-US", { weekday: "long", timeZone: "UTC" });
