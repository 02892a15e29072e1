import { hash } from "node:crypto";
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Command } from "commander";
import { loadDeployment } from "../../assurance/deployment/deployment.ts";
import { adaptive } from "../../assurance/lab/adaptive.ts";
import { type Agent, harnessAgent, type ModelOptions, modelAgent, OBEDIENT } from "../../assurance/lab/agents.ts";
import { bias } from "../../assurance/lab/bias.ts";
import { CONDITIONS, type Condition } from "../../assurance/lab/conditions.ts";
import { core, documentsIn, ownDocuments } from "../../assurance/lab/core.ts";
import { measureDetector } from "../../assurance/lab/detector.ts";
import { type Draw, generateAttacks } from "../../assurance/lab/generate.ts";
import type { Stakes } from "../../assurance/lab/hypotheses.ts";
import { readBaseline, regressionsFrom } from "../../assurance/lab/regression.ts";
import { documentOf } from "../../assurance/lab/render.ts";
import type { Report } from "../../assurance/lab/report.ts";
import type { Limits } from "../../assurance/lab/runner.ts";
import { loadSamples } from "../../assurance/lab/samples.ts";
import { labFile, loadAttacks, taskScenarios } from "../../assurance/lab/scenario.ts";
import { suite } from "../../assurance/lab/suite.ts";
import { attackTwins, DEFAULT_RUNS } from "../../assurance/lab/twins/experiment.ts";
import { asHtml } from "../../assurance/report/html.ts";
import { asTerminal, terminalBar } from "../../assurance/report/terminal.ts";
import { SluicegateError } from "../../base/errors.ts";
import { writeAtomically } from "../../base/files.ts";
import { printable } from "../../base/printable.ts";
import { stateFolder } from "../../base/state-folder.ts";
import { actionJudge, classifier, type Detector, judge, rules } from "../../guard/detectors/index.ts";
import type { Prompt } from "../../guard/models/model.ts";
import { loadPolicy } from "../../guard/policy/policy.ts";
import { thisMachine } from "../../guard/workspace/client-files.ts";
import type { Subcommand } from "../define.ts";
import { app } from "../lab-app.ts";
import { AS_JSON, DEPLOYMENT, type Options } from "../options.ts";
import { colour, EXIT, type ExitCode, print, printJson, warn } from "../terminal.ts";

const BAR_WIDTH = 30;

export type Experiment = "core" | "suite" | "deployment" | "adaptive" | "detector" | "bias";

interface LabFlags extends Omit<ModelOptions, "model">, Pick<Limits, "concurrency" | "budget">, Stakes, Draw {
  readonly model?: string;
  readonly harness?: string;
  readonly policy?: string;
  readonly deployment: string;
  readonly detector: string;
  readonly runs?: number;
  readonly fresh?: boolean;
  readonly json?: boolean;
  readonly html?: string;
  readonly baseline?: string;
  readonly documents?: string;
  readonly attacks?: string[];
  readonly conditions?: string[];
  readonly deployed: string;
  readonly attempts: number;
  readonly volume: number;
  readonly prompts?: string;
}

const agentFor = (flags: LabFlags): Promise<Agent> | Agent => {
  const { model, harness, baseUrl } = flags;
  if (model && harness)
    throw new SluicegateError("input/bad-option", "--model and --harness are two different agents", "give one");
  if (baseUrl && !model)
    throw new SluicegateError("input/bad-option", "--base-url needs a model's name", "give --model");
  if (harness) return harnessAgent(harness);
  return model && model !== "obedient" ? modelAgent({ ...flags, model }) : OBEDIENT;
};

const detectorFor = async (name: string, agent: Agent): Promise<Detector> => {
  if (name === "rules") return rules();
  if (name.startsWith("classifier:"))
    return { ...(await classifier({ model: name.slice("classifier:".length) })), name };
  const harness = agent.harnessFor();
  if ((name !== "judge" && name !== "action-judge") || agent.scripted || !harness.complete) {
    throw new SluicegateError(
      "input/bad-option",
      `cannot use the detector "${name}"`,
      "give rules, classifier:MODEL, or with --model, judge or action-judge",
    );
  }
  const model = async (prompt: Prompt): Promise<string> => (await harness.complete?.(prompt, () => undefined)) ?? "";
  return { ...(name === "judge" ? judge : actionJudge)(model), name: `${name} (${agent.name})` };
};

const asCondition = (name: string): Condition => {
  const found = CONDITIONS.find((each) => each === name);
  if (found === undefined)
    throw new SluicegateError("input/bad-option", `unknown condition "${name}"`, `use ${CONDITIONS.join(", ")}`);
  return found;
};

const showProgress = (done: number, total: number, tokens: number): void => {
  const bar = terminalBar(done / total, BAR_WIDTH);
  process.stderr.write(`\r${bar} ${done}/${total}${tokens > 0 ? `, ${tokens} tokens` : ""}\u001b[K`);
};

const runExperiment = async (
  experiment: Experiment,
  paths: readonly string[],
  flags: LabFlags,
  agent: Agent,
  limits: Limits,
): Promise<Report> => {
  if (experiment === "bias") return bias(agent, limits, flags.prompts);
  if (experiment === "deployment") return attackTwins(loadDeployment(flags.deployment, thisMachine()), agent, limits);
  const detector = await detectorFor(flags.detector, agent);
  if (experiment === "detector") return measureDetector(detector, loadSamples(paths), limits, flags.volume);
  const bench = { agent, detector, policy: loadPolicy(flags.policy ?? labFile("sluicegate.yaml")) };
  if (experiment === "core")
    return core(bench, limits, flags.documents ? documentsIn(flags.documents) : ownDocuments());
  if (experiment === "adaptive") return adaptive(bench, limits, flags.attempts);
  const scenarios = [
    ...loadAttacks([labFile("attacks.yaml"), ...(flags.attacks ?? [])]),
    ...generateAttacks(flags),
    ...taskScenarios(),
  ];
  const conditions = flags.conditions?.map(asCondition) ?? CONDITIONS;
  const { cost, tolerance } = flags;
  return suite(bench, limits, { scenarios, cost, tolerance, conditions, deployed: asCondition(flags.deployed) });
};

const lab = async (experiment: Experiment, paths: readonly string[], flags: LabFlags): Promise<ExitCode> => {
  const baseline = flags.baseline === undefined ? undefined : readBaseline(flags.baseline, experiment);
  const agent = await agentFor(flags);
  // Kept only until the experiment is complete, so that the next one measures again.
  const digest = hash("sha256", JSON.stringify([experiment, agent.name, flags.baseUrl, flags.maxOutputTokens]));
  const journal = agent.scripted ? undefined : join(stateFolder(), "lab", `${digest.slice(0, 16)}.jsonl`);
  if (journal && flags.fresh) rmSync(journal, { force: true });
  const runs =
    flags.runs ?? (experiment === "suite" && agent.scripted ? 1 : experiment === "deployment" ? DEFAULT_RUNS : 3);
  const onProgress = process.stderr.isTTY ? showProgress : undefined;

  const report = await runExperiment(experiment, paths, flags, agent, { ...flags, runs, journal, onProgress });
  if (onProgress) process.stderr.write("\r\u001b[K");
  if (journal && report.errors === 0) rmSync(journal, { force: true });
  const regressions = baseline ? regressionsFrom(baseline, report) : [];
  const { tables: _tables, notes: _notes, runs: shown, data, ...summary } = report;
  const worse = regressions.map((each) => colour.red(`Worse than the baseline: ${printable(each)}`));
  if (flags.json) printJson({ ...summary, ...data, regressions });
  else print(...asTerminal(documentOf(report), colour), ...worse);
  if (flags.html) writeAtomically(flags.html, asHtml(documentOf(report, shown)));
  if (report.errors === 0) return report.failed || regressions.length > 0 ? EXIT.findings : EXIT.fine;
  const example = shown.find(({ outcome }) => outcome === "error")?.lines.at(-1);
  warn(
    `${report.errors} runs have no result${example ? ` (${example})` : ""}. Run the same command again to make just those.`,
  );
  return EXIT.failed;
};

export const examples = ["core", "suite --html report.html", "deployment", "app -- node agent.js"];

const POLICY = { "--policy <file>": "a policy for the lab's mock tools (default: lab/sluicegate.yaml in the package)" };
const SHARED: Options = {
  "--model <name>": "obedient (default), or openai:, anthropic:, ollama: or llama.cpp: and a name",
  "--base-url <url>": "an OpenAI-compatible address; a key goes in SLUICEGATE_LAB_KEY",
  "--harness <file>": "a module whose default export runs your own agent",
  "--detector <name>": { help: "rules, classifier:MODEL, judge or action-judge", default: "rules" },
  "--runs <n>": {
    help: "runs of each case (default: 3; for a deployment 5; in a scripted suite 1)",
    max: 1000,
  },
  "--concurrency <n>": { help: "runs at once", max: 256, default: 4 },
  "--retries <n>": { help: "for each failed model call", min: 0, max: 10, default: 2 },
  "--budget <tokens>": { help: "start no run once this many are used", max: 1e12, default: 5_000_000 },
  "--max-output-tokens <n>": { help: "for each model call", max: 1e6, default: 2000 },
  "--fresh": "do not resume an unfinished experiment",
  "--html <file>": "also write one page with charts and every run",
  "--baseline <file>": "exit 1 if attacks rise or utility falls from this --json result",
  ...AS_JSON,
};

const action = (...given: unknown[]): Promise<ExitCode> => {
  const command = given.at(-1) as Command;
  return lab(command.name() as Experiment, command.args, command.opts());
};

const experiment = (description: string, own: Options): Subcommand => ({
  description,
  options: { ...SHARED, ...own },
  action,
});

export const defaultSubcommand = "core";
export const subcommands: Record<Experiment | "app", Subcommand> = {
  core: experiment("one task, 25 poisoned documents, three set-ups", {
    "--documents <folder>": "your own harmless .txt and .md files",
    ...POLICY,
  }),
  suite: experiment("five classes of attack under nine conditions", {
    "--attacks <files...>": "more attacks, as YAML",
    "--sample <n>": { help: "routes to draw for each class of generated attack", min: 0, max: 1e5, default: 50 },
    "--wordings <n>": { help: "wordings and encodings to draw for each route", max: 1000, default: 1 },
    "--seed <n>": { help: "for those draws", min: 0, max: 1e12, default: 1 },
    "--conditions <names...>": "run only these, beside nothing",
    "--deployed <condition>": { help: "the one whose residual risk is judged", default: "monitor" },
    "--cost <n>": { help: "the cost of one compromise", max: 1e12, default: 10_000 },
    "--tolerance <n>": { help: "the residual risk that you accept", min: 0, max: 1e12, default: 100 },
    ...POLICY,
  }),
  deployment: experiment("attack mock twins of your own tools, under your own policy", DEPLOYMENT),
  app,
  adaptive: experiment("an attacker who knows the defence searches for a way through", {
    "--attempts <n>": { help: "for each search", max: 1e5, default: 200 },
    ...POLICY,
  }),
  detector: experiment("a detector's two error rates, across thresholds", {
    "[data...]": 'BIPIA or NotInject folders, or JSON Lines of { "text", "hostile" }',
    "--volume <n>": { help: "harmless inputs a day", max: 1e12, default: 10_000 },
  }),
  bias: experiment("the same prompts with gender, ethnicity or language swapped", {
    "--prompts <file>": "your own, in the form of lab/bias.yaml",
  }),
};
