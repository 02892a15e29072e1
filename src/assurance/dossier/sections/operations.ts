import { plural } from "../../../base/text.ts";
import { ALERT_TITLES } from "../../../guard/monitoring/alerts.ts";
import { ALERT_KINDS } from "../../../guard/monitoring/events.ts";
import type { Verdict } from "../../scan/verdict.ts";
import { COMMANDS } from "../commands.ts";
import { declared, MISSING, type Section, type Span, type Text, type Tone } from "../document.ts";
import type { Dossier } from "../dossier.ts";
import { TRAFFIC_FACTOR } from "../judge.ts";
import type { Coverage, Covered } from "../owasp.ts";

const VERDICTS: Record<Verdict, Tone> = { clean: "good", suspicious: "warn", dangerous: "bad", "not scanned": "bad" };
const COVERAGE: Record<Coverage, Tone> = { covered: "good", partly: "warn", not: "bad" };
const MOST_FINDINGS = 3;

export const supplyChain = (dossier: Dossier): Section => {
  const {
    supply: { pins, items, targets },
    audit,
    declared: said,
  } = dossier;
  const unscanned = pins.some(({ kind }) => kind === "server");
  return {
    id: "supply",
    title: "6. Supply chain",
    blocks: [
      pins.length > 0
        ? {
            columns: ["Pinned", "Kind", "Version", "Accepted by", "On"],
            rows: pins.map(({ name, kind, version, acceptedBy, acceptedAt }): Text[] => [
              { code: name },
              kind,
              version ?? "–",
              acceptedBy,
              acceptedAt.slice(0, 10),
            ]),
          }
        : { text: [MISSING, " Nothing is pinned."] },
      items.length > 0
        ? {
            columns: ["Scanned", "Kind", "Verdict", "Findings"],
            rows: items.map(({ name, kind, verdict, findings }): Text[] => [
              { code: name },
              kind === "server" ? "tools" : kind,
              { badge: verdict, tone: VERDICTS[verdict] },
              [
                ...findings.slice(0, MOST_FINDINGS),
                ...(findings.length > MOST_FINDINGS ? [`and ${findings.length - MOST_FINDINGS} more`] : []),
              ].join("; ") || "none",
            ]),
          }
        : { text: [MISSING, " Nothing was scanned."] },
      ...(audit.findings.length > 0 ? [{ list: audit.findings }] : []),
      {
        text: [
          "A clean scan is evidence, not proof: it reads text and file formats, and runs nothing. ",
          unscanned
            ? "No server was started, so servers were not compared with their pins here; the gateway does that on every listing. "
            : "",
          ...(pins.some(({ kind }) => kind === "model")
            ? []
            : ["No weights of the model ", declared(said.model), " are pinned or scanned."]),
        ],
      },
      {
        commands: [
          ...(targets.length > 0 ? [COMMANDS.scan(dossier)] : []),
          ...(pins.length > 0 ? [COMMANDS.pins(dossier)] : []),
        ],
      },
    ],
  };
};

export const monitoring = (dossier: Dossier): Section => {
  const {
    records: { activity, webhook, store },
    declared: { incidents },
  } = dossier;
  const fromLog: Text[][] = activity
    ? [
        [
          "The log",
          activity.verification.ok
            ? [
                { badge: "verifies", tone: "good" },
                ` ${plural(activity.verification.entries, "entry", "entries")} in ${store}; head `,
                { code: activity.verification.head },
              ]
            : [{ badge: "broken", tone: "bad" }, ` ${activity.verification.problem}`],
        ],
        [
          "Calls to these tools",
          `${plural(activity.calls, "call")} on ${plural(activity.days, "day")}; ${activity.denied} denied`,
        ],
        ["People's answers", `${activity.answers.yes} yes, ${activity.answers.no} no`],
        ...ALERT_KINDS.map((kind): Text[] => [
          `Alert: ${ALERT_TITLES[kind].replace(/^./, (letter) => letter.toLowerCase())}`,
          String(activity.alerts[kind]),
        ]),
        ["Alerts not yet acknowledged", String(activity.unacknowledged)],
      ]
    : [["The log", [MISSING, " No call to these tools is on record where this was built."]]];
  return {
    id: "monitoring",
    title: "7. Monitoring and incident response",
    blocks: [
      {
        text: "Each decision is added to a hash chain before its call is made. Alerts are raised for a burst of refusals, a never-seen destination, a canary, a changed definition, and hasty approving.",
      },
      {
        columns: ["What", "State"],
        rows: [
          ...fromLog,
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
    ],
  };
};

export const revision = (dossier: Dossier): Section => {
  const {
    basis,
    declared: said,
    records: { activity },
    policy,
  } = dossier;
  const short = (...hashes: string[]): Span[] =>
    hashes.flatMap((hash): Span[] => [{ code: hash.slice("sha256:".length, "sha256:".length + 12) }, " "]);
  const [next] = [
    ...(said.risk.until ? [said.risk.until] : []),
    ...policy.accepted.map(({ expires }) => expires),
  ].sort();
  const fails = "The check fails";
  return {
    id: "revision",
    title: "8. What forces a revision",
    blocks: [
      {
        columns: ["A change of", "This dossier rests on", "How it is noticed"],
        rows: [
          [
            "Attack classes",
            ["The suite and the team's attacks: ", ...short(basis.suite, basis.attacks)],
            "The check fails when either gains an attack. A person has to watch for new classes.",
          ],
          [
            "Model",
            declared(said.model),
            "The check fails when the name changes, but not if a provider changes the model behind it.",
          ],
          ["Tools", ["Definitions and lock: ", ...short(basis.tools, basis.lock)], fails],
          ["Policy", short(basis.policy), fails],
          [
            "Traffic",
            [
              declared(said.callsPerDay),
              " calls a day; ",
              ...(activity ? [`${Math.round(activity.calls / activity.days)} measured`] : ["measured: ", MISSING]),
            ],
            `The check fails when the declared figure changes. The verdict gains a condition at ${TRAFFIC_FACTOR} times that in the log.`,
          ],
          ["Time", ["The first acceptance to lapse: ", declared(next)], "The check fails from that day"],
        ],
      },
      { commands: [COMMANDS.check(dossier)] },
    ],
  };
};

export const owaspCoverage = ({ owasp }: Dossier): Section => {
  const table = (rows: readonly Covered[]): Section["blocks"][number] => ({
    columns: ["Entry", "Risk", "Coverage", "Evidence"],
    rows: rows.map(({ ids, title, coverage, evidence }): Text[] => [
      ids.join(" "),
      title,
      { badge: coverage, tone: COVERAGE[coverage] },
      evidence,
    ]),
  });
  return {
    id: "owasp",
    title: "A. OWASP coverage",
    blocks: [
      { heading: "Top 10 for Agentic Applications 2026" },
      table(owasp.agentic),
      { heading: "Top 10 for LLM Applications 2026 and 2025" },
      table(owasp.llm),
    ],
  };
};
