import type { IncomingHttpHeaders, IncomingMessage, OutgoingHttpHeaders, ServerResponse } from "node:http";
import { createParser } from "eventsource-parser";
import { exchange, isRedirect, readBody } from "../../base/http.ts";
import { Rejection } from "../http/reply.ts";
import { type Fields, isFields } from "./fields.ts";

/** Headers that are about one connection or one encoding of a body, and those that are for the proxy itself. */
const NOT_PASSED =
  /^(?:host|connection|keep-alive|te|trailer|transfer-encoding|upgrade|expect|content-length|(?:content|accept)-encoding|proxy-.*|x-sluicegate-.*|access-control-.*|x-(?:http-)?method(?:-override)?)$/;

export const passedOn = (headers: IncomingHttpHeaders): OutgoingHttpHeaders =>
  Object.fromEntries(Object.entries(headers).filter(([name]) => !NOT_PASSED.test(name)));

export const badGateway = (problem: string): Rejection =>
  new Rejection(502, `The provider ${problem}. No call was passed on.`);

const parsed = (text: string): Fields => {
  try {
    const value: unknown = JSON.parse(text);
    if (isFields(value)) return value;
  } catch {
    // The parser's message would quote the text.
  }
  throw badGateway("sent something that is not a JSON object");
};

/** Groq puts a call that it rejected into its error, and some agents take it from there and run it. */
export const withoutCalls = (error: string): string =>
  error.includes("failed_generation")
    ? JSON.stringify(parsed(error), (key, value) => (key === "failed_generation" ? undefined : value))
    : error;

export const isFine = ({ statusCode = 0 }: IncomingMessage): boolean => statusCode >= 200 && statusCode < 300;

/** The provider, as one request of the agent reaches it: at the same path, with the same key. */
export class Upstream {
  readonly #url: URL;
  readonly #method: string | undefined;
  readonly #headers: OutgoingHttpHeaders;
  readonly #signal: AbortSignal;
  readonly #maxBytes: number;
  #sent = 0;

  constructor(base: URL, { url, method, headers }: IncomingMessage, agent: ServerResponse, maxBytes: number) {
    this.#url = new URL(base.href.replace(/\/$/, "") + url);
    this.#method = method;
    this.#headers = passedOn(headers);
    const cancel = new AbortController();
    this.#signal = cancel.signal;
    // The provider stops writing, and billing, when the agent has gone.
    if (agent.destroyed) cancel.abort();
    agent.on("close", () => agent.writableFinished || cancel.abort());
    this.#maxBytes = maxBytes;
  }

  async send(body: string | undefined): Promise<IncomingMessage> {
    // With the same key, a provider would give the first answer again.
    if (this.#sent++ > 0) delete this.#headers["idempotency-key"];
    const options = { method: this.#method, headers: this.#headers, signal: this.#signal };
    const answer = await exchange(this.#url, options, body).catch(() => {
      throw badGateway("cannot be reached");
    });
    if (!isRedirect(answer.statusCode ?? 0)) return answer;
    // An agent that followed it would go round the guard.
    answer.destroy();
    throw badGateway("redirected to another address");
  }

  async text(answer: IncomingMessage): Promise<string> {
    return readBody(answer, this.#maxBytes).catch(() => {
      answer.destroy();
      throw badGateway("broke off its answer, or sent more than the limit");
    });
  }

  async json(answer: IncomingMessage): Promise<Fields> {
    return parsed(await this.text(answer));
  }

  /** One more request, of the proxy's own. */
  async ask(body: Fields): Promise<Fields> {
    const answer = await this.send(JSON.stringify(body));
    if (isFine(answer)) return this.json(answer);
    answer.resume();
    throw badGateway(`answered with status ${answer.statusCode}`);
  }

  /** A stream's events, in the batches in which they arrive. */
  async *events(answer: IncomingMessage): AsyncGenerator<Fields[]> {
    const batch: string[] = [];
    const parser = createParser({ onEvent: ({ data }): void => void batch.push(data) });
    let size = 0;
    try {
      for await (const chunk of answer.setEncoding("utf8")) {
        size += chunk.length;
        // Each event repeats the reply's id and more, so a stream is many times longer than its reply.
        if (size > this.#maxBytes * 8) throw badGateway("sent more than the limit");
        parser.feed(chunk);
        yield batch.splice(0).flatMap((data) => (data === "" || data === "[DONE]" ? [] : [parsed(data)]));
      }
    } catch (error) {
      throw error instanceof Rejection ? error : badGateway("broke off its answer");
    }
  }
}
