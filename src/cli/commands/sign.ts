import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { SluicegateError } from "../../base/errors.ts";
import { printable } from "../../base/printable.ts";
import { plural } from "../../base/text.ts";
import { loadPolicy } from "../../guard/policy/policy.ts";
import { createKeyFile, readKeyFile } from "../../guard/supply/key-file.ts";
import { readArtifact } from "../../guard/supply/provenance.ts";
import { SIGNATURE_FILE, signFolder, verifyTree } from "../../guard/supply/signature.ts";
import { publicOf } from "../../guard/tokens/signing.ts";
import { EXIT, type ExitCode, print, printJson } from "../terminal.ts";

export interface SignFlags {
  readonly policy: string;
  readonly key?: string;
  readonly newKey?: string;
  readonly verify?: boolean;
  readonly json?: boolean;
}

const report = ({ json }: SignFlags, done: string, result: { key: string; files?: number }): ExitCode => {
  if (json) printJson(result);
  else print(done, "", "To trust it, add to a policy:", "  publishers:", `    - { name: NAME, key: "${result.key}" }`);
  return EXIT.fine;
};

const verify = async (folder: string, flags: SignFlags): Promise<ExitCode> => {
  const { publishers } = loadPolicy(flags.policy);
  const result = await verifyTree(await readArtifact(folder, "skill"), publishers);
  if (flags.json) printJson(result);
  else print(`${printable(folder)} ${result.state === "signed" ? "is intact" : "is NOT verified"}: ${result.detail}.`);
  return result.state === "signed" ? EXIT.fine : EXIT.findings;
};

export const sign = async (folder: string | undefined, flags: SignFlags): Promise<ExitCode> => {
  const { key, newKey } = flags;
  if (newKey !== undefined && folder === undefined)
    return report(flags, `Made ${printable(newKey)}. Keep it out of any repository.`, { key: createKeyFile(newKey) });
  if (folder !== undefined && flags.verify) return verify(folder, flags);
  if (folder === undefined || key === undefined) {
    const help = "run `sluicegate sign --new-key FILE` once, then `sluicegate sign FOLDER --key FILE`";
    throw new SluicegateError("input/bad-option", "signing needs a folder and a key", help);
  }
  const secret = readKeyFile(key);
  if (existsSync(folder) && realpathSync(key).startsWith(join(realpathSync(folder), "/")))
    throw new SluicegateError(
      "input/unsafe-setup",
      "the private key is in the folder, and would be published with it",
      "move it out",
    );
  const files = await signFolder(folder, secret);
  const done = `Signed ${plural(files, "file")} in ${printable(join(folder, SIGNATURE_FILE))}.`;
  return report(flags, done, { key: publicOf(secret), files });
};
