import { hash } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { z } from "zod";
import { readText, writeAtomically } from "../../base/files.ts";
import { isSignedBy, jwkOf, publicOf, readClaims, sign } from "../../guard/tokens/signing.ts";

const TYPE = "sluicegate-dossier";
const MAX_BYTES = 50_000_000;
const claimsSchema = z.strictObject({ sha256: z.string(), signedAt: z.iso.datetime() });

export const signatureFileFor = (file: string): string => `${file}.sig`;

export const signDossier = async (file: string, text: string, secret: string): Promise<void> => {
  const claims = { sha256: hash("sha256", text), signedAt: new Date().toISOString() };
  writeAtomically(
    signatureFileFor(file),
    `${await sign(TYPE, claims, { secret, kid: jwkOf(publicOf(secret)).kid })}\n`,
  );
};

/** The key comes from the reviewer: a file cannot vouch for itself. */
export const verifyDossier = async (file: string, key: string): Promise<{ ok: boolean; detail: string }> => {
  readText(file, "input", MAX_BYTES);
  if (!existsSync(signatureFileFor(file))) return { ok: false, detail: "it has no signature beside it" };
  const jws = readText(signatureFileFor(file), "input", MAX_BYTES).trim();
  const claims = readClaims(jws, TYPE, claimsSchema)?.claims;
  if (!claims || !(await isSignedBy(jws, key))) return { ok: false, detail: "it was not signed with that key" };
  return claims.sha256 === hash("sha256", readFileSync(file))
    ? { ok: true, detail: `it was signed with that key at ${claims.signedAt}` }
    : { ok: false, detail: "it has changed since it was signed, if only in its line ends" };
};
