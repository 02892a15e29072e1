import { randomUUID } from "node:crypto";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { messageOf } from "../base/errors.ts";
import { askKeeper, findKeeper, reachKeeper } from "../doors/sandbox/keeper/client.ts";
import { requireSandbox } from "../doors/sandbox/process/runtime.ts";

/** Whether what the sandbox needs is installed. */
export const hasSandbox = (): boolean => {
  try {
    requireSandbox();
    return true;
  } catch {
    return false;
  }
};

/** Starts this project's sandbox as a conversation would, and lets it test itself. Gives why it fails, if it does. */
export const sandboxProblem = async (policy: string): Promise<string | undefined> => {
  const name = { policy, conversation: `test ${randomUUID()}` };
  // The test is no conversation of the user's, so it leaves nothing in their store.
  const state = mkdtempSync(join(tmpdir(), "sluicegate-"));
  try {
    await askKeeper(await reachKeeper(name, { ...process.env, SLUICEGATE_HOME: state, SLUICEGATE_STORE: undefined }), {
      type: "prepare",
      readable: [],
    });
    return undefined;
  } catch (error) {
    return messageOf(error);
  } finally {
    const keeper = await findKeeper(name).catch(() => undefined);
    if (keeper) await askKeeper(keeper, { type: "close" }).catch(() => undefined);
    rmSync(state, { recursive: true, force: true, maxRetries: 3 });
  }
};
