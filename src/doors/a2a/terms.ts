import { hashOf, type PinnedAgent } from "../../guard/policy/lock.ts";
import { isObject, type JsonObject } from "../../kernel/json.ts";
import type { Card, Requirement } from "./card.ts";

/** What a card says about where messages and credentials go. */
export type Terms = Pick<PinnedAgent, "addresses" | "schemes" | "requires" | "skills">;
export type Alternatives = Terms["requires"];

export const hashOfCard = (card: Card): string => hashOf({ name: "card", content: card });

// A description is only text, and so is the list of scopes on offer. Those that are asked for are in the requirements.
const TEXT = ["description", "scopes"];

const settingsOf = (scheme: JsonObject, above = ""): [string, string][] =>
  Object.entries(scheme).flatMap(([key, value]): [string, string][] => {
    if (TEXT.includes(key)) return [];
    const inner = isObject(value) ? settingsOf(value, `${above}${key}.`) : [];
    return inner.length > 0 ? inner : [[above + key, isObject(value) ? "" : String(value)]];
  });

export const alternativesOf = (requirements: readonly Requirement[] = []): Alternatives =>
  requirements.map(({ schemes = {} }) =>
    Object.entries(schemes)
      .sort(([a], [b]) => (a < b ? -1 : 1))
      .map(([scheme, { list = [] }]) => ({ scheme, scopes: [...list] })),
  );

export const termsOf = (card: Card): Terms => ({
  addresses: (card.supportedInterfaces ?? []).map(
    ({ url = "", protocolBinding = "", protocolVersion = "", tenant = "" }) => ({
      url,
      binding: protocolBinding,
      version: protocolVersion,
      tenant,
    }),
  ),
  schemes: Object.entries(card.securitySchemes ?? {}).map(([name, scheme]) => ({
    name,
    settings: Object.fromEntries(settingsOf(scheme)),
  })),
  requires: alternativesOf(card.securityRequirements),
  skills: (card.skills ?? [])
    .map(({ id = "", securityRequirements }) => ({ id, requires: alternativesOf(securityRequirements) }))
    .filter(({ requires }) => requires.length > 0),
});
