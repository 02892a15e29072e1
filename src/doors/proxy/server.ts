import { once } from "node:events";
import { listen, serverFor, waitWhile } from "../http/listen.ts";
import { Principals } from "../http/principals.ts";
import { Site } from "../http/site.ts";
import { LivePolicy } from "../live-policy.ts";
import { type ModelProxy, routes } from "./routes.ts";

/** `Authorization` holds the provider's key. */
const CREDENTIAL_HEADER = "X-Sluicegate-Authorization";

export interface Proxying {
  /** Where it listens, such as `http://127.0.0.1:7400`. */
  readonly url: string;
  /** Takes no more requests, and gives those under way time to finish. */
  close(): Promise<void>;
}

export const startProxy = async (
  given: Pick<ModelProxy, "config" | "settings" | "guard" | "registry" | "warn">,
): Promise<Proxying> => {
  const { config, warn } = given;
  const policy = new LivePolicy(given.guard.policy, warn);
  const guard = given.guard.following(() => policy.current());
  const site = new Site(config);
  const principals = new Principals(config, guard, site, CREDENTIAL_HEADER);
  const proxy: ModelProxy = { ...given, guard, site, principals, openRequests: new Map(), isDraining: false };
  const server = serverFor(routes(proxy));
  const url = await listen(server, config.listen.host, config.listen.port);
  server.on("error", (error) => warn(error.message));
  const close = async (): Promise<void> => {
    proxy.isDraining = true;
    await waitWhile(() => proxy.openRequests.size > 0, config.limits.drainSeconds * 1000);
    const closed = once(server.close(), "close");
    server.closeAllConnections();
    await closed;
  };
  return { url, close };
};
