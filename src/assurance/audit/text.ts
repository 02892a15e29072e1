import { sep } from "node:path";
import { plural } from "../../base/text.ts";
import type { Place } from "../../doors/hooks/settings/setup.ts";
import type { Machine } from "../../guard/workspace/client-files.ts";
import { present, type Section, type Text } from "../report/document.ts";
import { capitalised, some } from "../report/phrases.ts";
import { pathWithin } from "../report/sarif.ts";
import { asTerminal } from "../report/terminal.ts";
import type { AttackPath } from "./paths.ts";
import type { PolicyReport, Report, ToolRow, WorkflowReport } from "./report.ts";
import { FINDINGS, type Finding } from "./servers.ts";
import type { Exposure } from "./threats.ts";

const WORST = 3;
const RULE_OF_TWO = "Rule of Two: at most two of untrusted content, private data, sending or changing";
const STRANGER = "  (a stranger can be this)";

export interface TextOptions {
  readonly machine: Pick<Machine, "cwd" | "home">;
  readonly full: boolean;
  readonly bold: (text: string) => string;
}

type At = (place: Place) => string;

const GUARDED = { yes: "guarded", partly: "partly guarded", no: "not guarded" } as const;
const LEG_NAMES = [
  ["untrusted", "untrusted content"],
  ["private", "private data"],
  ["acts", "way to send or change"],
] as const;

const shortened = (file: string, { cwd, home }: TextOptions["machine"]): string => {
  const inHome = pathWithin(home, file);
  return pathWithin(cwd, file) ?? (inHome === undefined ? file : `~${sep}${inHome}`);
};

const section = (title: string, list: readonly Text[]): Section => ({ title, blocks: [{ list }] });

const headline = ({ summary: { open, accepted, problems }, workflows, servers }: Report): string => {
  const unread = problems > 0 ? ` The audit is incomplete: ${plural(problems, "problem")} below.` : "";
  if (workflows.length === 0) return unread.trim() || "Found no agent to audit. Give the path of a config or a policy.";
  const scope = `${plural(workflows.length, "agent")}${servers.length > 0 ? `, ${plural(servers.length, "server")}` : ""}`;
  const paths = open > 0 ? `${plural(open, "open path")} for a hijacked agent` : "No open path found";
  return `${paths}${accepted > 0 ? `, ${accepted} accepted` : ""} (${scope}).${unread}`;
};

const pathLines = (path: AttackPath, index: number, at: At, full: boolean): Text[] => {
  const { story, likelihood, blastRadius, acceptance, otherExits } = path;
  const lines = present([
    `harm:  ${blastRadius.reason}${likelihood.score < 3 && !full ? ` (${likelihood.reason})` : ""}`,
    full && `risk:  ${path.risk} = likelihood ${likelihood.score} × blast radius ${blastRadius.score}`,
    full && `why:   ${likelihood.reason}`,
    full && otherExits.length > 0 && `also:  ${some(otherExits)}`,
    `where: ${at(path.place)}  (${path.id})`,
    acceptance && `note:  ${acceptance.owner}'s acceptance expired on ${acceptance.expires}`,
    `fix:   ${path.fix.text}`,
  ]);
  const number = `${index + 1}. `;
  return [index > 0 && "", number + capitalised(story), ...lines.map((line) => " ".repeat(number.length) + line)];
};

const verdictRow = ({ name, legs, trifecta, guarded }: WorkflowReport): string[] => [
  name,
  trifecta ? "has all three" : `has no ${LEG_NAMES.find(([leg]) => !legs[leg])?.[1]}`,
  GUARDED[guarded],
];

const findingLines = (findings: readonly Finding[], at: At, full: boolean): string[] =>
  Object.entries(FINDINGS).flatMap(([kind, [noun]]) => {
    const all = findings.filter((finding) => finding.kind === kind);
    if (all.length === 0) return [];
    if (!full && kind.endsWith("-server"))
      return [`${plural(all.length, noun)}: ${some([...new Set(all.map(({ subject }) => subject))])}`];
    const fixes = full ? [...new Set(all.map(({ fix }) => `  fix: ${fix}`))] : [];
    return [`${plural(all.length, noun)}:`, ...all.map(({ place, message }) => `  ${at(place)}  ${message}`), ...fixes];
  });

const policyLines = ({ grants, circle, repository, egress, optIns }: PolicyReport): Text[] => [
  ...grants.map(({ tool, args = {}, uses, expires }) => [
    `grant   ${tool}`,
    Object.entries(args).map(([name, pin]) => `  ${name}: ${JSON.stringify(pin)}`),
    uses !== undefined && `  ${plural(uses, "use")}`,
    expires !== undefined && `  until ${expires}`,
  ]),
  ...optIns.map(({ kind, cost }) => `opt-in  ${kind}: ${cost}`),
  ...circle.map(({ member, openToStrangers }) => [`circle  ${member}`, openToStrangers && STRANGER]),
  repository &&
    `remote  ${repository.url}  ${repository.push ? "fetch, push and post, with your login" : "fetch with your login; a push or a post asks"}`,
  ...egress.map(({ host, methods, paths, addresses, credential, model, openToStrangers }) => [
    `egress  ${host}  ${methods?.join(", ") ?? "any method"}  ${paths ? some(paths) : "any path"}`,
    addresses && `  at ${some(addresses)}`,
    credential && `  with ${credential.env ?? `your login from .${credential.from}`}`,
    model && "  (the model: it may be sent secrets)",
    openToStrangers && STRANGER,
  ]),
];

const toolTable = ({ name, tools }: WorkflowReport): Section => {
  const columns = ["server", "tool", "effect", "untrusted", "private", "sends/changes", "contract"];
  const marks = (tool: ToolRow): string[] => LEG_NAMES.map(([leg]) => (tool[leg] ? "yes" : "-"));
  const rows = tools.map((tool) => [tool.server, tool.name, tool.effect, ...marks(tool), tool.contract]);
  return { title: `Tools of ${name}`, blocks: [{ columns, rows }] };
};

const exposed = ({ what, through }: Exposure): string => `${what} (${through.join(", ")})`;

const details = ({ threatModel: { assets, entryPoints, attackers }, workflows }: Report): Section[] => [
  section("Assets", assets.map(exposed)),
  section("Entry points", entryPoints.map(exposed)),
  section("Attackers", attackers),
  ...workflows.map(toolTable),
];

export const textOf = (report: Report, { machine, full, bold }: TextOptions): string[] => {
  const { paths, problems, workflows, findings, policies, notCovered } = report;
  const at: At = ({ file, line }) => `${shortened(file, machine)}:${line}`;
  const open = paths.filter(({ status }) => status === "open");
  const shown = (full ? open : open.slice(0, WORST)).flatMap((path, index) => pathLines(path, index, at, full));
  const unread = problems.map(({ place, cause }) => `${at(place)}  ${cause}`);
  const accepted = paths
    .filter(({ status }) => status === "accepted")
    .flatMap(({ id, story, acceptance }) => [story, `  ${id}: ${acceptance?.owner}, until ${acceptance?.expires}`]);
  const hints = [
    open[0] && "To accept a path, add to your policy:",
    open[0] && `  accept: [{ path: ${open[0].id}, owner: NAME, expires: YYYY-MM-DD }]`,
    !full && workflows.length > 0 && "Add --full for every path, every tool and the threat model.",
  ];
  const sections = [
    section(!full && open.length > WORST ? "The three worst" : "Open paths", shown),
    section("Could not be read", unread),
    { title: RULE_OF_TWO, blocks: [{ rows: workflows.map(verdictRow) }] },
    section("Also found", findingLines(findings, at, full)),
    section("Accepted on record", accepted),
    ...policies.map((policy) => section(`Allowed by ${shortened(policy.file, machine)}`, policyLines(policy))),
    ...(full ? details(report) : []),
    section("Beyond any policy", notCovered),
    { blocks: [{ lines: hints }] },
  ];
  return asTerminal({ title: headline(report), sections }, { bold });
};
