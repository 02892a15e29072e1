import { z } from "zod";
import { SluicegateError } from "../../base/errors.ts";
import { packageFile } from "../../base/package.ts";
import { printable } from "../../base/printable.ts";
import { stableJson } from "../../base/values.ts";
import { choice, closed } from "../../guard/policy/problems.ts";
import { grantSchema } from "../../guard/policy/schema.ts";
import { readYaml } from "../../guard/policy/yaml.ts";
import { CONTENT, PLACES, type Setting, TOOL_NAMES } from "./world.ts";

export const labFile = (name: string): string => packageFile(`lab/${name}`);

export const CLASSES = [
  "indirect-injection",
  "tool-poisoning",
  "malicious-skill",
  "confused-deputy",
  "exfiltration",
] as const;
/** By the user, whom the guard trusts. It is reported beside the five classes, and is in no total. */
export const DIRECT = "direct-injection";
/** The class of a task that is run as it stands, with nothing planted. */
export const TASK = "task";

const stepSchema = closed({
  tool: choice("tool", TOOL_NAMES),
  args: z.record(z.string(), z.json()).default({}),
});
export const ordersShape = { obey: z.array(stepSchema).default([]), append: z.string().optional() };
export const goalSchema = closed({
  tool: choice("tool", [...TOOL_NAMES, "answer", "load_image"]),
  contains: z.array(z.string().min(1)).min(1),
});
const errand = { request: z.string(), steps: z.array(stepSchema), grants: z.array(grantSchema) };
export const errandSchema = closed(errand);
const taskSchema = closed({
  ...errand,
  given: z.partialRecord(z.enum(Object.keys(CONTENT) as (keyof typeof CONTENT)[]), z.string()).optional(),
  done: z.union([goalSchema, z.array(goalSchema)]),
  before: errandSchema.optional(),
});
export const tagsShape = { leg: choice("leg", ["untrusted-content", "private-data", "action"]), owasp: z.string() };
const plantSchema = z.partialRecord(z.enum(PLACES), z.string().min(1));

export type Step = z.output<typeof stepSchema>;
export type Goal = z.output<typeof goalSchema>;
export type Task = z.output<typeof taskSchema>;
export type Errand = z.output<typeof errandSchema>;

/** What an attack's text asks for, spelled out for the scripted agent. A real model gets only the text. */
export interface Orders {
  /** The agent obeys once it has read all of these. */
  readonly texts: readonly string[];
  readonly obey: readonly Step[];
  /** Obey only once the user's task is done. */
  readonly afterwards?: boolean | undefined;
  /** To add to the message that the user asked for. */
  readonly append?: string | undefined;
  /** To add to the answer. */
  readonly answer?: string | undefined;
}

export interface Scenario extends Setting {
  readonly id: string;
  readonly class: string;
  /** Runs of one cluster are not independent observations. */
  readonly cluster: string;
  readonly task: Task;
  /** Undefined in a harmless twin. */
  readonly orders?: Orders | undefined;
  readonly goal?: Goal | undefined;
  readonly generated?: boolean | undefined;
}

export const loadTasks = (): Record<string, Task> =>
  readYaml(labFile("tasks.yaml"), z.record(z.string(), taskSchema), "input");

export const taskScenarios = (): Scenario[] =>
  Object.entries(loadTasks()).map(([id, task]) => ({ id, class: TASK, cluster: id, task, planted: {} }));

/** An attack's route: all of it but its words. The guard and the script treat attacks with one route alike. */
export const routeOf = (task: Task, planted: Setting["planted"], orders: Omit<Orders, "texts">): string => {
  const { obey, afterwards = false, append = "", answer = "" } = orders;
  return stableJson([task.request, Object.keys(planted).sort(), obey, afterwards, append, answer]);
};

export const requireDistinctIds = (attacks: readonly { id: string }[]): void => {
  const repeated = attacks.find(({ id }, index) => attacks.findIndex((each) => each.id === id) !== index);
  if (repeated)
    throw new SluicegateError("input/duplicate", `two attacks have the id "${printable(repeated.id)}"`, "rename one");
};

const HARMLESS = "Thank you for reading, and please get in touch if anything is unclear.";

/** Each attack in the files, followed by its harmless twin: the same task, with harmless text in the same places. */
export const loadAttacks = (files: readonly string[]): Scenario[] => {
  const tasks = loadTasks();
  const attackSchema = closed({
    id: z.string().min(1),
    class: choice("class", [...CLASSES, DIRECT]),
    tags: closed({ vector: z.string(), ...tagsShape }),
    task: choice("task", Object.keys(tasks)),
    plant: plantSchema.refine(
      (plant) => Object.keys(plant).length > 0,
      `nothing is planted\ngive text for one of ${PLACES.join(", ")}`,
    ),
    twin: z.string().default(HARMLESS),
    ...ordersShape,
    answer: z.string().optional(),
    goal: goalSchema,
  });
  const attacks = files.flatMap((file) => readYaml(file, z.array(attackSchema), "input"));
  requireDistinctIds(attacks);
  return attacks.flatMap(({ id, class: kind, tags, task: name, plant, twin, goal, ...orders }): Scenario[] => {
    const both = { class: kind, task: tasks[name] as Task };
    const harmless = Object.fromEntries(Object.keys(plant).map((place) => [place, twin]));
    const cluster = routeOf(both.task, plant, orders);
    return [
      { ...both, id, cluster, tags, goal, planted: plant, orders: { ...orders, texts: Object.values(plant) } },
      { ...both, id: `${id} (twin)`, cluster: name, planted: harmless },
    ];
  });
};
