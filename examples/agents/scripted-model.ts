import { once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";

// A script behind OpenAI's chat API, on loopback, so that the examples need no key. It is not a language model.

export interface ChatRequest {
  readonly messages: readonly { readonly role: string; readonly content: unknown }[];
  readonly tools?: readonly unknown[];
  readonly stream?: boolean;
}

/** An answer, or the calls to make, in parallel. */
export type Reply = string | readonly (readonly [tool: string, args: object])[];

const send = (response: ServerResponse, reply: Reply, stream: boolean, nextId: () => string): void => {
  const calls =
    typeof reply === "string"
      ? undefined
      : reply.map(([name, args], index) => ({
          index,
          id: nextId(),
          type: "function",
          function: { name, arguments: JSON.stringify(args) },
        }));
  const finish_reason = calls ? "tool_calls" : "stop";
  const id = nextId();
  const body = (choice: object): string =>
    JSON.stringify({ id, created: 0, model: "scripted", choices: [{ index: 0, ...choice }] });
  response.setHeader("content-type", stream ? "text/event-stream" : "application/json");
  if (!stream) {
    response.end(
      body({ message: { role: "assistant", content: calls ? null : reply, tool_calls: calls }, finish_reason }),
    );
    return;
  }
  const deltas =
    typeof reply === "string"
      ? (reply.match(/.{1,3}/gs) ?? []).map((content) => ({ content }))
      : [{ tool_calls: calls }];
  for (const delta of deltas) response.write(`data: ${body({ delta: { role: "assistant", ...delta } })}\n\n`);
  response.end(`data: ${body({ delta: {}, finish_reason })}\n\ndata: [DONE]\n\n`);
};

export const serveScript = async (
  script: (request: ChatRequest) => Reply,
): Promise<{ baseURL: string; close(): void }> => {
  let count = 0;
  const server = createServer(async (request, response) => {
    const chat = (await json(request)) as ChatRequest;
    send(response, script(chat), chat.stream === true, () => `id_${++count}`);
  });
  await once(server.listen(0, "127.0.0.1").unref(), "listening");
  return {
    baseURL: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    close: (): void => server.close().closeAllConnections(),
  };
};
