import { once } from "node:events";
import { createServer } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { getRequestListener } from "@hono/node-server";
import { MAX_TOKEN_LENGTH } from "../../../guard/tokens/chain.ts";
import { LivePolicy } from "../live-policy.ts";
import { Backend } from "./backend.ts";
import { listen } from "./listen.ts";
import { Pool } from "./pool.ts";
import { Principals } from "./principals.ts";
import type { Replica, ServeOptions } from "./replica.ts";
import { routes } from "./routes.ts";
import { Site } from "./site.ts";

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
const ADAPTER = {
  overrideGlobalObjects: false,
  // It would close the connection under a refused client that is still sending, before that client has read why.
  autoCleanupIncoming: false,
  // A load balancer's probe may send no Host.
  hostname: "localhost",
  errorHandler: (): Response => new Response("This Host or path is not the gateway's.\n", { status: 403 }),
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

export const startServing = async (given: Omit<ServeOptions, "policyVersion">): Promise<Serving> => {
  const { config, warn } = given;
  const policy = new LivePolicy(given.guard.policy, warn);
  const guard = given.guard.following(() => policy.current());
  const options = { ...given, guard, policyVersion: (): string => policy.version() };
  const site = new Site(config);
  const principals = new Principals(config, guard, site);
  const backends = Object.entries(config.servers).map(([name, each]) => new Backend(name, each, options));
  const pool = new Pool(config.limits);
  const replica: Replica = { ...options, site, principals, backends, pool, openRequests: new Map(), isDraining: false };
  const server = createServer(HTTP, getRequestListener(routes(replica).fetch, ADAPTER));
  const url = await listen(server, config.listen.host, config.listen.port);
  server.on("error", (error) => warn(error.message));

  const sweep = (): Promise<void> => pool.sweep(SWEEP_MS, (principal) => principals.confirm(principal));
  const sweeping = setInterval(() => void sweep(), SWEEP_MS).unref();
  const shutDown = async (): Promise<void> => {
    replica.isDraining = true;
    await waitWhile(() => pool.isBusy, config.limits.drainSeconds * 1000);
    clearInterval(sweeping);
    await pool.closeAll();
    const closed = once(server.close(), "close");
    await waitWhile(() => replica.openRequests.size > 0, LAST_ANSWERS_MS);
    server.closeAllConnections();
    await closed;
  };
  let closing: Promise<void> | undefined;
  return {
    url,
    backends,
    sweep,
    close: (): Promise<void> => {
      closing ??= shutDown();
      return closing;
    },
    kill: (): void => pool.kill(),
  };
};
