import type { IncomingMessage } from "node:http";
import { type EgressEntry, METHODS } from "../../guard/policy/egress-schema.ts";
import { glob } from "../../kernel/pattern.ts";
import { Barred } from "./faults.ts";

const AUTHORITY = /^(?:[\w.-]{1,253}|\[[\da-f:.]{2,45}\])(?::\d{1,5})?$/i;
const MOST_DECODINGS = 4;
// Some servers take "..;" and ".. " for "..", and a backslash for a slash.
const AMBIGUOUS = /\/\.[. ]*(?:[/;?#]|$)|[\\\p{Cc}]/u;

/** Where a request goes. It is parsed once, and `path` and `query` are sent as they were checked. */
export interface Target {
  readonly site: URL;
  readonly method: string;
  readonly path: string;
  readonly query: string;
}

/** The URL parser gives each odd spelling of an address, such as 0x7f.1, its usual one. */
export const siteOf = (protocol: string, authority: string): URL | undefined => {
  const text = `${protocol}//${authority}`;
  return AUTHORITY.test(authority) && URL.canParse(text) ? new URL(text) : undefined;
};

export const hostnameOf = (site: URL): string => site.hostname.replace(/^\[|\]$/g, "");

export const isLoopback = ({ hostname }: URL): boolean => ["localhost", "127.0.0.1", "[::1]"].includes(hostname);

export const portOf = ({ port, protocol }: URL): number => Number(port || (protocol === "https:" ? 443 : 80));

export const targetAt = (method: string, url: URL): Target => ({
  site: new URL(url.origin),
  method,
  path: url.pathname,
  query: url.search,
});

export const urlOf = ({ site, path, query }: Target): string => new URL(site.origin + path + query).href;

/** Inside a tunnel the request gives only a path. Outside one it gives a whole URL. */
export const targetOf = ({ url = "", method = "" }: IncomingMessage, tunnel: URL | undefined): Target | undefined => {
  const [, protocol = "", authority = "", rest = ""] = /^(https?:)\/\/([^/?]*)(.*)$/i.exec(url) ?? [];
  const site = tunnel ?? siteOf(protocol, authority);
  const [, path, query = ""] = /^(\/[^?#]*)(\?[^#]*)?$/.exec(tunnel ? url : rest.replace(/^(?!\/)/, "/")) ?? [];
  return site && path ? { site, method, path, query } : undefined;
};

const decodedOnce = (text: string): string =>
  text.replace(/(?:%[\da-f]{2})+/gi, (run) => decodeURIComponent(run)).normalize("NFKC");

/** The path as a server that decodes again and again would read it. */
export const decoded = (path: string): string | undefined => {
  try {
    let text = path;
    for (let round = 0; round < MOST_DECODINGS; round++) text = decodedOnce(text);
    return decodedOnce(text) === text ? text : undefined;
  } catch {
    return undefined;
  }
};

/** Throws unless the host can only read the request as the proxy does. */
export const requireUnambiguous = (request: IncomingMessage, { site, method, path, query }: Target): void => {
  const { headers, headersDistinct, socket } = request;
  const [host = "", ...moreHosts] = headersDistinct.host ?? [];
  const tlsName = "servername" in socket ? socket.servername : undefined;
  const isOtherName = typeof tlsName === "string" && tlsName.toLowerCase() !== hostnameOf(site);
  if (isOtherName || moreHosts.length > 0 || siteOf(site.protocol, host)?.origin !== site.origin)
    throw new Barred("mismatch");
  const plain = decoded(path);
  const coding = headers["transfer-encoding"];
  const hasBody = coding !== undefined || Number(headers["content-length"] ?? 0) > 0;
  if (
    plain === undefined ||
    AMBIGUOUS.test(plain) ||
    (coding !== undefined && coding.toLowerCase() !== "chunked") ||
    (hasBody && (method === "GET" || method === "HEAD")) ||
    new URLSearchParams(query.replaceAll(";", "&")).has("_method")
  )
    throw new Barred("malformed");
};

export const entriesAt = (entries: readonly EgressEntry[], site: URL): EgressEntry[] =>
  entries.filter(({ host }) => glob(host, site.origin));

/** The first entry that lists a request. A path has to fit both as it is written and as it is decoded. */
export const entryFor = (entries: readonly EgressEntry[], { site, method, path }: Target): EgressEntry | undefined =>
  entriesAt(entries, site).find(
    ({ methods = METHODS, paths = ["/*"] }) =>
      methods.some((each) => each === method) &&
      paths.some((pattern) => glob(pattern, path) && glob(decoded(pattern) ?? pattern, decoded(path) ?? "")),
  );
