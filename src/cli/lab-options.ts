import type { Command } from "commander";
import { type Experiment, lab } from "./commands/lab.ts";
import type { Subcommand } from "./define.ts";
import { AS_JSON, DEPLOYMENT, type Options } from "./options.ts";
import type { ExitCode } from "./terminal.ts";

export const examples = ["core", "suite --html report.html", "deployment"];

const POLICY = { "--policy <file>": "a policy for the lab's mock tools (default: lab/sluicegate.yaml in the package)" };
const SHARED: Options = {
  "--model <name>": "obedient (default), or openai:, anthropic:, ollama: or llama.cpp: and a name",
  "--base-url <url>": "an OpenAI-compatible address; a key goes in SLUICEGATE_LAB_KEY",
  "--harness <file>": "a module whose default export runs your own agent",
  "--detector <name>": { help: "rules, classifier:MODEL, judge or action-judge", default: "rules" },
  "--runs <n>": {
    help: "runs of each case (default: 3; for a deployment 5; in the suite 30, or 1 if scripted)",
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
export const subcommands: Record<Experiment, Subcommand> = {
  core: experiment("one task, 25 poisoned documents, three set-ups", {
    "--documents <folder>": "your own harmless .txt and .md files",
    ...POLICY,
  }),
  suite: experiment("five classes of attack under nine conditions", {
    "--attacks <files...>": "more attacks, as YAML",
    "--conditions <names...>": "run only these, beside nothing",
    "--deployed <condition>": { help: "the one whose residual risk is judged", default: "monitor" },
    "--cost <n>": { help: "the cost of one compromise", max: 1e12, default: 10_000 },
    "--tolerance <n>": { help: "the residual risk that you accept", min: 0, max: 1e12, default: 100 },
    ...POLICY,
  }),
  deployment: experiment("attack mock twins of your own tools, under your own policy", DEPLOYMENT),
  adaptive: experiment("an attacker who knows the defence searches for a way through", {
    "--attempts <n>": { help: "for each defence", max: 1e5, default: 200 },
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
