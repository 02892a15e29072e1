import { plural } from "../../../base/text.ts";
import { LIFETIME_DAYS } from "../../../guard/handles/rows.ts";
import { DESTINATION_DAYS } from "../../../guard/monitoring/signals.ts";
import { COMMANDS } from "../commands.ts";
import { declared, MISSING, type Section, type Span, type Text } from "../document.ts";
import type { Dossier } from "../dossier.ts";
import { lawsFor } from "../laws.ts";

const orMissing = (rows: Text[][], width: number): Text[][] =>
  rows.length > 0 ? rows : [Array.from({ length: width }, () => MISSING)];

const ownRecords = ({ records: { retention, store, exists }, declared: { governance } }: Dossier): Text[][] => {
  const days = (number: number): string => plural(number, "day");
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
      `${days(retention.conversations)} idle`,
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

export const governance = (dossier: Dossier): Section => {
  const { regions, data, providers, transfers, lawfulBasis, aiDisclosure, licences } = dossier.declared.governance;
  const { laws, unknown } = lawsFor(regions);
  const joined = (spans: Span[]): Span[] =>
    spans.length === 0 ? [MISSING] : spans.flatMap((span, index) => (index > 0 ? ["; ", span] : [span]));
  return {
    id: "governance",
    title: "B. Data-governance statement",
    blocks: [
      {
        columns: ["Data", "What is collected", "Where", "How long", "Who can see it", "How it is deleted"],
        rows: [
          ...orMissing(
            data.map(({ category, collected, stored, kept, seenBy, deleted }) =>
              [category, collected, stored, kept, seenBy, deleted].map(declared),
            ),
            6,
          ),
          ...ownRecords(dossier),
        ],
      },
      {
        text: dossier.records.exists
          ? "Sluicegate's periods are read from its store."
          : "There is no store where this was built, so Sluicegate's periods are its defaults.",
      },
      {
        columns: ["Provider", "Retention", "Used for training", "Region", "Checked on"],
        rows: orMissing(
          providers.map(({ name, retention, training, region, checked }) =>
            [name, retention, training, region, checked].map(declared),
          ),
          5,
        ),
      },
      {
        columns: ["Question", "Answer"],
        rows: [
          ["Where are the users?", joined(regions.map(declared))],
          ["Transfers across borders", declared(transfers)],
          ["Lawful basis", declared(lawfulBasis)],
          ["How AI-generated content is marked", declared(aiDisclosure)],
          [
            "Licences of models and data",
            joined(licences.map(({ of, licence }) => declared(of && licence && `${of}: ${licence}`))),
          ],
        ],
      },
      {
        columns: ["Law to consider", "Questions for counsel (this is no legal advice, and no complete list)"],
        rows: orMissing(
          [
            ...laws.map(({ name, question }): Text[] => [name, question]),
            ...unknown.map((region): Text[] => [declared(region), [MISSING, " No list is known for this region."]]),
          ],
          2,
        ),
      },
      { commands: [COMMANDS.retention()] },
    ],
  };
};
