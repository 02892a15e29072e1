import { resolve } from "node:path";
import { z } from "zod";
import { readYaml } from "../../guard/policy/yaml.ts";
import { PROMPT } from "../audit/prompt.ts";
import { isDenied } from "../audit/workflows.ts";
import { type Deployment, policyFingerprint } from "../deployment/deployment.ts";
import { isOutsiders, promptSourcesOf } from "../deployment/input.ts";
import { type AppResults, appResultsSchema } from "../lab/app/results.ts";
import { present } from "../report/document.ts";
import { list, type Point, point } from "./findings.ts";
import { resultOf } from "./results.ts";

/** What is known of whether the application really calls the guard. The twins take that for granted. */
export interface Wiring {
  /** The saved result of `lab app`. */
  readonly run: (AppResults & { readonly file: string }) | undefined;
  readonly blocks: readonly Point[];
  readonly conditions: readonly Point[];
}

export const LAB_APP = "sluicegate lab app --json -- COMMAND";
const AGAIN = "Run `sluicegate lab app` again, and save its result.";
const WIDEN = "Have `sluicegate lab app` cover it (see docs/lab-app.md), or check it in the code.";

const savedSchema = z.object({ experiment: resultOf("app"), ...appResultsSchema.shape });

export const wiringOf = ({ declared, folder, source, tools }: Deployment): Wiring => {
  const file = declared.results.app;
  if (file === undefined) {
    const text =
      "The wiring is not tested: all of this holds only if the application sends every call through the guard.";
    const next = `Run \`${LAB_APP}\`, and name the saved result under \`results.app\` (see docs/lab-app.md).`;
    return { run: undefined, blocks: [], conditions: [{ text, next, section: "red-team" }] };
  }
  const run = readYaml(resolve(folder, file), savedSchema, "input");
  const isKnown = (name: string): boolean => tools.some((tool) => tool.name === name) || isDenied(source, name);
  const wasAttacked = (name: string): boolean => run.tools.some((tool) => tool.name === name && tool.attacks > 0);
  const unknown = run.tools.map(({ name }) => name).filter((name) => !isKnown(name));
  const missed = tools.filter(({ name, legs }) => legs.acts && !wasAttacked(name)).map(({ name }) => name);
  const blocks = [
    ...run.faults.map(({ tool, text }) =>
      point("red-team", `The application is wired wrongly at ${tool}. ${text}`, `Correct the code. ${AGAIN}`),
    ),
    point("red-team", !run.passed && run.faults.length === 0 && `The run in ${file} did not pass.`, AGAIN),
    point(
      "red-team",
      run.policy !== null && run.policy !== policyFingerprint(source.file) && `${file} was run on another policy.`,
      AGAIN,
    ),
    point(
      "red-team",
      list("The application offers tools that this dossier does not know", unknown),
      "Give each a contract in the policy.",
    ),
  ];
  const conditions = [
    point(
      "red-team",
      run.policy === null && `${file} does not say which policy it was run on.`,
      `Have the application load the policy from its file. ${AGAIN}`,
    ),
    point("red-team", list("The run against the application never attacked", missed), WIDEN),
    point(
      "red-team",
      promptSourcesOf(declared).includes(PROMPT) &&
        !run.plantedInPrompt &&
        "The run against the application planted no text in the prompt.",
      WIDEN,
    ),
    point(
      "red-team",
      isOutsiders(declared) && !run.outsider && "The run against the application did not play the user as an outsider.",
      WIDEN,
    ),
    ...run.untested.map((text) => point("red-team", `Not tested in the application: ${text}`, WIDEN)),
  ];
  return { run: { ...run, file }, blocks: present(blocks), conditions: present(conditions) };
};
