import { resolve } from "node:path";
import { createLocalJWKSet, createRemoteJWKSet, customFetch, errors, type JWTVerifyGetKey, jwtVerify } from "jose";
import { SluicegateError } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { fetchFrom } from "../../base/http.ts";
import { printable } from "../../base/printable.ts";
import type { Caller } from "../../guard/door.ts";
import type { JwtConfig } from "./access.ts";

const PROVIDER = { name: "the identity provider", help: "check `jwks.url`", maxBytes: 1_000_000, timeoutMs: 5000 };
const CLOCK_TOLERANCE_S = 5;
// An address goes where the policy takes patterns and lists, so it must be neither.
const ADDRESS = /^[^\s@*,;<>\\]{1,64}@[^\s@*,;<>\\]{1,255}$/;

/** The bearer is at fault, not the gateway or the identity provider. */
export class BadBearer extends Error {}
export class NoBearer extends BadBearer {}

export type VerifyJwt = (jwt: string) => Promise<{ readonly caller: Caller; readonly expires: number }>;

const keysFrom = ({ jwks }: JwtConfig, folder: string): JWTVerifyGetKey => {
  if ("url" in jwks) return createRemoteJWKSet(new URL(jwks.url), { [customFetch]: fetchFrom(PROVIDER) });
  const text = readText(resolve(folder, jwks.file), "input", PROVIDER.maxBytes);
  try {
    return createLocalJWKSet(JSON.parse(text));
  } catch (cause) {
    const help = 'save the provider\'s public keys there, as { "keys": […] }';
    throw new SluicegateError("input/bad-key", `${printable(jwks.file)} is not a JSON Web Key Set`, help, { cause });
  }
};

const isOutage = (error: errors.JOSEError): boolean =>
  ["ERR_JOSE_GENERIC", "ERR_JWKS_TIMEOUT", "ERR_JWKS_INVALID"].includes(error.code);

export const jwtVerifier = (config: JwtConfig, folder: string): VerifyJwt => {
  const { issuer, audience, algorithms } = config;
  const keys = keysFrom(config, folder);
  const rules = { issuer, audience, algorithms, requiredClaims: ["exp"], clockTolerance: CLOCK_TOLERANCE_S };
  return async (jwt) => {
    const { payload } = await jwtVerify(jwt, keys, rules).catch((error: unknown) => {
      if (!(error instanceof errors.JOSEError) || isOutage(error)) throw error;
      const claim = "claim" in error && error.claim;
      throw new BadBearer(
        `The JWT ${claim ? `has no acceptable ${claim} claim` : "is not signed as the config requires"}.`,
      );
    });
    const { email, email_verified: isVerified, sub, exp = 0 } = payload;
    const address = isVerified === true && typeof email === "string" && ADDRESS.test(email) ? email : undefined;
    const id = config.caller === "email" ? address?.toLowerCase() : sub;
    if (typeof id !== "string" || id === "" || id.length > 256)
      throw new BadBearer(`The JWT has no ${config.caller === "email" ? "verified email" : "usable sub"}.`);
    return { caller: { id, addresses: address ? [address] : [] }, expires: exp * 1000 };
  };
};
