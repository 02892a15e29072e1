import { plural } from "../../base/text.ts";
import { asOperator } from "../../guard/operator.ts";
import { CATEGORIES, type Category, type Retention } from "../../guard/records/retention.ts";
import { EXIT, type ExitCode, print, printJson } from "../terminal.ts";

export interface RetentionFlags extends Partial<Retention> {
  readonly json?: boolean;
}

/** It sweeps nothing, so that a period can be lengthened before the old one takes its toll. */
export const retention = async ({ json, ...given }: RetentionFlags): Promise<ExitCode> => {
  const days = await asOperator(
    async (operator) => {
      if (Object.keys(given).length > 0) await operator.setRetention(given);
      return operator.retention();
    },
    { asItIs: true },
  );
  const line = ([name, what]: [string, string]): string =>
    `${name.padEnd(14)}${plural(days[name as Category], "day").padStart(9)}  ${what}`;
  if (json) printJson({ days });
  else print(...Object.entries(CATEGORIES).map(line));
  return EXIT.fine;
};
