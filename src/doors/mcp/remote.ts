import { setMaxListeners } from "node:events";
import type { IncomingMessage } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, SluicegateError } from "../../base/errors.ts";
import { exchange, TooLarge } from "../../base/http.ts";
import { credentialMaskerFor, credentialsIn, type Mask } from "../../guard/secrets/credentials.ts";
import { isObject, type Json } from "../../kernel/json.ts";
import { listAll } from "./definitions.ts";
import { Mirror, SESSION_HEADER, VERSION_HEADER } from "./headers.ts";
import type { CredentialSource } from "./http-client.ts";
import { envelopeOf, isModern } from "./protocol.ts";
import { type Cursor, errorIn, isFine, isStream, locationIn, readMessages, redirectError } from "./remote-answer.ts";
import { INITIALIZED, UNCERTAIN, type Upstream, type UpstreamOptions } from "./upstream.ts";
import {
  failure,
  type Id,
  INTERNAL_ERROR,
  isResponse,
  type Message,
  ownId,
  type Request,
  type Response,
  serialise,
} from "./wire.ts";

const RETRY_MS = 1000;
const LONGEST_RETRY_MS = 30_000;
const GRACE_MS = 2000;
const NOTICE_TIMEOUT_MS = 30_000;

type Headers = Readonly<Record<string, string>>;

interface Sent {
  readonly answer: IncomingMessage;
  readonly mask: Mask;
}

/**
 * The same address with or without a last slash, if that is where it redirects. Another path may be another server,
 * with other contracts, which is not to have this one's credential.
 */
const respelled = (url: URL, answer: IncomingMessage): URL | undefined => {
  // 303 says that the request has been carried out.
  const to = answer.statusCode === 303 ? undefined : locationIn(answer, url);
  if (to?.origin !== url.origin || (to.pathname !== `${url.pathname}/` && `${to.pathname}/` !== url.pathname))
    return undefined;
  return Object.assign(new URL(url), { pathname: to.pathname });
};

const pause = (milliseconds: number, signal: AbortSignal): Promise<void> =>
  sleep(Math.min(Math.max(milliseconds, 50), LONGEST_RETRY_MS), undefined, { signal });

/** A server reached over Streamable HTTP, in the revision of each request. No header of a client's is passed on. */
export class RemoteServer implements Upstream {
  #url: URL;
  readonly #credentials: CredentialSource;
  readonly #options: UpstreamOptions;
  readonly #maskAddress: Mask;
  readonly #mirror = new Mirror();
  readonly #closing = new AbortController();
  #handshake: Request | undefined;
  /** The headers that a server of the 2025 revisions knows us by. */
  #session: Headers | undefined;
  #ready: Promise<void> | undefined;
  #toolsKnown: Promise<unknown> | undefined;

  constructor(url: URL, credentials: CredentialSource, options: UpstreamOptions) {
    this.#url = url;
    this.#credentials = credentials;
    this.#options = options;
    this.#maskAddress = credentialMaskerFor(credentialsIn(Object.fromEntries(url.searchParams), [url.href]));
    this.#handshake = options.handshake;
    setMaxListeners(0, this.#closing.signal);
  }

  async start(): Promise<void> {
    await this.#credentials.current();
    await this.#opened();
  }

  async request(request: Request, signal?: AbortSignal): Promise<Response | undefined> {
    await this.#opened();
    if (request.method === "tools/call" && isModern(request)) {
      // The client may have its listing from elsewhere, and the call's headers depend on it.
      this.#toolsKnown ??= listAll(this, "tools/list", envelopeOf(request));
      await this.#toolsKnown.catch(() => undefined);
    }
    const response = await this.#call(request, signal);
    if (request.method === "tools/list") this.#mirror.learn(response?.result);
    // A call that failed for want of a header is not repeated, but the next one will have it.
    if (response?.error !== undefined && isModern(request)) this.#toolsKnown = undefined;
    return response;
  }

  send(message: Message): void {
    const sent = (this.#ready ?? Promise.resolve()).then(() => this.#tell(message));
    const settled = sent.catch((error) =>
      this.#options.warn(`a message did not reach the server: ${messageOf(error)}`),
    );
    // Nothing may overtake the end of the handshake.
    if (!isResponse(message) && message.method === INITIALIZED && this.#session) this.#ready = settled;
  }

  async close(): Promise<void> {
    const session = this.#session;
    this.kill();
    if (session?.[SESSION_HEADER] === undefined) return;
    await this.#send("DELETE", session, AbortSignal.timeout(GRACE_MS)).then(
      ({ answer }) => void answer.destroy(),
      () => undefined,
    );
  }

  kill(): void {
    this.#session = undefined;
    this.#closing.abort();
  }

  #opened(): Promise<void> {
    this.#ready ??= this.#reopen().catch((error) => {
      this.#ready = undefined;
      throw error;
    });
    return this.#ready;
  }

  async #reopen(): Promise<void> {
    if (this.#handshake === undefined) return;
    const response = await this.#call({ ...this.#handshake, id: ownId() });
    if (response?.result === undefined)
      throw new SluicegateError("server/bad-answer", "the server did not open a session");
    await this.#tell({ method: INITIALIZED });
  }

  async #send(method: string, headers: Headers, signal: AbortSignal, message?: Message): Promise<Sent> {
    const credential = await this.#credentials.current();
    signal.throwIfAborted();
    const accepting = message
      ? { accept: "application/json, text/event-stream", "content-type": "application/json" }
      : { accept: "text/event-stream" };
    const options = { method, signal, headers: { ...credential.headers, ...headers, ...accepting } };
    const body = message && serialise({ jsonrpc: "2.0", ...message });
    const url = this.#url;
    let answer = (await exchange(url, options, body)).on("error", () => undefined);
    const moved = respelled(url, answer);
    if (moved) {
      answer.destroy();
      answer = (await exchange(moved, options, body)).on("error", () => undefined);
      if (isFine(answer)) this.#url = moved;
    }
    if (answer.statusCode === 401) await this.#credentials.rejected?.(credential);
    const isForgotten = answer.statusCode === 404 && SESSION_HEADER in headers;
    if (isForgotten && method === "POST" && headers === this.#session) {
      [this.#session, this.#ready] = [undefined, undefined];
      this.#options.onExit?.();
    }
    return { answer, mask: (text): string => this.#maskAddress(credential.mask(text)) };
  }

  /** With no session there is nothing to tell: in revision 2026-07-28, closing its stream is what cancels a call. */
  async #tell(message: Message): Promise<void> {
    const session = this.#session;
    if (session === undefined) return;
    const { answer } = await this.#send("POST", session, AbortSignal.timeout(NOTICE_TIMEOUT_MS), message);
    answer.resume();
    if (!isFine(answer)) throw new SluicegateError("server/bad-answer", `it answered HTTP ${answer.statusCode}`);
    if (!isResponse(message) && message.method === INITIALIZED) this.#listen(session).catch(() => undefined);
  }

  /** Keeps open the stream on which the server speaks unasked, if it offers one. */
  async #listen(session: Headers): Promise<void> {
    const { signal } = this.#closing;
    const cursor: Cursor = { retryMs: RETRY_MS };
    for (let failures = 0; this.#session === session; await pause(cursor.retryMs * 2 ** failures, signal)) {
      try {
        const sent = await this.#resume(session, cursor, signal);
        if (!isStream(sent.answer)) return void sent.answer.destroy();
        await this.#read(sent, cursor);
        failures = 0;
      } catch {
        failures++;
      }
    }
  }

  #resume(headers: Headers, { lastId }: Cursor, signal: AbortSignal): Promise<Sent> {
    return this.#send("GET", lastId ? { ...headers, "last-event-id": lastId } : headers, signal);
  }

  #read({ answer, mask }: Sent, cursor: Cursor, id?: Id, settle?: (response: Response) => void): Promise<void> {
    return readMessages(answer, { ...this.#options, mask }, cursor, (message) => {
      if (!isResponse(message)) this.#options.onMessage(message, id);
      // An answer to any other request is dropped.
      else if (message.id === id) settle?.(message);
    });
  }

  #call(request: Request, signal?: AbortSignal): Promise<Response | undefined> {
    const stop = new AbortController();
    const abort = (): void => stop.abort();
    const causes = [this.#closing.signal, ...(signal ? [signal] : [])];
    for (const cause of causes) cause.aborted ? abort() : cause.addEventListener("abort", abort);
    return new Promise((resolve) => {
      const failed = (error: unknown): void => {
        const text =
          error instanceof TooLarge
            ? `The call was made, but Sluicegate dropped its answer, which is larger than ${this.#options.maxMessageBytes / 1e6} MB.`
            : `The connection to the server failed during this call (${messageOf(error)}). ${UNCERTAIN}`;
        resolve(signal?.aborted ? undefined : failure(request.id, INTERNAL_ERROR, text));
      };
      void this.#converse(request, stop.signal, resolve)
        .catch(failed)
        .finally(() => {
          for (const cause of causes) cause.removeEventListener("abort", abort);
        });
    });
  }

  async #converse(request: Request, signal: AbortSignal, resolve: (response: Response) => void): Promise<void> {
    const { id, method } = request;
    const inSession = method === "initialize" ? undefined : this.#session;
    const headers = isModern(request) ? this.#mirror.headersFor(request) : (inSession ?? {});
    let sent = await this.#send("POST", headers, signal, request);
    const { answer, mask } = sent;
    const location = locationIn(answer, this.#url);
    if (location) {
      answer.destroy();
      return resolve({ id, error: redirectError(location, mask) });
    }
    if (!isFine(answer)) return resolve({ id, error: await errorIn(answer, SESSION_HEADER in headers, mask) });
    let answered = false;
    const settle = (response: Response): void => {
      if (answered) return;
      answered = true;
      if (method === "initialize") this.#noteSession(request, answer, response.result);
      resolve(response);
      // A stream that ends by itself leaves its connection for the next call.
      if (!sent.answer.complete) setTimeout(() => sent.answer.complete || sent.answer.destroy(), GRACE_MS).unref();
    };
    const cursor: Cursor = { retryMs: RETRY_MS };
    for (await this.#read(sent, cursor, id, settle); !answered; await this.#read(sent, cursor, id, settle)) {
      if (!cursor.lastId || isModern(request)) throw new Error("it sent no answer");
      // This asks for the rest of the answer. It does not make the call again.
      await pause(cursor.retryMs, signal);
      sent = await this.#resume(headers, cursor, signal);
      if (isStream(sent.answer)) continue;
      sent.answer.destroy();
      throw new Error("it would not go on with its answer");
    }
  }

  #noteSession(handshake: Request, { headers }: IncomingMessage, result: Json | undefined): void {
    if (!isObject(result)) return;
    const given = { [SESSION_HEADER]: headers[SESSION_HEADER], [VERSION_HEADER]: result.protocolVersion };
    const usable = Object.entries(given).filter(([, value]) => typeof value === "string" && /^[!-~]+$/.test(value));
    this.#handshake = handshake;
    this.#session = Object.fromEntries(usable) as Headers;
  }
}
