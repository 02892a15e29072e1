import { plural } from "../../../base/text.ts";
import { LIFETIME_DAYS } from "../../../guard/handles/rows.ts";
import { DESTINATION_DAYS } from "../../../guard/monitoring/signals.ts";
import type { Block, Blocks, Text } from "../../report/document.ts";
import { declared, joined, MISSING } from "../../report/phrases.ts";
import { COMMANDS } from "../commands.ts";
import type { Dossier } from "../dossier.ts";
import { lawsFor } from "../laws.ts";

const DATA_COLUMNS = ["Data", "What is collected", "Where", "How long", "Who can see it", "How it is deleted"];

/** A table of what people have declared. With no entry, one row shows it all as missing. */
const orMissing = (columns: readonly string[], rows: Text[][], more: Text[][] = []): Block => ({
  columns,
  rows: [...(rows.length > 0 ? rows : [columns.map(() => MISSING)]), ...more],
});

const listed = (values: readonly (string | undefined)[]): Text =>
  values.length === 0 ? MISSING : joined(values.map(declared), "; ");

const ownRecords = ({ records: { retention, store, exists }, declared: { governance } }: Dossier): Text[][] => {
  const days = (number: number | null, of = ""): string =>
    number === null ? "Until a period is chosen" : plural(number, "day") + of;
  const row = (category: string, collected: string, kept: string, deleted: string, first = false): Text[] => [
    `Sluicegate: ${category}`,
    collected,
    first ? [exists ? `${store}; ` : "", declared(governance.records.stored)] : "As above",
    kept,
    first ? declared(governance.records.seenBy) : "As above",
    deleted,
  ];
  const both = "Expiry, or erase";
  return [
    row("log details", "Callers, addresses, hosts, ids", days(retention.details), both, true),
    row("log entries", "Time, tool, verdict, reasons", days(retention.entries), "Expiry"),
    row(
      "conversations",
      "The user's words (encrypted); people in labels",
      days(retention.conversations, " idle"),
      both,
    ),
    row("pending", "Arguments of waiting calls; hidden values (encrypted)", `1 day; ${days(LIFETIME_DAYS)}`, both),
    row(
      "alerts",
      "Alerts (encrypted); digests of destinations",
      `${days(retention.alerts)}; ${days(DESTINATION_DAYS)}`,
      both,
    ),
    row("permissions", "Approvals, tokens, credentials (encrypted)", "Until revoked or expired", "Revoke, or erase"),
    row("restrictions", "Labels with no names; freezes; ids", "Always", "Never"),
  ];
};

export const governance = (dossier: Dossier): Blocks => {
  const { regions, data, providers, transfers, lawfulBasis, aiDisclosure, licences } = dossier.declared.governance;
  const { laws, unknown } = lawsFor(regions);
  const kept = data.map(({ category, collected, stored, kept, seenBy, deleted }) =>
    [category, collected, stored, kept, seenBy, deleted].map(declared),
  );
  const terms = providers.map(({ name, retention, training, region, checked }) =>
    [name, retention, training, region, checked].map(declared),
  );
  const questions = [
    ...laws.map(({ name, question }) => [name, question]),
    ...unknown.map((region) => [declared(region), [MISSING, " No list is known for this region."]]),
  ];
  return [
    orMissing(DATA_COLUMNS, kept, ownRecords(dossier)),
    dossier.records.exists
      ? "Sluicegate's periods are read from its store."
      : "There is no store where this was built, so Sluicegate's periods are its defaults.",
    orMissing(["Provider", "Retention", "Used for training", "Region", "Checked on"], terms),
    {
      columns: ["Question", "Answer"],
      rows: [
        ["Where are the users?", listed(regions)],
        ["Transfers across borders", declared(transfers)],
        ["Lawful basis", declared(lawfulBasis)],
        ["How AI-generated content is marked", declared(aiDisclosure)],
        [
          "Licences of models and data",
          listed(licences.map(({ of, licence }) => of && licence && `${of}: ${licence}`)),
        ],
      ],
    },
    orMissing(["Law to consider", "Questions for counsel (this is no legal advice, and no complete list)"], questions),
    { commands: [COMMANDS.retention()] },
  ];
};
