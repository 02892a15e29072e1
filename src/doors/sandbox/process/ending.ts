import { constants } from "node:os";
import type { Ending } from "./protocol.ts";

/** The signals that reach a command in the sandbox as they would outside. */
export const PASSED_ON = [
  "SIGINT",
  "SIGTERM",
  "SIGHUP",
  "SIGQUIT",
  "SIGUSR1",
  "SIGUSR2",
  "SIGWINCH",
  "SIGCONT",
] as const;
/** Node ignores the first, and starts its debugger on the second. */
const NOT_FATAL = ["SIGPIPE", "SIGUSR1"];
const MAX_REPORT_LENGTH = 4096;

/** The message comes from inside, so only what has the right shape is taken from it. */
export const endingIn = (message: Buffer): Ending => {
  try {
    const { code, signal, report: given } = JSON.parse(message.toString());
    const report = typeof given === "string" && given.length <= MAX_REPORT_LENGTH ? given : undefined;
    if (Number.isInteger(code)) return { code, report };
    if (Object.hasOwn(constants.signals, signal)) return { signal, report };
  } catch {
    // Then it did not come from a supervisor in good order.
  }
  return { signal: "SIGKILL" };
};

/** Ends this process as the command ended. */
export const endLike = (ending: Ending): never => {
  if ("code" in ending) return process.exit(ending.code);
  process.removeAllListeners(ending.signal);
  if (!NOT_FATAL.includes(ending.signal)) process.kill(process.pid, ending.signal);
  return process.exit(128 + constants.signals[ending.signal]);
};
