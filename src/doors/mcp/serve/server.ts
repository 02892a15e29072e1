import { once } from "node:events";
import { listen, serverFor, waitWhile } from "../../http/listen.ts";
import { Principals } from "../../http/principals.ts";
import { Site } from "../../http/site.ts";
import { LivePolicy } from "../../live-policy.ts";
import { Backend } from "./backend.ts";
import { Pool } from "./pool.ts";
import type { Replica, ServeOptions } from "./replica.ts";
import { routes } from "./routes.ts";

const SWEEP_MS = 15_000;
/** For clients to read what they were sent last. */
const LAST_ANSWERS_MS = 2000;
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
  const server = serverFor(routes(replica));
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
