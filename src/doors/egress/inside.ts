import { request as send } from "node:http";
import { type Duplex, pipeline } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { flattened, without } from "./headers.ts";
import type { Exchange, ProxyParts } from "./parts.ts";
import { isLoopback, portOf } from "./target.ts";

const TRY_AGAIN_MS = 250;

/** A connection to the sandbox's own server at this address, if it has one. What goes there is no exit. */
export const ownServerAt = async ({ connectInside }: ProxyParts, site: URL): Promise<Duplex | undefined> =>
  isLoopback(site) ? connectInside?.(portOf(site)) : undefined;

/** Passes bytes both ways until either side ends. */
export const splice = (one: Duplex, other: Duplex): void => void pipeline(one, other, one, () => other.destroy());

const headOf = (first: string, headers: readonly string[]): string =>
  `${first}\r\n${headers.map((text, index) => (index % 2 === 0 ? `${text}: ` : `${text}\r\n`)).join("")}\r\n`;

/** Completes the switch to a WebSocket, which the server has agreed to with these headers. */
export const switchProtocols = (client: Duplex, server: Duplex, headers: readonly string[]): void => {
  client.write(headOf("HTTP/1.1 101 Switching Protocols", headers));
  splice(client, server);
};

const passInside = ({ target, request, response, signal }: Exchange, server: Duplex): void => {
  const given = new Map(Object.entries(request.headersDistinct).map(([name, values = []]) => [name, values]));
  const headers = flattened(without(given, (name) => name.startsWith("proxy-")));
  const path = target.path + target.query;
  const sent = send({ createConnection: () => server, method: target.method, path, headers, signal });
  sent.on("error", () => response.destroy());
  sent.once("upgrade", ({ rawHeaders }, socket, head) => {
    socket.unshift(head);
    switchProtocols(request.socket, socket, rawHeaders);
  });
  sent.once("response", (reply) =>
    pipeline(reply, response.writeHead(reply.statusCode ?? 502, reply.rawHeaders), () => server.destroy()),
  );
  request.pipe(sent);
};

/**
 * Gives a plain request to the sandbox's own server if there is one, and otherwise lets it `leave`. A script that waits
 * for its server to start must not then wait for a person, so a request that is held goes inside as soon as it can.
 */
export const insideOrElse = async (
  parts: ProxyParts,
  exchange: Exchange,
  leave: (exchange: Exchange) => Promise<void>,
): Promise<void> => {
  const { site, method } = exchange.target;
  if (site.protocol !== "http:" || !isLoopback(site) || !parts.connectInside) return leave(exchange);
  let own = await ownServerAt(parts, site);
  if (own) return passInside(exchange, own);
  let isHeld = method === "GET" || method === "HEAD";
  const release = (): void => {
    isHeld = false;
  };
  const instead = new AbortController();
  const signal = AbortSignal.any([exchange.signal, instead.signal]);
  const watch = async (): Promise<void> => {
    while (isHeld && !own) own = await sleep(TRY_AGAIN_MS).then(() => (isHeld ? ownServerAt(parts, site) : undefined));
    if (isHeld) instead.abort();
    else own?.destroy();
  };
  watch().catch(release);
  try {
    await leave({ ...exchange, signal, onAllowed: release });
  } catch (error) {
    if (!own || !instead.signal.aborted) throw error;
    passInside(exchange, own);
  } finally {
    release();
  }
};
