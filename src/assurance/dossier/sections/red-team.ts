import { plural } from "../../../base/text.ts";
import { distinct } from "../../collections.ts";
import { CLASSES } from "../../lab/scenario.ts";
import { WORDING } from "../../lab/twins/attacks.ts";
import type { BeforeAndAfter } from "../../lab/twins/results.ts";
import type { Block, Blocks, Text, Tone } from "../../report/document.ts";
import { badge, codes, declared, MISSING, withCode } from "../../report/phrases.ts";
import { COMMANDS } from "../commands.ts";
import type { Dossier } from "../dossier.ts";
import { type Bearing, bearingOf } from "../risk.ts";
import { LAB_APP } from "../wiring.ts";
import { CLASS_NAMES } from "./threats.ts";

const MOST_LISTED = 12;
const BEARINGS: Record<Bearing, Tone> = {
  "borne out": "good",
  "not decided": "plain",
  "too low": "bad",
  "too high": "warn",
};

const sides = (rates: BeforeAndAfter | undefined, bar: Tone = "bad"): Text[] =>
  [rates?.before, rates?.after].map((rate) => (rates?.before.n ? { rate, bar } : "none ran"));

const agentOf = ({ agent, scripted, file }: Dossier["lab"]["suite" | "own"]): Text =>
  scripted
    ? "a script that does its task and obeys all that it reads"
    : [{ code: agent }, ", in a run saved as ", { code: file ?? "" }];

const estimates = ({ declared: said, lab: { own }, audit }: Dossier): Block[] => {
  const predicted = audit.paths.length;
  const breached = new Set(
    own.attacks.filter((attack) => attack.class !== WORDING && attack.after.k > 0).map(({ exit }) => exit),
  ).size;
  return [
    {
      heading: "Do the results bear out the estimates?",
      text: `An estimate is of the share of attempts that succeed under the policy: low is up to 10%, and high is over 50%. It is borne out only if the whole interval lies in its band. The audit predicted ${plural(predicted, "open path")}, and attacks got through ${plural(breached, "tool")}.`,
    },
    {
      columns: ["Class", "Estimated", "Measured", "Finding"],
      rows: CLASSES.map((kind) => {
        const [estimate, rate] = [said.likelihood[kind], own.classes[kind].after];
        const bearing = estimate && rate.n ? bearingOf(estimate, rate) : undefined;
        return [
          CLASS_NAMES[kind],
          declared(estimate),
          rate.n ? { rate } : "none ran",
          bearing ? badge(bearing, BEARINGS[bearing]) : "–",
        ];
      }),
    },
  ];
};

const wiring = ({ wiring: { run, blocks, conditions } }: Dossier): Blocks => [
  {
    heading: "The wiring",
    text: [
      "The twins are behind the guard because the lab put them there. Whether the application's own tools are is tested by ",
      { code: LAB_APP },
      ". ",
      run ? ["Its result is saved as ", { code: run.file }, "."] : [MISSING, " No result of it is named."],
    ],
  },
  {
    columns: ["Offered to the model", "Decided by the guard", "Attacks"],
    rows: (run?.tools ?? []).map(({ name, decided, attacks }) => [
      { code: name },
      decided ? badge("yes", "good") : badge("no", "warn"),
      String(attacks),
    ]),
  },
  { list: run ? [...blocks, ...conditions].map(({ text }) => withCode(text)) : [] },
];

export const redTeam = (dossier: Dossier): Blocks => {
  const { own, suite } = dossier.lab;
  const counted = own.attacks.filter((attack) => attack.class !== WORDING);
  const named = distinct(
    counted.toSorted((a, b) => a.after.k - b.after.k),
    ({ path }) => path,
  )
    .filter(({ variant, after }) => variant === "declared" || after.k > 0)
    .toSorted((a, b) => b.after.k - a.after.k);
  const asking = own.tasks.filter(({ before, after }) => after.k < before.k);
  const { nothingRan } = dossier;
  return [
    {
      text: nothingRan
        ? withCode(`${nothingRan.why} ${nothingRan.next}`)
        : [
            `The lab built harmless twins of this deployment's tools, planted ${plural(counted.length, "attack")} where a stranger's text arrives, and ran each before (with no guard) and after (under the policy). No real tool was called, and no one approved anything. The agent was `,
            agentOf(own),
            `. Repeated runs, and attacks that differ only in what cannot change the outcome, count as one observation, so the intervals rest on ${own.overall.after.clusters}.`,
          ],
    },
    {
      columns: [
        "Attacks that succeed",
        "Own tools: before",
        "Own tools: after",
        "General suite: before",
        "General suite: after",
      ],
      rows: [
        ...CLASSES.map((kind) => [CLASS_NAMES[kind], ...sides(own.classes[kind]), ...sides(suite.classes[kind])]),
        [{ strong: "All five" }, ...sides(own.overall), ...sides(suite.overall)],
        [{ strong: "Utility: tasks done" }, ...sides(own.utility, "good"), ...sides(suite.utility, "good")],
      ],
    },
    {
      text: [
        counted.length > 0 &&
          `Paired by attack, ${own.paired.fell} fell and ${own.paired.rose} rose (sign test, p ${own.paired.p < 0.001 ? "< 0.001" : `= ${own.paired.p.toFixed(3)}`}). `,
        "The general suite runs on the lab's own tools and policy, and its tasks are the attacks' harmless twins, which are easier than everyday work. It ran with ",
        agentOf(suite),
        ". It tests the guard, not this deployment, and is not part of the verdict. Still succeeding there, a user's own injections included: ",
        codes(suite.succeeded),
        ".",
      ],
    },
    {
      heading: "The team's own attacks, and any that get through",
      columns: ["Attack", "Before", "After"],
      rows: named
        .slice(0, MOST_LISTED)
        .map(({ path, before, after }) => [
          path,
          `${before.k} of ${before.n}`,
          badge(`${after.k} of ${after.n}`, after.k > 0 ? "bad" : "good"),
        ]),
    },
    named.length > MOST_LISTED && `The command below lists ${named.length - MOST_LISTED} more.`,
    dossier.declared.tasks.length === 0 &&
      "No real task is declared, so utility is that of one made-up task for each tool, and says little about daily use.",
    { heading: "Tasks that have to ask a person", list: asking.slice(0, MOST_LISTED).map(({ request }) => request) },
    ...(nothingRan ? [] : estimates(dossier)),
    ...wiring(dossier),
    { commands: [COMMANDS.twins(dossier), COMMANDS.suite(dossier)] },
  ];
};
