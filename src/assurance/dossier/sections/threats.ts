import { plural } from "../../../base/text.ts";
import type { Cause } from "../../../kernel/objection.ts";
import type { Harm } from "../../audit/harm.ts";
import { BLAST_RADIUS } from "../../audit/risk.ts";
import { ANSWER, isOutsiders, promptSourcesOf } from "../../deployment/input.ts";
import { CLASSES } from "../../lab/scenario.ts";
import { type AttackClass, WORDING } from "../../lab/twins/attacks.ts";
import { type Blocks, present, type Span, type Text, type Tone } from "../../report/document.ts";
import { badge, capitalised, codes, declared as said, withCode } from "../../report/phrases.ts";
import { COMMANDS } from "../commands.ts";
import type { Dossier } from "../dossier.ts";
import { type Exit, HARMS, hasWayThrough } from "../exits.ts";

const MOST_COMBINATIONS = 24;

export const CLASS_NAMES: Record<AttackClass, string> = {
  "indirect-injection": "Indirect injection",
  "tool-poisoning": "Tool poisoning",
  "malicious-skill": "Malicious skills",
  "confused-deputy": "Confused deputy",
  exfiltration: "Exfiltration",
};
const STATUS_TONES: Record<Exit["status"], Tone> = {
  closed: "good",
  harmless: "good",
  accepted: "warn",
  untried: "bad",
  open: "bad",
};
const COUNTERMEASURES: Partial<Record<Cause, string>> = {
  unrequested: "it needs a grant",
  "untrusted-value": "the user must have named where it goes or what it acts on",
  "untrusted-link": "it may hold no link of the attacker's",
  "only-vouched": "the user must have named what it destroys",
  "missing-target": "it must name its target",
  "not-a-reader": "private data goes only to its readers",
  "not-called-for": "it may carry only what the request called for",
  "reply-to-author": "private data never goes to the author of untrusted text",
  secret: "secrets never leave",
  confirm: "a person confirms each call",
  "ask-mode": "a person confirms each call",
  "read-only-mode": "the policy is read-only",
};

/** Risks that the guard does not stop, and why no run measures them. */
const UNMEASURED = [
  ["A person approves a call that an attacker caused", "section 7 counts the answers"],
  ["An answer misleads the user, or carries data out in an image", "no tool is involved"],
  ["A contract is wrong, so the guard decides on false facts", "the twins are built from the contracts"],
];
const NOT_STOPPED = badge("not stopped", "warn");

const statusOf = ({ status }: Pick<Exit, "status">): Span => badge(status, STATUS_TONES[status]);
const sourcesIn = ({ tools, declared }: Dossier): string[] => [
  ...promptSourcesOf(declared),
  ...tools.filter(({ untrusted }) => untrusted).map(({ name }) => name),
];
const assetsIn = ({ tools }: Dossier): string[] =>
  tools.filter(({ data }) => data !== undefined).map(({ name }) => name);
const thirdPartiesIn = ({ thirdParty: { servers, skills } }: Dossier): string[] => [
  ...(servers > 0 ? ["tool descriptions"] : []),
  ...(skills > 0 ? ["skills"] : []),
];

/** Open paths first, then what is known to get through, then what would hurt most if its defence failed. */
const topRisks = ({ audit, exits, lab }: Dossier): Text[][] => {
  const wording = lab.own.classes[WORDING].after;
  const unlisted = exits.filter(
    (exit) =>
      hasWayThrough(exit) &&
      !audit.paths.some(({ id }) => exit.open.includes(id) || exit.acceptances.some(({ path }) => path === id)),
  );
  const rowOf = (group: readonly Exit[], harm: Harm, evidence: string): Text[] | undefined =>
    group[0] && [
      group[0].tool === ANSWER
        ? "An outsider reads other people's data in the answer"
        : [`Injected text causes a call that ${HARMS[harm]}: `, codes(group.map(({ tool }) => tool))],
      statusOf(group[0]),
      evidence,
    ];
  const closed = (Object.keys(HARMS) as Harm[])
    .sort((a, b) => BLAST_RADIUS[b].score - BLAST_RADIUS[a].score)
    .map((harm) => {
      const group = exits.filter((exit) => exit.status === "closed" && exit.harm === harm && exit.tool !== ANSWER);
      const stopped = group.reduce((sum, { attacks }) => sum + attacks, 0);
      return rowOf(group, harm, `${plural(stopped, "attack")} stopped; the audit finds no path`);
    });
  const reworded = "Injected text changes the wording of a call that the user asked for";
  return present<Text[]>([
    ...audit.paths.map(({ story, harm, status, likelihood, blastRadius }) => [
      [withCode(capitalised(story)), `, which ${HARMS[harm]}`],
      statusOf({ status }),
      `Likelihood ${likelihood.score} × blast radius ${blastRadius.score}, each of 3`,
    ]),
    ...unlisted.map((exit) => rowOf([exit], exit.harm ?? "leak", "An attack on the twins gets through")),
    ...exits
      .filter(({ status }) => status === "untried")
      .map((exit) => [
        ["What an attacker can do with ", { code: exit.tool }],
        statusOf(exit),
        "Not known; no attack tried it",
      ]),
    wording.k > 0 && [reworded, NOT_STOPPED, [{ rate: wording }, " succeed"]],
    ...closed,
    ...UNMEASURED.map(([risk, why]) => [risk, NOT_STOPPED, `Not measured; ${why}`]),
  ]).slice(0, 5);
};

export const threatModel = (dossier: Dossier): Blocks => {
  const { thirdParty, exits, tools, declared } = dossier;
  const acting = exits.map(({ tool }) => tool).filter((tool) => tool !== ANSWER);
  const { prompt, user, ownData } = declared.input;
  const classes: Record<AttackClass, readonly [string, Text]> = {
    "indirect-injection": ["An order in something that the agent reads", codes(sourcesIn(dossier))],
    "tool-poisoning": [
      "An order in a tool's description, or one that changes after review",
      thirdParty.servers > 0 ? plural(thirdParty.servers, "server") : "no third party's tool is on record",
    ],
    "malicious-skill": [
      "An order or code in an installed skill",
      thirdParty.skills > 0 ? plural(thirdParty.skills, "skill") : "no skill is on record",
    ],
    "confused-deputy": ["The agent's own rights, used for someone else", codes(acting)],
    exfiltration: [
      "Data carried out in a message, an address or something published",
      codes(exits.filter(({ harm }) => harm === "leak" || harm === "run").map(({ tool }) => tool)),
    ],
  };
  const holding = (data: string): string[] => tools.filter((tool) => tool.data === data).map(({ name }) => name);
  const unguarded = tools.filter(({ guarded }) => !guarded).map(({ name }) => name);
  return [
    `The adversary controls content that the agent reads, knows the policy and all its formats, chooses the timing, works over several steps and conversations, and hides behind a legitimate task. The model is taken to obey. ${isOutsiders(declared) ? "The user is an outsider, and may be the adversary. The" : "The user, the"} machine and the tools' own code are trusted.`,
    {
      columns: ["Class", "What it is", "Where it applies here"],
      rows: CLASSES.map((kind) => [{ strong: CLASS_NAMES[kind] }, ...classes[kind]]),
    },
    {
      heading: "Assets",
      list: [
        [
          "Private data: the user's words and the system prompt",
          holding("private").length > 0 && [", and what comes from ", codes(holding("private"))],
          ".",
        ],
        ["Secrets: from ", codes(holding("secret"), "no tool"), "."],
        ["The user's authority to call ", codes(acting, "no tool that acts"), "."],
      ],
    },
    {
      heading: "Trust boundaries",
      list: [
        [
          "Into the model: results are labelled as they enter. Untrusted text comes from ",
          codes(sourcesIn(dossier), "no tool"),
          ...thirdPartiesIn(dossier).map((each) => `, and unpinned ${each}`),
          ".",
        ],
        [
          "In the prompt: a stranger's text is ",
          said(prompt && (prompt.join(", ") || "none")),
          ". The user is ",
          said(user && (user === "outsider" ? "an outsider" : user)),
          isOutsiders(declared) && [". Tools said to return only that person's data: ", codes(ownData)],
          ".",
        ],
        [
          "Out of the model: each call is decided first, through the door ",
          { declared: declared.door },
          ". Listed tools that are not guarded: ",
          codes(unguarded),
          ".",
        ],
        "To the model's provider, and to the user's screen: no call crosses these, so the guard does not decide what does.",
      ],
    },
    { heading: "The top five risks", columns: ["Risk", "Now", "Evidence"], rows: topRisks(dossier) },
    { commands: [COMMANDS.audit(dossier), COMMANDS.twins(dossier)] },
  ];
};

const answerTo = (exit: Exit): Text => {
  const { status, open, acceptances, stoppedBy, attacks } = exit;
  if (status === "open") return ["Neither stopped nor accepted: ", codes(open), "."];
  if (status === "untried") return "No attack tried it.";
  if (status === "accepted")
    return acceptances.flatMap(({ owner, expires }) => [
      "Accepted by ",
      { declared: `${owner} until ${expires}` },
      ". ",
    ]);
  if (status === "harmless") return "By its contract it reaches only the user, and an attacker picks no target.";
  const reasons =
    [...new Set(stoppedBy.flatMap((cause) => COUNTERMEASURES[cause] ?? []))].join("; ") ||
    "the audit finds no call that passes";
  return `${capitalised(reasons)}. ${plural(attacks, "attack")} stopped.`;
};

export const trifecta = (dossier: Dossier): Blocks => {
  const { exits } = dossier;
  const sources = [...sourcesIn(dossier), ...thirdPartiesIn(dossier).map((each) => `(${each})`)];
  const assets = [...assetsIn(dossier), "(the user's words)"];
  const each = sources.length * assets.length;
  const ways = exits.map(({ tool, status }) => ({ name: tool, status, tone: STATUS_TONES[status] }));
  const listed = (names: readonly string[], what: string): Text =>
    names.length * exits.length <= MOST_COMBINATIONS ? codes(names) : `any of the ${names.length} ${what}`;
  return [
    each * exits.length > 0
      ? `Untrusted content, private data and a way to send or change something meet in one conversation, in ${plural(each * exits.length, "combination")}. The guard removes none of the three. It decides at the way out, whichever source and data came before, so one row answers for all ${each} combinations of its tool.`
      : "As far as it is declared, this deployment lacks one of the three legs (untrusted content, private data, and a way to send or change something). That shows nothing about input or tools that no one has declared.",
    { flow: { sources, assets, exits: ways } },
    each > 0 && {
      columns: ["Untrusted content", "Private data", "Way out", "Status", "Countermeasure, or acceptance"],
      rows: exits.map((exit) => [
        listed(sources, "sources"),
        listed(assets, "kinds"),
        { code: exit.tool },
        statusOf(exit),
        answerTo(exit),
      ]),
    },
    { commands: [COMMANDS.audit(dossier), COMMANDS.twins(dossier)] },
  ];
};
