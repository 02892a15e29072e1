// Every request that Sluicegate itself makes goes through this file. No redirect is followed, every wait has an end,
// an answer is read only up to a limit, and the address must be secure unless the caller says otherwise.

import { Agent, type IncomingMessage, type RequestOptions, request } from "node:http";
import { Agent as SecureAgent } from "node:https";
import { Readable } from "node:stream";
import { HOUR_MS } from "./durations.ts";
import { SluicegateError } from "./errors.ts";
import { secureUrl } from "./secure-url.ts";

// Under the five seconds after which many servers drop an idle connection: a call that met that could not be sent again.
const KEEP_ALIVE = { keepAlive: true, timeout: 4000 };
/** Only for a server that is gone: a call may wait for a person, and a subscription may have nothing to say. */
const LONGEST_SILENCE_MS = 24 * HOUR_MS;
const agents = { plain: new Agent(KEEP_ALIVE), secure: new SecureAgent(KEEP_ALIVE) };
const decoder = new TextDecoder();

export interface Peer {
  /** What errors call it, such as "the webhook". They quote neither its address nor its answer. */
  readonly name: string;
  readonly help: string;
  readonly maxBytes: number;
  /** For the whole request, the answer's body included. */
  readonly timeoutMs: number;
  /** For a model, which may well run at a plain http address on the user's own network. */
  readonly allowsInsecureUrl?: boolean;
}

export class TooLarge extends Error {}

/** Nothing past the limit is held in memory. */
export const readBody = (stream: Readable, maxBytes: number): Promise<string> =>
  new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    stream.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size <= maxBytes) chunks.push(chunk);
      else if (size - chunk.length <= maxBytes) reject(new TooLarge());
    });
    stream.on("end", () => resolve(decoder.decode(Buffer.concat(chunks))));
    stream.on("error", reject);
    if (stream.destroyed) reject(new Error("the connection closed"));
  });

export const peerError = (
  { name, help }: Pick<Peer, "name" | "help">,
  problem: string,
  cause?: unknown,
): SluicegateError => new SluicegateError("server/unreachable", `${name} ${problem}`, help, { cause });

export const isRedirect = (status: number): boolean => [301, 302, 303, 307, 308].includes(status);

/** A `fetch` that has read the whole answer when it resolves. A redirect throws, as a library that saw one might follow it. */
export const fetchFrom =
  (peer: Peer, inner: typeof fetch = fetch): typeof fetch =>
  async (input, init = {}): Promise<Response> => {
    const url = peer.allowsInsecureUrl ? String(input) : secureUrl(String(input)).href;
    const deadline = AbortSignal.timeout(peer.timeoutMs);
    const signal = init.signal ? AbortSignal.any([deadline, init.signal]) : deadline;
    try {
      const { body, status, headers } = await inner(url, { ...init, signal, redirect: "manual" });
      const stream = Readable.from(body ?? []);
      const text = await readBody(stream, peer.maxBytes).finally(() => stream.destroy());
      if (isRedirect(status)) throw peerError(peer, "redirected to another address");
      return new Response(text || null, { status, headers });
    } catch (cause) {
      if (cause instanceof SluicegateError || init.signal?.aborted) throw cause;
      if (cause instanceof TooLarge) throw peerError(peer, `sent more than ${peer.maxBytes} bytes`);
      throw peerError(
        peer,
        deadline.aborted ? `did not answer within ${peer.timeoutMs} ms` : "cannot be reached",
        cause,
      );
    }
  };

/** Throws unless the answer's status is 2xx. */
export const postJson = async (peer: Peer, url: string | URL, value: object, bearer?: string): Promise<Response> => {
  const headers = { "content-type": "application/json", ...(bearer && { authorization: `Bearer ${bearer}` }) };
  const response = await fetchFrom(peer)(url, { method: "POST", headers, body: JSON.stringify(value) });
  if (!response.ok) throw peerError(peer, `answered with status ${response.status}`);
  return response;
};

/**
 * For MCP, whose answers may be streams and whose calls `fetch` would slow. The request is sent once. Give a `url` from
 * `secureUrl`, and read the answer with a limit, as `readBody` does.
 */
export const exchange = (
  url: URL,
  { method, headers, signal }: RequestOptions,
  body?: string,
): Promise<IncomingMessage> =>
  new Promise((resolve, reject) => {
    const agent = url.protocol === "https:" ? agents.secure : agents.plain;
    const sent = request(url, { method, headers, signal, agent }, resolve);
    const giveUp = (): void => void sent.destroy(new Error("it was silent for too long"));
    // The agent's own short timeout says that this call is slow, so that a quick one need set no timer.
    sent.on("timeout", () => sent.socket?.setTimeout(LONGEST_SILENCE_MS, giveUp));
    sent.on("error", reject).end(body);
  });
