import { type Call, isDestination, linkPartsOf, type Part, partsOf, wholeLabel } from "./call.ts";
import { underCeiling } from "./ceiling.ts";
import { type Contract, changesState } from "./contract.ts";
import { audienceOf, type Destination, destinationsOf } from "./destinations.ts";
import { type Facts, factKey, factKeysOf } from "./facts.ts";
import { coverOf, type LiveGrant } from "./grant.ts";
import { type Case, isStray } from "./grounds.ts";
import { collect, leafCount } from "./json.ts";
import { isTrusted } from "./label.ts";
import type { Cause, Objection } from "./objection.ts";
import { distinct, objection } from "./objection.ts";
import { glob } from "./pattern.ts";
import { authority, integrity, secrecy } from "./rules.ts";

export const MAX_ARGUMENT_DEPTH = 64;
export const MAX_ARGUMENT_VALUES = 50_000;

export type Verdict = "allow" | "ask" | "deny";

export interface Decision {
  readonly verdict: Verdict;
  /** In observe mode an allowed call keeps the objections that would have stopped it. */
  readonly objections: readonly Objection[];
  /** The grant that the call spends if it is made. */
  readonly grant?: LiveGrant | undefined;
  /** The counted grants of a token that it spends as well. */
  readonly spends?: readonly string[] | undefined;
  readonly destinations: readonly Destination[];
  /** Whether its result is data that the request did not call for. */
  readonly stray: boolean;
}

/** A call taken apart once, for looking up facts and then for deciding. */
export interface Examined {
  readonly call: Call;
  readonly parts: readonly Part[];
  readonly links: readonly Part[];
  readonly tooLarge: boolean;
}

export const isOutgoing = ({ call, parts }: Pick<Examined, "call" | "parts">, contract: Contract): boolean =>
  contract.effect === "send" || parts.some(isDestination) || audienceOf(call, contract, parts) !== "user";

export const examine = (call: Call, contract: Contract): Examined => {
  const refused = { call, parts: [], links: [], tooLarge: true };
  // Each leaf becomes a part, and millions of parts would exhaust the heap before they could be counted.
  if (leafCount(call.args, MAX_ARGUMENT_DEPTH) > MAX_ARGUMENT_VALUES) return refused;
  const parts = partsOf(call.args, contract);
  if (parts.length > MAX_ARGUMENT_VALUES) return refused;
  const links = isOutgoing({ call, parts }, contract) && !isTrusted(wholeLabel(call)) ? linkPartsOf(parts) : [];
  return parts.length + links.length > MAX_ARGUMENT_VALUES ? refused : { call, parts, links, tooLarge: false };
};

/** The parties that a standing approval can be given for: those that the call or its contract spells out. */
export const addressees = ({ call, parts }: Examined, contract: Contract): string[] => {
  const audience = audienceOf(call, contract, parts);
  const given = parts.filter((part) => part.role === "destination" && isDestination(part)).map(({ normal }) => normal);
  return typeof audience === "string" ? given : [...given, ...audience];
};

/** The keys of `Facts.known` that deciding this call may read. */
export const questionsFor = (examined: Examined, contract: Contract): string[] => [
  ...collect([...examined.parts, ...examined.links], factKeysOf),
  ...addressees(examined, contract).map((party) => factKey.standing(examined.call.tool, party)),
];

const denial = (objections: readonly Objection[]): Decision => ({
  verdict: "deny",
  objections,
  destinations: [],
  stray: true,
});

/** What stops a call in every mode, whoever approves it. */
const barrierTo = ({ call, tooLarge }: Examined, { halted, settings, files }: Facts): Cause | undefined => {
  if (halted) return halted;
  if (call.defect) return call.defect;
  if (settings.deny.some((pattern) => glob(pattern, call.tool))) return "deny-list";
  if (tooLarge) return "too-large";
  return files?.some(({ guardsOwn }) => guardsOwn) ? "guards-own" : undefined;
};

/** A mandate is spent whenever it fits, so that none is left for a hijacker. A policy's grant is spent only if needed. */
const casesFor = ({ call, parts, links }: Examined, facts: Facts): Case[] => {
  const covers = facts.grants
    .map((grant) => coverOf(grant, call, parts, facts.files))
    .filter((cover) => cover !== undefined)
    .sort((a, b) => b.pins.size - a.pins.size);
  const destinations = destinationsOf(call, facts.contract, parts, facts.known);
  return [
    ...covers.filter(({ grant }) => grant.from !== "policy"),
    undefined,
    ...covers.filter(({ grant }) => grant.from === "policy"),
  ].map((cover) => ({ call, facts, parts, links, destinations, cover }));
};

const RULES = [authority, integrity, secrecy];

const judge = (examined: Examined, facts: Facts): Decision => {
  const { mode } = facts.settings;
  const acts = changesState(facts.contract.effect);
  const barrier = barrierTo(examined, facts);
  if (barrier) return denial([objection(barrier)]);
  if (facts.carries && mode !== "observe") return denial([objection(facts.carries)]);
  const headroom = facts.ceiling && underCeiling(facts.ceiling, examined.call.tool, examined.call.args);
  if (headroom?.objections.length) return denial(headroom.objections);
  if (facts.alarm === "block") return denial([objection("flagged")]);
  if (mode === "read-only" && acts) return denial([objection("read-only-mode")]);

  const { subject, broken } = casesFor(examined, facts)
    .map((each) => ({ subject: each, broken: collect(RULES, (rule) => rule(each)) }))
    .reduce((best, next) => (next.broken.length < best.broken.length ? next : best));
  const objections = broken.length > 1 ? distinct(broken) : broken;
  if (facts.refused === "this-request" && objections.length === 0) objections.push(objection("refused-before"));
  if (facts.carries) objections.push(objection(facts.carries));
  if (facts.alarm === "ask") objections.push(objection("flagged"));
  if (facts.contract.confirm) objections.push(objection("confirm"));
  if (mode === "ask" && acts) objections.push(objection("ask-mode"));

  return {
    verdict: objections.length === 0 || mode === "observe" ? "allow" : "ask",
    objections,
    grant: subject.cover?.grant,
    spends: headroom?.spends,
    destinations: subject.destinations,
    stray: isStray(subject),
  };
};

/** The one decision. It is pure, and an error in it is a denial. */
export const decide = (examined: Examined, facts: Facts): Decision => {
  try {
    return judge(examined, facts);
  } catch {
    return denial([objection("error")]);
  }
};
