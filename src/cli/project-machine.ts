import { existsSync, realpathSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { thisMachine } from "../doors/clients/discover.ts";
import type { Machine } from "../doors/clients/setup.ts";
import { SluicegateError } from "../guard/errors.ts";

/** This machine, seen from a policy's folder. The policy itself need not exist. */
export const machineAround = (policy: string): Machine => {
  const folder = dirname(resolve(policy));
  if (!existsSync(folder)) throw new SluicegateError("policy", `there is no folder ${folder}`, "check --policy");
  return { ...thisMachine(), cwd: realpathSync(folder) };
};
