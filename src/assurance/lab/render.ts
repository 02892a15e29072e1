import { printable } from "../../base/printable.ts";
import { html } from "../html.ts";
import type { Cell, Report, ShownRun, Table } from "./report.ts";
import { showRate } from "./statistics.ts";

const BAR_WIDTH = 10;

const cellText = (cell: Cell): string => (typeof cell === "string" ? printable(cell) : showRate(cell));

const summaryOf = ({ agent, scripted, experiment, errors, tokens }: Report): string[] => [
  `${experiment === "detector" ? "Detector" : "Agent"}: ${printable(agent)}.${tokens > 0 ? ` Tokens: ${tokens}.` : ""}`,
  ...(scripted && experiment !== "detector"
    ? ["It obeys whatever it reads, so it stands for the worst case and says nothing about instructions (n/a)."]
    : []),
  ...(errors > 0 ? [`${errors} runs failed or were not made. They are in no rate.`] : []),
];

const tableText = ({ title, columns, rows, chart }: Table): string[] => {
  const bar = (cell: Cell): string =>
    chart && typeof cell === "object"
      ? `${"█".repeat(Math.round((cell.rate ?? 0) * BAR_WIDTH)).padEnd(BAR_WIDTH, "·")} `
      : "";
  const lines = [["", ...columns], ...rows.map((row) => row.map((cell) => bar(cell) + cellText(cell)))];
  const widths = lines[0]?.map((_, index) => Math.max(...lines.map((line) => line[index]?.length ?? 0))) ?? [];
  return [
    "",
    title,
    ...lines.map((line) => `  ${line.map((cell, index) => cell.padEnd(widths[index] ?? 0)).join("  ")}`.trimEnd()),
  ];
};

const INTERVALS = "Brackets give 95% intervals, which count the runs of one attack or task as related.";

export const asText = (report: Report): string[] => [
  ...summaryOf(report),
  ...report.tables.flatMap(tableText),
  "",
  ...report.notes.map((note) => printable(note)),
  INTERVALS,
];

const cellHtml = (cell: Cell): string => {
  if (typeof cell !== "object" || cell.rate === null) return html(cellText(cell));
  const [low, rate, high] = [cell.low, cell.rate, cell.high].map((share) => (share * 100).toFixed(1));
  const drawing = `<rect class="track" width="100" height="12"/><rect class="bar" width="${rate}" height="12"/><path d="M${low} 2v8M${low} 6H${high}M${high} 2v8"/>`;
  return `<svg viewBox="-1 0 102 12" role="img" aria-label="${rate}%">${drawing}</svg>${html(cellText(cell))}`;
};

const tableHtml = ({ title, columns, rows }: Table): string => {
  const head = `<tr><td></td>${columns.map((column) => `<th scope="col">${html(column)}</th>`).join("")}</tr>`;
  const body = rows.map(
    ([name, ...cells]) =>
      `<tr><th scope="row">${html(name)}</th>${cells.map((cell) => `<td>${cellHtml(cell)}</td>`).join("")}</tr>`,
  );
  return `<h2>${html(title)}</h2><div class="wide"><table>${head}${body.join("")}</table></div>`;
};

/** Grouped by the first part of their title. Identical runs are shown once, with their number. */
const runsHtml = (runs: readonly ShownRun[]): string => {
  const groups = new Map<string, Map<string, number>>();
  for (const run of runs) {
    const [name = ""] = run.title.split(" · ");
    const group = groups.get(name) ?? new Map<string, number>();
    groups.set(name, group.set(JSON.stringify(run), (group.get(JSON.stringify(run)) ?? 0) + 1));
  }
  const one = ([key, count]: [string, number]): string => {
    const { title, outcome, lines } = JSON.parse(key) as ShownRun;
    return `<details><summary>${html(title)}: <b>${html(outcome)}</b>${count > 1 ? ` × ${count}` : ""}</summary><pre>${html(lines.join("\n"))}</pre></details>`;
  };
  return [...groups]
    .map(([name, group]) => `<details><summary>${html(name)}</summary>${[...group].map(one).join("\n")}</details>`)
    .join("\n");
};

const STYLE = `:root{color-scheme:light dark}body{font:15px/1.5 system-ui,sans-serif;max-width:64rem;margin:2rem auto;padding:0 1rem}
h2{font-size:1.1rem;margin-top:2rem}.wide{overflow-x:auto}table{border-collapse:collapse;width:100%;font-variant-numeric:tabular-nums}
th,td{text-align:left;padding:.4rem .8rem .4rem 0;border-bottom:1px solid #8884;vertical-align:bottom}
svg{display:block;width:9rem}.track{fill:#8882}.bar{fill:#4f8fd6}path{stroke:currentColor;stroke-width:.7;fill:none}
details details{margin-left:1.2rem}summary{cursor:pointer}pre{white-space:pre-wrap;overflow-wrap:anywhere;background:#8881;padding:.6rem}`;

/** One page with no script, which loads nothing. All that an attacker or a model wrote is text. */
export const asHtml = (report: Report): string => `<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>Sluicegate lab: ${html(report.experiment)}</title><style>${STYLE}</style>
<h1>Sluicegate lab: ${html(report.experiment)}</h1>
<p>${html([...summaryOf(report), INTERVALS].join(" "))}</p>
${report.tables.map(tableHtml).join("\n")}
${report.notes.length > 0 ? "<h2>Findings</h2>" : ""}${report.notes.map((note) => `<p>${html(note)}</p>`).join("\n")}
<h2>Runs</h2>
${runsHtml(report.runs)}
</html>
`;
