import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";

const hasEnded = (pid: number): boolean => {
  try {
    return /\) [ZX] /.test(readFileSync(`/proc/${pid}/stat`, "utf8"));
  } catch {
    return true;
  }
};

/** The first process of a Linux sandbox ends only after all the others have. */
export const whenEnded = async (pid: number, giveUpMs = Number.POSITIVE_INFINITY): Promise<void> => {
  const began = performance.now();
  while (!hasEnded(pid) && performance.now() - began < giveUpMs) await setTimeout(2);
};

export const endProcess = async (pid: number): Promise<void> => {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has ended by itself.
  }
  await whenEnded(pid);
};
