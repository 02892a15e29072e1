import { existsSync, realpathSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { SluicegateError } from "../base/errors.ts";
import { type Machine, thisMachine } from "../guard/workspace/client-files.ts";

/** This machine, seen from a policy's folder. The policy itself need not exist. */
export const machineAround = (policy: string): Machine => {
  const folder = dirname(resolve(policy));
  if (!existsSync(folder))
    throw new SluicegateError("policy/missing-file", `there is no folder ${folder}`, "check --policy");
  return { ...thisMachine(), cwd: realpathSync(folder) };
};
