import { createPrivateKey, createPublicKey, hash, type KeyObject, randomBytes } from "node:crypto";
import canonicalize from "canonicalize";
import type { z } from "zod";
import { SluicegateError } from "../../base/errors.ts";

const SEED_BYTES = 32;
const PKCS8_ED25519 = Buffer.from("302e020100300506032b657004220420", "hex");

/** An Ed25519 public key, as a JWK. */
export interface PublicKey {
  readonly kty: "OKP";
  readonly crv: "Ed25519";
  readonly x: string;
  readonly kid: string;
}

/** A JWK Set. */
export interface PublicKeys {
  readonly keys: readonly PublicKey[];
}

export interface Signer {
  readonly secret: string;
  readonly kid?: string | undefined;
}

export const digestOf = (text: string): string => hash("sha256", text, "base64url");

/** Base64 has spare bits, and a decoder skips stray characters. Only one spelling of any bytes is taken. */
const isCanonical = (text: string): boolean => Buffer.from(text, "base64url").toString("base64url") === text;

export const isKey = (text: string): boolean => text.length === 43 && isCanonical(text);

export const newSecret = (): string => randomBytes(SEED_BYTES).toString("base64url");

const privateKeyOf = (secret: string): KeyObject =>
  createPrivateKey({
    key: Buffer.concat([PKCS8_ED25519, Buffer.from(secret, "base64url")]),
    format: "der",
    type: "pkcs8",
  });

export const publicOf = (secret: string): string =>
  createPublicKey(privateKeyOf(secret)).export({ format: "jwk" }).x ?? "";

/** Its id is its thumbprint (RFC 7638). */
export const jwkOf = (x: string): PublicKey => {
  const key = { crv: "Ed25519", kty: "OKP", x } as const;
  return { ...key, kid: digestOf(JSON.stringify(key)) };
};

const headerOf = (typ: string, kid: string | undefined): { alg: string; kid?: string; typ: string } => ({
  alg: "EdDSA",
  ...(kid === undefined ? {} : { kid }),
  typ,
});

const canonicalBytes = (claims: object): Buffer => {
  try {
    return Buffer.from(canonicalize(claims) ?? "");
  } catch (cause) {
    throw new SluicegateError("input/invalid", "this cannot be signed", "pass plain data, with well-formed Unicode", {
      cause,
    });
  }
};

// jose is loaded on use, as every hook call starts a guard and few of them meet a signature.

/** A compact JWS over canonical JSON. `typ` keeps a message from passing for a token. */
export const sign = async (typ: string, claims: object, { secret, kid }: Signer): Promise<string> => {
  const { CompactSign } = await import("jose");
  return new CompactSign(canonicalBytes(claims)).setProtectedHeader(headerOf(typ, kid)).sign(privateKeyOf(secret));
};

export const isSignedBy = async (jws: string, x: string): Promise<boolean> => {
  const { compactVerify } = await import("jose");
  return compactVerify(jws, { kty: "OKP", crv: "Ed25519", x }, { algorithms: ["EdDSA"] }).then(
    () => true,
    () => false,
  );
};

/** What a JWS says, unverified, or undefined unless `sign` would have written exactly these bytes. */
export const readClaims = <T>(
  jws: string,
  typ: string,
  schema: z.ZodType<T>,
): { kid: string | undefined; claims: T } | undefined => {
  const parts = jws.split(".");
  if (parts.length !== 3 || !parts.every(isCanonical)) return undefined;
  const [header = "", payload = ""] = parts.map((part) => Buffer.from(part, "base64url").toString());
  try {
    const { kid } = JSON.parse(header) as { kid?: unknown };
    if (kid !== undefined && typeof kid !== "string") return undefined;
    const claims = schema.parse(JSON.parse(payload));
    return header === JSON.stringify(headerOf(typ, kid)) && payload === canonicalize(claims)
      ? { kid, claims }
      : undefined;
  } catch {
    return undefined;
  }
};
