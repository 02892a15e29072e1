import * as http from "node:http";
import * as https from "node:https";
import type { Readable } from "node:stream";
import { createParser } from "eventsource-parser";
import { SluicegateError } from "../../base/errors.ts";
import { isSecureUrl } from "../../base/secure-url.ts";
import { type Mask, maskerFor } from "../../guard/secrets/credentials.ts";

// Under the five seconds after which many servers drop an idle connection: a call that met that could not be sent again.
const IDLE_MS = 4000;
const SHORTEST_SECRET = 8;
const plain = new http.Agent({ keepAlive: true, timeout: IDLE_MS });
const secure = new https.Agent({ keepAlive: true, timeout: IDLE_MS });

export interface Credential {
  readonly headers: Readonly<Record<string, string>>;
  readonly mask: Mask;
}

export interface CredentialSource {
  /** Throws if there is none to be had. */
  current(): Promise<Credential>;
  /** The server has answered 401 to it. */
  rejected?(credential: Credential): Promise<void>;
}

export const credentialOf = (headers: readonly (readonly [name: string, value: string])[]): Credential => {
  if (headers.some(([, value]) => /[^ -~]/.test(value)))
    throw new SluicegateError(
      "input/bad-credential",
      "a credential cannot go in a header",
      "give it as one line of ASCII",
    );
  // A server may echo it without its scheme.
  const secrets = headers.map(([, value]) => value.replace(/^[A-Za-z]+ +/, ""));
  return {
    headers: Object.fromEntries(headers),
    mask: maskerFor(secrets.filter(({ length }) => length >= SHORTEST_SECRET)),
  };
};

/** Whether the transport sets this header itself. */
export const isOwnHeader = (name: string): boolean =>
  /^(?:mcp-.*|content-.*|host|accept|connection|transfer-encoding|last-event-id)$/i.test(name);

export const INSECURE_URL = [
  "this address cannot be used",
  "use https (or http on loopback), with no login in it",
] as const;

export const secureUrl = (text: string): URL => {
  if (!isSecureUrl(text)) throw new SluicegateError("input/bad-address", ...INSECURE_URL);
  return new URL(text);
};

/** One request, sent once. A redirect is an answer like any other, and is not followed. */
export const exchange = (
  url: URL,
  options: Pick<http.RequestOptions, "method" | "headers" | "signal">,
  body?: string,
): Promise<http.IncomingMessage> =>
  new Promise((resolve, reject) => {
    const request =
      url.protocol === "https:"
        ? https.request(url, { ...options, agent: secure }, resolve)
        : http.request(url, { ...options, agent: plain }, resolve);
    request.on("error", reject).end(body);
  });

export const mediaTypeOf = ({ headers }: http.IncomingMessage): string =>
  headers["content-type"]?.split(";")[0]?.trim().toLowerCase() ?? "";

export class TooLarge extends Error {}

const decoder = new TextDecoder();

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

/** Where a stream of events can be taken up again. */
export interface Cursor {
  lastId?: string | undefined;
  retryMs: number;
}

/** Resolves when the stream ends or breaks. Throws `TooLarge` for an event over the limit. */
export const readEvents = (
  stream: Readable,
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
    stream.on("error", () => undefined).on("close", resolve);
  });
