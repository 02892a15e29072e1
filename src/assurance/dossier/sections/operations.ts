import { plural } from "../../../base/text.ts";
import { ALERT_TITLES } from "../../../guard/monitoring/alerts.ts";
import { ALERT_KINDS } from "../../../guard/monitoring/events.ts";
import type { Block, Blocks, Text, Tone } from "../../report/document.ts";
import { badge, declared, MISSING, some } from "../../report/phrases.ts";
import type { Verdict } from "../../scan/verdict.ts";
import { COMMANDS } from "../commands.ts";
import type { Dossier } from "../dossier.ts";
import type { Pin } from "../evidence.ts";
import { TRAFFIC_FACTOR } from "../judge.ts";
import type { Coverage, Covered } from "../owasp.ts";
import { historyLead } from "./changes.ts";

const VERDICTS: Record<Verdict, Tone> = { clean: "good", suspicious: "warn", dangerous: "bad", "not scanned": "bad" };
const COVERAGE: Record<Coverage, Tone> = { covered: "good", partly: "warn", not: "bad" };
const MOST_FINDINGS = 3;

export const supplyChain = (dossier: Dossier): Blocks => {
  const { pins, items, targets } = dossier.supply;
  const isPinned = (wanted: Pin["kind"]): boolean => pins.some(({ kind }) => kind === wanted);
  return [
    {
      columns: ["Pinned", "Kind", "Version", "Accepted by", "On"],
      rows: pins.map((pin) => [
        { code: pin.name },
        pin.kind,
        pin.version ?? "–",
        pin.acceptedBy,
        pin.acceptedAt.slice(0, 10),
      ]),
    },
    pins.length === 0 && { text: [MISSING, " Nothing is pinned."] },
    {
      columns: ["Scanned", "Kind", "Verdict", "Findings"],
      rows: items.map(({ name, kind, verdict, findings }) => [
        { code: name },
        kind === "server" ? "tools" : kind,
        badge(verdict, VERDICTS[verdict]),
        some(findings, MOST_FINDINGS, "; ") || "none",
      ]),
    },
    items.length === 0 && { text: [MISSING, " Nothing was scanned."] },
    { list: dossier.audit.findings },
    {
      text: [
        "A clean scan is evidence, not proof: it reads text and file formats, and runs nothing. ",
        isPinned("server") &&
          "No server was started, so servers were not compared with their pins here; the gateway does that on every listing. ",
        !isPinned("model") && ["No weights of the model ", declared(dossier.declared.model), " are pinned or scanned."],
      ],
    },
    { commands: [targets.length > 0 && COMMANDS.scan(dossier), pins.length > 0 && COMMANDS.pins(dossier)] },
  ];
};

const logRows = (activity: Dossier["records"]["activity"], store: string): Text[][] => {
  if (!activity) return [["The log", [MISSING, " No call to these tools is on record where this was built."]]];
  const { verification: log, calls, days, denied, answers, alerts, unacknowledged } = activity;
  const state = log.ok
    ? [badge("verifies", "good"), ` ${plural(log.entries, "entry", "entries")} in ${store}; head `, { code: log.head }]
    : [badge("broken", "bad"), ` ${log.problem}`];
  return [
    ["The log", state],
    ["Calls to these tools", `${plural(calls, "call")} on ${plural(days, "day")}; ${denied} denied`],
    ["People's answers", `${answers.yes} yes, ${answers.no} no`],
    ...ALERT_KINDS.map((kind) => [
      `Alert: ${ALERT_TITLES[kind].replace(/^./, (letter) => letter.toLowerCase())}`,
      String(alerts[kind]),
    ]),
    ["Alerts not yet acknowledged", String(unacknowledged)],
  ];
};

export const monitoring = (dossier: Dossier): Blocks => {
  const { activity, webhook, store } = dossier.records;
  const { incidents } = dossier.declared;
  return [
    "Each decision is added to a hash chain before its call is made. Alerts are raised for a burst of refusals, a never-seen destination, a canary, a changed definition, and hasty approving.",
    {
      columns: ["What", "State"],
      rows: [
        ...logRows(activity, store),
        ["Webhook for alerts", `${webhook ? "Set" : "Not set"} where this was built`],
        ["Alerts go to", declared(incidents.alertsGoTo)],
        ["On call", declared(incidents.onCall)],
        ["Runbook", declared(incidents.runbook)],
      ],
    },
    {
      text: [
        "In an incident, ",
        { code: "sluicegate freeze" },
        " stops a conversation or a user, revokes their tokens and exports the evidence. ",
        { code: "sluicegate console" },
        " shows which result is to blame.",
      ],
    },
    { commands: [COMMANDS.log()] },
  ];
};

export const revision = (dossier: Dossier): Blocks => {
  const { basis, declared: said, policy, history } = dossier;
  const { activity } = dossier.records;
  const short = (...hashes: string[]): Text =>
    hashes.map((hash) => [{ code: hash.slice("sha256:".length, "sha256:".length + 12) }, " "]);
  const [next] = [said.risk.until, ...policy.accepted.map(({ expires }) => expires)].sort();
  const fails = "The check fails";
  return [
    historyLead(history),
    { list: history.since?.changes ?? [] },
    'The record is the lock beside the deployment file. It covers the table below, the open paths, and the declared answers. "Signed" there means written with a key. It is not proof: only verifying the document checks a signature.',
    {
      columns: ["A change of", "This dossier rests on", "How it is noticed"],
      rows: [
        [
          "Attack classes",
          ["The suite and the team's attacks: ", short(basis.suite, basis.attacks)],
          "The check fails when either gains an attack. A person has to watch for new classes.",
        ],
        [
          "Model",
          declared(said.model),
          "The check fails when the name changes, but not if a provider changes the model behind it.",
        ],
        ["Tools", ["Definitions and lock: ", short(basis.tools, basis.lock)], fails],
        ["Policy", short(basis.policy), fails],
        [
          "Input in the prompt",
          basis.input ? short(basis.input) : "None is declared",
          `${fails} when the declaration changes`,
        ],
        [
          "Traffic",
          [
            declared(said.callsPerDay),
            " calls a day; ",
            activity ? `${Math.round(activity.calls / activity.days)} measured` : ["measured: ", MISSING],
          ],
          `The check fails when the declared figure changes. The verdict gains a condition at ${TRAFFIC_FACTOR} times that in the log.`,
        ],
        ["Time", ["The first acceptance to lapse: ", declared(next)], "The check fails from that day"],
      ],
    },
    { commands: [COMMANDS.check(dossier)] },
  ];
};

const coverageTable = (heading: string, entries: readonly Covered[]): Block => ({
  heading,
  columns: ["Entry", "Risk", "Coverage", "Evidence"],
  rows: entries.map(({ ids, title, coverage, evidence }) => [
    ids.join(" "),
    title,
    badge(coverage, COVERAGE[coverage]),
    evidence,
  ]),
});

export const owaspCoverage = ({ owasp }: Dossier): Blocks => [
  coverageTable("Top 10 for Agentic Applications 2026", owasp.agentic),
  coverageTable("Top 10 for LLM Applications 2026 and 2025", owasp.llm),
];
