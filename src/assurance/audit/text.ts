import { isAbsolute, relative, sep } from "node:path";
import { printable } from "../../base/printable.ts";
import { plural } from "../../base/text.ts";
import type { Place } from "../../doors/hooks/settings/setup.ts";
import type { Machine } from "../../guard/workspace/client-files.ts";
import type { Legs } from "./legs.ts";
import type { AttackPath } from "./paths.ts";
import type { PolicyReport, Report, WorkflowReport } from "./report.ts";
import type { Finding } from "./servers.ts";
import type { Exposure } from "./threats.ts";

const WORST = 3;
const NAMES_SHOWN = 6;

export interface TextOptions {
  readonly machine: Pick<Machine, "cwd" | "home">;
  readonly full: boolean;
  readonly bold: (text: string) => string;
}

type At = (place: Place) => string;
/** A heading and its lines. One with no lines is left out. */
type Section = readonly [heading: string, lines: readonly string[]];

const FINDING_NOUNS: Readonly<Record<Finding["kind"], string>> = {
  "hooks-off": "hook fault",
  "plaintext-token": "plaintext token",
  "shared-credential": "shared credential",
  "shared-host": "shared host",
  "unknown-server": "unknown server",
  "unpinned-server": "unpinned server",
};

const GUARDED = { yes: "guarded", partly: "partly guarded", no: "not guarded" } as const;
const LEG_NAMES = [
  ["untrusted", "untrusted content"],
  ["private", "private data"],
  ["acts", "way to send or change"],
] as const;

const shortened = (file: string, { cwd, home }: TextOptions["machine"]): string => {
  const within = (folder: string): string | undefined => {
    const path = relative(folder, file);
    return path === "" || path.split(sep)[0] === ".." || isAbsolute(path) ? undefined : path;
  };
  return within(cwd) ?? (within(home) === undefined ? file : `~${sep}${within(home)}`);
};

const columns = (rows: readonly (readonly string[])[]): string[] => {
  const cells = rows.map((row) => row.map((cell) => printable(cell, 200)));
  const widths = (cells[0] ?? []).map((_, index) => Math.max(...cells.map((row) => row[index]?.length ?? 0)));
  return cells.map((row) =>
    row
      .map((cell, index) => cell.padEnd(widths[index] ?? 0))
      .join("  ")
      .trimEnd(),
  );
};

const some = (names: readonly string[]): string =>
  names.slice(0, NAMES_SHOWN).join(", ") +
  (names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : "");

const headline = ({ summary: { open, accepted, problems }, workflows, servers }: Report): string => {
  const unread = problems > 0 ? ` The audit is incomplete: ${plural(problems, "problem")} below.` : "";
  if (workflows.length === 0) return unread.trim() || "Found no agent to audit. Give the path of a config or a policy.";
  const scope = `${plural(workflows.length, "agent")}${servers.length > 0 ? `, ${plural(servers.length, "server")}` : ""}`;
  const paths = open > 0 ? `${plural(open, "open path")} for a hijacked agent` : "No open path found";
  return `${paths}${accepted > 0 ? `, ${accepted} accepted` : ""} (${scope}).${unread}`;
};

const pathLines = (path: AttackPath, index: number, at: At, full: boolean): string[] => {
  const { story, likelihood, blastRadius, acceptance, otherExits } = path;
  const details = [
    `risk:  ${path.risk} = likelihood ${likelihood.score} × blast radius ${blastRadius.score}`,
    `why:   ${likelihood.reason}`,
    ...(otherExits.length > 0 ? [`also:  ${some(otherExits)}`] : []),
  ];
  const lines = [
    `harm:  ${blastRadius.reason}${likelihood.score < 3 && !full ? ` (${likelihood.reason})` : ""}`,
    ...(full ? details : []),
    `where: ${at(path.place)}  (${path.id})`,
    ...(acceptance ? [`note:  ${acceptance.owner}'s acceptance expired on ${acceptance.expires}`] : []),
    `fix:   ${path.fix.text}`,
  ];
  const number = `${index + 1}. `;
  return [
    ...(index > 0 ? [""] : []),
    number + story.charAt(0).toUpperCase() + story.slice(1),
    ...lines.map((line) => " ".repeat(number.length) + line),
  ];
};

const verdictRow = ({ name, legs, trifecta, guarded }: WorkflowReport): string[] => [
  name,
  trifecta ? "has all three" : `has no ${LEG_NAMES.find(([leg]) => !legs[leg])?.[1]}`,
  GUARDED[guarded],
];

const findingLines = (findings: readonly Finding[], at: At, full: boolean): string[] =>
  Object.entries(FINDING_NOUNS).flatMap(([kind, noun]) => {
    const all = findings.filter((finding) => finding.kind === kind);
    if (all.length === 0) return [];
    if (!full && kind.endsWith("-server"))
      return [`${plural(all.length, noun)}: ${some([...new Set(all.map(({ subject }) => subject))])}`];
    const fixes = full ? [...new Set(all.map(({ fix }) => `  fix: ${fix}`))] : [];
    return [`${plural(all.length, noun)}:`, ...all.map(({ place, message }) => `  ${at(place)}  ${message}`), ...fixes];
  });

const policyLines = ({ grants, circle, egress }: PolicyReport): string[] => [
  ...grants.map(({ tool, args = {}, uses, expires }) =>
    [
      `grant   ${tool}`,
      ...Object.entries(args).map(([name, pin]) => `${name}: ${JSON.stringify(pin)}`),
      ...(uses === undefined ? [] : [plural(uses, "use")]),
      ...(expires === undefined ? [] : [`until ${expires}`]),
    ].join("  "),
  ),
  ...circle.map(
    ({ member, openToStrangers }) => `circle  ${member}${openToStrangers ? "  (a stranger can be this)" : ""}`,
  ),
  ...egress.map(({ host, methods, paths, addresses, credential, model, openToStrangers }) =>
    [
      `egress  ${host}`,
      methods?.join(", ") ?? "any method",
      paths ? some(paths) : "any path",
      ...(addresses ? [`at ${some(addresses)}`] : []),
      ...(credential ? [`with ${credential.env}`] : []),
      ...(model ? ["(the model: it may be sent secrets)"] : []),
      ...(openToStrangers ? ["(a stranger can be this)"] : []),
    ].join("  "),
  ),
];

const marks = (legs: Legs): string[] => LEG_NAMES.map(([leg]) => (legs[leg] ? "yes" : "-"));

const toolTable = ({ name, tools }: WorkflowReport): Section => [
  `Tools of ${name}`,
  columns([
    ["server", "tool", "effect", "untrusted", "private", "sends/changes", "contract"],
    ...tools.map((tool) => [tool.server, tool.name, tool.effect, ...marks(tool), tool.contract]),
  ]),
];

const details = ({ threatModel: { assets, entryPoints, attackers }, workflows }: Report): Section[] => {
  const listed = (all: readonly Exposure[]): string[] =>
    all.map(({ what, through }) => `${what} (${through.join(", ")})`);
  return [
    ["Assets", listed(assets)],
    ["Entry points", listed(entryPoints)],
    ["Attackers", attackers],
    ...workflows.map(toolTable),
  ];
};

/** The report for a terminal. Every line passes through `printable` here, whoever wrote its names. */
export const textOf = (report: Report, { machine, full, bold }: TextOptions): string[] => {
  const at: At = ({ file, line }) => `${shortened(file, machine)}:${line}`;
  const open = report.paths.filter(({ status }) => status === "open");
  const shown = full ? open : open.slice(0, WORST);
  const accepted = report.paths.filter(({ status }) => status === "accepted");
  const sections: Section[] = [
    [
      shown.length < open.length ? "The three worst" : "Open paths",
      shown.flatMap((path, index) => pathLines(path, index, at, full)),
    ],
    ["Could not be read", report.problems.map(({ place, cause }) => `${at(place)}  ${cause}`)],
    [
      "Rule of Two: at most two of untrusted content, private data, sending or changing",
      columns(report.workflows.map(verdictRow)),
    ],
    ["Also found", findingLines(report.findings, at, full)],
    [
      "Accepted on record",
      accepted.flatMap(({ id, story, acceptance }) => [
        story,
        `  ${id}: ${acceptance?.owner}, until ${acceptance?.expires}`,
      ]),
    ],
    ...report.policies.map((policy): Section => [`Allowed by ${shortened(policy.file, machine)}`, policyLines(policy)]),
    ...(full ? details(report) : []),
    ["Beyond any policy", report.notCovered],
  ];
  const hints = [
    ...(open[0]
      ? [
          `To accept a path, add to your policy:`,
          `  accept: [{ path: ${open[0].id}, owner: NAME, expires: YYYY-MM-DD }]`,
        ]
      : []),
    ...(full || report.workflows.length === 0 ? [] : ["Add --full for every path, every tool and the threat model."]),
  ];
  return [
    bold(headline(report)),
    ...sections.flatMap(([heading, lines]) =>
      lines.length === 0 ? [] : ["", bold(printable(heading)), ...lines.map((line) => line && `  ${printable(line)}`)],
    ),
    ...(hints.length > 0 ? ["", ...hints.map((hint) => printable(hint))] : []),
  ];
};
