import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { SluicegateError } from "../../base/errors.ts";
import { COMMAND } from "../../base/package.ts";
import { printable } from "../../base/printable.ts";
import { stateFolder } from "../../base/state-folder.ts";
import { plural } from "../../base/text.ts";
import { setupOf } from "../../doors/hooks/settings/read.ts";
import { loadPolicy } from "../../guard/policy/policy.ts";
import type { Client } from "../../guard/workspace/client-files.ts";
import { CLIENTS, hasHooks } from "../../guard/workspace/client-files.ts";
import { NEXT_STEPS } from "../../install/checkup.ts";
import { discover } from "../../install/discover.ts";
import { applyEdits, targetOf } from "../../install/edit/apply.ts";
import { type Edit, type Job, type Plan, planInstall, planUninstall } from "../../install/edit/plan.ts";
import { previewOf } from "../../install/edit/preview.ts";
import { machineAround } from "../project-machine.ts";
import { colour, confirm, EXIT, type ExitCode, print, printJson, requireTerminal, warn } from "../terminal.ts";

export interface InstallFlags {
  readonly policy: string;
  readonly yes?: boolean;
  readonly json?: boolean;
}

// The built program, also when this runs from source, since clients start it with plain Node.

const jobFor = (policy: string): Job => {
  const machine = machineAround(policy);
  const program = { node: process.execPath, main: COMMAND };
  return { machine, program, policy: join(machine.cwd, basename(policy)), stateFolder: stateFolder() };
};

const actionOf = ({ before, after }: Edit): string =>
  before === undefined ? "create" : after === undefined ? "remove" : "edit";

const paint = (line: string): string =>
  (line.startsWith("+") ? colour.green : line.startsWith("-") ? colour.red : colour.dim)(
    printable(line.replaceAll("\t", "  ")),
  );

const show = ({ edits, notCovered, problems }: Plan): void => {
  for (const edit of edits) {
    const link = targetOf(edit.file) === edit.file ? "" : `, a link to ${targetOf(edit.file)}`;
    const heading = printable(`${edit.client}: ${actionOf(edit)} ${edit.file}${link}`);
    print(colour.bold(heading), ...previewOf(edit).map(paint), "");
  }
  for (const { client, server, why } of notCovered)
    print(printable(`Not covered: ${client}${server === undefined ? "" : `'s server ${server}`}: ${why}.`));
  for (const { place, cause } of problems)
    warn(`${printable(`${place.file}:${place.line} ${cause}`)}\n  help: it is left as it is; repair it and try again`);
};

const carryOut = async (
  verb: string,
  plan: Plan,
  job: Job,
  flags: InstallFlags,
  next: () => string[],
): Promise<ExitCode> => {
  const { edits, notCovered, problems } = plan;
  if (!flags.json) show(plan);
  const mustAsk = edits.length > 0 && !flags.yes;
  if (mustAsk && !flags.json) requireTerminal(verb, "read the changes above, then pass --yes to make them");
  const done = !mustAsk || (!flags.json && (await confirm(`Change ${plural(edits.length, "file")}?`)));
  if (done) applyEdits(edits, job.stateFolder);
  const steps = done ? next() : [];
  if (flags.json) {
    const changes = edits.map((edit) => ({
      client: edit.client,
      file: edit.file,
      action: actionOf(edit),
      diff: previewOf(edit).join("\n"),
    }));
    printJson({ written: done && edits.length > 0, changes, notCovered, problems, next: steps });
  } else {
    const summary = done && edits.length > 0 ? `Changed ${plural(edits.length, "file")}.` : "Nothing was changed.";
    print(
      summary,
      ...(steps.length > 0 ? ["", "Left for you:"] : []),
      ...steps.map((step) => `  - ${printable(step)}`),
    );
  }
  return problems.length > 0 ? EXIT.failed : done ? EXIT.fine : EXIT.findings;
};

const stepsAfter = ({ edits }: Plan, clients: readonly Client[], { machine }: Job): string[] => {
  const faults = clients.flatMap((client) => setupOf(client, machine).hooksFault ?? []);
  const changed = [...new Set(edits.map(({ client }) => client))];
  const shared = edits.filter(({ client, file }) => hasHooks(client) && !file.endsWith(".local.json"));
  const steps: [boolean, string][] = [
    [shared.length > 0, "keep the hooks out of commits: they hold this machine's paths"],
    [Boolean(machine.env.SLUICEGATE_HOME), "give each client the same SLUICEGATE_HOME as this shell has"],
    [true, "let the agent use a tool, then run `sluicegate doctor`"],
  ];
  return [
    ...faults.map(({ place, cause, fix }) => `${fix}: at ${place.file}:${place.line}, ${cause}`),
    ...changed.map((client) => NEXT_STEPS[client]),
    ...steps.flatMap(([applies, step]) => (applies && changed.length > 0 ? [step] : [])),
  ];
};

export const install = async (named: readonly Client[], flags: InstallFlags): Promise<ExitCode> => {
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
  return carryOut("install", plan, job, flags, () => stepsAfter(plan, clients, job));
};

/** Needs no policy that loads, since a broken one is a reason to uninstall. */
export const uninstall = async (named: readonly Client[], flags: InstallFlags): Promise<ExitCode> => {
  const job = jobFor(flags.policy);
  const plan = planUninstall(named.length > 0 ? [...new Set(named)] : CLIENTS, job);
  return carryOut("uninstall", plan, job, flags, () => [
    ...new Set(plan.edits.map(({ client }) => `restart ${client}`)),
  ]);
};
