import type { OutgoingHttpHeaders, ServerResponse } from "node:http";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";
import { COMMON, type Rejection, send } from "../../http/reply.ts";
import { failure, INVALID_REQUEST, type Message, serialise } from "../wire.ts";

const sendMessage = (
  response: ServerResponse,
  status: number,
  message: Message,
  headers?: OutgoingHttpHeaders,
): Response =>
  send(response, status, serialise({ jsonrpc: "2.0", ...message }), { "content-type": "application/json", ...headers });

export const sendRejection = (response: ServerResponse, { status, message, particulars }: Rejection): Response => {
  const { id = null, code = INVALID_REQUEST, headers } = particulars;
  const retry = status === 429 || status === 503 ? { "retry-after": "1" } : {};
  if (response.headersSent) response.end();
  else sendMessage(response, status, failure(id, code, message), { ...retry, ...headers });
  return RESPONSE_ALREADY_SENT;
};

/** One HTTP response: plain JSON, unless something has to go before the answer. */
export class Outlet {
  readonly response: ServerResponse;
  readonly #maxUnread: number;
  readonly #opened = Date.now();

  constructor(response: ServerResponse, maxUnread: number) {
    this.response = response;
    this.#maxUnread = maxUnread;
  }

  get isOpen(): boolean {
    return !this.response.writableEnded && !this.response.destroyed;
  }

  /** Says whether the client can take it. */
  send(message: Message): boolean {
    return this.#write(`event: message\ndata: ${serialise({ jsonrpc: "2.0", ...message })}\n\n`);
  }

  /** Keeps proxies from dropping a stream, or a call that has waited this long. */
  keepAlive(afterMs = 0): boolean {
    return Date.now() - this.#opened >= afterMs && this.#write(":\n\n");
  }

  finish(message: Message, status = 200): void {
    if (!this.isOpen) return;
    if (this.response.headersSent) this.send(message);
    else sendMessage(this.response, status, message);
    this.end();
  }

  end(): void {
    if (!this.isOpen) return;
    if (!this.response.headersSent && !this.keepAlive()) this.response.statusCode = 204;
    this.response.end();
  }

  #write(text: string): boolean {
    const { response } = this;
    // A client that does not read must not make us hold everything for it.
    if (response.writableLength > this.#maxUnread) response.destroy();
    if (!this.isOpen) return false;
    if (!response.headersSent) {
      if (!/text\/event-stream|\*\/\*/i.test(response.req.headers.accept ?? "*/*")) return false;
      response.writeHead(200, { ...COMMON, "content-type": "text/event-stream", "x-accel-buffering": "no" });
    }
    response.write(text);
    return true;
  }
}
