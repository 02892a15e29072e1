import { argumentLabel, decisionLabel, isDestination, isTarget, type Part, wholeLabel } from "./call.ts";
import { changesState } from "./contract.ts";
import type { Destination } from "./destinations.ts";
import { factKey } from "./facts.ts";
import { coversAddress } from "./grant.ts";
import {
  type Case,
  flowOf,
  hasStandingApproval,
  isNamed,
  isNamedByThisRequest,
  isPinned,
  isUser,
  isVouched,
} from "./grounds.ts";
import { collect } from "./json.ts";
import { asAuthor, normalise } from "./kinds.ts";
import { includes, isTrusted, type Label, type Parties } from "./label.ts";
import type { Objection } from "./objection.ts";
import { objection } from "./objection.ts";
import { isPattern, matchesAddress } from "./pattern.ts";

/** Did someone trusted ask for this? */
export const authority = (subject: Case): Objection[] => {
  const { call, facts, cover, destinations } = subject;
  const decidedBy = decisionLabel(call);
  if (!changesState(facts.contract.effect) || isTrusted(decidedBy) || cover !== undefined) return [];
  const others = destinations.filter(({ party }) => !isUser(subject, party));
  const approved = others.length > 0 && others.every(({ party }) => hasStandingApproval(subject, party));
  const approvedForUser = others.length === 0 && destinations.some(({ party }) => hasStandingApproval(subject, party));
  return approved || approvedForUser ? [] : [objection("unrequested", undefined, decidedBy.sources[0])];
};

const whoChose = (subject: Case, part: Part): Objection[] => {
  const { call, facts, cover } = subject;
  const label = argumentLabel(call, part.argument);
  if (isTrusted(label) || isNamed(subject, part)) return [];
  if (cover?.grant.from === "policy" && cover.pins.has(part)) return [];
  const vouched = isVouched(subject, part);
  if (vouched && facts.contract.effect !== "irreversible") return [];
  const blame = facts.known.get(factKey.seen(part.normal))?.origin ?? label.sources[0];
  if (vouched) return [objection("only-vouched", part.argument, blame)];
  return [objection(part.role === "link" ? "untrusted-link" : "untrusted-value", part.argument, blame)];
};

/** Leaving a target out is a choice too: many tools then act on everything. */
const whoLeftOut = ({ call, facts: { contract }, parts, cover }: Case): Objection[] => {
  const decidedBy = decisionLabel(call);
  const targets = contract.args.filter(({ role }) => role === "target");
  const missing = targets.filter((rule) => !parts.some((part) => part.rule === rule && isTarget(part)));
  const matters =
    contract.effect === "irreversible" ||
    (missing.length === targets.length && changesState(contract.effect) && !parts.some(isDestination));
  return collect(matters ? missing : [], ({ path: [argument = ""] }) => {
    const [blame] = [...decidedBy.sources, ...argumentLabel(call, argument).sources];
    return blame === undefined || cover?.grant.args?.[argument] === null
      ? []
      : [objection("missing-target", argument, blame)];
  });
};

/** A file that runs later acts with no guard at all, so a grant covers it only by pinning that very file. */
const whatRunsLater = (subject: Case): Objection[] => {
  const { files = [], contract } = subject.facts;
  const later = files.filter(
    ({ part, runsLater, throughLink }) => runsLater && (throughLink || !isPinned(subject, part)),
  );
  return collect(later, ({ part }) => {
    const [blame] = wholeLabel(subject.call).sources;
    return blame === undefined || contract.configures ? [] : [objection("runs-later", part.argument, blame)];
  });
};

/** Who chose what it acts on? */
export const integrity = (subject: Case): Objection[] => {
  const { parts, links, cover } = subject;
  const unpinned = new Set(
    links.length === 0 ? [] : parts.filter((part) => cover?.pins.get(part) !== "exact").map(({ argument }) => argument),
  );
  const chosen = [
    ...parts.filter((part) => isTarget(part) || isDestination(part)),
    ...links.filter(({ argument }) => unpinned.has(argument)),
  ];
  return [...collect(chosen, (part) => whoChose(subject, part)), ...whoLeftOut(subject), ...whatRunsLater(subject)];
};

const reaches = (parties: Parties, party: string | null): boolean =>
  party === null ? parties === "everyone" : includes(parties, party);

const isMember = (member: string, party: string, kind?: string): boolean =>
  isPattern(member) ? matchesAddress(member, party) : normalise(kind, member) === party;

const inCircle = ({ facts }: Case, { party, part }: Destination): boolean =>
  party !== null &&
  facts.settings.circle.some((member) =>
    part && isPattern(member) ? coversAddress(member, part, facts.files) : isMember(member, party, part?.kind),
  );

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

/** Who will see it? */
export const secrecy = (subject: Case): Objection[] => {
  if (subject.destinations.length === 0) return [];
  const flow = flowOf(subject);
  return collect(subject.destinations, (destination) => whoSees(subject, flow, destination));
};
