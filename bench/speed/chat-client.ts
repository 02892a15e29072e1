import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { Agent, type IncomingMessage, request } from "node:http";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { type Message, MODEL, opening, resultMessage, TOOLS, toolAfter } from "./chat.ts";
import type { Place } from "./measure.ts";
import { freePort, onceStarted, start } from "./processes.ts";

/** A server that speaks Chat Completions. */
export interface Endpoint {
  readonly child: ChildProcess;
  readonly port: string;
  post(body: string): Promise<IncomingMessage>;
}

export interface OpenStream {
  readonly response: IncomingMessage;
  readonly firstTokenMs: number;
  /** All its words, once it has ended. */
  readonly words: Promise<string>;
}

export const API_KEY = "sk-benchmark";

/** Adds the model's next call and its result to the history, and gives the time of the request alone. */
export const step = async (endpoint: Endpoint, messages: Message[]): Promise<number> => {
  const body = JSON.stringify({ model: MODEL, messages, tools: TOOLS });
  const begun = performance.now();
  const answer = await text(await endpoint.post(body));
  const time = performance.now() - begun;
  const { content, tool_calls }: Partial<Message> = JSON.parse(answer).choices?.[0]?.message ?? {};
  const call = tool_calls?.[0];
  // Words beside the call would be a notice of a refusal.
  if (content || call?.function.name !== toolAfter(messages)) throw new Error(`a call did not go through: ${answer}`);
  messages.push({ role: "assistant", content: null, tool_calls: [call] }, resultMessage(call));
  return time;
};

/** A new conversation that the endpoint has seen grow, turn by turn. */
export const grownTo = async (length: number, endpoint: Endpoint): Promise<Message[]> => {
  const messages = opening();
  while (messages.length < length) await step(endpoint, messages);
  return messages;
};

/** Resolves at the first event that has words in it. */
export const openStream = async (
  endpoint: Endpoint,
  messages: readonly Message[],
  model: string,
): Promise<OpenStream> => {
  const body = JSON.stringify({ model, messages, tools: TOOLS, stream: true });
  const begun = performance.now();
  const response = await endpoint.post(body);
  let said = "";
  const words = new Promise<string>((resolve) => response.once("close", () => resolve(said)));
  return new Promise((resolve, reject) => {
    response.once("close", () => reject(new Error(`a stream had no words (status ${response.statusCode})`)));
    createInterface({ input: response })
      .on("error", reject)
      .on("line", (line) => {
        if (!line.startsWith("data: {")) return;
        said += JSON.parse(line.slice("data: ".length)).choices?.[0]?.delta.content ?? "";
        if (said !== "") resolve({ response, words, firstTokenMs: performance.now() - begun });
      });
  });
};

export const startEndpoint = async (
  commandFor: (port: string) => readonly string[],
  place: Place,
  moreHeaders: Record<string, string> = {},
): Promise<Endpoint> => {
  const port = await freePort();
  const child = start(commandFor(port), place);
  child.stdout?.resume();
  const headers = { "content-type": "application/json", authorization: `Bearer ${API_KEY}`, ...moreHeaders };
  // The timeout drops an idle connection before a server can close it under a request.
  const agent = new Agent({ keepAlive: true, timeout: 4000 });
  const options = { host: "127.0.0.1", port, path: "/v1/chat/completions", method: "POST", agent, headers };
  const post: Endpoint["post"] = async (body) => (await once(request(options).end(body), "response"))[0];
  const endpoint = { child, port, post };
  await onceStarted(child, () => step(endpoint, opening()));
  return endpoint;
};
