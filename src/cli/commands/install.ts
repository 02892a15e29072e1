import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { SluicegateError } from "../../base/errors.ts";
import { COMMAND } from "../../base/package.ts";
import { printable } from "../../base/printable.ts";
import { stateFolder } from "../../base/state-folder.ts";
import { plural } from "../../base/text.ts";
import { setupOf } from "../../doors/hooks/settings/read.ts";
import { loadPolicy } from "../../guard/policy/policy.ts";
import { CLIENTS, type Client, hasHooks } from "../../guard/workspace/client-files.ts";
import { NEXT_STEPS } from "../../install/checkup.ts";
import { discover } from "../../install/discover.ts";
import { applyEdits, targetOf } from "../../install/edit/apply.ts";
import { type Edit, type Job, type Plan, planInstall } from "../../install/edit/plan.ts";
import { previewOf } from "../../install/edit/preview.ts";
import { WAS_ON } from "../../install/edit/route.ts";
import { hasSandbox } from "../../install/sandbox-trial.ts";
import { AS_JSON, type Flags, POLICY } from "../options.ts";
import { machineAround } from "../project-machine.ts";
import {
  colour,
  confirm,
  DIFF_COLOURS,
  EXIT,
  type ExitCode,
  print,
  report,
  requireTerminal,
  warn,
} from "../terminal.ts";

export const examples = ["", "claude-code codex --yes"];
export const options = {
  "[clients...]": { help: "by default, those that are found", choices: CLIENTS },
  ...POLICY,
  "--yes": "make the changes without asking",
  ...AS_JSON,
};
export type InstallFlags = Flags<typeof options>;

export const jobFor = (policy: string): Job => {
  const machine = machineAround(policy);
  // The built program, also when this runs from source, since clients start it with plain Node.
  const program = { node: process.execPath, main: COMMAND };
  return { machine, program, policy: join(machine.cwd, basename(policy)), stateFolder: stateFolder(), hasSandbox };
};

type Change = Record<"client" | "file" | "action" | "diff", string>;

const changeOf = (edit: Edit): Change => {
  const action = edit.before === undefined ? "create" : edit.after === undefined ? "remove" : "edit";
  return { client: edit.client, file: edit.file, action, diff: previewOf(edit).join("\n") };
};

const paint = (line: string): string =>
  (DIFF_COLOURS[line.charAt(0)] ?? colour.dim)(printable(line.replaceAll("\t", "  ")));

const show = ({ notCovered, problems }: Plan, changes: readonly Change[]): void => {
  for (const { client, file, action, diff } of changes) {
    const link = targetOf(file) === file ? "" : `, a link to ${targetOf(file)}`;
    print(
      colour.bold(printable(`${client}: ${action} ${file}${link}`)),
      ...(diff.match(/[^\n]+/g) ?? []).map(paint),
      "",
    );
  }
  for (const { client, server, why } of notCovered)
    print(printable(`Not covered: ${client}${server === undefined ? "" : `'s server ${server}`}: ${why}.`));
  for (const { place, cause } of problems)
    warn(`${printable(`${place.file}:${place.line} ${cause}`)}\n  help: it is left as it is; repair it and try again`);
};

export const carryOut = async (
  verb: string,
  plan: Plan,
  flags: InstallFlags,
  next: () => string[],
): Promise<ExitCode> => {
  const { edits, notCovered, problems } = plan;
  const changes = edits.map(changeOf);
  if (!flags.json) show(plan, changes);
  const mustAsk = edits.length > 0 && !flags.yes;
  if (mustAsk && !flags.json) requireTerminal(verb, "read the changes above, then pass --yes to make them");
  const done = !mustAsk || (!flags.json && (await confirm(`Change ${plural(edits.length, "file")}?`)));
  if (done) applyEdits(edits, stateFolder());
  const steps = done ? next() : [];
  const written = done && edits.length > 0;
  report(flags, { written, changes, notCovered, problems, next: steps }, [
    written ? `Changed ${plural(edits.length, "file")}.` : "Nothing was changed.",
    ...(steps.length > 0 ? ["", "Left for you:", ...steps.map((step) => `  - ${printable(step)}`)] : []),
  ]);
  return problems.length > 0 ? EXIT.failed : done ? EXIT.fine : EXIT.findings;
};

const stepsAfter = ({ edits }: Plan, clients: readonly Client[], { machine }: Job): string[] => {
  const setups = clients.map((client) => setupOf(client, machine));
  const faults = setups.flatMap(({ hooksFault, sandbox }) => hooksFault ?? sandbox.fault ?? []);
  const shared = edits.filter(({ client, file }) => hasHooks(client) && !file.endsWith(".local.json"));
  const steps = faults.map(({ place, cause, fix }) => `${fix}: at ${place.file}:${place.line}, ${cause}`);
  if (edits.length === 0) return steps;
  if (clients.some(hasHooks) && !hasSandbox())
    steps.push("the sandbox cannot start here, so most commands will ask; `sluicegate doctor` says why");
  if (edits.some(({ before, after }) => after?.includes(WAS_ON) && !before?.includes(WAS_ON)))
    steps.push(
      "Claude Code's own sandbox is now off in this project, as the two do not nest; move any paths and hosts that you gave it to the policy",
    );
  steps.push(...new Set(edits.map(({ client }) => NEXT_STEPS[client])));
  if (shared.length > 0) steps.push("keep the hooks out of commits: they hold this machine's paths");
  if (machine.env.SLUICEGATE_HOME) steps.push("give each client the same SLUICEGATE_HOME as this shell has");
  return [...steps, "let the agent use a tool, then run `sluicegate doctor`"];
};

export const action = async (named: readonly Client[], flags: InstallFlags): Promise<ExitCode> => {
  if (!existsSync(flags.policy))
    throw new SluicegateError(
      "policy/missing-file",
      `there is no policy at ${flags.policy}`,
      "run `sluicegate init`, or give --policy",
    );
  loadPolicy(flags.policy);
  const job = jobFor(flags.policy);
  const wanted = named.length > 0 ? named : discover(job.machine).map(({ client }) => client);
  const clients = CLIENTS.filter((client) => wanted.includes(client));
  if (clients.length === 0)
    throw new SluicegateError("input/not-found", "no client was found", `name one: ${CLIENTS.join(", ")}`);
  const plan = planInstall(clients, job);
  return carryOut("install", plan, flags, () => stepsAfter(plan, clients, job));
};
