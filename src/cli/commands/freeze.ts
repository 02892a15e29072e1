import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { printable } from "../../base/printable.ts";
import { stateFolder } from "../../base/state-folder.ts";
import { plural } from "../../base/text.ts";
import { asOperator } from "../../guard/operator.ts";
import { type SubjectFlags, wantedBy, writeEvidence } from "../subject.ts";
import { EXIT, type ExitCode, print, printJson, warn } from "../terminal.ts";

export interface FreezeFlags extends SubjectFlags {
  readonly out?: string;
  readonly thaw?: boolean;
  readonly json?: boolean;
}

const defaultFile = (): string => {
  const folder = join(stateFolder(), "evidence");
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  return join(folder, `${new Date().toISOString().replaceAll(":", "-")}.json`);
};

export const freeze = (flags: FreezeFlags): Promise<ExitCode> => {
  const wanted = wantedBy(flags);
  return asOperator(async (operator) => {
    if (flags.thaw) {
      const thawed = await operator.thaw(wanted);
      if (flags.json) printJson({ thawed });
      else print(`Lifted this freeze from ${plural(thawed, "conversation")}. Revoked tokens stay revoked.`);
      return EXIT.fine;
    }
    const { subject, tokens } = await operator.freeze(wanted);
    const frozen = [...subject.conversations.values()];
    if (!flags.json)
      print(`Froze ${plural(frozen.length, "conversation")}, and revoked ${plural(tokens.length, "token")}.`);
    if (frozen.length === 0)
      warn("no conversation of this user is on record; any that they start is frozen, but check the name");
    const evidence = await operator.evidenceOf(subject);
    const file = flags.out ?? defaultFile();
    writeEvidence(file, evidence);
    const { verification } = evidence;
    if (flags.json) printJson({ frozen, revoked: tokens, evidence: file, verification });
    else
      print(
        `The evidence, with ${plural(evidence.entries.length, "entry", "entries")}, is in ${printable(file)}`,
        verification.ok
          ? `Note the head elsewhere: ${verification.head}`
          : `The chain is broken: ${verification.problem}.`,
      );
    return verification.ok ? EXIT.fine : EXIT.findings;
  });
};
