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
  const name = { policy, conversation: "sandbox test" };
  try {
    await askKeeper(await reachKeeper(name), { type: "prepare", readable: [] });
    return undefined;
  } catch (error) {
    return messageOf(error);
  } finally {
    const keeper = await findKeeper(name).catch(() => undefined);
    if (keeper) await askKeeper(keeper, { type: "close" }).catch(() => undefined);
  }
};
