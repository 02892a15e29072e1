import { fetchFrom, isRedirect, peerError } from "../../base/http.ts";
import { secureUrl } from "../../base/secure-url.ts";
import type { Json } from "../../kernel/json.ts";

export interface Limits {
  readonly maxBytes?: number | undefined;
  /** For the whole exchange, redirects and body included. */
  readonly timeoutMs?: number | undefined;
}

const MAX_REDIRECTS = 3;
const AGENT = {
  name: "the agent",
  help: "check the address, maxBytes and timeoutMs; if it has moved, pin its new card",
};

/** An address that ends in `.json` is the card's own. Any other has the card below it, in the well-known place. */
export const cardUrl = (address: string): string => {
  const url = secureUrl(address);
  url.hash = "";
  if (!url.pathname.endsWith(".json")) url.pathname = url.pathname.replace(/\/?$/, "/.well-known/agent-card.json");
  return url.href;
};

/** A message is never redirected: it goes where it was allowed to. */
export const fetchForMessages = (limits: Limits, inner: typeof fetch | undefined): typeof fetch =>
  fetchFrom({ ...AGENT, maxBytes: limits.maxBytes ?? 10_000_000, timeoutMs: limits.timeoutMs ?? 120_000 }, inner);

/** The request for a card carries no credential, so it may follow the card within its origin. */
const withinOrigin: typeof fetch = async (address, init): Promise<Response> => {
  let url = new URL(String(address));
  for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
    const response = await fetch(url, init);
    const next = isRedirect(response.status) && new URL(response.headers.get("location") ?? "", url);
    if (!next || next.origin !== url.origin) return response;
    await response.body?.cancel();
    url = next;
  }
  throw peerError(AGENT, "redirected too many times");
};

/** The card as it was served: nothing about it has been checked. */
export const fetchCard = async (address: string, limits: Limits = {}): Promise<Json> => {
  const peer = { ...AGENT, maxBytes: limits.maxBytes ?? 256_000, timeoutMs: limits.timeoutMs ?? 10_000 };
  const response = await fetchFrom(peer, withinOrigin)(cardUrl(address), { headers: { "A2A-Version": "1.0" } });
  if (!response.ok) throw peerError(peer, `answered with status ${response.status}`);
  try {
    // A number too large for JSON would parse as Infinity, which has no canonical form.
    return JSON.parse(JSON.stringify(await response.json()));
  } catch {
    throw peerError(peer, "has a card that is not JSON");
  }
};
