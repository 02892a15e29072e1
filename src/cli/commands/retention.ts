import { plural } from "../../base/text.ts";
import { CATEGORIES, type Category, type Retention, retentionOf, setRetention } from "../../guard/records/retention.ts";
import { openHome } from "../../guard/store/home.ts";
import { EXIT, type ExitCode, print, printJson } from "../terminal.ts";

export interface RetentionFlags extends Partial<Retention> {
  readonly json?: boolean;
}

/** It sweeps nothing, so that a period can be lengthened before the old one takes its toll. */
export const retention = async ({ json, ...given }: RetentionFlags): Promise<ExitCode> => {
  const home = await openHome();
  try {
    if (Object.keys(given).length > 0) await setRetention(home.store, given);
    const days = await retentionOf(home.store);
    const line = ([name, what]: [string, string]): string =>
      `${name.padEnd(14)}${plural(days[name as Category], "day").padStart(9)}  ${what}`;
    if (json) printJson({ days });
    else print(...Object.entries(CATEGORIES).map(line));
    return EXIT.fine;
  } finally {
    await home.close();
  }
};
