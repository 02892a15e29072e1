import { Agent, type ClientRequest, type IncomingMessage, request } from "node:http";
import type { Socket } from "node:net";
import type { Duplex, Readable } from "node:stream";
import type { SecureContext } from "node:tls";
import { LRUCache } from "lru-cache";
import { hasCode, SluicegateError } from "../../base/errors.ts";
import { checkedAddresses, type Resolve } from "./addresses.ts";
import { connectThrough, connectTo, type Dial, trustIn } from "./connection.ts";
import { Barred } from "./faults.ts";
import { flattened, type Headers } from "./headers.ts";
import { loginFor, outerProxyFor } from "./outer-proxy.ts";
import { hostnameOf, type Target } from "./target.ts";

const IDLE_MS = 30_000;

/** A request that has been allowed, as it is sent. */
export interface Outgoing {
  readonly target: Target;
  readonly headers: Headers;
  readonly body?: Readable | undefined;
  /** What the host must resolve to, if not any public address. */
  readonly addresses?: readonly string[] | undefined;
  readonly signal: AbortSignal;
}

/** Keeps connections open for the next request. All of one pool's go to the same checked addresses. */
class Pool extends Agent {
  readonly #connect: () => Promise<Socket>;

  constructor(connect: () => Promise<Socket>) {
    super({ keepAlive: true });
    this.#connect = connect;
  }

  override createConnection(_options: unknown, done?: (error: Error | null, socket: Duplex) => void): undefined {
    this.#connect().then(
      // Node ends a pooled connection that times out, and leaves one that is in use alone.
      (socket) => done?.(null, socket.setTimeout(IDLE_MS)),
      (error: Error) => (done as (error: Error) => void)(error),
    );
  }
}

const replyTo = (outgoing: ClientRequest): Promise<IncomingMessage> =>
  new Promise((resolve, reject) => {
    // A failure after the reply has begun ends the reply's own stream.
    outgoing.on("error", reject).once("response", resolve);
    outgoing.once("upgrade", (reply, socket, head) => {
      socket.on("error", () => socket.destroy()).unshift(head);
      resolve(reply);
    });
  });

/** The way to the hosts outside. */
export class Upstream {
  readonly #env: NodeJS.ProcessEnv;
  readonly #resolve: Resolve;
  readonly #dial: Dial;
  readonly #pools = new LRUCache<string, Pool>({ max: 256 });
  #trust: SecureContext | undefined;

  constructor(env: NodeJS.ProcessEnv, resolve: Resolve, dial: Dial) {
    this.#env = env;
    this.#resolve = resolve;
    this.#dial = dial;
  }

  /** Nothing is dialled until its address is checked. After a status of 101, the reply's socket is the caller's. */
  async send(outgoing: Outgoing): Promise<IncomingMessage> {
    const { target, body, signal } = outgoing;
    const { site, method } = target;
    const proxy = outerProxyFor(site, this.#env);
    const agent = await this.#poolFor(outgoing, proxy);
    const isWholeUrl = proxy !== undefined && site.protocol === "http:";
    const path = (isWholeUrl ? site.origin : "") + target.path + target.query;
    const headers = [
      ...flattened(new Map([...outgoing.headers, ["host", [site.host]]])),
      ...(isWholeUrl ? Object.entries(loginFor(proxy)).flat() : []),
    ];
    const sent = request({ agent, method, path, headers, signal });
    if (body) body.on("error", (error) => sent.destroy(error)).pipe(sent);
    else sent.end();
    try {
      return await replyTo(sent);
    } catch (error) {
      // The host closed an idle connection just as it was used again.
      if (sent.reusedSocket && !body && method === "GET" && hasCode(error, "ECONNRESET")) return this.send(outgoing);
      throw error;
    }
  }

  close(): void {
    for (const pool of this.#pools.values()) pool.destroy();
  }

  async #poolFor({ target: { site }, addresses: listed }: Outgoing, proxy: URL | undefined): Promise<Pool> {
    const addresses = await checkedAddresses(hostnameOf(site), listed, this.#resolve).catch((error: unknown) => {
      if (error instanceof Barred) throw error;
      // Behind a proxy, a machine often cannot resolve names outside.
      if (proxy && !listed) return [];
      throw new SluicegateError("server/unreachable", "Sluicegate could not resolve the host", "check its name");
    });
    const trust = (): SecureContext => {
      this.#trust ??= trustIn(this.#env);
      return this.#trust;
    };
    const key = [site.origin, ...addresses.toSorted()].join(" ");
    const pool =
      this.#pools.get(key) ??
      new Pool(() =>
        proxy ? connectThrough(proxy, site, this.#dial, trust) : connectTo(site, addresses, this.#dial, trust),
      );
    this.#pools.set(key, pool);
    return pool;
  }
}
