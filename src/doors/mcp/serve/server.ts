import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, SluicegateError } from "../../../base/errors.ts";
import { printable } from "../../../base/printable.ts";
import { MAX_TOKEN_LENGTH } from "../../../guard/tokens/chain.ts";
import type { Backend } from "./backend.ts";
import { Pool } from "./pool.ts";
import { Router, type ServeOptions } from "./router.ts";

const SWEEP_MS = 15_000;
const DRAIN_POLL_MS = 10;
/** For clients to read what they were sent last. */
const LAST_ANSWERS_MS = 2000;
const HTTP = {
  maxHeaderSize: MAX_TOKEN_LENGTH + 16_384,
  // Longer than most proxies keep an idle connection, so that it is they who close it.
  keepAliveTimeout: 65_000,
  // For sending a request. Its answer may take any time.
  requestTimeout: 120_000,
};

export interface Serving {
  /** Where it listens, such as `http://127.0.0.1:8787`. */
  readonly url: string;
  readonly backends: readonly Backend[];
  /** Closes what is idle. A timer does this too. */
  sweep(): Promise<void>;
  /** Takes no more calls, gives those under way time to finish, and then closes every server. */
  close(): Promise<void>;
  kill(): void;
}

const waitWhile = async (holds: () => boolean, longestMs: number): Promise<void> => {
  const deadline = performance.now() + longestMs;
  while (holds() && performance.now() < deadline) await sleep(DRAIN_POLL_MS);
};

export const startServing = async (options: ServeOptions): Promise<Serving> => {
  const { config, warn } = options;
  const pool = new Pool(config.limits);
  const router = new Router(options, pool);
  const server = createServer(HTTP, (request, response) => void router.handle(request, response));
  const { host, port } = config.listen;
  await once(server.listen(port, host.replace(/^\[(.*)\]$/, "$1")), "listening").catch((cause: unknown) => {
    const problem = `cannot listen on ${printable(host)}, port ${port}: ${messageOf(cause)}`;
    throw new SluicegateError("input/cannot-listen", problem, "choose another with --host or --port", { cause });
  });
  server.on("error", (error) => warn(messageOf(error)));

  const sweep = (): Promise<void> => pool.sweep(SWEEP_MS, (principal) => router.principals.confirm(principal));
  const sweeping = setInterval(() => void sweep(), SWEEP_MS).unref();
  const shutDown = async (): Promise<void> => {
    router.draining = true;
    await waitWhile(() => pool.isBusy, config.limits.drainSeconds * 1000);
    clearInterval(sweeping);
    await pool.closeAll();
    const closed = once(server.close(), "close");
    await waitWhile(() => router.hasOpenRequests, LAST_ANSWERS_MS);
    server.closeAllConnections();
    await closed;
  };
  let closing: Promise<void> | undefined;
  const bound = server.address() as AddressInfo;
  return {
    url: `http://${bound.family === "IPv6" ? `[${bound.address}]` : bound.address}:${bound.port}`,
    backends: router.backends,
    sweep,
    close: (): Promise<void> => {
      closing ??= shutDown();
      return closing;
    },
    kill: (): void => pool.kill(),
  };
};
