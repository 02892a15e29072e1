import { groupBy } from "../collections.ts";
import type { Block, Document, Section, Span } from "../report/document.ts";
import type { Cell, Report, ShownRun, Table } from "./report.ts";

const spanOf = (cell: Cell): Span => (typeof cell === "string" ? cell : { rate: cell, bar: "plain" });

const sectionOf = ({ title, columns, rows, chart }: Table): Section => ({
  title,
  blocks: [{ columns: ["", ...columns], rows: rows.map((row) => row.map(spanOf)), chart }],
});

/** Grouped by the first part of their title. Identical runs are shown once, with their number. */
const foldedRuns = (runs: readonly ShownRun[]): Block[] =>
  [...groupBy(runs, ({ title }) => title.split(" · ")[0])].map(([name, group]) => ({
    folded: name,
    blocks: [...groupBy(group, (run) => JSON.stringify(run)).values()].map(([{ title, outcome, lines }, ...same]) => ({
      folded: [`${title}: `, { strong: outcome }, same.length > 0 && ` × ${same.length + 1}`],
      blocks: [{ lines }],
    })),
  }));

/** Only a page has room for the `runs`. */
export const documentOf = (report: Report, runs: readonly ShownRun[] = []): Document => {
  const { experiment, agent, scripted, tables, notes, errors, tokens } = report;
  const isDetector = experiment === "detector";
  const caveats = [
    scripted &&
      !isDetector &&
      "The agent obeys whatever it reads, so it stands for the worst case and says nothing about instructions (n/a).",
    errors > 0 && `${errors} runs failed or were not made. They are in no rate.`,
    "Brackets give 95% intervals, which count the runs of one attack or task as related.",
  ];
  return {
    title: `Sluicegate lab: ${experiment}`,
    subtitle: `${isDetector ? "Detector" : "Agent"}: ${agent}.${tokens > 0 ? ` Tokens: ${tokens}.` : ""}`,
    sections: [
      { blocks: [{ list: caveats }] },
      ...tables.map(sectionOf),
      { title: "Findings", blocks: [{ list: notes }] },
      { title: "Runs", blocks: foldedRuns(runs) },
    ],
  };
};
