import { join } from "node:path";
import { z } from "zod";
import { SluicegateError } from "../../base/errors.ts";
import { writeAtomically } from "../../base/files.ts";
import { printable } from "../../base/printable.ts";
import type { Publisher } from "../policy/schema.ts";
import { isSignedBy, jwkOf, publicOf, readClaims, sign } from "../tokens/signing.ts";
import { changesBetween, describeChanges, type Hashes, readTree, requirePlainFiles, type Tree } from "./tree.ts";

export const SIGNATURE_FILE = "sluicegate.sig";
export const MAX_SIGNATURE_BYTES = 4_000_000;
const TYPE = "sluicegate-folder";

const claimsSchema = z.strictObject({ files: z.array(z.tuple([z.string(), z.string()])), signedAt: z.iso.datetime() });

export interface Verification {
  readonly state: "signed" | "unknown" | "bad-signature";
  readonly detail: string;
}

const signedPart = ({ hashes }: Tree): Hashes => new Map([...hashes].filter(([name]) => name !== SIGNATURE_FILE));

/** Signs the name and hash of every file, and gives their number. */
export const signFolder = async (folder: string, secret: string): Promise<number> => {
  const tree = await readTree(folder);
  if (!tree.isFolder)
    throw new SluicegateError(
      "input/missing-file",
      `${printable(folder)} is not a folder`,
      "give the folder that holds it",
    );
  requirePlainFiles(tree);
  const files = [...signedPart(tree)];
  const { kid } = jwkOf(publicOf(secret));
  const jws = await sign(TYPE, { files, signedAt: new Date().toISOString() }, { secret, kid });
  writeAtomically(join(folder, SIGNATURE_FILE), `${jws}\n`);
  return files.length;
};

/** The tree must have kept its signature file. Only the policy's keys count: a folder cannot vouch for itself. */
export const verifyTree = async (tree: Tree, publishers: readonly Publisher[]): Promise<Verification> => {
  if (!tree.isFolder || !tree.hashes.has(SIGNATURE_FILE)) return { state: "unknown", detail: "it has no signature" };
  const jws = tree.contents.get(SIGNATURE_FILE)?.toString().trim() ?? "";
  const read = readClaims(jws, TYPE, claimsSchema);
  if (!read) return { state: "bad-signature", detail: `${SIGNATURE_FILE} is not a signature` };
  const publisher = publishers.find(({ key }) => jwkOf(key).kid === read.kid);
  if (!publisher) return { state: "unknown", detail: "signed with a key that is not among the policy's publishers" };
  const name = printable(publisher.name);
  if (!(await isSignedBy(jws, publisher.key)))
    return { state: "bad-signature", detail: `the signature is not that of ${name}` };
  const changes = changesBetween(new Map(read.claims.files), signedPart(tree));
  return changes.length === 0
    ? { state: "signed", detail: `signed by ${name} at ${read.claims.signedAt}` }
    : { state: "bad-signature", detail: `since ${name} signed it: ${describeChanges(changes)}` };
};
