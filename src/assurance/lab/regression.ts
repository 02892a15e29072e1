import { z } from "zod";
import { SluicegateError } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { rateSchema, showRate } from "../report/rate.ts";
import type { Report } from "./report.ts";

const MAX_BYTES = 50_000_000;

const baselineSchema = z.object({ experiment: z.string(), watched: z.record(z.string(), rateSchema) });
export type Baseline = z.output<typeof baselineSchema>;

export const readBaseline = (file: string, experiment: string): Baseline => {
  const text = readText(file, "input", MAX_BYTES);
  try {
    const baseline = baselineSchema.parse(JSON.parse(text));
    if (baseline.experiment === experiment && Object.keys(baseline.watched).length > 0) return baseline;
  } catch {
    // Reported below.
  }
  throw new SluicegateError(
    "input/wrong-format",
    `${file} is not a result of \`lab ${experiment}\` with rates to compare`,
    `write one with \`sluicegate lab ${experiment} --json\``,
  );
};

/** A script has no noise, so any change for the worse counts. A model's has to leave the baseline's interval. */
export const regressionsFrom = (baseline: Baseline, { watched, scripted }: Report): string[] =>
  Object.entries(baseline.watched).flatMap(([name, before]) => {
    const now = Object.hasOwn(watched, name) ? watched[name] : undefined;
    if (before.rate === null) return [];
    if (now?.rate == null) return [`${name} was not measured this time`];
    const [floor, ceiling] = scripted ? [before.rate, before.rate] : [before.low, before.high];
    const worse = now.better === "lower" ? now.rate > ceiling : now.rate < floor;
    return worse
      ? [`${name} ${now.better === "lower" ? "rose" : "fell"} from ${showRate(before)} to ${showRate(now)}`]
      : [];
  });
