import { statSync, writeFileSync } from "node:fs";
import { z } from "zod";
import { hasCode, messageOf, SluicegateError } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { printable } from "../../base/printable.ts";
import { isKey, jwkOf, newSecret, publicOf } from "../tokens/signing.ts";

const MAX_BYTES = 10_000;
const OTHERS = 0o077;

const keySchema = z.object({ kty: z.literal("OKP"), crv: z.literal("Ed25519"), d: z.string().refine(isKey) });

/** Writes a private JWK that only its owner can read, and gives the public key. It never replaces a file. */
export const createKeyFile = (file: string): string => {
  const d = newSecret();
  const key = jwkOf(publicOf(d));
  try {
    writeFileSync(file, `${JSON.stringify({ ...key, d })}\n`, { flag: "wx", mode: 0o600 });
  } catch (cause) {
    const why = hasCode(cause, "EEXIST") ? "it exists already" : messageOf(cause);
    throw new SluicegateError("input/cannot-write", printable(`cannot make ${file}: ${why}`), "choose another path", {
      cause,
    });
  }
  return key.x;
};

export const readKeyFile = (file: string): string => {
  const text = readText(file, "input", MAX_BYTES);
  if (process.platform !== "win32" && (statSync(file).mode & OTHERS) !== 0)
    throw new SluicegateError("input/unsafe-setup", `other users can open ${printable(file)}`, "run `chmod 600` on it");
  try {
    return keySchema.parse(JSON.parse(text)).d;
  } catch {
    // The parser's own message would quote the file.
    const help = "make one with `sluicegate sign --new-key FILE`";
    throw new SluicegateError("input/bad-key", `${printable(file)} is not an Ed25519 private key`, help);
  }
};
