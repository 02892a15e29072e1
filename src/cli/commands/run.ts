import { constants } from "node:os";
import { runSandboxed } from "../../doors/sandbox/run.ts";
import { warn } from "../terminal.ts";

export interface RunFlags {
  readonly policy: string;
  readonly conversation?: string;
}

/** Node ignores the first, and starts its debugger on the second. */
const NOT_FATAL = ["SIGPIPE", "SIGUSR1"];

/** Ends as the command did. */
export const run = async (command: string[], flags: RunFlags): Promise<never> => {
  const ending = await runSandboxed({ ...flags, command, warn });
  if ("code" in ending) return process.exit(ending.code);
  if (!NOT_FATAL.includes(ending.signal)) process.kill(process.pid, ending.signal);
  return process.exit(128 + constants.signals[ending.signal]);
};
