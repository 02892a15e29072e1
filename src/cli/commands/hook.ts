import { dirname, resolve } from "node:path";
import { json } from "node:stream/consumers";
import { thisMachine } from "../../doors/clients/discover.ts";
import type { HookClient } from "../../doors/clients/setup.ts";
import { answerHook } from "../../doors/hooks/hook.ts";
import type { Json } from "../../kernel/json.ts";
import { EXIT, type ExitCode, printJson, warn } from "../terminal.ts";

/** An event that cannot be read ends in exit code 2, which every client takes as a block. */
export const hook = async (client: HookClient, { policy }: { policy: string }): Promise<ExitCode> => {
  const machine = { ...thisMachine(), cwd: dirname(resolve(policy)) };
  const { reply, failure } = await answerHook({ client, policy, machine }, (await json(process.stdin)) as Json);
  if (failure) warn(failure);
  // Codex takes any field that it does not know for a failed hook.
  const canTell = failure !== undefined && (client === "claude-code" || client === "gemini");
  printJson(canTell ? { ...reply, systemMessage: failure } : reply);
  return EXIT.fine;
};
