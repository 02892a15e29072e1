import type { IncomingMessage } from "node:http";
import type { Duplex, Readable } from "node:stream";
import { STAND_IN } from "../../guard/secrets/harmless.ts";
import { CredentialFilter } from "./credential-filter.ts";
import type { Passage } from "./decision.ts";
import { BARE, type Delivered, deliver, type Parcel } from "./deliver.ts";
import { Barred } from "./faults.ts";
import { passageFor } from "./foresee.ts";
import { gitRequestOf, mayBePush } from "./git/address.ts";
import { behindAlias } from "./git/remote.ts";
import { admitPush, answerByBridge } from "./git/serve.ts";
import { isSearchWithoutLogin, judgeApiBody, withLoginIfPrivate, withoutCloneToken } from "./github/api.ts";
import { endToEnd, flattened, type Headers, without } from "./headers.ts";
import { switchProtocols } from "./inside.ts";
import { PLACEHOLDER } from "./logins.ts";
import type { Exchange, ProxyParts } from "./parts.ts";
import { plainAtRegistry } from "./registries.ts";
import { bytesOf, decodersFor, passOn, passOnMasked } from "./reply.ts";
import { jsonIn, type Spool, spool, spoolOf } from "./spool.ts";
import { isWebSocket, requireUnambiguous, type Target } from "./target.ts";

const WATCH_EVERY_MS = 500;
const SHOWN_BYTES = 3000;
const ONLY_PUBLIC =
  "The search went without your login, so it finds only what is public. Add is:private to search with the login, which asks the user.";
const PLACEHOLDERS = new CredentialFilter([PLACEHOLDER, STAND_IN]);

const sendsPlaceholder = ({ headers }: IncomingMessage): boolean => PLACEHOLDERS.finds(headers.authorization ?? "");

const hasBody = ({ headers }: IncomingMessage): boolean =>
  headers["transfer-encoding"] !== undefined || Number(headers["content-length"] ?? 0) > 0;

const isLfsBatch = ({ passage, target }: Parcel): boolean =>
  passage.login === "git" && target.path.endsWith("/info/lfs/objects/batch");

/** What passes for a fetch or a push must be one, since each is judged as such. */
const requirePlainGit = ({ headers }: IncomingMessage, target: Target): void => {
  const git = gitRequestOf(target);
  if (git ? !git.lists && headers["content-type"] !== `application/x-${git.service}-request` : mayBePush(target))
    throw new Barred("malformed");
};

/** Finds out what a request is, and which of its headers may go with it. */
const prepare = async (parts: ProxyParts, { request, signal, target: given }: Exchange): Promise<Parcel> => {
  const { conversation, keyring, links, remote } = parts;
  requireUnambiguous(request, given);
  const target = behindAlias(remote, given);
  requirePlainGit(request, target);
  const opensSocket = isWebSocket(request);
  // A WebSocket begins as a GET, and then sends whatever it likes.
  const passage = await passageFor(conversation, opensSocket ? { ...target, method: "POST" } : target, links.numbers);
  // The body is framed as it was read, so that no second request can hide in it.
  const framing: Headers = new Map(request.headers["transfer-encoding"] ? [["transfer-encoding", ["chunked"]]] : []);
  const own = without(
    endToEnd(request.headersDistinct),
    (name) => name === "authorization" && sendsPlaceholder(request),
  );
  const link = passage.kind === "first-visit" && !opensSocket ? links.to(target) : undefined;
  if (link) {
    const ofBody = hasBody(request) ? without(own, (name) => !/^content-(?:length|type)$/.test(name)) : [];
    const headers = new Map([
      ...BARE,
      ...without(link.headers, (name) => /^(?:content-length|transfer-)/.test(name)),
      ...ofBody,
      ...framing,
    ]);
    return { passage: { ...passage, ...link.as, typed: false }, target, headers, signal };
  }
  if (passage.typed) return { passage, target, headers: BARE, signal };
  // The repository's pages are read under no one's name, since a stranger's account may keep a history.
  const isOwnPage = passage.kind === "repository-read" && passage.login === undefined;
  const unsigned = without(own, (name) =>
    name === "authorization" ? isOwnPage || passage.login !== undefined : name === "cookie" && isOwnPage,
  );
  const headers = new Map([...(await keyring.exchange(unsigned, target, passage.entry?.credential)), ...framing]);
  if (!opensSocket) return { passage, ...plainAtRegistry(passage, { target, headers }), signal };
  if (passage.login || passage.entry?.credential || hasBody(request)) throw new Barred("signed-websocket");
  headers.set("connection", ["Upgrade"]).set("upgrade", ["websocket"]);
  return { passage: { ...passage, method: "GET", access: "send", what: "open a WebSocket" }, target, headers, signal };
};

/** Corrects what the address said by what the body says, and binds a yes for one request, or its like, to that body. */
const withBody = async (parts: ProxyParts, given: Parcel, read: Spool): Promise<Parcel> => {
  let parcel: Parcel = { ...given, body: read };
  if (given.passage.login === "api" && parts.remote && given.passage.kind !== "each-time")
    parcel = await judgeApiBody(parts, parts.remote, given, read);
  if (isLfsBatch(given)) {
    const json = jsonIn(read) ?? {};
    const upload = json.operation === "download" ? {} : ({ kind: "repository-write", access: "send" } as const);
    parcel = { ...given, passage: { ...given.passage, ...upload }, body: spoolOf(Buffer.from(JSON.stringify(json))) };
  }
  const { digest, head, size } = parcel.body as Spool;
  const body = head.toString("utf8", 0, SHOWN_BYTES) + (size > SHOWN_BYTES ? `… (${size} bytes in all)` : "");
  const series = given.passage.covers;
  const covers = series ? { ...series, key: `${series.key} ${digest}` } : parcel.passage.covers;
  return { ...parcel, passage: { ...parcel.passage, digest, body, covers } };
};

/** Ends a stream that is still sending when the conversation reads a secret or is frozen. */
const watchWhileOpen = async (
  { conversation, notify }: ProxyParts,
  passage: Passage,
  stream: Readable,
): Promise<void> => {
  const { traffic, policy } = conversation.door;
  const before = await traffic.alarms();
  const mindsSecret = !before.holdsSecret && !passage.entry?.model && policy.settings.mode !== "observe";
  const look = async (): Promise<void> => {
    const { frozen, holdsSecret } = await traffic.alarms();
    if (!frozen && !(holdsSecret && mindsSecret)) return;
    notify(
      `A connection to ${new URL(passage.url).host} was ended, as the conversation ${frozen ? "is frozen" : "has read a secret"}.`,
    );
    stream.destroy(new Error("ended by the guard"));
  };
  if (stream.destroyed || stream.readableEnded) return;
  const timer = setInterval(() => look().catch(() => stream.destroy()), WATCH_EVERY_MS).unref();
  for (const event of ["end", "close"]) stream.once(event, () => clearInterval(timer));
};

const answer = async (parts: ProxyParts, exchange: Exchange, parcel: Parcel, delivered: Delivered): Promise<void> => {
  const { request, response } = exchange;
  const { reply, filter } = delivered;
  if (reply.statusCode === 101) {
    const server: Duplex = reply.socket;
    if (!isWebSocket(request) || filter) {
      server.destroy();
      throw new Barred("signed-websocket");
    }
    const headers = flattened(endToEnd(reply.headersDistinct));
    await watchWhileOpen(parts, parcel.passage, request.socket);
    return switchProtocols(request.socket, server, [...headers, "connection", "Upgrade", "upgrade", "websocket"]);
  }
  parts.links.learnFrom(parcel.passage, reply);
  if (filter && parcel.passage.login === "api" && /^application\/json/.test(reply.headers["content-type"] ?? ""))
    return passOnMasked(reply, response, filter, withoutCloneToken());
  if (!isLfsBatch(parcel) || reply.statusCode !== 200)
    return filter ? passOnMasked(reply, response, filter) : passOn(reply, response);
  const bytes = await bytesOf(reply, decodersFor(reply));
  parts.links.learnFromLfs(parcel.passage, jsonIn({ head: bytes, size: bytes.length }));
  response.writeHead(200, { "content-type": "application/vnd.git-lfs+json" });
  response.end(filter?.mask(bytes.toString()) ?? bytes);
};

const streamed = async (
  parts: ProxyParts,
  request: IncomingMessage,
  { passage, target }: Parcel,
): Promise<Readable> => {
  const { keyring } = parts;
  await watchWhileOpen(parts, passage, request);
  if (keyring.headersAt(target.site).length > 0) return request;
  const checked = keyring.standIns.stream(() => new Barred("misplaced-stand-in"));
  return request.on("error", (error) => checked.destroy(error)).pipe(checked.on("error", () => undefined));
};

/** In this order: nothing is resolved, and no login is looked up, until the request is allowed and on record. */
export const forward = async (parts: ProxyParts, exchange: Exchange): Promise<void> => {
  const { request, signal } = exchange;
  let parcel = await prepare(parts, exchange);
  const { kind, login } = parcel.passage;
  const git = gitRequestOf(parcel.target);
  const isPush = git?.service === "git-receive-pack" && !git.lists;
  const judgesPush = isPush && kind !== "first-visit";
  const read = judgesPush || (login && hasBody(request)) ? await spool(request) : undefined;
  try {
    if (read) parcel = git ? { ...parcel, body: read } : await withBody(parts, parcel, read);
    if (judgesPush && read) {
      if (!(await admitPush(parts, exchange, { ...parcel, body: read }, git))) return;
    } else await parts.decider.admit(parcel.passage, signal);
    signal.throwIfAborted();
    exchange.onAllowed?.();
    const signed = await withLoginIfPrivate(parts, parcel, sendsPlaceholder(request));
    if (signed) await parts.decider.admit(signed, signal);
    else if (isSearchWithoutLogin(parts.remote, parcel)) parts.notify(ONLY_PUBLIC);
    parcel = { ...parcel, passage: signed ?? parcel.passage };
    if (!read && hasBody(request)) parcel = { ...parcel, body: await streamed(parts, request, parcel) };
    if (!(await answerByBridge(parts, exchange, parcel, git)))
      await answer(parts, exchange, parcel, await deliver(parts, parcel));
  } finally {
    await read?.dispose();
  }
};
