import type { IncomingMessage } from "node:http";
import { createParser } from "eventsource-parser";
import { isRedirect, readBody, TooLarge } from "../../base/http.ts";
import { printable } from "../../base/printable.ts";
import type { Mask } from "../../guard/secrets/credentials.ts";
import { isList, type Json } from "../../kernel/json.ts";
import { mediaTypeOf } from "./http-client.ts";
import { UNCERTAIN, type UpstreamOptions } from "./upstream.ts";
import { INTERNAL_ERROR, type Message, mapText, objectAt, parseLine, REDIRECTED, toMessage } from "./wire.ts";

const MAX_ERROR_BYTES = 64_000;

export const isFine = ({ statusCode = 0 }: IncomingMessage): boolean => statusCode >= 200 && statusCode < 300;

export const isStream = (answer: IncomingMessage): boolean =>
  isFine(answer) && mediaTypeOf(answer) === "text/event-stream";

const valueIn = (text: string, mask: Mask): Json => {
  try {
    return mapText(parseLine(text), mask);
  } catch {
    return null;
  }
};

/** Where a stream of events can be taken up again. */
export interface Cursor {
  lastId?: string | undefined;
  retryMs: number;
}

/** Resolves when the stream ends or breaks. Throws `TooLarge` for an event over the limit. */
const readEvents = (
  stream: IncomingMessage,
  maxBytes: number,
  cursor: Cursor,
  onData: (data: string) => void,
): Promise<void> =>
  new Promise((resolve, reject) => {
    const tooLarge = (): void => {
      reject(new TooLarge());
      stream.destroy();
    };
    const parser = createParser({
      maxBufferSize: maxBytes,
      onRetry: (retryMs): void => void Object.assign(cursor, { retryMs }),
      onError: ({ type }): void => void (type === "max-buffer-size-exceeded" && tooLarge()),
      onEvent: ({ id, event = "message", data }): void => {
        cursor.lastId = id ?? cursor.lastId;
        if (Buffer.byteLength(data) > maxBytes) tooLarge();
        else if (event === "message" && data !== "" && !stream.destroyed) onData(data);
      },
    });
    stream.setEncoding("utf8");
    stream.on("data", (chunk: string) => stream.destroyed || parser.feed(chunk));
    stream.on("close", resolve);
  });

/** Hands on each message of an answer, be it one JSON value or a stream of events. */
export const readMessages = async (
  answer: IncomingMessage,
  { maxMessageBytes, warn, mask }: UpstreamOptions & { readonly mask: Mask },
  cursor: Cursor,
  onMessage: (message: Message) => void,
): Promise<void> => {
  const onData = (text: string): void => {
    const value = valueIn(text, mask);
    for (const message of (isList(value) ? value : [value]).map(toMessage)) {
      if (message) onMessage(message);
      else warn("dropped a message from the server that is not JSON-RPC");
    }
  };
  try {
    if (isStream(answer)) await readEvents(answer, maxMessageBytes, cursor, onData);
    else onData(await readBody(answer, maxMessageBytes));
  } catch (error) {
    answer.destroy();
    throw error;
  }
};

const explain = (status: number, inSession: boolean): string => {
  if (status === 401 || status === 403) return "It refused the gateway's credential, so the call did NOT happen.";
  if (status === 404 && inSession) return "It had ended its session, so the call did NOT happen. Try it again.";
  return status < 500 ? "The call did NOT happen." : `The call failed. ${UNCERTAIN}`;
};

/** Where an answer redirects to. */
export const locationIn = ({ statusCode = 0, headers: { location } }: IncomingMessage, from: URL): URL | undefined =>
  isRedirect(statusCode) && location && URL.canParse(location, from.href) ? new URL(location, from) : undefined;

/** The query is left out, as it may hold a key. */
export const redirectError = ({ origin, pathname }: URL, mask: Mask): Json => ({
  code: REDIRECTED,
  message: `The server redirects to ${printable(mask(origin + pathname), 200)}, which was not followed. If you trust that address, give it to the gateway.`,
});

/** The JSON-RPC error for an HTTP one. A server's own is kept only where it tells a client which revision to use. */
export const errorIn = async (answer: IncomingMessage, inSession: boolean, mask: Mask): Promise<Json> => {
  const { statusCode: status = 0 } = answer;
  const isOfProtocol = status === 400 || (status === 404 && !inSession);
  const body = isOfProtocol ? await readBody(answer, MAX_ERROR_BYTES).catch(() => "") : "";
  if (!answer.readableEnded) answer.destroy();
  const own = objectAt(valueIn(body, mask), "error");
  return own && typeof own.code === "number" && typeof own.message === "string"
    ? own
    : { code: INTERNAL_ERROR, message: `The server answered HTTP ${status}. ${explain(status, inSession)}` };
};
