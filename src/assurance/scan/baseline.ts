import { dirname, relative, resolve, sep } from "node:path";
import { z } from "zod";
import { writeAtomically } from "../../base/files.ts";
import { printableJson } from "../../base/printable.ts";
import { closed } from "../../guard/policy/problems.ts";
import { readYaml } from "../../guard/policy/yaml.ts";
import type { Finding, Item } from "./item.ts";

const entrySchema = closed({
  path: z.string(),
  place: z.string(),
  rule: z.string(),
  severity: z.string(),
  evidence: z.string(),
});
const baselineSchema = closed({ version: z.literal(1), accepted: z.array(entrySchema) });
type Entry = z.output<typeof entrySchema>;

/** The line is left out, so that an edit elsewhere in the file does not undo an acceptance. */
const entryOf = ({ path, place = "", rule, severity, evidence }: Finding, file: string): Entry => ({
  path: relative(dirname(resolve(file)), resolve(path))
    .split(sep)
    .join("/"),
  place,
  rule,
  severity,
  evidence,
});

const keyOf = ({ path, place, rule, severity, evidence }: Entry): string =>
  JSON.stringify([path, place, rule, severity, evidence]);

export const writeBaseline = (file: string, items: readonly Item[]): void => {
  const accepted = items.flatMap(({ findings }) => findings.map((each) => entryOf(each, file)));
  writeAtomically(file, `${printableJson({ version: 1, accepted }, 2)}\n`);
};

/** Each entry accepts one finding. Nothing accepts an item that was not scanned. */
export const withoutAccepted = (file: string, items: readonly Item[]): Item[] => {
  const left = new Map<string, number>();
  for (const key of readYaml(file, baselineSchema, "input").accepted.map(keyOf))
    left.set(key, (left.get(key) ?? 0) + 1);
  const isNew = (finding: Finding): boolean => {
    const key = keyOf(entryOf(finding, file));
    const count = left.get(key) ?? 0;
    left.set(key, count - 1);
    return count <= 0;
  };
  return items.map((item) => ({ ...item, findings: item.findings.filter(isNew) }));
};
