import { argumentLabel, type Call, decisionLabel, type Part, trackedLabel } from "./call.ts";
import type { Destination } from "./destinations.ts";
import { type Facts, factKey } from "./facts.ts";
import { isDiverted } from "./files.ts";
import type { Cover } from "./grant.ts";
import { climbsOut } from "./kinds.ts";
import { isTrusted, join, joinAll, type Label, PUBLIC } from "./label.ts";
import { isBareNumber, usesOnly } from "./words.ts";

const CHANGES = ["write", "send", "irreversible"];
const MAX_RESPELLING = 10;

/** A call as the rules see it, under one grant or none. */
export interface Case {
  readonly call: Call;
  readonly facts: Facts;
  readonly parts: readonly Part[];
  readonly links: readonly Part[];
  readonly destinations: readonly Destination[];
  readonly cover: Cover | undefined;
}

export const isUser = ({ facts }: Case, party: string | null): boolean =>
  party !== null && facts.settings.user.includes(party);

export const hasStandingApproval = ({ call, facts }: Case, party: string | null): boolean =>
  party !== null && !facts.refused && facts.known.has(factKey.standing(call.tool, party));

export const isPinned = ({ cover }: Case, part: Part): boolean => cover?.pins.get(part) === "exact";

export const underMandate = ({ cover }: Case): boolean => cover !== undefined && cover.grant.from !== "policy";

/** The last request whose words held the value. "June 13" is not file 13, so a bare number names only an amount. */
const requestThatSaid = ({ facts }: Case, part: Part): number | undefined =>
  (isBareNumber(part.normal) && part.kind !== "amount") || isDiverted(part, facts.files)
    ? undefined
    : facts.known.get(factKey.named(part.normal))?.request;

export const isNamed = (subject: Case, part: Part): boolean =>
  isPinned(subject, part) ||
  isUser(subject, part.normal) ||
  requestThatSaid(subject, part) !== undefined ||
  (part.role === "destination" && hasStandingApproval(subject, part.normal));

export const isNamedByThisRequest = (subject: Case, part: Part): boolean =>
  (isPinned(subject, part) && underMandate(subject)) || requestThatSaid(subject, part) === subject.facts.request;

export const isVouched = ({ facts }: Case, part: Part): boolean =>
  part.kind !== undefined && facts.known.has(factKey.vouched(part.kind, part.normal)) && !isDiverted(part, facts.files);

/** The tool gets a value as it was written, and padding such as "./" can hold data. A secret may not even use letter case. */
const isRespelled = ({ call }: Case, { value, normal }: Part): boolean => {
  if (typeof value !== "string" || normal.includes(value)) return false;
  return call.context.secret !== null || climbsOut(value) || value.length > normal.length + MAX_RESPELLING;
};

/** Whether the model, whatever it had seen, could put none of it into this part. */
const carriesNothing = (subject: Case, part: Part): boolean => {
  if (isRespelled(subject, part)) return false;
  if (isPinned(subject, part)) return true;
  if (part.underFreeKey || (part.inList && part.role === "content")) return false;
  return part.value === null || (typeof part.value === "boolean" && !part.inList) || isNamed(subject, part);
};

/** A list that repeats named values can spell anything with them. */
const repeatsInAList = (parts: readonly Part[]): boolean => {
  const listed = parts.filter(({ inList }) => inList).map(({ argument, normal }) => `${argument}\0${normal}`);
  return new Set(listed).size < listed.length;
};

/** All that the call's arguments may depend on. A name cancels what the model saw, never what was tracked. */
export const flowOf = (subject: Case): Label => {
  const { call, parts } = subject;
  const fixed = parts.every((part) => carriesNothing(subject, part)) && !repeatsInAList(parts);
  return joinAll([fixed ? PUBLIC : call.context, call.branch ?? PUBLIC, ...(call.tracked?.values() ?? [])]);
};

/** Whether untrusted content may have steered this call towards data that the request did not call for. */
export const isStray = (subject: Case): boolean => {
  const { call, parts, facts } = subject;
  const steeredBy = parts.reduce(
    (label, { argument }) => join(label, trackedLabel(call, argument)),
    decisionLabel(call),
  );
  if (isTrusted(steeredBy)) return false;
  const calledFor = (part: Part): boolean =>
    part.value === null ||
    (typeof part.value !== "string" && part.kind === undefined && part.role === "content") ||
    isTrusted(argumentLabel(call, part.argument)) ||
    isNamed(subject, part) ||
    isVouched(subject, part) ||
    usesOnly(facts.phrases, String(part.value));
  // The answer to a change is about its target. Whether the change may be made is the other rules' question.
  if (CHANGES.includes(facts.contract.effect))
    return !parts.every((part) => part.role === "content" || calledFor(part));
  return !(underMandate(subject) && parts.every(calledFor));
};
