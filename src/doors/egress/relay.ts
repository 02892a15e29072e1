import type { IncomingMessage, ServerResponse } from "node:http";
import { SluicegateError } from "../../base/errors.ts";
import { NotAllowed } from "./decider.ts";
import { Barred } from "./faults.ts";
import { passageFor } from "./foresee.ts";
import { endToEnd } from "./headers.ts";
import { ownServerAt, passInside } from "./inside.ts";
import type { Exchange, ProxyParts } from "./parts.ts";
import { askingForPlain, passOn, passOnMasked } from "./reply.ts";
import { requireUnambiguous, targetOf } from "./target.ts";

const UNEXPLAINED = new SluicegateError(
  "server/unreachable",
  "Sluicegate could not complete this request",
  "check that the host is up and that the guard's store can be written",
);

export const isWebSocket = ({ method, headers }: IncomingMessage): boolean =>
  method === "GET" && headers.upgrade?.toLowerCase() === "websocket" && /upgrade/i.test(headers.connection ?? "");

const forward = async (parts: ProxyParts, { target, request, response, signal }: Exchange): Promise<void> => {
  const { conversation, decider, keyring, upstream } = parts;
  requireUnambiguous(request, target);
  const passage = await passageFor(conversation, target);
  const given = await keyring.exchange(endToEnd(request.headersDistinct), target, passage.entry?.credential);
  const chunked = request.headers["transfer-encoding"] ? [["transfer-encoding", ["chunked"]] as const] : [];
  const headers = new Map(passage.typed ? [] : [...given, ...chunked]);
  await decider.admit(passage, signal);
  const outgoing = { target, headers, addresses: passage.entry?.addresses, signal };
  if (keyring.headersAt(target.site).length > 0)
    return passOnMasked(
      await upstream.send({ ...outgoing, headers: askingForPlain(headers), body: request }),
      response,
      keyring.real,
    );
  const body = request.pipe(keyring.standIns.stream(() => new Barred("misplaced-stand-in")));
  return passOn(await upstream.send({ ...outgoing, body }), response);
};

/** Only Sluicegate's own messages are shown: another error's could quote a header. */
const answerWith = (response: ServerResponse, { code, message, ...error }: SluicegateError): void => {
  const status = "status" in error ? Number(error.status) : code === "refused" ? 403 : 502;
  const challenge = status === 401 ? { "www-authenticate": 'Basic realm="sluicegate"' } : {};
  response.writeHead(status, { "content-type": "text/plain", connection: "close", ...challenge }).end(`${message}\n`);
};

const noticeOf = (error: SluicegateError, site: URL | undefined): string =>
  error instanceof NotAllowed
    ? error.line
    : `${site?.host ?? "A request"}: ${error.message.replace(/\.?\n +help:/, ";")}`;

/** Serves one request, inside a tunnel to a site or outside any. */
export const relay = async (
  parts: ProxyParts,
  request: IncomingMessage,
  response: ServerResponse,
  tunnel: URL | undefined,
): Promise<void> => {
  const target = targetOf(request, tunnel);
  const left = new AbortController();
  response.once("close", () => response.writableFinished || left.abort());
  try {
    if (target === undefined) throw new Barred("malformed");
    const exchange = { target, request, response, signal: left.signal };
    const own = target.site.protocol === "http:" ? await ownServerAt(parts, target.site) : undefined;
    await (own ? passInside(exchange, own) : forward(parts, exchange));
  } catch (thrown) {
    const error = thrown instanceof SluicegateError ? thrown : UNEXPLAINED;
    const site = target?.site ?? tunnel;
    if (error instanceof Barred)
      await parts.decider.recordFault(request.method ?? "", site?.href ?? "", error.fault).catch(() => undefined);
    if (response.headersSent || left.signal.aborted) return void response.destroy();
    parts.notify(noticeOf(error, site));
    answerWith(response, error);
  }
};
