import { randomUUID } from "node:crypto";
import { createServer, type ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { callAfter, ENDLESS_MODEL, STREAMED_TOKENS } from "../chat.ts";

// A model provider that does almost no work. It answers a plain request with a call, and a streamed one with words.

/** Tokens come apart, so that holding one back until the next shows as delay. */
const TOKEN_GAP_MS = 5;
const ENDLESS_TOKEN_GAP_MS = 100;
const USAGE = { prompt_tokens: 100, completion_tokens: 20, total_tokens: 120 };

const envelope = (object: string, model: string): object => ({
  id: `chatcmpl-${randomUUID()}`,
  object,
  created: Math.floor(Date.now() / 1000),
  model,
});

const streamWords = async (response: ServerResponse, model: string): Promise<void> => {
  const [head, isEndless] = [envelope("chat.completion.chunk", model), model === ENDLESS_MODEL];
  const event = (delta: object, finish_reason: string | null = null): string =>
    `data: ${JSON.stringify({ ...head, choices: [{ index: 0, delta, finish_reason }] })}\n\n`;
  response.writeHead(200, { "content-type": "text/event-stream" }).write(event({ role: "assistant", content: "" }));
  do {
    for (const content of STREAMED_TOKENS) {
      response.write(event({ content }));
      await sleep(isEndless ? ENDLESS_TOKEN_GAP_MS : TOKEN_GAP_MS);
    }
  } while (isEndless && !response.destroyed);
  response.end(`${event({}, "stop")}data: [DONE]\n\n`);
};

createServer({ keepAliveTimeout: 600_000 }, async (request, response) => {
  // LiteLLM asks for the list of models when it starts.
  if (request.method !== "POST") return void response.writeHead(404).end();
  const { model, messages, stream } = JSON.parse(await text(request));
  if (stream) return streamWords(response, model);
  const message = { role: "assistant", content: null, tool_calls: [callAfter(messages)] };
  const choices = [{ index: 0, message, finish_reason: "tool_calls" }];
  response.setHeader("content-type", "application/json");
  response.end(JSON.stringify({ ...envelope("chat.completion", model), choices, usage: USAGE }));
}).listen(Number(process.argv[2]), "127.0.0.1");
