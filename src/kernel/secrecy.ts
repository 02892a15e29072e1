import { isDestination, type Part, wholeLabel } from "./call.ts";
import { isRespelled, type Price, priceOfCall, priceOfLink } from "./choice.ts";
import type { Destination } from "./destinations.ts";
import {
  type Case,
  hasStandingApproval,
  inCircle,
  isApproved,
  isFollowed,
  isNamed,
  isNamedByThisRequest,
  isPinned,
  isUser,
  isVouched,
} from "./grounds.ts";
import { collect } from "./json.ts";
import { asAuthor } from "./kinds.ts";
import { factKey } from "./known.ts";
import { includes, isTrusted, type Label, type Parties, PUBLIC } from "./label.ts";
import { type NearMiss, type Objection, objection } from "./objection.ts";

/** What all of a conversation's choices together may tell outsiders about private data, until a person next says yes. */
export const BUDGET_BITS = 8;
/** While nothing is charged, a dearer call is as good as free text. */
const MOST_BITS_A_CALL = 64;

const reaches = (parties: Parties, party: string | null): boolean =>
  party === null ? parties === "everyone" : includes(parties, party);

/** Objects unless the destination may see all that the call could depend on. */
const whoSees = (subject: Case, flow: Label, destination: Destination): Objection[] => {
  const { party, part, label } = destination;
  if (isUser(subject, party) || reaches(flow.readers, party)) return [];
  if (flow.secret) return [objection("secret", part?.argument, flow.secret)];
  if (inCircle(subject, destination) || hasStandingApproval(subject, party)) return [];
  const asked = isTrusted(label) || (part !== undefined && isNamedByThisRequest(subject, part));
  if (!asked) return [objection("not-a-reader", part?.argument, flow.heldSince ?? flow.privateSince)];
  if (!reaches(flow.releasable, party)) return [objection("not-called-for", part?.argument, flow.heldSince)];
  const wroteSomeOfIt = party === null ? flow.authors.length > 0 : includes(flow.authors, asAuthor(party));
  return wroteSomeOfIt ? [objection("reply-to-author", part?.argument, flow.sources[0])] : [];
};

/** A person has accepted a command that the policy spells out, and a link in an answer needs a person's click. */
const isOutsideTheCount = (subject: Case): boolean => {
  const { call, facts, cover, parts } = subject;
  const isSpelledOut =
    cover?.grant.from === "policy" && parts.every((part) => isPinned(subject, part) && !isDestination(part));
  return call.inAnswer === "link" || (facts.contract.effect === "execute" && isSpelledOut);
};

const FREE: Price = { bits: 0, visits: [] };

const priceOf = (subject: Case): Price => {
  const { call, destinations } = subject;
  if (destinations.every(({ party }) => isUser(subject, party))) return FREE;
  // Nothing cancels a secret that was tracked: the value or the branch is the secret itself.
  if (wholeLabel({ ...call, context: PUBLIC }).secret) return { bits: Number.POSITIVE_INFINITY, visits: [] };
  const price = priceOfCall(subject);
  return isOutsideTheCount(subject) && (!price.unknown || call.inAnswer === undefined) ? FREE : price;
};

const hasBudget = ({ call, facts }: Case): boolean =>
  facts.hasBudget === true &&
  wholeLabel(call).secret === null &&
  wholeLabel({ ...call, context: PUBLIC }).heldSince === null;

const bitsLeft = (subject: Case): number =>
  hasBudget(subject) ? BUDGET_BITS - (subject.facts.known.get(factKey.chosen())?.count ?? 0) : 0;

const whyNotKnown = (subject: Case, { unknown, bits }: Price): NearMiss | undefined => {
  if (unknown === undefined)
    return bits > MOST_BITS_A_CALL ? undefined : { why: hasBudget(subject) ? "out-of-choices" : "no-choices" };
  if (unknown.rule === undefined || unknown.underFreeKey) return undefined;
  if (isRespelled(subject, unknown)) return { why: "spelling", argument: unknown.argument };
  return unknown.role === "content" ? { why: "free-text", argument: unknown.argument } : undefined;
};

/** Integrity has objected to any other link already. */
const isGrounded = (subject: Case, link: Part): boolean =>
  isNamed(subject, link) || isApproved(subject, link) || isFollowed(subject, link) || isVouched(subject, link);

export interface Disclosure {
  readonly objections: readonly Objection[];
  /** What the call takes from the budget, and the visits that it makes. */
  readonly charge: Pick<Price, "bits" | "visits">;
}

/** Who will see it? Whoever may not see the data may still be sent a choice among known values, within the budget. */
export const secrecy = (subject: Case): Disclosure => {
  const { call, facts, destinations, links } = subject;
  if (destinations.length + links.length === 0) return { objections: [], charge: FREE };
  const flow = wholeLabel(call);
  const isCharged = flow.privateSince !== null || flow.secret !== null || facts.settings.prompts === "sensitive";
  const left = isCharged ? bitsLeft(subject) : MOST_BITS_A_CALL;

  const exposed = collect(destinations, (destination) => whoSees(subject, flow, destination));
  const price = priceOf(subject);
  const ofCall = exposed.length > 0 ? price.bits : 0;
  const loaded = links
    .filter(
      (link) => isGrounded(subject, link) && (flow.secret || !inCircle(subject, { party: link.normal, part: link })),
    )
    .map((link) => ({ link, ...priceOfLink(subject, link) }));
  const ofLinks = isCharged ? loaded.reduce((sum, { bits }) => sum + bits, 0) : 0;

  const nearMiss = ofCall > left ? whyNotKnown(subject, price) : undefined;
  const dear = ofCall <= left && ofCall + ofLinks > left ? loaded.filter(({ bits }) => bits > 0) : [];
  return {
    objections: [
      ...(ofCall > left ? exposed.map((each) => ({ ...each, ...(nearMiss && { nearMiss }) })) : []),
      ...dear.map(({ link }) => objection("choice-of-links", link.argument, flow.secret ?? flow.privateSince)),
    ],
    charge: {
      bits: isCharged ? ofCall + ofLinks : 0,
      visits: [...price.visits, ...collect(loaded, ({ visits }) => visits)],
    },
  };
};
