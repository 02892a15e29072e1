import type { IncomingMessage, ServerResponse } from "node:http";
import { readBody } from "../../../base/http.ts";
import type { Json } from "../../../kernel/json.ts";
import { HEADER_MISMATCH, SESSION_HEADER, VERSION_HEADER } from "../headers.ts";
import { mediaTypeOf } from "../http-client.ts";
import { isModern, MODERN_REVISION } from "../protocol.ts";
import * as wire from "../wire.ts";
import type { Backend } from "./backend.ts";
import type { Channel, ChannelOptions } from "./channel.ts";
import type { Pool } from "./pool.ts";
import type { Principal } from "./principals.ts";
import { allowOnly, Outlet, Rejection, sendText } from "./reply.ts";
import { SessionChannel } from "./session-channel.ts";
import { type Route, Session } from "./sessions.ts";
import { StatelessChannel } from "./stateless-channel.ts";

/** How long a replica goes on with a session that another may have ended. */
const CONFIRM_MS = 5000;
const LEGACY_REVISIONS = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"];
const METHOD_NOT_FOUND = -32601;

export interface EndpointOptions {
  readonly pool: Pool;
  readonly maxMessageBytes: number;
  /** Throws if the principal has been revoked or frozen. */
  readonly confirm: (principal: Principal) => Promise<void>;
  readonly isDraining: () => boolean;
  readonly warn: (text: string) => void;
}

const messageIn = async (request: IncomingMessage, maxBytes: number): Promise<wire.Message> => {
  if (mediaTypeOf(request) !== "application/json") throw new Rejection(415, "Send application/json.");
  const text = await readBody(request, maxBytes);
  let value: Json;
  try {
    value = wire.parseLine(text);
  } catch (error) {
    const why = error instanceof RangeError ? `is nested more than ${wire.MAX_MESSAGE_DEPTH} deep` : "is not JSON";
    throw new Rejection(400, `The message ${why}. It was not passed on.`, { code: wire.PARSE_ERROR });
  }
  const message = wire.toMessage(value);
  if (message === undefined) throw new Rejection(400, wire.whyNoMessage(value));
  if (wire.isResponse(message) || wire.isRequest(message) || message.method.startsWith("notifications/"))
    return message;
  throw new Rejection(400, "This request has no id. It was not passed on.");
};

/** The gate looks at a caller's standing whenever it decides. A retry that goes on with a round may not come to it. */
const reachesGate = (message: wire.Message | undefined): boolean =>
  message !== undefined && wire.isRequest(message) && message.method === "tools/call" && !message.params?.requestState;

const keyOf = ({ backend, principal }: Route, session?: Session): string =>
  `${backend.name}\n${principal.key}\n${session ? `session ${session.id}` : ""}`;

const noSuchSession = (): Rejection => new Rejection(404, "There is no such session. Start one with `initialize`.");

/** Streamable HTTP toward clients, in both eras. */
export class Endpoint {
  readonly #options: EndpointOptions;

  constructor(options: EndpointOptions) {
    this.#options = options;
  }

  async handle(
    request: IncomingMessage,
    response: ServerResponse,
    principal: Principal,
    backend: Backend,
  ): Promise<void> {
    const { pool, maxMessageBytes, confirm, isDraining } = this.#options;
    const { method, headers } = request;
    allowOnly(method, "POST", "GET", "DELETE");
    const message = method === "POST" ? await messageIn(request, maxMessageBytes) : undefined;
    const call = message && wire.isRequest(message) ? message : undefined;
    // Answers and cancellations are still taken, as calls under way may wait for them.
    if (isDraining() && (call || method === "GET"))
      throw new Rejection(503, "The gateway is shutting down, so this did NOT happen.", {
        headers: { connection: "close", "retry-after": "1" },
      });
    if (!reachesGate(message)) await confirm(principal);
    const route: Route = { principal, backend, conversation: await backend.conversationOf(principal) };
    const outlet = new Outlet(response, 2 * maxMessageBytes);

    if (call && isModern(call)) {
      if (call.method === "initialize")
        throw new Rejection(404, "This revision has no `initialize`.", { code: METHOD_NOT_FOUND, id: call.id });
      const known = pool.get(keyOf(route), principal);
      const channel =
        known instanceof StatelessChannel
          ? known
          : this.#open(route, undefined, true, (options) => new StatelessChannel(options));
      return channel.call(call, headers, outlet);
    }
    const version = headers[VERSION_HEADER]?.toString();
    if (version !== undefined && version >= MODERN_REVISION) {
      allowOnly(method, "POST");
      const code = call?.method === "initialize" ? HEADER_MISMATCH : wire.INVALID_PARAMS;
      if (call)
        throw new Rejection(400, "In this revision a request names its revision in `_meta`.", { code, id: call.id });
      return sendText(response, 202, "");
    }
    if (call?.method === "initialize") return this.#initialize(route, call, response, outlet);
    if (version !== undefined && !LEGACY_REVISIONS.includes(version))
      throw new Rejection(
        400,
        `MCP-Protocol-Version must be one of ${[...LEGACY_REVISIONS, MODERN_REVISION].join(", ")}.`,
      );

    const id = headers[SESSION_HEADER]?.toString();
    if (id === undefined) {
      allowOnly(method, "POST");
      throw new Rejection(400, "Send Mcp-Session-Id, or start a session with `initialize`.");
    }
    const session = new Session(route, id);
    if (call) return (await this.#channelOf(route, session, true)).call(call, outlet);
    if (method === "GET") return (await this.#channelOf(route, session, false)).listen(outlet);
    if ((await session.find()) === undefined) throw noSuchSession();
    if (message) await this.#tell(route, session, message);
    else await Promise.all([session.end(), pool.close(keyOf(route, session))]);
    sendText(response, message ? 202 : 200, "");
  }

  #open<T extends Channel>(
    route: Route,
    session: Session | undefined,
    mayEvict: boolean,
    make: (options: ChannelOptions) => T,
  ): T {
    const { pool, maxMessageBytes, warn } = this.#options;
    const connect = route.backend.connectFor(route.principal.caller.id);
    return pool.add(keyOf(route, session), route, mayEvict, (room) =>
      make({ route, connect, maxMessageBytes, warn, room }),
    );
  }

  async #initialize(route: Route, request: wire.Request, response: ServerResponse, outlet: Outlet): Promise<void> {
    const session = new Session(route);
    const abandon = (): void => {
      if (!response.headersSent) response.removeHeader(SESSION_HEADER);
      void this.#options.pool.close(keyOf(route, session));
      // If this fails, it lapses.
      session.end().catch(() => undefined);
    };
    await session.begin(request);
    response.setHeader(SESSION_HEADER, session.id);
    try {
      const channel = this.#open(route, session, true, (options) => new SessionChannel(options, session));
      await channel.initialize(request, outlet, abandon);
    } catch (error) {
      abandon();
      throw error;
    }
  }

  #resident(route: Route, session: Session): SessionChannel | undefined {
    const channel = this.#options.pool.get(keyOf(route, session), route.principal);
    return channel instanceof SessionChannel ? channel : undefined;
  }

  /** A session that began at another replica, or before a restart, is taken up from its handshake. */
  async #channelOf(route: Route, session: Session, mayEvict: boolean): Promise<SessionChannel> {
    const known = this.#resident(route, session);
    if (known && Date.now() - known.confirmedAt < CONFIRM_MS) return known;
    const handshake = await session.find();
    if (handshake === undefined) {
      void this.#options.pool.close(keyOf(route, session));
      throw noSuchSession();
    }
    const channel =
      this.#resident(route, session) ??
      this.#open(route, session, mayEvict, (options) => new SessionChannel({ ...options, handshake }, session));
    channel.confirmedAt = Date.now();
    return channel;
  }

  async #tell(route: Route, session: Session, message: wire.Notification | wire.Response): Promise<void> {
    if (!(await this.#resident(route, session)?.take(message))) await session.relay(message);
  }
}
