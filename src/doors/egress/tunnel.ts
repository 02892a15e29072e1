import { once } from "node:events";
import type { Duplex } from "node:stream";
import { TLSSocket } from "node:tls";
import type { Authority } from "./authority.ts";
import { Barred } from "./faults.ts";
import { ownServerAt, splice } from "./inside.ts";
import type { ProxyParts } from "./parts.ts";
import { hostnameOf, portOf, siteOf } from "./target.ts";

const ESTABLISHED = "HTTP/1.1 200 Connection Established\r\n\r\n";
const TLS_HANDSHAKE = 0x16;
const HTTP_START = /^(?:[A-Z]{3,10} |[A-Z]{1,10}$)/;
/** A client that is silent for this long waits for the server to speak first, as those of some databases do. */
const SILENCE_MS = { web: 60_000, other: 2000 };

export interface Tunnel {
  readonly site: URL;
  /** Carries HTTP in the clear. */
  readonly socket: Duplex;
}

/** The first bytes, which are left to be read again. */
const peek = async (socket: Duplex, waitMs: number): Promise<Buffer | undefined> => {
  await once(socket, "readable", { signal: AbortSignal.timeout(waitMs) }).catch(() => undefined);
  const bytes: Buffer | null = socket.read();
  if (bytes) socket.unshift(bytes);
  return bytes ?? undefined;
};

/** Answers CONNECT. The tunnel ends here and no byte passes unread, so nothing is decided, resolved or dialled yet. */
export const openTunnel = async (
  parts: ProxyParts,
  authority: Authority,
  hostAndPort: string,
  socket: Duplex,
): Promise<Tunnel | undefined> => {
  const [secure, plain] = ["https:", "http:"].map((protocol) => siteOf(protocol, hostAndPort));
  if (secure === undefined || plain === undefined) {
    const { fault, message } = new Barred("malformed");
    await parts.decider.recordFault("CONNECT", "", fault);
    socket.end(`HTTP/1.1 400 Bad Request\r\nconnection: close\r\n\r\n${message}\n`).resume();
    return undefined;
  }
  const own = await ownServerAt(parts, secure);
  socket.write(ESTABLISHED);
  if (own) return void splice(socket, own);

  const isWebPort = [80, 443].includes(portOf(secure));
  const first = await peek(socket, isWebPort ? SILENCE_MS.web : SILENCE_MS.other);
  if (first?.[0] === TLS_HANDSHAKE) {
    const secureContext = authority.contextFor(hostnameOf(secure));
    const options = { isServer: true, secureContext, ALPNProtocols: ["http/1.1"] };
    return { site: secure, socket: new TLSSocket(socket, options) };
  }
  if (first && HTTP_START.test(first.toString("latin1", 0, 11))) return { site: plain, socket };
  if (first || !(isWebPort || socket.readableEnded || socket.destroyed)) {
    parts.notify(
      `The connection to ${hostAndPort} is not HTTP or HTTPS, and nothing else leaves the sandbox. ` +
        "For ssh or a database, start the command with OUTSIDE_SANDBOX=1, which asks the user.",
    );
    await parts.decider.recordFault("CONNECT", secure.href, "not-http");
  }
  socket.destroy();
  return undefined;
};
