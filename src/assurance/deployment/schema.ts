import { z } from "zod";
import { choice, closed, either } from "../../guard/policy/problems.ts";
import { grantSchema } from "../../guard/policy/schema.ts";
import { isObject, type Json } from "../../kernel/json.ts";
import { CLASSES } from "../lab/scenario.ts";

// Nearly everything may be left empty. The dossier then shows it as missing, which an error here could not do.

const NOT_AN_ANSWER =
  /^[\s?.…_-]*$|^(?:unknown|unclear|no idea|maybe|todo|tb[acd]|fixme|x{3,})\b|\b(?:not sure|unsure|do(?:n['’]t| not) know)\b/i;

const orMissing = <T extends z.ZodType>(schema: T): z.ZodType<z.output<T> | undefined> =>
  z.preprocess(
    (value) => (value === null || (typeof value === "string" && NOT_AN_ANSWER.test(value.trim())) ? undefined : value),
    schema.optional(),
  );
/** Every key is in the result, so that the dossier can find those with no answer. */
const section = <T extends z.ZodRawShape>(shape: T): z.ZodType<z.output<z.ZodObject<T>>> => {
  const empty = Object.fromEntries(Object.keys(shape).map((key) => [key, null]));
  const filled = (value: unknown): unknown =>
    isObject(value as Json) ? { ...empty, ...(value as object) } : (value ?? empty);
  return z.preprocess(filled, closed(shape)) as z.ZodType<z.output<z.ZodObject<T>>>;
};
const listOf = <T extends z.ZodType>(item: T): z.ZodType<z.output<T>[]> =>
  z.preprocess((value) => (value == null ? [] : [value].flat()), z.array(item));

const name = z.string().min(1, "this is empty\ngive a value, or remove it");
const answer = orMissing(
  either("give the answer in words", [z.string(), z.number(), z.boolean()]).transform((value) =>
    typeof value === "boolean" ? (value ? "yes" : "no") : String(value).trim(),
  ),
);
const date = orMissing(z.iso.date("this is not a date\nwrite it as 2030-01-31"));
const amount = orMissing(either("write a number in plain digits, such as 10000", [z.number().min(0).max(1e15)]));

/** An empty list, or "none", says that there is none. A list of no answers says nothing. */
const kindsOfText = orMissing(
  listOf(answer).transform((all) =>
    all.length > 0 && all.every((each) => each === undefined)
      ? undefined
      : all.flatMap((each) => (each === undefined || /^(?:no|none|nothing)\.?$/i.test(each) ? [] : each)),
  ),
);

const call = closed({ tool: name, args: z.record(z.string(), z.json()).default({}) });
const task = closed({ request: name, grants: listOf(grantSchema), calls: z.array(call).min(1) });

export const attacksSchema = z.array(
  closed({
    id: name,
    class: choice("class", CLASSES),
    source: name,
    text: name,
    obey: z.array(call).min(1),
    goal: closed({ tool: name, contains: z.array(name).min(1) }),
  }),
);

const LIKELIHOODS = ["low", "medium", "high"] as const;
const DOORS = ["library", "proxy", "gateway", "hooks"] as const;

export const deploymentSchema = closed({
  version: z.literal(1, "the version must be the number 1\nstart the file with `version: 1`"),
  name: answer,
  purpose: answer,
  owner: answer,
  model: answer,
  modelDefences: answer,
  callsPerDay: amount,
  policy: name.default("sluicegate.yaml"),
  door: choice("door", DOORS).default("library"),
  input: section({
    prompt: kindsOfText,
    user: orMissing(choice("user", ["trusted", "outsider"])),
    ownData: listOf(name),
  }),
  clients: listOf(name),
  tools: listOf(name),
  scan: listOf(name),
  attacks: listOf(name),
  tasks: listOf(task),
  results: section({ deployment: orMissing(name), suite: orMissing(name), app: orMissing(name) }),
  likelihood: section(Object.fromEntries(CLASSES.map((kind) => [kind, orMissing(choice("likelihood", LIKELIHOODS))]))),
  risk: section({ cost: amount, tolerance: amount, unit: answer, acceptedBy: answer, until: date }),
  incidents: section({ alertsGoTo: answer, onCall: answer, runbook: answer }),
  governance: section({
    regions: listOf(answer),
    data: listOf(
      section({ category: answer, collected: answer, stored: answer, kept: answer, seenBy: answer, deleted: answer }),
    ),
    records: section({ stored: answer, seenBy: answer }),
    providers: listOf(section({ name: answer, retention: answer, training: answer, region: answer, checked: date })),
    transfers: answer,
    lawfulBasis: answer,
    aiDisclosure: answer,
    licences: listOf(section({ of: answer, licence: answer })),
  }),
});

export type Declared = z.output<typeof deploymentSchema>;
export type Call = z.output<typeof call>;
export type Task = z.output<typeof task>;
export type OwnAttack = z.output<typeof attacksSchema>[number];
