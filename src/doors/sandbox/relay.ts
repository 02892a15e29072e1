import { createServer, type IncomingMessage, type Server } from "node:http";
import { json } from "node:stream/consumers";
import type { HookClient } from "../../guard/workspace/client-files.ts";
import { HOOK_CLIENTS } from "../../guard/workspace/client-files.ts";
import type { Json } from "../../kernel/json.ts";
import { readEvent } from "../hooks/events.ts";
import type { HookAnswer, HookOptions } from "../hooks/hook.ts";

const MAX_EVENT_BYTES = 32e6;
const BROKEN = "Sluicegate could not check this event, so only local reading goes on. Run `sluicegate doctor` outside.";

export interface RelayOptions extends Omit<HookOptions, "client"> {
  readonly containedIn: string;
  readonly warn: (text: string) => void;
}

const answer = async ({ warn, ...options }: RelayOptions, client: HookClient, payload: Json): Promise<HookAnswer> => {
  // All that is inside shares one conversation already, and a forged one could adopt a session that runs outside.
  if (readEvent(client, payload).type === "subagent") return { reply: {} };
  const { answerHook } = await import("../hooks/hook.ts");
  const { reply, failure } = await answerHook({ ...options, client }, payload);
  if (failure === undefined) return { reply };
  // An error can quote a file that was read out here, through a link that was made inside.
  warn(failure);
  const quoted = JSON.stringify(failure).slice(1, -1);
  return { reply: JSON.parse(JSON.stringify(reply).replaceAll(quoted, BROKEN)), failure: BROKEN };
};

const clientOf = ({ method, url, headers }: IncomingMessage): HookClient | undefined =>
  method === "POST" && Number(headers["content-length"]) <= MAX_EVENT_BYTES
    ? HOOK_CLIENTS.find((client) => url === `/${client}`)
    : undefined;

/** Answers hook events and nothing else. Any code inside can call it, so it takes no policy or conversation from there. */
export const createRelay = (options: RelayOptions): Server =>
  createServer((request, response) => {
    const client = clientOf(request);
    if (client === undefined) return void response.writeHead(404).end();
    json(request)
      .then((payload) => answer(options, client, payload as Json))
      .then(
        (answered) => response.end(JSON.stringify(answered)),
        () => response.writeHead(400).end(),
      );
  });
