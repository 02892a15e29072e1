import { constants } from "node:os";
import { runSandboxed } from "../../doors/sandbox/run.ts";
import { type Flags, type Options, POLICY } from "../options.ts";
import { warn } from "../terminal.ts";

export const examples = ["-- npm test"];
export const options = {
  "<command...>": { help: "the command, after --", passThrough: true },
  ...POLICY,
  "--conversation <name>": "share labels with gateways and other runs, and keep them across restarts",
} satisfies Options;

/** Node ignores the first, and starts its debugger on the second. */
const NOT_FATAL = ["SIGPIPE", "SIGUSR1"];

/** Ends as the command did. */
export const action = async (command: string[], flags: Flags<typeof options>): Promise<never> => {
  const ending = await runSandboxed({ ...flags, command, warn });
  if ("code" in ending) return process.exit(ending.code);
  if (!NOT_FATAL.includes(ending.signal)) process.kill(process.pid, ending.signal);
  return process.exit(128 + constants.signals[ending.signal]);
};
