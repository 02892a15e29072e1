import type { OutgoingHttpHeaders, ServerResponse } from "node:http";
import { RESPONSE_ALREADY_SENT } from "@hono/node-server/utils/response";

export const COMMON = { "cache-control": "no-store", "x-content-type-options": "nosniff" };

interface Particulars {
  readonly headers?: OutgoingHttpHeaders;
  /** For JSON-RPC. */
  readonly code?: number;
  readonly id?: string | number | null;
}

/** A request that is turned away at the door. Its text quotes nothing that was sent. */
export class Rejection extends Error {
  readonly status: number;
  readonly particulars: Particulars;

  constructor(status: number, text: string, particulars: Particulars = {}) {
    super(text);
    this.status = status;
    this.particulars = particulars;
  }
}

/** Text, or an object as JSON. It writes to Node's response, as making a web `Response` would slow every call. */
export const send = (
  response: ServerResponse,
  status: number,
  value: string | object = "",
  headers: OutgoingHttpHeaders = {},
): Response => {
  const [type, body] =
    typeof value === "string" ? ["text/plain; charset=utf-8", value] : ["application/json", JSON.stringify(value)];
  const all = { ...COMMON, "content-type": type, "content-length": Buffer.byteLength(body), ...headers };
  response.writeHead(status, all).end(body);
  return RESPONSE_ALREADY_SENT;
};

export const allowOnly = (method: string | undefined, ...allowed: string[]): void => {
  if (!allowed.includes(method ?? ""))
    throw new Rejection(405, `Use ${allowed.join(" or ")}.`, { headers: { allow: allowed.join(", ") } });
};
