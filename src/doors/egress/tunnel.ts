import { STATUS_CODES } from "node:http";
import type { Duplex } from "node:stream";
import { TLSSocket } from "node:tls";
import type { Authority } from "./authority.ts";
import { Barred } from "./faults.ts";
import type { ProxyParts } from "./relay.ts";
import { entriesAt, hostnameOf, siteOf } from "./target.ts";

export interface Tunnel {
  readonly site: URL;
  /** Carries HTTP in the clear. */
  readonly socket: Duplex;
}

/**
 * Answers CONNECT. The tunnel ends here and no byte passes unread, so nothing is resolved or dialled yet. Some clients
 * tunnel plain HTTP too: the policy says which of the two a port speaks.
 */
export const openTunnel = async (
  { entries, decider }: ProxyParts,
  authority: Authority | undefined,
  hostAndPort: string,
  socket: Duplex,
): Promise<Tunnel | undefined> => {
  const sites = ["https:", "http:"].flatMap((protocol) => siteOf(protocol, hostAndPort) ?? []);
  const site = sites.find((each) => entriesAt(entries, each).length > 0);
  if (site === undefined) {
    const { fault, status, message } = new Barred(sites.length > 0 ? "unlisted" : "malformed");
    await decider.recordFault("CONNECT", sites[0]?.href ?? "", fault);
    socket.end(`HTTP/1.1 ${status} ${STATUS_CODES[status]}\r\nconnection: close\r\n\r\n${message}\n`).resume();
    return undefined;
  }
  const secureContext = site.protocol === "https:" ? authority?.contextFor(hostnameOf(site)) : undefined;
  socket.write("HTTP/1.1 200 Connection Established\r\n\r\n");
  if (secureContext === undefined) return { site, socket };
  return { site, socket: new TLSSocket(socket, { isServer: true, secureContext, ALPNProtocols: ["http/1.1"] }) };
};
