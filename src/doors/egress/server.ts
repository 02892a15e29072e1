import { createServer, IncomingMessage, type Server, ServerResponse } from "node:http";
import type { Socket } from "node:net";
import type { Duplex } from "node:stream";
import type { Authority } from "./authority.ts";
import type { ProxyParts } from "./parts.ts";
import { isWebSocket, relay } from "./relay.ts";
import { openTunnel } from "./tunnel.ts";

const MAX_HEADER_BYTES = 65_536;
const CHALLENGE =
  'HTTP/1.1 407 Proxy Authentication Required\r\nproxy-authenticate: Basic realm="sluicegate"\r\n' +
  "content-length: 0\r\nconnection: close\r\n\r\n";

/** Node hands over the bare connection for any `Upgrade` header. An offer of HTTP/2 must stay an ordinary request. */
class Request extends IncomingMessage {
  private asksToUpgrade: boolean | undefined;

  get upgrade(): boolean {
    return this.asksToUpgrade === true && (this.method === "CONNECT" || isWebSocket(this));
  }

  set upgrade(asks: boolean) {
    this.asksToUpgrade = asks;
  }
}

export interface ProxyServer {
  /** Serves a connection. `mayUse` is asked about each request that is not inside a tunnel. */
  serve(socket: Duplex, mayUse?: (request: IncomingMessage) => boolean): void;
  close(): void;
}

export const proxyServer = (parts: ProxyParts, authority: Authority): ProxyServer => {
  const sockets = new Map<Duplex, { tunnel?: URL; mayUse?: ((request: IncomingMessage) => boolean) | undefined }>();
  // A large push may take any time to send.
  const options = { requestTimeout: 0, keepAliveTimeout: 0, maxHeaderSize: MAX_HEADER_BYTES, IncomingMessage: Request };
  const server: Server = createServer(options);
  const add = (socket: Duplex, about: NonNullable<ReturnType<typeof sockets.get>>): void => {
    if (!sockets.has(socket)) socket.on("error", () => socket.destroy()).once("close", () => sockets.delete(socket));
    sockets.set(socket, about);
    server.emit("connection", socket);
    socket.resume();
  };
  const isWelcome = (request: IncomingMessage): boolean => {
    const about = sockets.get(request.socket);
    if (about && about.mayUse?.(request) !== false) return true;
    request.socket.end(CHALLENGE).resume();
    return false;
  };
  const serveRequest = (request: IncomingMessage, response: ServerResponse): void => {
    if (isWelcome(request))
      relay(parts, request, response, sockets.get(request.socket)?.tunnel).catch(() => response.destroy());
  };
  server.on("request", serveRequest);
  server.on("upgrade", (request, socket, head) => {
    socket.unshift(head);
    const response = new ServerResponse(request);
    response.assignSocket(socket as Socket);
    response.shouldKeepAlive = false;
    response.once("finish", () => socket.end().resume());
    serveRequest(request, response);
  });
  server.on("connect", (request, socket, head) => {
    if (sockets.get(socket)?.tunnel) return void socket.destroy();
    if (!isWelcome(request)) return;
    socket.unshift(head);
    openTunnel(parts, authority, request.url ?? "", socket)
      .then((tunnel) => tunnel && add(tunnel.socket, { tunnel: tunnel.site }))
      .catch(() => socket.destroy());
  });
  return {
    serve: (socket, mayUse): void => add(socket, { mayUse }),
    close: (): void => {
      for (const socket of sockets.keys()) socket.destroy();
    },
  };
};
