import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";

const EARLY_MS = 30_000;
const POLL_MS = 50;
/** Longer than a refresh can take, so that it lapses only if its replica has died. */
const LEASE_MS = 45_000;

export interface OAuthClient {
  readonly client_id: string;
  readonly client_secret?: string | undefined;
}

export interface Tokens {
  readonly access: string;
  readonly refresh?: string | undefined;
  /** When to stop using `access`, if that is known. */
  readonly stale?: number | undefined;
  /** If the gateway registered one for this login. */
  readonly client?: OAuthClient | undefined;
}

interface Login extends Tokens {
  readonly caller: string;
  /** Held by the replica that is refreshing. A refresh token may be good only once. */
  readonly lease?: { readonly id: string; readonly until: number } | undefined;
}

/** Changes a caller's login in the store, in one step. */
type Change = (caller: string, change: (login: Login | undefined) => Login | undefined) => Promise<Login | undefined>;

/** Gives undefined if the authorisation server has ended the login. */
export type Refresh = (tokens: Tokens) => Promise<Tokens | undefined>;

export const staleAfter = (seconds: number | undefined): number | undefined =>
  seconds === undefined ? undefined : Date.now() + Math.max(seconds * 1000 - EARLY_MS, seconds * 500);

const isFresh = ({ stale = Infinity }: Tokens): boolean => Date.now() < stale;

/** Each caller's OAuth tokens for one server, sealed in the store. */
export class Logins {
  readonly #change: Change;
  readonly #refreshing = new Map<string, Promise<Tokens | undefined>>();

  constructor(change: Change) {
    this.#change = change;
  }

  async put(caller: string, tokens: Tokens | undefined): Promise<void> {
    await this.#change(caller, () => tokens && { ...tokens, caller });
  }

  /** The next call refreshes it, unless that has happened already. */
  async expire(caller: string, access: string): Promise<void> {
    await this.#change(caller, (login) => (login?.access === access ? { ...login, stale: 0 } : login));
  }

  async current(caller: string, refresh: Refresh): Promise<Tokens | undefined> {
    const login = await this.#change(caller, (found) => found);
    if (login === undefined || isFresh(login)) return login;
    const refreshing =
      this.#refreshing.get(caller) ?? this.#refresh(caller, refresh).finally(() => this.#refreshing.delete(caller));
    this.#refreshing.set(caller, refreshing);
    return refreshing;
  }

  async #refresh(caller: string, refresh: Refresh): Promise<Tokens | undefined> {
    const id = randomUUID();
    const claim = (found: Login | undefined): Login | undefined =>
      found && !isFresh(found) && (found.lease?.until ?? 0) <= Date.now()
        ? { ...found, lease: { id, until: Date.now() + LEASE_MS } }
        : found;
    let login = await this.#change(caller, claim);
    while (login && !isFresh(login) && login.lease?.id !== id) {
      await sleep(POLL_MS);
      login = await this.#change(caller, claim);
    }
    if (login?.lease?.id !== id) return login;
    // A login that was erased or replaced meanwhile stays so.
    const release = (tokens: Tokens | undefined): Promise<Login | undefined> =>
      this.#change(caller, (found) =>
        found?.lease?.id === id ? tokens && { ...tokens, caller, lease: undefined } : found,
      );
    const before = login;
    return refresh(before).then(release, async (error: unknown) => {
      await release(before);
      throw error;
    });
  }
}
