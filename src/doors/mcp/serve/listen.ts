import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf, SluicegateError } from "../../../base/errors.ts";
import { printable } from "../../../base/printable.ts";

/** Gives the address at which the server listens, such as `http://127.0.0.1:8787`. */
export const listen = async (server: Server, host: string, port: number): Promise<string> => {
  await once(server.listen(port, host.replace(/^\[(.*)\]$/, "$1")), "listening").catch((cause: unknown) => {
    const problem = `cannot listen on ${printable(host)}, port ${port}: ${messageOf(cause)}`;
    throw new SluicegateError("input/cannot-listen", problem, "check the host, or choose another --port", { cause });
  });
  const bound = server.address() as AddressInfo;
  return `http://${bound.family === "IPv6" ? `[${bound.address}]` : bound.address}:${bound.port}`;
};
