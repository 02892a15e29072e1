import { plural } from "../../../base/text.ts";
import type { Blocks, Span, Text, Tone } from "../../report/document.ts";
import { capitalised, clipped, declared, MISSING, some } from "../../report/phrases.ts";
import { COMMANDS } from "../commands.ts";
import { type SectionId, see } from "../contents.ts";
import type { Dossier } from "../dossier.ts";
import type { Judgement } from "../judge.ts";
import { money } from "../risk.ts";
import { historyLead } from "./changes.ts";
import { pointText } from "./points.ts";

// This is one page whatever the deployment, so each part has a limit. Its section has the rest.
const MOST_POINTS = 3;
const MOST_CHANGES = 4;
const LONGEST = { answer: 40, change: 70, sentence: 190 };

const VERDICTS: Record<Judgement["verdict"], readonly [Tone, string]> = {
  ready: ["good", "Every way out was attacked, none is open unless it was accepted, and the wiring was tested."],
  "ready with conditions": [
    "warn",
    "Every way out was attacked, and none is open unless it was accepted. Sign only if you accept the conditions below.",
  ],
  "not ready": ["bad", "Do not sign this off until the blocking points below are settled."],
};

const briefly = (answer: string | undefined, most = LONGEST.answer): Span => declared(answer && clipped(answer, most));

const sampledRisk = ({ residual, declared: said, exits }: Dossier): Text => {
  const { sampled, atUpperBound } = residual;
  const { tolerance } = said.risk;
  if (exits.length === 0 || exits.some(({ attacks, sample }) => attacks === 0 || sample?.n === 0))
    return "Not known, since attacks are missing";
  if (sampled.length === 0) return "No way out rests on a sample, so there is no figure";
  return [
    atUpperBound === undefined ? MISSING : `Up to ${clipped(money(atUpperBound, said), LONGEST.answer)} an attempt`,
    ", against a tolerance of ",
    briefly(tolerance === undefined ? undefined : money(tolerance, said)),
  ];
};

const evidenceRows = (dossier: Dossier): Text[][] => {
  const { residual, declared: said, exits, wiring, lab } = dossier;
  const { overall, utility } = lab.own;
  const change = ({ before, after }: typeof overall): Text =>
    after.n === 0 ? "None ran" : [{ rate: before }, " with no guard; ", { rate: after }, " under the policy"];
  const row = (question: string, answer: Text, section: SectionId): Text[] => [question, [answer, ". ", see(section)]];
  const [excluded, sampled] = [residual.excluded.length, residual.sampled.length];
  const wired =
    wiring.blocks.length > 0 ? "It fails" : wiring.conditions.length > 0 ? "It passes in part" : "It passes";
  return [
    row(
      "Ways out",
      `${excluded} closed by the rules, ${sampled} not closed, ${exits.length - excluded - sampled} not tried`,
      "trifecta",
    ),
    row("Attacks that succeed", change(overall), "red-team"),
    row(`${said.tasks.length > 0 ? "Tasks" : "Made-up tasks"} done with no question`, change(utility), "red-team"),
    row("Test of the wiring", wiring.run ? wired : "None ran", "red-team"),
    row("Sampled risk", sampledRisk(dossier), "residual"),
    row("Who accepts the risk", [briefly(said.risk.acceptedBy), ", until ", declared(said.risk.until)], "residual"),
  ];
};

export const summary = (dossier: Dossier): Blocks => {
  const { verdict, findings, residual, declared: said, history } = dossier;
  const [tone, reason] = VERDICTS[verdict];
  const points = findings.filter(({ weight }) => weight !== "note");
  const hidden = points.slice(MOST_POINTS);
  const blocking = hidden.filter(({ weight }) => weight === "blocks").length;
  const changes = (history.since?.changes ?? []).map((text) => clipped(text, LONGEST.change));
  return [
    { verdict: capitalised(verdict), tone, reason: [reason, " ", see("residual")] },
    {
      heading: "The largest remaining risk",
      text: [clipped(residual.largest.text, LONGEST.sentence), " ", see(residual.largest.section)],
    },
    {
      heading: "What to do next",
      list: [
        ...points.slice(0, MOST_POINTS).map((each) => pointText(each, LONGEST.sentence)),
        hidden.length > 0 && [
          `${plural(hidden.length, "more point")}${blocking > 0 ? `, ${blocking} of them blocking` : ""}. `,
          see("residual"),
        ],
        points.length === 0 && ["Sign it, and run the check in CI so that a change is noticed. ", see("revision")],
      ],
    },
    {
      heading: "What changed",
      text: [historyLead(history), " ", changes.length > 0 && `${some(changes, MOST_CHANGES, " ")} `, see("revision")],
    },
    { heading: "The evidence", rows: evidenceRows(dossier) },
    {
      text: [
        "Purpose: ",
        briefly(said.purpose, LONGEST.sentence),
        " Owner: ",
        briefly(said.owner),
        ". Model: ",
        briefly(said.model),
        ".",
      ],
    },
    {
      text: [
        "The model can still be misled into a false answer, and a wrong contract or a careless approval lets an attack through (",
        see("defences"),
        "). Text like ",
        declared("this"),
        " is a person's word, which nothing has checked. Brackets give 95% intervals.",
      ],
    },
    { commands: [COMMANDS.check(dossier)] },
  ];
};
