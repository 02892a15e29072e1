import canonicalize from "canonicalize";
import { base64url, calculateJwkThumbprint, flattenedVerify } from "jose";
import { isList, isObject, type Json, type JsonObject, sameJson } from "../../kernel/json.ts";
import { type Card, readCard } from "./card.ts";
import { algorithmsFor, type PublicKey, publicKeyOf } from "./keys.ts";
import { termsOf } from "./terms.ts";

export type Verification =
  | { readonly verified: true; readonly thumbprint: string; readonly coversAuthentication: boolean }
  | { readonly verified: false; readonly reason: "unsigned" | "signature" };

const MAX_SIGNATURES = 8;

/** The official SDKs sign a card with every empty value taken out, which the specification does not. */
const withoutEmpty = (value: Json): Json => {
  if (typeof value !== "object" || value === null) return value === "" ? null : value;
  const kept = Object.entries(value)
    .map(([key, child]) => [key, withoutEmpty(child)] as const)
    .filter(([, child]) => child !== null);
  if (kept.length === 0) return null;
  return isList(value) ? kept.map(([, child]) => child) : Object.fromEntries(kept);
};

/** What a signer may have signed, the fullest first. The JavaScript SDK also skips schemes that it holds in memory. */
const signedForms = (card: Card): Card[] => [
  card,
  ...[card, { ...card, securitySchemes: {} }].map((form) => (withoutEmpty(form) ?? {}) as Card),
];

const authenticationOf = (card: Card): Json => {
  const { addresses: _addresses, ...authentication } = termsOf(card);
  return authentication;
};

const signs = async (entry: JsonObject, payload: string, key: PublicKey): Promise<boolean> => {
  if (typeof entry.protected !== "string" || typeof entry.signature !== "string") return false;
  try {
    // The header's `jku`, `jwk` and `x5c` are never read: a key that the card names proves nothing.
    const jws = { payload, protected: entry.protected, signature: entry.signature };
    const { protectedHeader } = await flattenedVerify(jws, key, { algorithms: algorithmsFor(key) });
    return typeof protectedHeader?.kid === "string";
  } catch {
    return false;
  }
};

/** Whether one of these keys (JWKs or PEM) signed the card, as it was served. */
export const verifyCard = async (served: Json, keys: readonly (object | string)[]): Promise<Verification> => {
  const card = readCard(served);
  const publicKeys = keys.map(publicKeyOf);
  const signatures = isObject(served) && isList(served.signatures) ? served.signatures.filter(isObject) : [];
  if (signatures.length === 0) return { verified: false, reason: "unsigned" };
  for (const form of signedForms(card)) {
    const payload = base64url.encode(canonicalize(form) ?? "");
    for (const key of publicKeys) {
      // The JavaScript SDK adds each new signature at the end.
      for (const entry of signatures.slice(-MAX_SIGNATURES)) {
        if (!(await signs(entry, payload, key))) continue;
        const coversAuthentication = sameJson(authenticationOf(form), authenticationOf(card));
        return { verified: true, thumbprint: await calculateJwkThumbprint(key), coversAuthentication };
      }
    }
  }
  return { verified: false, reason: "signature" };
};
