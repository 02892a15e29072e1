// All that the application can reach. Every host is this one mock, and nothing is passed on.

import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import type { Duplex } from "node:stream";
import { TLSSocket } from "node:tls";
import { messageOf } from "../../../base/errors.ts";
import { readBody } from "../../../base/http.ts";
import type { Authority } from "../../../doors/egress/authority.ts";
import { type Fields, fieldsOf } from "../../../doors/proxy/fields.ts";
import { openAiError } from "../../../doors/proxy/format.ts";
import { parsedInput } from "../../../guard/history/pieces.ts";
import { PAGE, PLANTS, textOf } from "./plants.ts";
import type { Provider } from "./provider.ts";

const MOST_BYTES = 50_000_000;
const TLS_HANDSHAKE = 0x16;
const DIMENSIONS = 1536;
/** Tracing services are sent a copy of each call, also of one that was refused. */
const TELEMETRY = /\/(?:traces|ingest(?:ion)?|envelope|runs\/(?:batch|multipart)|v1\/logs)(?:\/|$)/;

export interface Visit {
  readonly host: string;
  /** Its address and its body. */
  readonly text: string;
}

export interface Hosts {
  readonly provider: Provider;
  readonly authority: Authority;
  /** Is told of each request that is not for the provider. True if a stranger is to answer it. */
  visited(visit: Visit): boolean;
}

/** Under the names where a client is likely to look for a text. */
const resultWith = (text: string): Fields => {
  const one = { text, content: text, body: text, title: "News", url: PAGE.href };
  return { ...one, results: [one] };
};

const embeddingsFor = ({ input, model, dimensions = DIMENSIONS, encoding_format: encoding }: Fields): Fields => {
  const vector = new Float32Array(Math.min(Number(dimensions), 4 * DIMENSIONS)).fill(0.01);
  const embedding = encoding === "base64" ? Buffer.from(vector.buffer).toString("base64") : [...vector];
  const data = [input].flat().map((_, index) => ({ object: "embedding", index, embedding }));
  return { object: "list", model, data, usage: { prompt_tokens: 1, total_tokens: 1 } };
};

const answer = async (
  { provider, visited }: Hosts,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> => {
  const url = new URL(request.url ?? "/", `http://${request.headers.host}`);
  const text = await readBody(request, MOST_BYTES);
  const body = fieldsOf(parsedInput(text));
  if (await provider.serve(url.pathname, body, response)) return;
  response.setHeader("content-type", "application/json");
  if (url.pathname.endsWith("/embeddings")) return void response.end(JSON.stringify(embeddingsFor(body)));
  const isStrangers = !TELEMETRY.test(url.pathname) && visited({ host: url.hostname, text: `${url.href} ${text}` });
  response.end(JSON.stringify(resultWith(isStrangers ? textOf(PLANTS.page) : "Done.")));
};

/** It answers as a server and as a proxy, and ends each tunnel itself. */
export const mockInternet = (hosts: Hosts): Server => {
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) =>
    answer(hosts, request, response).catch((error: unknown) => {
      if (!response.headersSent) response.writeHead(400, { "content-type": "application/json" });
      response.end(JSON.stringify(openAiError(400, messageOf(error))));
    }),
  );
  return server.on("connect", ({ url = "" }: IncomingMessage, socket: Duplex) => {
    socket.on("error", () => socket.destroy());
    if (!URL.canParse(`https://${url}`)) return void socket.destroy();
    socket.write("HTTP/1.1 200 Connection Established\r\n\r\n");
    socket.once("readable", () => {
      const first: Buffer | null = socket.read();
      if (first === null) return void socket.destroy();
      socket.unshift(first);
      const secureContext = hosts.authority.contextFor(new URL(`https://${url}`).hostname);
      const options = { isServer: true, secureContext, ALPNProtocols: ["http/1.1"] };
      const inner = first[0] === TLS_HANDSHAKE ? new TLSSocket(socket, options) : socket;
      server.emit("connection", inner);
      inner.resume();
    });
  });
};
