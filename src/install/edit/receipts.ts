import { hash } from "node:crypto";
import { mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { diffChars } from "diff";
import { z } from "zod";
import { writeAtomically } from "../../base/files.ts";

// A file cannot show whether `"hooks": {}` or `"args": []` was there before our edit. A receipt holds just that
// difference, so no secret is copied. It is named after the installed text, and so lapses when the user edits that.

const stepsSchema = z.array(z.union([z.string(), z.tuple([z.int(), z.int()])]));

export const receiptFor = (stateFolder: string, file: string, installed: string): string =>
  join(stateFolder, "installs", hash("sha256", `${file}\0${installed}`));

/** Each step is text to add, or a range of `undone` to keep. */
export const writeReceipt = (receipt: string, undone: string, original: string): void => {
  let at = 0;
  const steps = diffChars(undone, original).flatMap(({ added, removed, value }): z.output<typeof stepsSchema> => {
    if (added) return [value];
    at += value.length;
    return removed ? [] : [[at - value.length, at]];
  });
  mkdirSync(dirname(receipt), { recursive: true, mode: 0o700 });
  writeAtomically(receipt, JSON.stringify(steps));
};

export const originalFrom = (receipt: string, undone: string): string | undefined => {
  try {
    const steps = stepsSchema.parse(JSON.parse(readFileSync(receipt, "utf8")));
    return steps.map((step) => (typeof step === "string" ? step : undone.slice(...step))).join("");
  } catch {
    return undefined; // Without it, the file still means what it did.
  }
};
