import type { IncomingMessage } from "node:http";
import type { Readable } from "node:stream";
import { ANY_ADDRESS } from "./addresses.ts";
import type { CredentialFilter } from "./credential-filter.ts";
import type { Passage } from "./decision.ts";
import { type Headers, without } from "./headers.ts";
import type { ProxyParts } from "./parts.ts";
import { askingForPlain, bytesOf, decodersFor } from "./reply.ts";
import type { Spool } from "./spool.ts";
import type { Target } from "./target.ts";

/** All that a request carries when it has none of the command's headers. */
export const BARE: Headers = new Map([
  ["user-agent", ["sluicegate"]],
  ["accept", ["*/*"]],
]);

/** A request on its way out. */
export interface Parcel {
  readonly passage: Passage;
  readonly target: Target;
  readonly headers: Headers;
  readonly body?: Spool | Readable | undefined;
  readonly signal: AbortSignal;
}

export interface Delivered {
  readonly reply: IncomingMessage;
  /** Set if the host knows a credential, which its reply must not bring back. */
  readonly filter: CredentialFilter | undefined;
}

/** A person recorded the repository, and its certificate proves its host, so that may be on a private network. */
const addressesFor = ({ remote }: ProxyParts, { passage, target: { site } }: Parcel): readonly string[] | undefined =>
  passage.entry?.addresses ??
  (site.protocol === "https:" && site.origin === remote?.web.origin ? ANY_ADDRESS : undefined);

/** Sends a request that has been allowed, with the user's login if it is one that gets it. */
export const deliver = async (parts: ProxyParts, parcel: Parcel): Promise<Delivered> => {
  const { keyring, logins, upstream } = parts;
  const { passage, target, body, signal } = parcel;
  const login = await logins.for(passage, target);
  const headers = new Map(parcel.headers);
  if (login ?? passage.login) for (const name of ["authorization", "cookie"]) headers.delete(name);
  if (login) headers.set("authorization", [login.header]);
  const isSpooled = body !== undefined && "digest" in body;
  if (isSpooled) for (const name of ["transfer-encoding", "content-encoding"]) headers.delete(name);
  if (isSpooled) headers.set("content-length", [String(body.size)]);
  const fromPolicy = keyring.headersAt(target.site).length > 0 ? keyring.real : undefined;
  const filter = login ? logins.filterFor(login) : fromPolicy;
  const reply = await upstream.send({
    ...{ target, signal, addresses: addressesFor(parts, parcel) },
    headers: filter ? askingForPlain(headers) : headers,
    body: isSpooled ? body.stream() : body,
  });
  if (passage.login && reply.statusCode === 401) {
    logins.forget();
    const problem = login ? "did not accept your login" : "needs a login, and git and gh have none for it";
    parts.notify(`${target.site.host} ${problem}. The user can sign in outside the sandbox, as for a plain git push.`);
  }
  return { reply, filter };
};

/** Asks a host something on the proxy's own behalf. */
export const consult = async (parts: ProxyParts, parcel: Parcel): Promise<{ status: number; bytes: Buffer }> => {
  const kept = without(parcel.headers, (name) => /^(?:content-|transfer-|accept|git-protocol)/.test(name));
  const json = parcel.body ? [["content-type", ["application/json"]] as const] : [];
  const { reply } = await deliver(parts, { ...parcel, headers: new Map([...BARE, ...kept, ...json]) });
  return { status: reply.statusCode ?? 0, bytes: await bytesOf(reply, decodersFor(reply)) };
};
