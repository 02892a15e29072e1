import type { IncomingMessage } from "node:http";
import type { Context } from "hono";
import { readBody } from "../../../base/http.ts";
import type { Json } from "../../../kernel/json.ts";
import type { Env } from "../../http/admission.ts";
import { allowOnly, Rejection, send } from "../../http/reply.ts";
import { HEADER_MISMATCH, SESSION_HEADER, VERSION_HEADER } from "../headers.ts";
import { mediaTypeOf } from "../http-client.ts";
import { isModern, MODERN_REVISION, REVISIONS } from "../protocol.ts";
import * as wire from "../wire.ts";
import type { Backend, Route } from "./backend.ts";
import type { Pool } from "./pool.ts";
import type { Replica } from "./replica.ts";
import { Outlet } from "./reply.ts";
import { SessionChannel } from "./session-channel.ts";
import { Session } from "./sessions.ts";
import { StatelessChannel } from "./stateless-channel.ts";

/** How long a replica goes on with a session that another may have ended. */
const CONFIRM_MS = 5000;
const METHOD_NOT_FOUND = -32601;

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
const reachesGate = (call?: wire.Request): boolean => call?.method === "tools/call" && !call.params?.requestState;

const keyOf = ({ backend, principal }: Route, session = ""): string => `${backend.name}\n${principal.key}\n${session}`;
const keyOfSession = ({ route, id }: Session): string => keyOf(route, `session ${id}`);

const noSuchSession = (): Rejection => new Rejection(404, "There is no such session. Start one with `initialize`.");

const statelessChannel = (pool: Pool, route: Route): StatelessChannel => {
  const known = pool.get(keyOf(route), route.principal);
  if (known instanceof StatelessChannel) return known;
  return pool.add(keyOf(route), route, true, (room) => new StatelessChannel(route, room));
};

const residentChannel = (pool: Pool, session: Session): SessionChannel | undefined => {
  const channel = pool.get(keyOfSession(session), session.route.principal);
  return channel instanceof SessionChannel ? channel : undefined;
};

const newChannel = (pool: Pool, session: Session, mayEvict: boolean, handshake?: wire.Request): SessionChannel =>
  pool.add(keyOfSession(session), session.route, mayEvict, (room) => new SessionChannel(session, room, handshake));

/** A session that began at another replica, or before a restart, is taken up from its handshake. */
const sessionChannel = async (pool: Pool, session: Session, mayEvict: boolean): Promise<SessionChannel> => {
  const known = residentChannel(pool, session);
  if (known && Date.now() - known.confirmedAt < CONFIRM_MS) return known;
  const handshake = await session.find();
  if (handshake === undefined) {
    void pool.close(keyOfSession(session));
    throw noSuchSession();
  }
  const channel = residentChannel(pool, session) ?? newChannel(pool, session, mayEvict, handshake);
  channel.confirmedAt = Date.now();
  return channel;
};

const endSession = (pool: Pool, session: Session): Promise<unknown> =>
  Promise.all([session.end(), pool.close(keyOfSession(session))]);

const initialize = async (pool: Pool, session: Session, request: wire.Request, outlet: Outlet): Promise<void> => {
  const abandon = (): void => {
    if (!outlet.response.headersSent) outlet.response.removeHeader(SESSION_HEADER);
    // If this fails, it lapses.
    endSession(pool, session).catch(() => undefined);
  };
  await session.begin(request);
  outlet.response.setHeader(SESSION_HEADER, session.id);
  try {
    await newChannel(pool, session, true).initialize(request, outlet, abandon);
  } catch (error) {
    abandon();
    throw error;
  }
};

/** Streamable HTTP toward clients, in both eras. It resolves once the message is passed on, and answers later. */
export const handleMcp = async (c: Context<Env>, backend: Backend, replica: Replica): Promise<void> => {
  const { incoming, outgoing } = c.env;
  const { method, headers } = incoming;
  const { pool, principals, config } = replica;
  const maxBytes = config.limits.messageMb * 1e6;
  allowOnly(method, "POST", "GET", "DELETE");
  const message = method === "POST" ? await messageIn(incoming, maxBytes) : undefined;
  const call = message && wire.isRequest(message) ? message : undefined;
  // Answers and cancellations are still taken, as calls under way may wait for them.
  if (replica.isDraining && (call || method === "GET"))
    throw new Rejection(503, "The gateway is shutting down, so this did NOT happen.", {
      headers: { connection: "close" },
    });
  if (!reachesGate(call)) await principals.confirm(c.get("principal"));
  const route = await backend.routeOf(c.get("principal"));
  const outlet = new Outlet(outgoing, 2 * maxBytes);

  if (call && isModern(call)) {
    if (call.method === "initialize")
      throw new Rejection(404, "This revision has no `initialize`.", { code: METHOD_NOT_FOUND, id: call.id });
    return statelessChannel(pool, route).call(call, headers, outlet);
  }
  const version = headers[VERSION_HEADER]?.toString();
  if (version !== undefined && version >= MODERN_REVISION) {
    allowOnly(method, "POST");
    if (call === undefined) return void send(outgoing, 202);
    const code = call.method === "initialize" ? HEADER_MISMATCH : wire.INVALID_PARAMS;
    throw new Rejection(400, "In this revision a request names its revision in `_meta`.", { code, id: call.id });
  }
  if (call?.method === "initialize") return initialize(pool, new Session(route), call, outlet);
  if (version !== undefined && !REVISIONS.includes(version))
    throw new Rejection(400, `MCP-Protocol-Version must be one of ${REVISIONS.join(", ")}.`);

  const id = headers[SESSION_HEADER]?.toString();
  if (id === undefined) {
    allowOnly(method, "POST");
    throw new Rejection(400, "Send Mcp-Session-Id, or start a session with `initialize`.");
  }
  const session = new Session(route, id);
  if (call) return (await sessionChannel(pool, session, true)).call(call, outlet);
  if (method === "GET") return (await sessionChannel(pool, session, false)).listen(outlet);
  if ((await session.find()) === undefined) throw noSuchSession();
  if (message === undefined) await endSession(pool, session);
  else if (!(await residentChannel(pool, session)?.take(message))) await session.relay(message);
  send(outgoing, message ? 202 : 200);
};
