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

type Calls = readonly (readonly [tool: string, args: object])[];

/** An answer, or the calls to make, in parallel, or any of those after some reasoning. */
export type Reply = string | Calls | { readonly reasoning?: string; readonly text?: string; readonly calls?: Calls };

const partsOf = (reply: Reply): Exclude<Reply, string | Calls> =>
  typeof reply === "string" ? { text: reply } : "length" in reply ? { calls: reply } : reply;

const tokensOf = (text = ""): string[] => text.match(/.{1,3}/gs) ?? [];

const send = (response: ServerResponse, reply: Reply, stream: boolean, nextId: () => string): void => {
  const { reasoning, text, calls } = partsOf(reply);
  const tool_calls = calls?.map(([name, args], index) => ({
    index,
    id: nextId(),
    type: "function",
    function: { name, arguments: JSON.stringify(args) },
  }));
  // Providers differ over the name.
  const thought = (reasoning?: string): object => ({ reasoning, reasoning_content: reasoning });
  const finish_reason = calls ? "tool_calls" : "stop";
  const id = nextId();
  const body = (choice: object): string =>
    JSON.stringify({ id, created: 0, model: "scripted", choices: [{ index: 0, ...choice }] });
  response.setHeader("content-type", stream ? "text/event-stream" : "application/json");
  if (!stream) {
    const message = { role: "assistant", ...thought(reasoning), content: text ?? null, tool_calls };
    response.end(body({ message, finish_reason }));
    return;
  }
  const deltas = [
    ...tokensOf(reasoning).map(thought),
    ...tokensOf(text).map((content) => ({ content })),
    ...(calls ? [{ tool_calls }] : []),
  ];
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
