import type { IncomingMessage, ServerResponse } from "node:http";
import type { Transform } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { SluicegateError } from "../../base/errors.ts";
import type { CredentialFilter } from "./credential-filter.ts";
import { endToEnd, flattened, type Headers, without } from "./headers.ts";

const DECODERS = new Map<string, () => Transform>([
  ["gzip", createUnzip],
  ["x-gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);

/** Asks for a reply that can be searched: a range could bring a credential back a few characters at a time. */
export const askingForPlain = (headers: Headers): Headers =>
  new Map([
    ...without(headers, (name) => /^(?:if-|request-|x-(?:ms-)?)?range$/.test(name)),
    ["accept-encoding", ["gzip"]],
  ]);

const decodersFor = ({ headers }: IncomingMessage): Transform[] =>
  [headers["content-encoding"], headers["transfer-encoding"]]
    .flatMap((list) => list?.toLowerCase().match(/[^\s,]+/g) ?? [])
    .filter((coding) => coding !== "identity" && coding !== "chunked")
    .reverse()
    .map((coding) => {
      const decoder = DECODERS.get(coding);
      if (decoder) return decoder();
      const problem = "the request was made, but Sluicegate withheld the reply, as it cannot read its encoding";
      throw new SluicegateError(
        "withheld/bad-answer",
        problem,
        "have the host answer plainly, or with gzip, deflate or br",
      );
    });

/** Hands a reply on as it comes. A redirect is not followed: the client's next request is checked like any other. */
export const passOn = (reply: IncomingMessage, response: ServerResponse): Promise<void> =>
  pipeline(reply, response.writeHead(reply.statusCode ?? 502, flattened(endToEnd(reply.headersDistinct))));

/** As `passOn`, for a host that knows a credential. A cookie from it is one too. */
export const passOnMasked = (
  reply: IncomingMessage,
  response: ServerResponse,
  filter: CredentialFilter,
): Promise<void> => {
  const { statusCode = 502, rawHeaders, headers: given } = reply;
  const isEmpty = response.req.method === "HEAD" || [204, 304].includes(statusCode) || given["content-length"] === "0";
  const decoders = isEmpty ? [] : decodersFor(reply);
  const dropped = [
    "set-cookie",
    ...(isEmpty ? [] : ["content-length", "content-encoding"]),
    ...rawHeaders.filter((text) => filter.finds(text)).map((text) => text.toLowerCase()),
  ];
  const headers = without(endToEnd(reply.headersDistinct), (name) => dropped.includes(name));
  response.writeHead(statusCode, flattened(headers).map(filter.mask)).flushHeaders();
  return pipeline([reply, ...decoders, filter.stream(), response]);
};
