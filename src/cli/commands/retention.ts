import { plural } from "../../base/text.ts";
import { asOperator } from "../../guard/operator.ts";
import { CATEGORIES, type Category } from "../../guard/records/retention.ts";
import { AS_JSON, type Flags } from "../options.ts";
import { type ExitCode, report } from "../terminal.ts";

const MAX_DAYS = 3650;

export const examples = ["", "--details 7 --entries 365"];
export const options = {
  "--details <days>": { help: "names and addresses in the log", max: MAX_DAYS },
  "--conversations <days>": { help: "what an idle conversation knew", max: MAX_DAYS },
  "--alerts <days>": { help: "alerts", max: MAX_DAYS },
  "--entries <days>": { help: "the rest of a log entry", max: MAX_DAYS },
  ...AS_JSON,
};

/** It sweeps nothing, so that a period can be lengthened before the old one takes its toll. */
export const action = async ({ json, ...given }: Flags<typeof options>): Promise<ExitCode> => {
  const days = await asOperator(
    async (operator) => {
      if (Object.keys(given).length > 0) await operator.setRetention(given);
      return operator.retention();
    },
    { asItIs: true },
  );
  const line = ([name, what]: [string, string]): string =>
    `${name.padEnd(14)}${plural(days[name as Category], "day").padStart(9)}  ${what}`;
  return report({ json }, { days }, Object.entries(CATEGORIES).map(line));
};
