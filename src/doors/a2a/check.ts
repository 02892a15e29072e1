import type { PinnedAgent } from "../../guard/policy/lock.ts";
import { type Json, own, sameJson } from "../../kernel/json.ts";
import { type Card, readCard } from "./card.ts";
import type { Reason } from "./reasons.ts";
import { verifyCard } from "./signature.ts";
import { type Alternatives, alternativesOf, hashOfCard, type Terms, termsOf } from "./terms.ts";

const newAddresses = (pin: Terms, now: Terms): Reason[] =>
  now.addresses
    .filter((address) => !pin.addresses.some((pinned) => sameJson(pinned, address)))
    .map((address) => ({ code: "address", detail: Object.values(address).join(" ").trim() }));

/** Schemes have no order of strength that could be relied on, so any change to one counts. */
const changedSchemes = (pin: Terms, now: Terms): Reason[] => [
  ...pin.schemes
    .filter(({ name }) => !now.schemes.some((scheme) => scheme.name === name))
    .map(({ name }): Reason => ({ code: "scheme-removed", detail: name })),
  ...now.schemes.flatMap(({ name, settings }): Reason[] => {
    const pinned = pin.schemes.find((scheme) => scheme.name === name)?.settings;
    if (!pinned) return [{ code: "scheme-added", detail: name }];
    return Object.keys({ ...pinned, ...settings })
      .filter((key) => own(pinned, key) !== own(settings, key))
      .map((key) => ({ code: "scheme-changed", detail: `${name}: ${key} is ${own(settings, key) ?? "gone"}` }));
  }),
];

const demandsAllOf = (way: Alternatives[number], pinned: Alternatives[number]): boolean =>
  pinned.every(({ scheme, scopes }) =>
    way.some((need) => need.scheme === scheme && scopes.every((scope) => need.scopes.includes(scope))),
  );

/** With no requirement, there is one way in and it needs nothing. */
const waysIn = (alternatives: Alternatives): Alternatives => (alternatives.length > 0 ? alternatives : [[]]);

const changedRequirements = (pinned: Alternatives, now: Alternatives, of: string): Reason[] => [
  ...waysIn(now)
    .filter((way) => !waysIn(pinned).some((old) => demandsAllOf(way, old)))
    .map((way) => way.map(({ scheme, scopes }) => [scheme, ...scopes].join(" ")).join(" with "))
    .map((way): Reason => ({ code: "weaker", detail: `${way || "none"}, for ${of}` })),
  // A wider scope would hand the agent a more powerful token.
  ...now
    .flat()
    .flatMap(({ scheme, scopes }) =>
      scopes
        .filter((scope) => !pinned.some((old) => demandsAllOf(old, [{ scheme, scopes: [scope] }])))
        .map((scope): Reason => ({ code: "scope", detail: `${scheme} ${scope}, for ${of}` })),
    ),
];

/** A skill with no requirements of its own has the agent's. */
const requiredBy = ({ skills, requires }: Terms, id: string): Alternatives => {
  const itsOwn = skills.filter((skill) => skill.id === id).flatMap((skill) => skill.requires);
  return itsOwn.length > 0 ? itsOwn : requires;
};

/** Every way in which a card sends messages or credentials elsewhere than its pin, or protects them less. */
export const changesFrom = (pin: Terms, card: Card): Reason[] => {
  const now = termsOf(card);
  // Each skill is taken by itself, so that a second one with the same id cannot hide behind the first.
  const ofSkills = (card.skills ?? []).flatMap(({ id = "", securityRequirements }) => {
    const itsOwn = alternativesOf(securityRequirements);
    if (itsOwn.length === 0 && !pin.skills.some((skill) => skill.id === id)) return [];
    return changedRequirements(requiredBy(pin, id), itsOwn.length > 0 ? itsOwn : now.requires, `the skill ${id}`);
  });
  return [
    ...newAddresses(pin, now),
    ...changedSchemes(pin, now),
    ...changedRequirements(pin.requires, now.requires, "the agent"),
    ...ofSkills,
  ];
};

export interface Expected {
  readonly pin?: PinnedAgent | undefined;
  /** Public keys, as JWKs or PEM. One of them must have signed the card, and so must one of the pin's. */
  readonly keys?: readonly (object | string)[] | undefined;
}

export interface CheckedCard {
  readonly card: Card;
  /** If there are any, the card must not be used. */
  readonly reasons: readonly Reason[];
  /** It is exactly what a person pinned. A signature alone says who wrote a text, not that it is harmless. */
  readonly trusted: boolean;
}

export const checkCard = async (served: Json, { pin, keys }: Expected = {}): Promise<CheckedCard> => {
  const card = readCard(served);
  const codes = new Set<Reason["code"]>();
  for (const required of [pin?.keys.length ? pin.keys : undefined, keys]) {
    if (required === undefined) continue;
    const signature = await verifyCard(served, required);
    if (!signature.verified) codes.add(signature.reason);
    else if (!pin && !signature.coversAuthentication) codes.add("unsigned-authentication");
  }
  const reasons = [...[...codes].map((code) => ({ code })), ...(pin ? changesFrom(pin, card) : [])];
  return { card, reasons, trusted: reasons.length === 0 && pin?.hash === hashOfCard(card) };
};
