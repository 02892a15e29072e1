import { SluicegateError } from "../../base/errors.ts";
import { isSecureUrl } from "../../base/secure-url.ts";
import type { Json } from "../../kernel/json.ts";

export interface Limits {
  readonly maxBytes?: number | undefined;
  /** For the whole exchange, redirects and body included. */
  readonly timeoutMs?: number | undefined;
}

const MAX_REDIRECTS = 3;
const REDIRECTS = [301, 302, 303, 307, 308];

// No error here quotes what the server sent, so a model may see any of them.
const failure = (
  problem: string,
  help = "check the address, or tell the agent's owner",
  cause?: unknown,
): SluicegateError => new SluicegateError("server/unreachable", problem, help, { cause });

export const secureUrl = (address: string): URL => {
  if (isSecureUrl(address)) return new URL(address);
  throw new SluicegateError(
    "input/bad-address",
    "this cannot be an agent's address",
    "use https://, or http:// on this machine, with no user name or password",
  );
};

/** An address that ends in `.json` is the card's own. Any other has the card below it, in the well-known place. */
export const cardUrl = (address: string): string => {
  const url = secureUrl(address);
  url.hash = "";
  if (!url.pathname.endsWith(".json")) url.pathname = url.pathname.replace(/\/?$/, "/.well-known/agent-card.json");
  return url.href;
};

const bodyOf = async ({ body }: Response, maxBytes: number): Promise<Uint8Array<ArrayBuffer>> => {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    size += chunk.length;
    if (size > maxBytes)
      throw failure(`the agent sent more than ${maxBytes} bytes`, "if that is expected, raise maxBytes");
    chunks.push(chunk);
  }
  return new Uint8Array(Buffer.concat(chunks));
};

/** A `fetch` within limits. Only a GET is redirected, and only within its origin: a message goes where it was allowed to. */
export const limitedFetch =
  (maxBytes: number, timeoutMs: number, inner: typeof fetch = fetch): typeof fetch =>
  async (input, init = {}): Promise<Response> => {
    const deadline = AbortSignal.timeout(timeoutMs);
    const signal = init.signal ? AbortSignal.any([deadline, init.signal]) : deadline;
    let url = secureUrl(String(input));
    try {
      for (let hops = 0; hops <= MAX_REDIRECTS; hops++) {
        const response = await inner(url.href, { ...init, signal, redirect: "manual" });
        if (!REDIRECTS.includes(response.status)) {
          const body = await bodyOf(response, maxBytes);
          return new Response(body.length > 0 ? body : null, { status: response.status, headers: response.headers });
        }
        await response.body?.cancel();
        const next = new URL(response.headers.get("location") ?? "", url);
        if (next.origin !== url.origin || (init.method ?? "GET") !== "GET") {
          throw failure("the agent redirected to another address", "if it has moved, review and pin its new card");
        }
        url = next;
      }
    } catch (cause) {
      if (cause instanceof SluicegateError || init.signal?.aborted) throw cause;
      if (!deadline.aborted) throw failure("the agent cannot be reached", undefined, cause);
      throw failure(`the agent did not answer within ${timeoutMs} ms`, "try again, or raise timeoutMs", cause);
    }
    throw failure("the agent redirected too many times");
  };

/** The card as it was served: nothing about it has been checked. */
export const fetchCard = async (
  address: string,
  { maxBytes = 256_000, timeoutMs = 10_000 }: Limits = {},
): Promise<Json> => {
  const response = await limitedFetch(maxBytes, timeoutMs)(cardUrl(address), { headers: { "A2A-Version": "1.0" } });
  if (!response.ok) throw failure(`the request for the agent's card got status ${response.status}`);
  try {
    // A number too large for JSON would parse as Infinity, which has no canonical form.
    return JSON.parse(JSON.stringify(await response.json()));
  } catch {
    throw failure("the agent's card is not JSON");
  }
};
