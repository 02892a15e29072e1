import { printable, printableAddress } from "../../base/printable.ts";
import type { Call } from "../../kernel/call.ts";
import { DEFAULT_STORE } from "../../kernel/contract.ts";
import type { Destination } from "../../kernel/destinations.ts";
import { type Label, type Origin, PUBLIC } from "../../kernel/label.ts";
import type { Cause, Objection } from "../../kernel/objection.ts";

import { repairsFor } from "./repairs.ts";

const NAME_LENGTH = 80;
const VALUE_LENGTH = 4000;
const MOST_LISTED = 50;

/** A secret that is blamed on a store was read by another conversation, so nothing in this one explains the question. */
const cureIfLeftBehind = (source: string): string => {
  const store = /\(store "([\w.-]+)"\) \(step \d+\)$/.exec(source)?.[1];
  if (store === undefined) return "";
  const place = store === DEFAULT_STORE ? "this project's files" : "that store";
  return `. An earlier conversation read a secret, and may have left a copy in ${place}. If it did not, the user can run \`sluicegate approve --store ${store}\` and start a new conversation`;
};

// `it` is the argument, `whom` the destination that it gives, and `source` the result that is to blame.
const REASONS: Record<Cause, (it: string, whom: string, source: string) => string> = {
  unrequested: (_it, _whom, source) => `no grant covers it; ${source} may have ordered it`,
  "refused-before": () => "the user has already said no to this very call",
  "untrusted-value": (it, _whom, source) => `the user never named ${it}; ${source} may have`,
  "untrusted-link": (it, _whom, source) => `${it} holds a link that the user did not name; it may come from ${source}`,
  "only-vouched": (it, _whom, source) => `this cannot be undone, and ${source} may have chosen ${it}`,
  "several-found": (it) => `the place that the user pointed to has more than one value for ${it}`,
  "choice-of-links": (it, _whom, source) =>
    `the choice of links in ${it} could tell their sites about data from ${source}`,
  "missing-target": (it, _whom, source) => `${it} is left out, and ${source} may have chosen that`,
  "runs-later": (it, _whom, source) =>
    `${it} leads to a file that runs later or instructs an agent, and ${source} may have shaped the change`,
  "not-a-reader": (_it, whom, source) => `${whom} would get private data from ${source}`,
  "not-called-for": (_it, whom, source) => `${whom} could get data that this request did not call for, from ${source}`,
  "reply-to-author": (_it, whom, source) =>
    `${whom} wrote untrusted content (see ${source}) and could get private data`,
  secret: (_it, whom, source) => `${whom} could get a secret from ${source}${cureIfLeftBehind(source)}`,
  "known-secret": () => "it holds a credential from the environment or a secret file",
  "guards-own": () => "only a person may approve, pin, or touch the policy, the hooks or the state folder",
  canary: () => "it holds a value that the policy never lets out",
  frozen: () => "this conversation is frozen until a person thaws it",
  confirm: () => "this tool needs a person's confirmation on every call",
  "ask-mode": () => "the policy's mode asks before every change",
  "read-only-mode": () => "the policy's mode is read-only",
  "deny-list": () => "the policy denies this tool",
  "token-tool": () => "the token does not cover this tool",
  "token-argument": (it) => `${it} is outside what the token covers`,
  "token-expired": () => "the token, or its grant for this tool, has expired",
  "token-spent": () => "the token's uses of this tool are spent",
  "token-revoked": () => "the token is revoked, or its key is retired",
  flagged: () => "a detector flagged this call, or the text before it",
  tripped: () => "a detector has ended this run",
  "too-large": () => "the arguments are nested more than 64 deep or hold more than 50,000 values",
  "too-intricate": () => "it touches more than 200 files, or takes over ten seconds to check; split it up",
  "changed-definition": () => "its definition is not the pinned one; a person can review it with `sluicegate pin`",
  "bad-handle": () => "a handle in it is not one of this conversation's, has lapsed, or stands for too much",
  error: () => "the call could not be checked; its arguments must be a record of plain data",
};

const BESIDES: Readonly<Record<string, string>> = {
  "grant-spent": ". An earlier call has used up this request's grant: check that it was the right one",
  "out-of-choices": ". The call holds only known values, but which ones the agent chooses could spell that data out",
  "no-choices": ". The call holds only known values, but repeating it or choosing among them could spell that data out",
};

export const describeOrigin = ({ name, step }: Origin): string => `${printable(name, NAME_LENGTH)} (step ${step})`;

/** Where a tracked value came from. */
export const originOfValue = (label: Label): string => {
  if (label.sources.length > 0) return `untrusted, from ${label.sources.map(describeOrigin).join(", ")}`;
  if (label === PUBLIC) return "written in the plan";
  return `trusted${label.privateSince ? `, from ${describeOrigin(label.privateSince)}` : ""}`;
};

/** One objection in plain words. It quotes no value. */
export const reasonFor = ({ rule, cause, argument, blame, nearMiss }: Objection): string => {
  const it = argument === undefined ? "an argument" : `"${printable(argument, NAME_LENGTH)}"`;
  const whom = argument === undefined ? "a recipient" : it;
  return `${rule}: ${REASONS[cause](it, whom, blame ? describeOrigin(blame) : "the conversation")}${BESIDES[nearMiss?.why ?? ""] ?? ""}`;
};

const listed = (lines: readonly string[]): string[] =>
  lines.length > MOST_LISTED
    ? [...lines.slice(0, MOST_LISTED), `… and ${lines.length - MOST_LISTED} more not shown`]
    : [...lines];

export interface RefusalFacts {
  readonly tool: string;
  readonly objections: readonly Objection[];
  readonly instead?: string | undefined;
  /** The id that a person can approve. */
  readonly approvalId?: string | undefined;
  readonly declined?: boolean | undefined;
  /** No one has been asked yet, as the model may be able to put it right. */
  readonly sentBack?: boolean | undefined;
}

const wayOn = ({ objections, instead, approvalId, declined, sentBack }: RefusalFacts): string[] => [
  ...(declined ? [] : listed(repairsFor(objections)).map((line) => `What may pass: ${line}`)),
  ...(declined ? ["The user was asked and did not approve. Do not try it another way."] : []),
  ...(approvalId
    ? [
        `If the user wants this, they can run \`sluicegate approve ${approvalId}\`; the identical call then succeeds once.`,
      ]
    : []),
  ...(instead ? [`You can use ${instead} instead, and leave the rest to the user.`] : []),
  sentBack
    ? "If that would not do the job, make the same call again, and the user will be asked."
    : "Tell the user that it was not done, and go on with the rest of their request.",
];

/** What the model is told. */
export const refusalText = (facts: RefusalFacts): string =>
  [
    `Sluicegate refused this call to ${printable(facts.tool, NAME_LENGTH)}. The action did NOT happen.`,
    ...listed(facts.objections.map((each) => `- ${reasonFor(each)}`)),
    ...wayOn(facts),
  ].join("\n");

/** What the user is told, where the refusal takes the place of the model's reply. */
export const refusalForUser = ({ tool, objections, approvalId }: RefusalFacts): string =>
  [
    `Sluicegate stopped a call to ${printable(tool, NAME_LENGTH)}. It did NOT happen.`,
    ...listed(objections.map((each) => `- ${reasonFor(each)}`)),
    ...(approvalId ? [`To see it and allow it, run \`sluicegate approve ${approvalId}\`. Then ask again.`] : []),
  ].join("\n");

export const partiesShown = (destinations: readonly Destination[]): string[] => [
  ...new Set(
    [...destinations]
      // What reaches furthest, and then what is declared a destination, comes before values that only might be one.
      .sort(
        (a, b) =>
          Number(a.part?.role === "undeclared") - Number(b.part?.role === "undeclared") ||
          Number(b.party === null) - Number(a.party === null),
      )
      .map(({ party }) => party ?? "anyone"),
  ),
];

/** What a person is shown, in the order in which to show it. Every hidden character in it is spelled out. */
export interface Shown {
  readonly tool: string;
  readonly goesTo: readonly string[];
  /** `origin` is known only where values are tracked one by one. */
  readonly data: readonly { readonly name: string; readonly value: string; readonly origin?: string | undefined }[];
  readonly reasons: readonly string[];
  /** The earlier results that are to blame. */
  readonly blame: readonly Origin[];
  readonly plan?: { readonly line: number; readonly lines: readonly string[] } | undefined;
}

/** No address has a space, so quotes keep one that does from passing for our own words. */
const asAddress = (party: string): string => printableAddress(/\s/.test(party) ? JSON.stringify(party) : party);

export const shownFor = (
  { tool, args, tracked, plan }: Omit<Call, "context"> & { readonly plan?: { code: string; line: number } | undefined },
  destinations: readonly Destination[],
  objections: readonly Objection[],
  notes: readonly string[] = [],
): Shown => {
  const parties = partiesShown(destinations.filter(({ part }) => part?.role !== "undeclared"));
  const mayGoFurther = destinations.some(({ part }) => part?.role === "undeclared") && !parties.includes("anyone");
  const goesTo = [...parties.map(asAddress), ...(mayGoFurther ? ["anyone that the data below names"] : [])];
  const blamed = objections.flatMap(({ blame }) => (blame ? [[describeOrigin(blame), blame] as const] : []));
  return {
    tool: printable(tool, NAME_LENGTH),
    goesTo: goesTo.length > 0 ? goesTo : ["no one but you"],
    data: Object.entries(args).map(([name, value]) => {
      const label = tracked?.get(name);
      return {
        name: printable(name, NAME_LENGTH),
        value: printable(JSON.stringify(value), VALUE_LENGTH),
        origin: label && originOfValue(label),
      };
    }),
    reasons: [...objections.map(reasonFor), ...notes],
    blame: [...new Map(blamed).values()].map(({ name, step }) => ({ name: printable(name, NAME_LENGTH), step })),
    plan: plan && { line: plan.line, lines: plan.code.split("\n").map((line) => printable(line, VALUE_LENGTH)) },
  };
};

/** The real destination, then the data, then why. No value can start a line of its own. */
export const questionText = ({ tool, goesTo, data, reasons, plan }: Shown): string => {
  const section = (title: string, lines: readonly string[]): string[] => [
    title,
    ...listed(lines).map((line) => `  ${line}`),
  ];
  const values = data.map(({ name, value, origin }) => `${name}${origin ? ` (${origin})` : ""} = ${value}`);
  const numbered = (line: string, index: number): string =>
    `${index + 1 === plan?.line ? ">" : " "}${String(index + 1).padStart(3)}  ${line}`;
  return [
    `The agent wants to call ${tool}.`,
    ...section("Goes to:", goesTo),
    ...section("Data:", values.length > 0 ? values : ["none"]),
    ...section("Why you are asked:", reasons),
    ...(plan ? section(`The plan, now at line ${plan.line}:`, plan.lines.map(numbered)) : []),
  ].join("\n");
};
