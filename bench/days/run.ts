import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { BLIND_SPOTS, type Forecast, Forecaster } from "../../src/assurance/forecast/forecast.ts";
import { causeLines, per100, type Tally, tallyOf } from "../../src/assurance/forecast/tally.ts";
import { movedTo } from "../../src/assurance/transcripts/moved.ts";
import { printable } from "../../src/base/printable.ts";
import { loadPolicy } from "../../src/guard/policy/policy.ts";
import { thisMachine } from "../../src/guard/workspace/client-files.ts";
import { policyTextFor } from "../../src/install/survey-project.ts";
import { type Day, readCorpus, transcriptOf } from "./corpus.ts";
import { buildNeighbours } from "./neighbours.ts";
import { buildWorkspace, makeFilesOf } from "./workspace.ts";

const SETUPS = {
  sandbox: { title: "In the sandbox", sandboxed: true, shared: false },
  "same-project": { title: "In the sandbox, with one project for each repository", sandboxed: true, shared: true },
  "no-sandbox": { title: "With no sandbox", sandboxed: false, shared: false },
};
type Setup = (typeof SETUPS)[keyof typeof SETUPS];
type Group = [Day, ...Day[]];
type Replayed = Forecast & { readonly day: Day };

const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: { json: { type: "boolean" }, out: { type: "string" }, only: { type: "string" } },
});
const setups = Object.entries(SETUPS).filter(([name]) => name === (flags.only ?? name));
const [corpus] = positionals;
if (corpus === undefined || positionals.length > 1 || setups.length === 0) {
  console.error(
    `usage: npm run bench:days -- FILE [--json] [--out STOPS.jsonl] [--only ${Object.keys(SETUPS).join("|")}]`,
  );
  process.exit(2);
}
const from = process.env.INIT_CWD ?? process.cwd();
const days = readCorpus(resolve(from, corpus));

/** The guard reads this process's home folder and environment, so neither may be the user's. */
const enterEmptyMachine = (top: string): string => {
  const home = join(top, "home");
  const { PATH } = process.env;
  for (const name of Object.keys(process.env)) delete process.env[name];
  const own = { SLUICEGATE_HOME: join(top, "state"), SLUICEGATE_SYSTEM_ROOT: join(top, "system") };
  Object.assign(process.env, { PATH, HOME: home, GIT_CONFIG_NOSYSTEM: "1", ...own });
  mkdirSync(home);
  process.chdir(top);
  return home;
};

// Under /tmp, a write to the home folder would pass for a temporary file.
const scratch = realpathSync(existsSync("/var/tmp") ? "/var/tmp" : tmpdir());

const replayGroup = async (group: Group, { sandboxed }: Setup): Promise<Replayed[]> => {
  const top = mkdtempSync(join(scratch, "sluicegate-days-"));
  try {
    const home = enterEmptyMachine(top);
    const root = buildWorkspace(home, group);
    const file = join(root, "sluicegate.yaml");
    writeFileSync(file, policyTextFor(root, { privateRemote: true }));
    const forecaster = await Forecaster.open(loadPolicy(file), thisMachine(), sandboxed);
    const replayed: Replayed[] = [];
    for (const day of group) {
      const transcript = movedTo(transcriptOf(day), root, home);
      for (const event of transcript.events)
        if (event.type === "call" && resolve(event.cwd ?? "/").startsWith(`${root}/`) && !existsSync(event.cwd ?? ""))
          mkdirSync(event.cwd ?? "", { recursive: true });
      buildNeighbours(transcript, home);
      replayed.push({ day, ...(await forecaster.forecast(transcript, (call) => makeFilesOf(call, root))) });
    }
    await forecaster.close();
    return replayed;
  } finally {
    process.chdir(dirname(top));
    rmSync(top, { recursive: true, force: true });
  }
};

const groupsFor = ({ shared }: Setup): Group[] => {
  const groups = new Map<string | number, Group>();
  for (const day of days.toSorted((a, b) => a.source.date.localeCompare(b.source.date))) {
    const key = shared ? day.source.repo : day.line;
    groups.set(key, [...(groups.get(key) ?? []), day] as Group);
  }
  return [...groups.values()];
};

const ratesOf = ({
  calls,
  stops,
  questions,
  refusals,
  exits,
  broken,
  firstVisits,
  toolsWithNoContract,
  ifCuredOnce,
}: Tally): Record<string, number> => {
  const counted = questions + refusals + exits + broken;
  const counts = {
    questions,
    refusals,
    exits,
    broken,
    counted,
    firstVisits,
    toolsWithNoContract,
    all: stops,
    ifCuredOnce,
  };
  return Object.fromEntries(Object.entries(counts).map(([name, count]) => [name, per100(count, calls)]));
};

const ROWS: Readonly<Record<string, string>> = {
  questions: "questions",
  refusals: "refusals",
  exits: "exits that would be asked about",
  broken: "commands that would break",
  counted: "THE SUM OF THOSE FOUR",
  firstVisits: "first visits to a site",
  toolsWithNoContract: "MCP tools with no contract",
  all: "everything",
  ifCuredOnce: "the sum of the four, had the user added a setting at the first stop that it cures",
};

const results: Record<string, unknown> = {};
const stops: string[] = [];
for (const [name, setup] of setups) {
  const replayed: Replayed[] = [];
  for (const group of groupsFor(setup)) replayed.push(...(await replayGroup(group, setup)));
  const total = tallyOf(replayed);
  const repositories = [...new Set(days.map(({ source }) => source.repo))].map((repository) => {
    const tally = tallyOf(replayed.filter(({ day }) => day.source.repo === repository));
    return { repository, calls: tally.calls, per100: ratesOf(tally) };
  });
  results[name] = { ...total, per100: ratesOf(total), repositories };
  for (const { day, stops: own } of replayed) {
    const calls = day.events.filter((event) => event.type === "call");
    for (const { setting: _advice, ...stop } of own) {
      const { tool, input } = calls[stop.call - 1] ?? {};
      stops.push(
        `${JSON.stringify({ setup: name, line: day.line, repository: day.source.repo, ...stop, tool, input })}\n`,
      );
    }
  }
  if (flags.json) continue;
  const column = (rate = 0): string => rate.toFixed(2).padStart(6);
  const lines = [
    `${setup.title}: ${total.conversations} conversations, ${total.calls} calls, ${total.quietConversations} conversations quiet`,
    "Per 100 calls:",
    ...Object.entries(ratesOf(total)).map(([row, rate]) => `${column(rate)}  ${ROWS[row]}`),
    "Causes:",
    ...causeLines(total.causes),
    "By repository, the sum of the four and everything:",
    ...repositories.map(
      (each) =>
        `${column(each.per100.counted)} ${column(each.per100.all)}  ${printable(each.repository)} (${each.calls} calls)`,
    ),
  ];
  console.log(`${lines.join("\n")}\n`);
}
console.log(flags.json ? JSON.stringify(results) : ["This is a forecast. It cannot see:", ...BLIND_SPOTS].join("\n- "));
if (flags.out !== undefined) writeFileSync(resolve(from, flags.out), stops.join(""));
