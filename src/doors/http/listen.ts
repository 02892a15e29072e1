import { once } from "node:events";
import { createServer, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import type { Hono } from "hono";
import { messageOf, SluicegateError } from "../../base/errors.ts";
import { printable } from "../../base/printable.ts";
import { MAX_TOKEN_LENGTH } from "../../guard/tokens/chain.ts";
import type { Env } from "./admission.ts";

const DRAIN_POLL_MS = 10;
const HTTP = {
  maxHeaderSize: MAX_TOKEN_LENGTH + 16_384,
  // Longer than most proxies keep an idle connection, so that it is they who close it.
  keepAliveTimeout: 65_000,
  // For sending a request. Its answer may take any time.
  requestTimeout: 120_000,
};
const ADAPTER = {
  overrideGlobalObjects: false,
  // It would close the connection under a refused client that is still sending, before that client has read why.
  autoCleanupIncoming: false,
  // A load balancer's probe may send no Host.
  hostname: "localhost",
  errorHandler: (): Response => new Response("This Host or path is not the gateway's.\n", { status: 403 }),
};

export const serverFor = (app: Hono<Env>): Server => createServer(HTTP, getRequestListener(app.fetch, ADAPTER));

export const waitWhile = async (holds: () => boolean, longestMs: number): Promise<void> => {
  const deadline = performance.now() + longestMs;
  while (holds() && performance.now() < deadline) await sleep(DRAIN_POLL_MS);
};

/** Gives the address at which the server listens, such as `http://127.0.0.1:8787`. */
export const listen = async (server: Server, host: string, port: number): Promise<string> => {
  await once(server.listen(port, host.replace(/^\[(.*)\]$/, "$1")), "listening").catch((cause: unknown) => {
    const problem = `cannot listen on ${printable(host)}, port ${port}: ${messageOf(cause)}`;
    throw new SluicegateError("input/cannot-listen", problem, "check the host, or choose another --port", { cause });
  });
  const bound = server.address() as AddressInfo;
  return `http://${bound.family === "IPv6" ? `[${bound.address}]` : bound.address}:${bound.port}`;
};
