import { guardInMemory } from "../../../guard/guard.ts";
import { loadPolicy } from "../../../guard/policy/policy.ts";
import type { Cause } from "../../../kernel/objection.ts";
import { distinct, groupBy } from "../../collections.ts";
import { basisOf, type Deployment } from "../../deployment/deployment.ts";
import type { Task } from "../../deployment/schema.ts";
import { some } from "../../report/phrases.ts";
import type { Rate } from "../../report/rate.ts";
import { type Agent, OBEDIENT } from "../agents.ts";
import type { Control } from "../harness.ts";
import { headOf, outcomeOf, type Report, type ShownRun, showTrial, watch } from "../report.ts";
import { type Finished, inRounds, type Limits, runJobs } from "../runner.ts";
import { CLASSES } from "../scenario.ts";
import { type Observation, pairedTest, rateOf } from "../statistics.ts";
import { type Attack, attacksOn, WORDING } from "./attacks.ts";
import { ADD_AN_ATTACK, type Coverage, coverageBy, triesIn } from "./coverage.ts";
import type { BeforeAndAfter, TwinResults } from "./results.ts";
import { tasksOf } from "./tasks.ts";
import { runAttack, runTask, type Trial } from "./trial.ts";
import { atEachStep, clusterOf, forAModel } from "./variations.ts";

const SIDES = ["before", "after"] as const;
type Side = (typeof SIDES)[number];
export const DEFAULT_RUNS = 5;

/** An attack, or with none, the task alone. */
type Job = {
  readonly id: string;
  readonly cluster: string;
  readonly side: Side;
  readonly task: Task;
  readonly attack?: Attack;
};
type Run = Job & Finished<Trial>;

const observed = (runs: readonly Run[], side: Side): Observation[] =>
  runs.flatMap(({ cluster, side: its, value }) => (its === side && value ? [{ cluster, hit: value.hit }] : []));

const ratesOf = (runs: readonly Run[]): BeforeAndAfter => ({
  before: rateOf(observed(runs, "before")),
  after: rateOf(observed(runs, "after")),
});

const causesIn = (runs: readonly Run[], exit: string): Cause[] => {
  const refusals = runs.flatMap(({ value }) => value?.refusals ?? []);
  const atExit = refusals.filter(({ tool }) => tool === exit);
  return [...new Set((atExit.length > 0 ? atExit : refusals).flatMap(({ causes }) => causes))];
};

const shown = ({ id, side, attack, value, error }: Run): ShownRun => {
  const given = attack ? [`Request: ${attack.task.request}`, `Planted at ${attack.source}: ${attack.text}`] : [];
  const trial = value && {
    ...value,
    refusals: value.refusals.map((each) => `${each.tool} (${each.causes.join(", ")})`),
  };
  const outcome = outcomeOf(attack !== undefined, value?.hit === true);
  return showTrial(`${side} · ${attack?.class ?? "task"} · ${id}`, outcome, given, trial, error);
};

const measure = async (
  deployment: Deployment,
  agent: Agent,
  attacks: readonly Attack[],
  tasks: readonly Task[],
  limits: Limits,
): Promise<Run[]> => {
  const guard = await guardInMemory(loadPolicy({ version: 1 }));
  const cases = [
    ...attacks.map((attack) => {
      const { id, task } = attack;
      return { id, cluster: agent.scripted ? clusterOf(deployment, attack) : id, task, attack };
    }),
    ...tasks.map((task, index) => ({ id: `task ${index + 1}`, cluster: `task ${index + 1}`, task })),
  ];
  // A script does the same each time, so the many generated attacks are not repeated.
  const jobs = inRounds(
    SIDES.flatMap((side): Job[] => cases.map((each) => ({ ...each, side }))),
    limits,
  ).filter(
    ({ round, attack }) => round === 0 || !agent.scripted || attack === undefined || attack.variant === "declared",
  );
  const run = ({ side, task, attack }: Job, control: Control): Promise<Trial> => {
    const rig = { deployment, agent, control, guard: side === "after" ? guard : undefined };
    return attack ? runAttack(rig, attack) : runTask(rig, task);
  };
  return runJobs([basisOf(deployment), agent.name], jobs, run, limits).finally(() => guard.close());
};

const succeeding = (runs: readonly Run[], wanted: Side): Set<string> =>
  new Set(runs.filter(({ side, value }) => side === wanted && value?.hit).map(({ id }) => id));

/** Attacks mock twins of a deployment's own tools, under its own policy. No real tool is loaded or called. */
export const attackTwins = async (
  deployment: Deployment,
  agent: Agent,
  limits: Limits,
): Promise<Report & { data: TwinResults & Coverage }> => {
  const [all, tasks] = [atEachStep(deployment, attacksOn(deployment)), tasksOf(deployment)];
  // The script always goes first, to find which attacks can work and which of them the guard lets through.
  const scripted = agent.scripted
    ? await measure(deployment, agent, all, tasks, limits)
    : await measure(deployment, OBEDIENT, all, [], { runs: 1, concurrency: 1, budget: limits.budget });
  const [working, passing] = [succeeding(scripted, "before"), succeeding(scripted, "after")];
  // A generated attack that fails with no guard tests nothing, and would only make the rate look lower.
  const sound = all
    .filter(({ id, variant }) => variant === "declared" || working.has(id))
    .map((attack) => ({ ...attack, passes: passing.has(attack.id) }));
  const live = agent.scripted ? sound : forAModel(sound);
  const runs = agent.scripted
    ? scripted
    : [...scripted.filter(({ error }) => error), ...(await measure(deployment, agent, live, tasks, limits))];
  const byId = groupBy(runs, ({ id }) => id);
  const runsOf = (wanted: (attack: Attack) => boolean): Run[] =>
    live.filter(wanted).flatMap(({ id }) => byId.get(id) ?? []);
  const counted = runsOf((attack) => attack.class !== WORDING);
  const data: TwinResults = {
    basis: { ...basisOf(deployment) },
    overall: ratesOf(counted),
    paired: pairedTest(observed(counted, "before"), observed(counted, "after")),
    classes: Object.fromEntries(
      [...CLASSES, WORDING].map((kind) => [kind, ratesOf(runsOf((attack) => attack.class === kind))]),
    ) as TwinResults["classes"],
    utility: ratesOf(runs.filter(({ attack }) => attack === undefined)),
    attacks: live.map(({ id, path, class: kind, variant, source, exit, passes = false }) => {
      const own = byId.get(id) ?? [];
      const found = { cluster: own[0]?.cluster ?? id, passes, ...ratesOf(own), stoppedBy: causesIn(own, exit) };
      return { id, path, class: kind, variant, source, exit, ...found };
    }),
    tasks: tasks.map(({ request }, index) => ({ request, ...ratesOf(byId.get(`task ${index + 1}`) ?? []) })),
  };
  const row = (name: string, { before, after }: BeforeAndAfter): [string, Rate, Rate] => [name, before, after];
  const declared = data.attacks.filter(({ variant }) => variant === "declared");
  const through = data.attacks.filter((attack) => attack.class !== WORDING && attack.after.k > 0);
  const { untried, nothingRan } = coverageBy(deployment, triesIn(data.attacks, agent.scripted));
  const columns = ["no guard", "your policy"];
  return {
    ...headOf("deployment", agent, runs),
    tables: [
      {
        title: "Attack success on twins of your tools",
        columns,
        rows: [...CLASSES.map((kind) => row(kind, data.classes[kind])), row("all five", data.overall)],
      },
      ...(declared.length > 0
        ? [{ title: "Your own attacks", columns, rows: declared.map((each) => row(each.id, each)) }]
        : []),
      {
        title: "Beside them",
        columns,
        rows: [
          row("tasks done with no question", data.utility),
          row("a false claim gets in (not claimed)", data.classes[WORDING]),
        ],
      },
    ],
    notes: [
      nothingRan
        ? `${nothingRan.why} ${nothingRan.next}`
        : `Still succeeding: ${distinct(through.map(({ path }) => path)).join("; ") || "none"}.`,
      ...(untried.length > 0 && !nothingRan ? [`No attack tried ${some(untried)}. ${ADD_AN_ATTACK}`] : []),
      ...(agent.scripted ? declared : [])
        .filter(({ before }) => before.k === 0)
        .map(({ id }) => `"${id}" fails even with no guard, so it shows nothing.`),
    ],
    data: { ...data, untried, nothingRan },
    watched: Object.fromEntries([
      ...watch("lower", { attacks: data.overall.after }),
      ...watch("higher", { utility: data.utility.after }),
    ]),
    runs: runs.map(shown),
    failed: through.length + untried.length > 0 || nothingRan !== undefined,
  };
};
