import { SluicegateError } from "../../base/errors.ts";
import { deeperThan, isList, isObject, type Json, type JsonObject, own, textsIn } from "../../kernel/json.ts";
import { CARD, type Shape } from "./fields.ts";

export type Requirement = { readonly schemes?: Readonly<Record<string, { readonly list?: readonly string[] }>> };

export type Interface = Partial<Readonly<Record<"url" | "protocolBinding" | "protocolVersion" | "tenant", string>>>;

/** A card in the protocol's JSON form, with no signatures and no field that the protocol does not define. */
export type Card = JsonObject & {
  readonly name?: string;
  readonly description?: string;
  readonly supportedInterfaces?: readonly Interface[];
  readonly securitySchemes?: Readonly<Record<string, JsonObject>>;
  readonly securityRequirements?: readonly Requirement[];
  readonly skills?: readonly { readonly id?: string; readonly securityRequirements?: readonly Requirement[] }[];
};

const MAX_DEPTH = 32;

const malformed = (problem: string): never => {
  throw new SluicegateError(
    "server/wrong-format",
    `this is not an A2A 1.0 agent card: ${problem}`,
    "check the address, or tell the agent's owner",
  );
};

const snakeCase = (name: string): string => name.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);

const isDefault = (value: Json): boolean => !value || (typeof value === "object" && Object.keys(value).length === 0);

/** The JavaScript SDK serves a choice as it holds it in memory: `{ scheme: { $case, value } }`. */
const unwrapped = (value: JsonObject, oneOf: string | undefined): JsonObject => {
  const held = oneOf === undefined ? undefined : own(value, oneOf);
  return isObject(held) && typeof held.$case === "string" ? { [held.$case]: held.value ?? null } : value;
};

/** `place` holds only the protocol's own names, so an error quotes nothing of the card. */
const read = (value: Json, shape: Shape, place: string): Json => {
  const wrong = (): never => malformed(`${place} has the wrong type`);
  if (shape === "text") return typeof value === "string" ? value : wrong();
  if (shape === "flag") return typeof value === "boolean" ? value : wrong();
  if (shape !== "json" && "list" in shape)
    return isList(value) ? value.map((item) => read(item, shape.list, place)) : wrong();
  if (!isObject(value)) return wrong();
  if (shape === "json") return value;
  if ("map" in shape) {
    return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, read(child, shape.map, place)]));
  }
  const given = unwrapped(value, shape.oneOf);
  const fields = Object.entries(shape.fields).flatMap(([name, field]): [string, Json][] => {
    const child = own(given, name) ?? own(given, snakeCase(name)) ?? null;
    if (child === null) return [];
    const clean = read(child, field, `${place}.${name}`);
    return name in shape.kept || !isDefault(clean) ? [[name, clean]] : [];
  });
  // Clients would differ on which of the two they use, or would guess at one that was not understood.
  if (shape.oneOf && fields.length !== 1) malformed(`${place} needs exactly one known ${shape.oneOf}`);
  return Object.fromEntries(fields);
};

/** Parses a card once. What is verified, pinned, shown and used is this value, never what was served. */
export const readCard = (served: Json): Card => {
  if (deeperThan(MAX_DEPTH, served)) malformed("it is nested too deeply");
  if (isObject(served) && served.url !== undefined && !served.supportedInterfaces)
    malformed("it is of an earlier version");
  const card = read(served, CARD, "card") as Card;
  if (typeof card.name !== "string") malformed("it has no name");
  // The lock cannot hold the first, and the second has no canonical form.
  if (textsIn(card).some((text) => text === "__proto__" || /\p{Cs}/u.test(text))) {
    malformed("it holds __proto__ or broken Unicode");
  }
  return card;
};
