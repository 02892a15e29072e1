import type { IncomingMessage, ServerResponse } from "node:http";
import ipaddr from "ipaddr.js";
import { SluicegateError } from "../../base/errors.ts";
import { printable } from "../../base/printable.ts";
import { isLoopback } from "../../base/secure-url.ts";
import type { Access } from "./access.ts";
import { Rejection } from "./reply.ts";

/** Who can reach the gateway, and by what name. */
export class Site {
  readonly #config: Access;
  readonly #public: URL | undefined;
  readonly #origins: ReadonlySet<string>;
  #lastHost: string | undefined;

  constructor(config: Access) {
    const { listen, url, auth } = config;
    this.#config = config;
    this.#public = url === undefined ? undefined : new URL(url);
    this.#origins = new Set([...config.origins, ...(url ? [url] : [])].map((each) => new URL(each).origin));
    const exposed = [listen.host, this.#public?.hostname].find((host) => host !== undefined && !isLoopback(host));
    if (exposed !== undefined && auth === undefined) {
      const help = "add `auth` to the config, or stay on 127.0.0.1";
      throw new SluicegateError(
        "input/unsafe-setup",
        `will not serve ${printable(exposed)} without authentication`,
        help,
      );
    }
    if (exposed !== undefined && url === undefined) {
      const help = "add `url` to the config: the https address that clients use";
      throw new SluicegateError("input/unsafe-setup", "off loopback, the gateway must know its own address", help);
    }
  }

  /** Turns away pages of other sites, also one whose name has been pointed at this machine. */
  check({ headers }: IncomingMessage, response: ServerResponse): void {
    const { host = "", origin } = headers;
    if (!this.#isOurs(host)) throw new Rejection(403, "This Host is not the gateway's. Its config names one in `url`.");
    if (!this.#config.auth && (headers.forwarded ?? headers["x-forwarded-for"]) !== undefined)
      throw new Rejection(403, "This came through a proxy, and the gateway has no `auth` in its config.");
    if (origin === undefined || (origin === `http://${host}` && host !== this.#public?.host)) return;
    if (!this.#origins.has(origin)) throw new Rejection(403, "This Origin is not among the config's `origins`.");
    response.setHeader("access-control-allow-origin", origin);
    response.setHeader("access-control-expose-headers", "mcp-session-id, www-authenticate, retry-after");
    response.setHeader("vary", "origin");
  }

  /** For a request that has passed `check`. */
  baseOf({ headers }: IncomingMessage): string {
    return this.#public?.origin ?? `http://${headers.host}`;
  }

  /** Where a request came from. Only what our own proxies added is believed, and one IPv6 network counts as one. */
  sourceOf({ headers, socket }: IncomingMessage): string {
    const hops = [...String(headers["x-forwarded-for"] ?? "").split(","), socket.remoteAddress ?? ""];
    const source = hops.at(-1 - this.#config.proxies)?.trim() ?? "";
    if (!ipaddr.isValid(source)) return socket.remoteAddress ?? "";
    return ipaddr.process(source).toByteArray().slice(0, 8).join(".");
  }

  #isOurs(host: string): boolean {
    if (host === this.#lastHost) return true;
    const name = /^([a-z\d.-]+|\[[a-f\d:]+\])(?::\d{1,5})?$/.exec(host.toLowerCase())?.[1];
    if (name === undefined || (name !== this.#public?.hostname && !isLoopback(name))) return false;
    this.#lastHost = host;
    return true;
  }
}
