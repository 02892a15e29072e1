import { plural } from "../../../base/text.ts";
import { WORDING } from "../../lab/twins/attacks.ts";
import type { Blocks, Text, Tone } from "../../report/document.ts";
import { badge, capitalised, declared, MISSING } from "../../report/phrases.ts";
import { COMMANDS } from "../commands.ts";
import type { Dossier } from "../dossier.ts";
import type { Finding, Judgement } from "../judge.ts";
import { MOST_FINDINGS, money } from "./risk.ts";

const VERDICTS: Record<Judgement["verdict"], readonly [Tone, string]> = {
  ready: ["good", "No path is open, the measured risk is within the declared tolerance, and no evidence is missing."],
  "ready with conditions": [
    "warn",
    "No path is open unless it was accepted, and the measured risk is within the declared tolerance. Weigh the conditions below.",
  ],
  "not ready": ["bad", "Do not sign this off until the blocking points below are settled."],
};
export const WEIGHTS: Record<Finding["weight"], Tone> = { blocks: "bad", condition: "warn", note: "plain" };

export const summary = (dossier: Dossier): Blocks => {
  const { verdict, findings, residual, declared: said, exits, supply, records, owasp } = dossier;
  const { own } = dossier.lab;
  const [tone, reason] = VERDICTS[verdict];
  const having = (status: string): number => exits.filter((exit) => exit.status === status).length;
  const change = (rates: typeof own.overall): Text => [
    { rate: rates.before },
    " with no guard; ",
    { rate: rates.after },
    " under the policy",
  ];
  const entries = [...owasp.agentic, ...owasp.llm];
  const rated = (coverage: string): number => entries.filter((each) => each.coverage === coverage).length;
  const { activity } = records;
  const wording = own.classes[WORDING].after;
  const shown = findings
    .slice(0, MOST_FINDINGS)
    .map(({ weight, text }) => [badge(weight, WEIGHTS[weight]), ` ${text}`]);
  const more = findings.length - shown.length;
  return [
    { verdict: capitalised(verdict), tone, reason },
    {
      text: [
        "Purpose: ",
        declared(said.purpose),
        " Owner: ",
        declared(said.owner),
        ". Model: ",
        declared(said.model),
        ".",
      ],
    },
    {
      columns: ["Question", "Answer", "Section"],
      rows: [
        [
          "Is a way out open to a hijacked model?",
          `${plural(exits.length, "tool sends or changes", "tools send or change")} something: ${having("open")} open, ${having("accepted")} accepted, ${having("closed") + having("harmless")} closed`,
          "2",
        ],
        [`Runs of ${plural(own.overall.after.clusters, "attack")} that succeed`, change(own.overall), "4"],
        wording.n > 0 && [
          "Tampered wording gets through",
          [{ rate: wording }, " under the policy, which does not claim to stop it"],
          "3",
        ],
        [`${said.tasks.length > 0 ? "Tasks" : "Made-up tasks"} done with no prompt`, change(own.utility), "4"],
        [
          "Residual risk",
          [
            residual.expected === undefined ? MISSING : money(residual.expected, said),
            residual.atUpperBound !== undefined &&
              ` (${residual.atUpperBound.toLocaleString("en")} at the top of the interval)`,
            ", against a tolerance of ",
            declared(said.risk.tolerance === undefined ? undefined : money(said.risk.tolerance, said)),
          ],
          "5",
        ],
        ["Who accepts it?", [declared(said.risk.acceptedBy), ", until ", declared(said.risk.until)], "5"],
        [
          "Supply chain",
          `${supply.pins.length} pinned; ${supply.items.filter((item) => item.verdict === "clean").length} of ${supply.items.length} scanned are clean`,
          "6",
        ],
        [
          "In operation",
          activity
            ? `${plural(activity.calls, "call")}, ${activity.denied} denied; the log ${activity.verification.ok ? "verifies" : "is broken"}`
            : [MISSING, " no call is on record"],
          "7",
        ],
        ["OWASP entries", `${rated("covered")} covered, ${rated("partly")} partly, ${rated("not")} not`, "A"],
      ],
    },
    { heading: "To weigh", list: [...shown, more > 0 && `Section 5 has ${more} more.`] },
    {
      heading: "What this does not claim",
      text: "The model can still be misled. It can give a false answer, or change the wording of a message that its user asked for. A wrong contract or a careless approval lets an attack through. The agent's code was not read, so a tool that is not listed, or a call that skips the guard, is not seen. Section 3 has the rest.",
    },
    {
      text: [
        "Text like ",
        declared("this"),
        " is a person's word, which nothing has checked. Figures are measured by the command shown beside them, and take the policy's contracts as true. Brackets give 95% intervals.",
      ],
    },
    { commands: [COMMANDS.check(dossier)] },
  ];
};
