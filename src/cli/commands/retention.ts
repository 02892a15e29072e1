import { SluicegateError } from "../../base/errors.ts";
import { plural } from "../../base/text.ts";
import { asOperator } from "../../guard/operator.ts";
import { CATEGORIES, type Category, keptForEver } from "../../guard/records/retention.ts";
import { AS_JSON, type Flags, type Options } from "../options.ts";
import { type ExitCode, report } from "../terminal.ts";

const MAX_DAYS = 3650;

export const examples = ["", "--details 7 --entries 365"];
export const options = {
  "--details <days>": { help: "names and addresses in the log", max: MAX_DAYS },
  "--conversations <days>": { help: "what an idle conversation knew", max: MAX_DAYS },
  "--alerts <days>": { help: "alerts", max: MAX_DAYS },
  "--entries <days>": { help: "the rest of a log entry", max: MAX_DAYS },
  "--keep <kind>": { help: "take back the period of one of these four", repeats: true },
  ...AS_JSON,
} satisfies Options;

/** It sweeps nothing, so that a period can be lengthened before the old one takes its toll. */
export const action = async ({ json, keep = [], ...periods }: Flags<typeof options>): Promise<ExitCode> => {
  if (keep.some((kind) => !Object.hasOwn(CATEGORIES, kind) || Object.hasOwn(periods, kind))) {
    const help = "give details, conversations, alerts or entries, and no period for the same one";
    throw new SluicegateError("input/bad-option", "--keep needs a kind of record", help);
  }
  const given = { ...periods, ...Object.fromEntries(keep.map((kind) => [kind, null])) };
  const days = await asOperator(
    async (operator) => {
      if (Object.keys(given).length > 0) await operator.setRetention(given);
      return operator.retention();
    },
    { asItIs: true },
  );
  const line = ([name, what]: [string, string]): string => {
    const period = days[name as Category];
    return `${name.padEnd(14)}${(period === null ? "kept" : plural(period, "day")).padStart(9)}  ${what}`;
  };
  return report({ json }, { days }, [...Object.entries(CATEGORIES).map(line), ...keptForEver(days)]);
};
