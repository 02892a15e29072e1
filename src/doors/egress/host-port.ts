import { createHash, randomBytes, timingSafeEqual } from "node:crypto";
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { type AddressInfo, createServer } from "node:net";
import type { ProxyServer } from "./server.ts";

export interface HostPort {
  readonly port: number;
  readonly proxyUrl: string;
  close(): void;
}

const digest = (text: string): Buffer => createHash("sha256").update(text).digest();

/** Any program on this machine can connect to a port, so each request must give this run's password. */
export const openHostPort = async (proxy: ProxyServer): Promise<HostPort> => {
  const login = `sluicegate:${randomBytes(16).toString("hex")}`;
  const expected = digest(btoa(login));
  const knowsPassword = ({ headers }: IncomingMessage): boolean =>
    timingSafeEqual(digest(headers["proxy-authorization"]?.replace(/^basic +/i, "") ?? ""), expected);
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (socket) => proxy.serve(socket, knowsPassword));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address() as AddressInfo;
  return { port, proxyUrl: `http://${login}@127.0.0.1:${port}`, close: (): void => void server.close() };
};
