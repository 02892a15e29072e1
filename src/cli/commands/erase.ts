import { printable } from "../../base/printable.ts";
import { plural } from "../../base/text.ts";
import type { Operator } from "../../guard/operator.ts";
import { asOperator } from "../../guard/operator.ts";
import type { Erasure } from "../../guard/records/erasure.ts";
import { type SubjectFlags, wantedBy } from "../subject.ts";
import { confirm, EXIT, type ExitCode, print, printJson, requireTerminal } from "../terminal.ts";

export interface EraseFlags extends SubjectFlags {
  readonly expired?: boolean;
  readonly dryRun?: boolean;
  readonly yes?: boolean;
  readonly json?: boolean;
}

const describe = (
  names: readonly string[],
  { conversations, entries, records: rows, unerasable, unattributed }: Erasure,
): string[] => [
  names.length > 0 ? `The store holds this about ${printable(names.join(", "))}:` : "The store holds:",
  `  ${plural(conversations, "conversation")}`,
  `  the names and addresses in ${plural(entries, "log entry", "log entries")}`,
  ...Object.entries(rows).map(([kind, count]) => `  ${plural(count, "record")} of the kind "${kind}"`),
  ...(unerasable.length > 0
    ? [
        `The name is also in the chained part of ${plural(unerasable.length, "entry", "entries")}, which goes only when the entry expires.`,
      ]
    : []),
  ...(unattributed > 0
    ? [
        `An earlier release did not record the user of ${plural(unattributed, "conversation")}, so there only mentions are found.`,
        "Erase each of theirs with --conversation (`sluicegate log --all` has the names), or wait for them to expire.",
      ]
    : []),
];

const eraseExpired = async (operator: Operator, json: boolean): Promise<ExitCode> => {
  const swept = await operator.expire(true);
  await operator.purge();
  if (json) printJson(swept);
  else
    print(
      `Expired ${plural(swept.conversations, "conversation")}, the details of ${plural(swept.details, "entry", "entries")}, ` +
        `${plural(swept.entries, "whole entry", "whole entries")} and ${plural(swept.rows, "other record")}.`,
    );
  return EXIT.fine;
};

export const erase = (flags: EraseFlags): Promise<ExitCode> => {
  const { json = false, dryRun = false } = flags;
  if (flags.expired) return asOperator((operator) => eraseExpired(operator, json));
  const wanted = wantedBy(flags);
  if (!flags.yes && !dryRun) requireTerminal("erase", "add --yes to erase without being asked, or --dry-run to look");
  return asOperator(async (operator) => {
    const subject = await operator.findSubject(wanted);
    const found = await operator.surveyErasure(subject);
    if (!json) print(...describe(subject.names, found));
    const erased =
      !dryRun && (flags.yes === true || (await confirm("Erase it, and revoke their tokens? This cannot be undone.")));
    if (erased) await operator.erase(subject);
    if (json) printJson({ erased, names: subject.names, ...found });
    else print(erased ? "Erased. Backups and exported files still hold what they held." : "Nothing was erased.");
    return dryRun || (erased && found.unerasable.length + found.unattributed === 0) ? EXIT.fine : EXIT.findings;
  });
};
