import { request as send } from "node:http";
import { type Duplex, pipeline } from "node:stream";
import { flattened, without } from "./headers.ts";
import type { Exchange, ProxyParts } from "./parts.ts";
import { isLoopback, portOf } from "./target.ts";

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

export const passInside = ({ target, request, response, signal }: Exchange, server: Duplex): void => {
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
