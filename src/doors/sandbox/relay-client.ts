import { once } from "node:events";
import { type IncomingMessage, request } from "node:http";
import { json } from "node:stream/consumers";
import { messageOf, SluicegateError } from "../../base/errors.ts";
import type { HookClient } from "../../guard/workspace/client-files.ts";
import type { Json } from "../../kernel/json.ts";
import type { HookAnswer } from "../hooks/hook.ts";

/** A client lets the call go on when its hook times out, so this gives up first. */
const TIMEOUT_MS = 25_000;

/** Puts an event to the `run` process outside. Throws unless it answers, when the caller has to block. */
export const relayHook = async (port: string, client: HookClient, payload: Json): Promise<HookAnswer> => {
  try {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const sent = request({ host: "127.0.0.1", port, method: "POST", path: `/${client}`, agent: false, signal });
    const [response] = (await once(sent.end(JSON.stringify(payload)), "response")) as [IncomingMessage];
    if (response.statusCode === 200) return (await json(response)) as HookAnswer;
    response.destroy();
    throw new Error(`it refused the event (${response.statusCode})`);
  } catch (cause) {
    const problem = `the guard outside the sandbox gave no answer, so the action did NOT happen: ${messageOf(cause)}`;
    throw new SluicegateError("server/unreachable", problem, "start the agent again with `sluicegate run`", { cause });
  }
};
