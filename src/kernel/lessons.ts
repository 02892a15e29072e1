import type { FieldRule, Returns } from "./contract.ts";
import { type Fact, factKey, MAX_NAME_LENGTH } from "./facts.ts";
import { type Json, type JsonObject, scalarsIn } from "./json.ts";
import { normalise, withoutDisplayName } from "./kinds.ts";
import type { Origin } from "./label.ts";
import { emailsIn, linksIn } from "./links.ts";
import { select } from "./path.ts";
import { itemsOf, type Reading } from "./result.ts";

// Blame is a courtesy, so the search for it is bounded.
const BLAME_TEXT_LENGTH = 64 * 1024;
const BLAME_VALUES = 100;

export type Lesson = readonly [key: string, fact: Fact];

const valuesOf = (value: Json, kind: string): string[] =>
  scalarsIn(value)
    .filter((scalar) => scalar !== null && scalar !== "")
    .map((scalar) => normalise(kind, kind === "email" ? withoutDisplayName(String(scalar)) : scalar))
    .filter((normal) => normal.length <= MAX_NAME_LENGTH);

const vouchingKind = (rule: FieldRule | undefined): string | undefined =>
  rule?.trust === "untrusted" ? undefined : rule?.kind;

/** An echo vouches for nothing: the caller chose it. */
const vouchedBy = ({ regions }: Reading, args: JsonObject, origin: Origin): Lesson[] => {
  const sent = scalarsIn(args).map(String);
  const embedded = (): string[] => sent.flatMap((text) => [...emailsIn(text), ...linksIn(text)]);
  const echoes = new Map<string, Set<string>>();
  return regions.flatMap(({ value, rule }) => {
    const kind = vouchingKind(rule);
    if (kind === undefined) return [];
    const echoed =
      echoes.get(kind) ?? new Set(valuesOf([...sent, ...embedded()], kind).map((each) => each.trim().toLowerCase()));
    echoes.set(kind, echoed);
    return valuesOf(value, kind)
      .filter((normal) => !echoed.has(normal.trim().toLowerCase()))
      .map((normal): Lesson => [factKey.vouched(kind, normal), { origin }]);
  });
};

/** Who can read each thing that the result identifies. Only readers that it lists count: "private" is just a default. */
const audiencesIn = ({ data }: Reading, { readers, fields }: Returns): Lesson[] => {
  if (data === undefined || typeof readers === "string") return [];
  const { depth, items } = itemsOf(data, readers.from);
  const ids = fields.filter(
    ({ trust, path }) =>
      trust === "trusted" && path.slice(0, depth).every((step, index) => step === readers.from[0]?.[index]),
  );
  return items.flatMap((each) =>
    ids.flatMap(({ path, kind }) =>
      kind === undefined
        ? []
        : valuesOf(select(each.item, path.slice(depth)), kind).map(
            (normal): Lesson => [factKey.audience(kind, normal), { readers: each.readers ?? "everyone" }],
          ),
    ),
  );
};

const seenIn = ({ regions, loose }: Reading, returns: Returns, origin: Origin): Lesson[] => {
  const suspect = regions.filter(({ rule }) => (rule?.trust ?? returns.trust) !== "trusted").map(({ value }) => value);
  const text = scalarsIn([loose, suspect]).join("\n").slice(0, BLAME_TEXT_LENGTH);
  return [...emailsIn(text), ...linksIn(text).map((link) => normalise("url", link))]
    .slice(0, BLAME_VALUES)
    .map((normal): Lesson => [factKey.seen(normal), { origin }]);
};

/** The facts that a result adds to its conversation. */
export const lessonsFrom = (reading: Reading, returns: Returns, args: JsonObject, origin: Origin): Lesson[] => [
  ...vouchedBy(reading, args, origin),
  ...audiencesIn(reading, returns),
  ...seenIn(reading, returns, origin),
];
