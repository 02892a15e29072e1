import { hash } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { LRUCache } from "lru-cache";
import type { Caller } from "../../guard/door.ts";
import type { Guard } from "../../guard/guard.ts";
import { TokenError } from "../../guard/tokens/chain.ts";
import { callerOfToken } from "../../guard/tokens/in-force.ts";
import type { Access } from "./access.ts";
import { BadBearer, jwtVerifier, NoBearer, type VerifyJwt } from "./jwt.ts";
import { Rate } from "./rate.ts";
import { Rejection } from "./reply.ts";
import type { Site } from "./site.ts";

const MAX_CACHED = 10_000;
const MAX_CACHED_BYTES = 20_000_000;
/** So that a key which the provider has withdrawn stops working. */
const LONGEST_CACHE_MS = 5 * 60_000;

/** A caller, as one credential shows them. */
export interface Principal {
  readonly caller: Caller;
  readonly conversation: string;
  /** The only conversation for which the token holds. */
  readonly boundTo?: string | undefined;
  /** A capability token, which is a ceiling. */
  readonly token?: string | undefined;
  /** Equal for two credentials only if they have the same authority, as a JWT and its renewal do. */
  readonly key: string;
  readonly expires: number;
  readonly asksClient: boolean;
}

/** Finds out who is calling. */
export class Principals {
  readonly #config: Access;
  readonly #guard: Guard;
  readonly #site: Site;
  readonly #header: string;
  readonly #verifyJwt: VerifyJwt | undefined;
  readonly #failures: Rate;
  readonly #local: Principal | undefined;
  readonly #verified = new LRUCache<string, Principal>({
    max: MAX_CACHED,
    maxSize: MAX_CACHED_BYTES,
    sizeCalculation: ({ token = "", key }): number => token.length + key.length,
    ttl: LONGEST_CACHE_MS,
  });
  readonly #verifying = new Map<string, Promise<Principal>>();

  /** `header` is where callers put their credential. */
  constructor(config: Access, guard: Guard, site: Site, header = "Authorization") {
    const { auth, ask, folder, limits } = config;
    this.#config = config;
    this.#guard = guard;
    this.#site = site;
    this.#header = header;
    this.#verifyJwt = auth?.jwt && jwtVerifier(auth.jwt, folder);
    this.#failures = new Rate(limits.failuresPerMinute, "failed attempts");
    const caller = {
      id: "local",
      // The policy may change.
      get addresses(): readonly string[] {
        return guard.policy.settings.user;
      },
    };
    this.#local = auth
      ? undefined
      : { caller, conversation: "caller:local", key: "local", expires: Infinity, asksClient: ask !== "console" };
  }

  async of(request: IncomingMessage): Promise<Principal> {
    if (this.#local) return this.#local;
    const bearer = /^bearer +(\S+)$/i.exec(String(request.headers[this.#header.toLowerCase()]))?.[1];
    if (bearer === undefined) throw new NoBearer(`Send a credential as \`${this.#header}: Bearer …\`.`);
    const digest = hash("sha256", bearer, "base64");
    const known = this.#verified.get(digest);
    if (known && Date.now() < known.expires) return known;
    const verifying =
      this.#verifying.get(digest) ??
      this.#attempt(bearer, digest, this.#site.sourceOf(request)).finally(() => this.#verifying.delete(digest));
    this.#verifying.set(digest, verifying);
    return verifying;
  }

  /** Throws if a principal has lost its standing since it was verified. The gate does this by itself for a call. */
  async confirm({ caller, token, expires }: Principal): Promise<void> {
    if (expires <= Date.now()) throw new BadBearer("The credential has expired.");
    if (token !== undefined) await this.#ofToken(token);
    for (const name of new Set([caller.id, ...(caller.addresses ?? [])]))
      if (await this.#guard.isFrozen(name)) throw new Rejection(403, "This caller is frozen. Ask an operator.");
  }

  /** Charged first and refunded on success, so that attempts in parallel cannot outrun the limit. */
  async #attempt(bearer: string, digest: string, source: string): Promise<Principal> {
    this.#failures.spend(source);
    try {
      const principal = await (bearer.startsWith("sgt1~") ? this.#ofToken(bearer) : this.#ofJwt(bearer));
      this.#failures.refund(source);
      this.#verified.set(digest, principal);
      return principal;
    } catch (error) {
      if (!(error instanceof BadBearer)) this.#failures.refund(source);
      throw error;
    }
  }

  async #ofToken(token: string): Promise<Principal> {
    if (!this.#config.auth?.tokens) throw new BadBearer("This gateway takes no capability tokens.");
    const info = await this.#guard.tokens.verify(token).catch((error: unknown) => {
      throw error instanceof TokenError ? new BadBearer(`Refused: ${error.message.split("\n")[0]}.`) : error;
    });
    const caller = callerOfToken(info);
    const key = `token ${info.id}`;
    const conversation = info.conversation ?? `caller:${caller.id}`;
    // A token is made for an agent, and an agent's yes is no approval.
    return {
      caller,
      conversation,
      boundTo: info.conversation,
      token,
      key,
      expires: Date.parse(info.expires),
      asksClient: false,
    };
  }

  async #ofJwt(jwt: string): Promise<Principal> {
    if (this.#verifyJwt === undefined) throw new BadBearer("This gateway takes only capability tokens.");
    const { caller, expires } = await this.#verifyJwt(jwt);
    const key = `jwt ${JSON.stringify(caller)}`;
    return { caller, conversation: `caller:${caller.id}`, key, expires, asksClient: this.#config.ask === "client" };
  }
}
