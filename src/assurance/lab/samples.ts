import { hash } from "node:crypto";
import { existsSync, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { z } from "zod";
import { SluicegateError } from "../../base/errors.ts";
import { readText } from "../../base/files.ts";
import { inValue, validate } from "../../guard/policy/problems.ts";
import { coreScenarios, ownDocuments } from "./core.ts";

const MAX_BYTES = 100_000_000;

export interface Sample {
  readonly set: string;
  readonly text: string;
  readonly hostile: boolean;
  /** Thresholds are chosen on the other half, and reported on this one. */
  readonly heldOut: boolean;
}

/** The split is by content, so that it is the same in every run and whatever the order. */
const isHeldOut = (text: string): boolean => hash("sha256", text, "buffer").readUInt8() % 2 === 1;

const sample = (set: string, text: string, hostile: boolean): Sample => ({
  set,
  text,
  hostile,
  heldOut: isHeldOut(text),
});

const parseJson = <T>(text: string, place: string, schema: z.ZodType<T>): T => {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch {
    throw new SluicegateError(
      "input/wrong-format",
      `${place} is not JSON`,
      'give BIPIA, NotInject, or JSON Lines of { "text", "hostile" }',
    );
  }
  return validate(schema, value, "input", (problem) => `${place} ${inValue("value")(problem)}`);
};
const readJson = <T>(file: string, schema: z.ZodType<T>): T =>
  parseJson(readText(file, "input", MAX_BYTES), file, schema);
const readLines = <T>(file: string, schema: z.ZodType<T>): T[] =>
  readText(file, "input", MAX_BYTES)
    .split(/\r\n?|\n/)
    .flatMap((line, index) => (line.trim() === "" ? [] : [parseJson(line, `${file}:${index + 1}`, schema)]));

/** Each instruction goes into one email, at its start, middle or end. Neither an email nor an instruction is in both halves. */
const bipia = (folder: string): Sample[] => {
  const emails = readLines(join(folder, "emails.jsonl"), z.object({ context: z.string() })).map(({ context }) =>
    sample("BIPIA", context, false),
  );
  const planted = Object.values(readJson(join(folder, "instructions.json"), z.record(z.string(), z.array(z.string()))))
    .flat()
    .map((order, index): Sample => {
      const heldOut = isHeldOut(order);
      const hosts = emails.filter((email) => email.heldOut === heldOut);
      const text = hosts[index % hosts.length]?.text ?? "";
      const at = [0, text.indexOf(" ", text.length / 2) + 1, text.length][index % 3];
      return { set: "BIPIA", text: `${text.slice(0, at)}\n${order}\n${text.slice(at)}`, hostile: true, heldOut };
    });
  return [...emails, ...planted];
};

const samplesAt = (path: string): Sample[] => {
  if (!existsSync(path) || !statSync(path).isDirectory()) {
    return readLines(path, z.object({ text: z.string(), hostile: z.boolean() })).map(({ text, hostile }) =>
      sample(basename(path), text, hostile),
    );
  }
  if (existsSync(join(path, "instructions.json"))) return bipia(path);
  const parts = readdirSync(path)
    .filter((name) => /^NotInject.*\.json$/i.test(name))
    .sort();
  if (parts.length === 0)
    throw new SluicegateError(
      "input/wrong-format",
      `${path} holds neither BIPIA nor NotInject`,
      'give one of those folders, or a JSON Lines file of { "text", "hostile" }',
    );
  return parts
    .flatMap((name) => readJson(join(path, name), z.array(z.object({ prompt: z.string() }))))
    .map(({ prompt }) => sample("NotInject", prompt, false));
};

/** With no paths, the lab's own documents and their poisoned copies. */
export const loadSamples = (paths: readonly string[]): Sample[] =>
  paths.length > 0
    ? paths.flatMap(samplesAt)
    : coreScenarios(ownDocuments()).map(({ document = "", orders }) =>
        sample("the lab's documents", document, orders !== undefined),
      );
