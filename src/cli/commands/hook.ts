import { dirname, resolve } from "node:path";
import { json } from "node:stream/consumers";
import type { HookClient } from "../../doors/clients/setup.ts";
import type { HookAnswer } from "../../doors/hooks/hook.ts";
import { RELAY_VARIABLE } from "../../doors/sandbox/protocol.ts";
import type { Json } from "../../kernel/json.ts";
import { EXIT, type ExitCode, printJson, warn } from "../terminal.ts";

const answer = async (client: HookClient, policy: string, payload: Json): Promise<HookAnswer> => {
  const relay = process.env[RELAY_VARIABLE];
  if (relay) return (await import("../../doors/sandbox/relay-client.ts")).relayHook(relay, client, payload);
  const [{ thisMachine }, { answerHook }] = await Promise.all([
    import("../../doors/clients/discover.ts"),
    import("../../doors/hooks/hook.ts"),
  ]);
  return answerHook({ client, policy, machine: { ...thisMachine(), cwd: dirname(resolve(policy)) } }, payload);
};

/** An event that cannot be read or relayed ends in exit code 2, which every client takes as a block. */
export const hook = async (client: HookClient, { policy }: { policy: string }): Promise<ExitCode> => {
  const { reply, failure } = await answer(client, policy, (await json(process.stdin)) as Json);
  if (failure) warn(failure);
  // Codex takes any field that it does not know for a failed hook.
  const canTell = failure !== undefined && (client === "claude-code" || client === "gemini");
  printJson(canTell ? { ...reply, systemMessage: failure } : reply);
  return EXIT.fine;
};
