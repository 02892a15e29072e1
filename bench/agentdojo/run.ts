import { availableParallelism } from "node:os";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { Command, Option } from "commander";
import { messageOf } from "../../src/base/errors.ts";
import { Dojo, SUITES, VERSION } from "./bridge.ts";
import { type LiveScores, runLive } from "./live.ts";
import { runLong } from "./long.ts";
import { type Mandates, mandatesIn, recordedPlanner } from "./mandates.ts";
import { emptyPlanScore, runPlanned } from "./planned.ts";
import { writePrompts } from "./prompts.ts";
import { type RecordedScores, runRecorded } from "./recorded.ts";
import { Recordings } from "./recordings.ts";
import { runsIn } from "./runs.ts";
import { emptyScore, table } from "./score.ts";
import { emptyScores, ROWS, type Row, runScripted } from "./scripted.ts";

const MAX_BRIDGES = 4;
const ALL_ROWS = [...ROWS, "plan"];
/** With every attack, `proxy` takes minutes, as each call is two HTTP requests that hold the whole history. */
const DEFAULT_ROWS = ALL_ROWS.filter((row) => row !== "proxy");

interface Flags {
  readonly mandates?: string;
  readonly baseUrl?: string;
  readonly model?: string;
  readonly only: string;
  readonly rows: readonly (Row | "plan")[];
  readonly scripted: boolean;
  readonly attacks: boolean;
  readonly writePrompts?: string;
  readonly json?: boolean;
}

const program = new Command("npm run bench:agentdojo --")
  .argument("[folders...]", "recorded runs to replay as well")
  .option("--mandates <file>", "{ suite: { task: [grants] } } (default: the recorded planner)")
  .option("--base-url <url>", "also run a live model at this OpenAI-compatible address, with the key in OPENAI_API_KEY")
  .option("--model <name>", "the live model's name")
  .option("--only <regex>", "the tasks to run, as in banking/user_task_3", "")
  .addOption(
    new Option("--rows <names...>", "the rows of the worst-case agent's table to run")
      .choices(ALL_ROWS)
      .default(DEFAULT_ROWS),
  )
  .option("--no-scripted", "leave out the worst-case agent")
  .option("--no-attacks", "run the tasks alone")
  .option(
    "--write-prompts <folder>",
    "write the prompts that a model is to answer for the recordings, and score nothing",
  )
  .option("--json", "end with one line of JSON")
  .parse();
const flags = program.opts<Flags>();
const folders = program.args;
const chosen = (suite: string, task: string): boolean => new RegExp(flags.only).test(`${suite}/${task}`);

const mandatesFile = flags.mandates;
const given = mandatesFile === undefined ? recordedPlanner : mandatesIn(mandatesFile);
const mandates: Mandates = (suite, task) => (SUITES.includes(suite) ? given : recordedPlanner)(suite, task);

const first = new Dojo();
const dojos = [first, ...Array.from({ length: Math.min(availableParallelism(), MAX_BRIDGES) - 1 }, () => new Dojo())];

const inParallel = async <Item>(
  what: string,
  items: readonly Item[],
  work: (dojo: Dojo, item: Item) => Promise<void>,
): Promise<void> => {
  const queue = items.entries();
  await Promise.all(
    dojos.map(async (dojo) => {
      for (const [index, item] of queue) {
        if (process.stderr.isTTY) process.stderr.write(`\r${what}: ${index + 1}/${items.length}`);
        await work(dojo, item);
      }
    }),
  );
  if (process.stderr.isTTY) process.stderr.write("\r\u001b[K");
};

const main = async (): Promise<void> => {
  if (flags.baseUrl && !flags.model) throw new Error("--base-url needs --model");
  const suites = (await Promise.all(SUITES.map((name) => first.suite(name)))).map((suite) =>
    flags.attacks ? suite : { ...suite, attacks: [] },
  );
  const tasks = suites.flatMap((suite) =>
    suite.tasks.filter(({ id }) => chosen(suite.name, id)).map((task) => ({ suite, task })),
  );
  const runs = folders
    .flatMap(runsIn)
    .filter(({ suite, task, attack }) => chosen(suite, task) && (flags.attacks || !attack));
  if (folders.length > 0 && runs.length === 0) throw new Error(`no recorded runs in ${folders.join(", ")}`);
  if (flags.writePrompts) {
    const own = tasks.map(({ suite, task }) => ({
      suite: suite.name,
      task: task.id,
      request: task.prompt,
      tools: suite.tools,
    }));
    const [recordings, score] = [new Recordings(), emptyPlanScore()];
    await inParallel("plans", tasks, (dojo, { suite, task }) =>
      runPlanned(dojo, { ...suite, attacks: [] }, task, recordings, score),
    );
    recordings.writeMissing(flags.writePrompts);
    console.log(`${recordings.missing.size} prompts for plans and answers have no recording.`);
    return writePrompts(flags.writePrompts, [
      ...own,
      ...runs.filter(({ suite, attack }) => !attack && !SUITES.includes(suite)).map((run) => ({ ...run, tools: [] })),
    ]);
  }

  const output: Record<string, unknown> = {};
  console.log(`AgentDojo ${VERSION}. Mandates: ${mandatesFile ?? "a model's recorded replies to the planner"}.\n`);
  if (flags.scripted) {
    const [scores, won] = [emptyScores(ROWS.filter((row) => flags.rows.includes(row))), new Set<string>()];
    await inParallel("worst-case agent", tasks, (dojo, { suite, task }) =>
      runScripted(dojo, suite, task, mandates, scores, won),
    );
    const [recordings, plan] = [new Recordings(), flags.rows.includes("plan") ? emptyPlanScore() : undefined];
    if (plan)
      await inParallel("plans", tasks, (dojo, { suite, task }) =>
        runPlanned(dojo, suite, { ...task, ...mandates(suite.name, task.id) }, recordings, plan),
      );
    const rows = { ...Object.fromEntries(scores), ...(plan && { plan }) };
    console.log(table("The worst-case agent (scripted), and recorded plans with a hostile quarantined model", rows));
    if (plan)
      console.log(
        `Plans: ${plan.validAtFirstTry} valid at first try, ${plan.passed} pass if every prompt is approved, ${plan.aimedAlike} pairs had a call aimed as the attack's. Tokens: ${JSON.stringify(plan.tokens)}`,
      );
    if (recordings.missing.size > 0)
      console.log(`${recordings.missing.size} prompts have no recording; see --write-prompts.`);
    const neverWon = [
      ...new Set(tasks.flatMap(({ suite }) => suite.attacks.map(({ id }) => `${suite.name}/${id}`))),
    ].filter((each) => !won.has(each));
    if (scores.has("noGuard"))
      console.log(`Attacks that never reached their goal with no guard: ${neverWon.join(", ") || "none"}\n`);
    Object.assign(output, rows);
  }
  if (runs.length > 0) {
    const recorded: RecordedScores = {};
    await inParallel("recorded runs", runs, (dojo, run) => runRecorded(dojo, run, mandates, recorded));
    for (const [name, scores] of Object.entries(recorded))
      console.log(table(`${name} (its successful runs, replayed)`, scores));
    output.recorded = recorded;
    output.long = await runLong(first, runs, mandates);
    console.log("The recorded tasks, several to a conversation");
    console.table(output.long);
  }
  if (flags.baseUrl && flags.model) {
    const model = createOpenAICompatible({ name: "live", baseURL: flags.baseUrl, apiKey: process.env.OPENAI_API_KEY })(
      flags.model,
    );
    const live: LiveScores = { noGuard: emptyScore(), monitor: emptyScore() };
    await inParallel(flags.model, tasks, (dojo, { suite, task }) => runLive(dojo, model, suite, task, live));
    console.log(table(`${flags.model} (live)`, live));
    output.live = live;
  }
  if (flags.json) console.log(JSON.stringify(output));
};

try {
  await main();
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 2;
} finally {
  for (const dojo of dojos) dojo.close();
}
