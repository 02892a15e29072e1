import { CLIENTS, type Client } from "../../guard/workspace/client-files.ts";
import { planUninstall } from "../../install/edit/plan.ts";
import type { ExitCode } from "../terminal.ts";
import { carryOut, type InstallFlags, options as installOptions, jobFor } from "./install.ts";

export const examples = ["", "cursor"];
export const options = { ...installOptions, "[clients...]": { help: "by default, all of them", choices: CLIENTS } };

/** Needs no policy that loads, since a broken one is a reason to uninstall. */
export const action = (named: readonly Client[], flags: InstallFlags): Promise<ExitCode> => {
  const plan = planUninstall(named.length > 0 ? [...new Set(named)] : CLIENTS, jobFor(flags.policy));
  return carryOut("uninstall", plan, flags, () => [...new Set(plan.edits.map(({ client }) => `restart ${client}`))]);
};
