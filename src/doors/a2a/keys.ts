import { createPublicKey, type JsonWebKey } from "node:crypto";
import { SluicegateError } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { printable } from "../../base/printable.ts";

/** The public members of a JWK, and nothing else. */
export type PublicKey = Record<string, string>;

const MAX_BYTES = 100_000;
const HELP =
  "give the public key that the agent's owner gave you, as a JWK or PEM: Ed25519, P-256, P-384, P-521 or RSA";

// The key decides the algorithm, so a card cannot choose `none` or have a public key used as a shared secret.
const ALGORITHMS = new Map([
  ["Ed25519", ["EdDSA", "Ed25519"]],
  ["P-256", ["ES256"]],
  ["P-384", ["ES384"]],
  ["P-521", ["ES512"]],
  ["RSA", ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512"]],
]);

export const algorithmsFor = ({ crv, kty = "" }: PublicKey): string[] => ALGORITHMS.get(crv ?? kty) ?? [];

/** From a JWK or PEM. A private key gives its public half, so that it never reaches the lock. */
export const publicKeyOf = (key: object | string): PublicKey => {
  try {
    const parsed = createPublicKey(typeof key === "string" ? key : { key: key as JsonWebKey, format: "jwk" });
    const jwk = parsed.export({ format: "jwk" }) as PublicKey;
    if (algorithmsFor(jwk).length === 0) throw new TypeError("not a signing key");
    return jwk;
  } catch (cause) {
    throw new SluicegateError("input/bad-key", "this key cannot verify an agent card", HELP, { cause });
  }
};

/** Reads a JWK, a JWK Set or a PEM file. */
export const readKeys = (file: string): PublicKey[] => {
  const text = readText(file, "input", MAX_BYTES);
  let keys: (object | string)[];
  try {
    const parsed = text.match(/-----BEGIN [^-]+-----[\s\S]+?-----END [^-]+-----/g) ?? JSON.parse(text);
    keys = Array.isArray(parsed) ? parsed : [parsed.keys ?? parsed].flat();
  } catch {
    keys = []; // The parser's message would quote the file, which may be a private key.
  }
  if (keys.length === 0) throw new SluicegateError("input/bad-key", `${printable(file)} holds no key`, HELP);
  return keys.map(publicKeyOf);
};
