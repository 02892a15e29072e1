import { printable } from "../../base/printable.ts";
import { stateFolder } from "../../base/state-folder.ts";
import { setupOf } from "../../doors/hooks/settings/read.ts";
import { type Checkup, checkup, type Finding } from "../../install/checkup.ts";
import { discover } from "../../install/discover.ts";
import { machineAround } from "../project-machine.ts";
import { colour, EXIT, type ExitCode, print, printJson } from "../terminal.ts";

export interface DoctorFlags {
  readonly policy: string;
  readonly json?: boolean;
}

const linesOf = ({ why, fix }: Finding, lead = ""): string[] => [
  `  ${lead}${printable(why)}`,
  colour.dim(`    help: ${printable(fix)}`),
];

const describe = ({ client, status, lastFired, findings, reachesApprove }: Checkup): string[] => {
  const paint = status === "enforcing" ? colour.green : status === "not covered" ? colour.red : colour.yellow;
  return [
    `${colour.bold(client)}: ${paint(status)}${lastFired ? ` (last call ${lastFired.slice(0, 19)}Z)` : ""}`,
    ...findings.flatMap((each) => linesOf(each)),
    ...reachesApprove.flatMap((each) => linesOf(each, "the agent could reach `approve`: ")),
    ...(reachesApprove.length === 0 ? ["  no way was found for the agent to reach `approve`"] : []),
  ];
};

export const doctor = (flags: DoctorFlags): ExitCode => {
  const machine = machineAround(flags.policy);
  const folder = stateFolder();
  const clients = discover(machine).flatMap(({ client }) =>
    client === "unknown" ? [] : [checkup(client, setupOf(client, machine), { machine, stateFolder: folder })],
  );
  if (flags.json) printJson({ project: machine.cwd, stateFolder: folder, clients });
  else if (clients.length > 0) print(clients.map((each) => describe(each).join("\n")).join("\n\n"));
  else print("No client was found, so nothing is guarded.", "  help: name yours in `sluicegate install CLIENT`");
  const isFine = ({ status, reachesApprove }: Checkup): boolean =>
    status === "enforcing" && reachesApprove.length === 0;
  return clients.length > 0 && clients.every(isFine) ? EXIT.fine : EXIT.findings;
};
