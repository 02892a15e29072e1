import { once } from "node:events";
import { type IncomingMessage, type ServerResponse, request as send } from "node:http";
import type { Socket } from "node:net";
import { PassThrough, type Transform } from "node:stream";
import type { SecureContext } from "node:tls";
import { SluicegateError } from "../../base/errors.ts";
import type { EgressEntry } from "../../guard/policy/egress-schema.ts";
import { checkedAddresses, type Resolve } from "./addresses.ts";
import type { Decider } from "./decision.ts";
import { Barred } from "./faults.ts";
import { endToEnd, flattened, type Headers } from "./headers.ts";
import type { Keyring } from "./keyring.ts";
import { askingForPlain, passOn, passOnMasked } from "./reply.ts";
import { entryFor, hostnameOf, requireUnambiguous, type Target, targetOf, urlOf } from "./target.ts";
import { connectTo, type Dial } from "./upstream.ts";

export interface ProxyParts {
  readonly entries: readonly EgressEntry[];
  readonly decider: Decider;
  readonly keyring: Keyring;
  readonly resolve: Resolve;
  readonly dial: Dial;
  readonly trust: SecureContext | undefined;
}

const UNEXPLAINED = new SluicegateError(
  "server/unreachable",
  "Sluicegate could not complete this request",
  "check that the host is up and that the guard's store can be written",
);

/** The body is framed as it was read, so that no second request can hide in it. */
const framed = (headers: Headers, request: IncomingMessage, { site }: Target): Headers =>
  new Map([
    ...headers,
    ["host", [site.host]],
    ["connection", ["close"]],
    ...(request.headers["transfer-encoding"] ? [["transfer-encoding", ["chunked"]] as const] : []),
  ]);

const ask = async (socket: Socket, target: Target, headers: Headers, body: Transform): Promise<IncomingMessage> => {
  const outgoing = send({
    createConnection: () => socket,
    method: target.method,
    path: target.path + target.query,
    headers: flattened(headers),
  });
  // A failure after the reply has begun ends the reply's own stream.
  outgoing.on("error", () => undefined).on("upgrade", () => outgoing.emit("error", UNEXPLAINED));
  body.on("error", (error) => outgoing.destroy(error)).pipe(outgoing);
  const [reply] = await once(outgoing, "response");
  return reply;
};

/** In this order: nothing is resolved until it is allowed and on record, and nothing is dialled until it is checked. */
const forward = async (
  { entries, decider, keyring, resolve, dial, trust }: ProxyParts,
  target: Target,
  request: IncomingMessage,
  response: ServerResponse,
): Promise<void> => {
  requireUnambiguous(request, target);
  const entry = entryFor(entries, target);
  if (entry === undefined) throw new Barred("unlisted");
  const headers = framed(await keyring.exchange(endToEnd(request.headersDistinct), target, entry), request, target);
  await decider.admit(target.method, urlOf(target), entry);
  const addresses = await checkedAddresses(hostnameOf(target.site), entry, resolve);
  const socket = await connectTo(target.site, addresses, dial, trust);
  if (request.socket.destroyed) return void socket.destroy();
  response.once("close", () => socket.destroy());

  if (keyring.headersAt(target.site).length > 0) {
    const reply = await ask(socket, target, askingForPlain(headers), request.pipe(new PassThrough()));
    return passOnMasked(reply, response, keyring.real);
  }
  const body = request.pipe(keyring.standIns.stream(() => new Barred("misplaced-stand-in")));
  return passOn(await ask(socket, target, headers, body), response);
};

/** Only Sluicegate's own messages are shown: another error's could quote a header. */
const answerWith = (response: ServerResponse, error: unknown): void => {
  if (response.headersSent) return void response.destroy();
  const { code, message } = error instanceof SluicegateError ? error : UNEXPLAINED;
  const status = error instanceof Barred ? error.status : code === "refused" ? 403 : 502;
  const challenge = status === 401 ? { "www-authenticate": 'Basic realm="sluicegate"' } : {};
  response.writeHead(status, { "content-type": "text/plain", connection: "close", ...challenge }).end(`${message}\n`);
};

/** Serves one request, inside a tunnel to a site or outside any. */
export const relay = async (
  parts: ProxyParts,
  request: IncomingMessage,
  response: ServerResponse,
  tunnel: URL | undefined,
): Promise<void> => {
  const target = targetOf(request, tunnel);
  try {
    if (target === undefined) throw new Barred("malformed");
    await forward(parts, target, request, response);
  } catch (error) {
    if (error instanceof Barred) {
      const site = (target?.site ?? tunnel)?.href ?? "";
      await parts.decider.recordFault(request.method ?? "", site, error.fault).catch(() => undefined);
    }
    answerWith(response, error);
  }
};
