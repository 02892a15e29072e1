import type { IncomingMessage, ServerResponse } from "node:http";
import { SluicegateError } from "../../base/errors.ts";
import { Barred } from "./faults.ts";
import { forward } from "./forward.ts";
import { insideOrElse } from "./inside.ts";
import { noticeOf } from "./notices.ts";
import type { ProxyParts } from "./parts.ts";
import { targetOf } from "./target.ts";

const UNEXPLAINED = new SluicegateError(
  "server/unreachable",
  "Sluicegate could not complete this request",
  "check that the host is up and that the guard's store can be written",
);

/** Only Sluicegate's own messages are shown: another error's could quote a header. */
const answerWith = (response: ServerResponse, { code, message, ...error }: SluicegateError): void => {
  const status = "status" in error ? Number(error.status) : code === "refused" ? 403 : 502;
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
  const left = new AbortController();
  response.once("close", () => response.writableFinished || left.abort());
  try {
    if (target === undefined) throw new Barred("malformed");
    const exchange = { target, request, response, signal: left.signal };
    await insideOrElse(parts, exchange, (outgoing) => forward(parts, outgoing));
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
