import { writeFileSync } from "node:fs";
import { messageOf, SluicegateError } from "../base/errors.ts";
import { printableJson } from "../base/printable.ts";
import type { Evidence } from "../guard/records/evidence.ts";
import type { Wanted } from "../guard/records/subject.ts";

export const wantedBy = ({ user, conversation }: { user?: string; conversation?: string }): Wanted => {
  if (user !== undefined) return { user };
  if (conversation !== undefined) return { conversation };
  throw new SluicegateError("input/bad-option", "no one is named", "give --user or --conversation");
};

/** It holds personal data, so only its owner may read it. It may be the only copy, so it replaces no file. */
export const writeEvidence = (file: string, evidence: Evidence): void => {
  try {
    writeFileSync(file, `${printableJson(evidence, 2)}\n`, { flag: "wx", mode: 0o600 });
  } catch (cause) {
    const problem = `cannot write the export: ${messageOf(cause)}`;
    throw new SluicegateError("input/cannot-write", problem, "give the path of a new file", { cause });
  }
};
