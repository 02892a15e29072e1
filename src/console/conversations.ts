import { SluicegateError } from "../base/errors.ts";
import { type Entry, unpack } from "../guard/records/entries.ts";
import { ABOUT, type About } from "../guard/state/callers.ts";
import { ConversationRows } from "../guard/state/conversation-rows.ts";
import { endRequest } from "../guard/state/requests.ts";
import { isFrozen, requestInProgress, type State } from "../guard/state/state.ts";
import type { Home } from "../guard/store/home.ts";
import { transact } from "../guard/store/transaction.ts";
import { isTrusted } from "../kernel/label.ts";
import { flowOf } from "./flow.ts";
import { termsOf } from "./permissions.ts";
import type { Badge, Listing, Story, Summary } from "./shapes.ts";
import { momentsOf, pageOf } from "./timeline.ts";
import { whose } from "./visible.ts";

const MOST_LISTED = 100;
const RECENT_ENTRIES = 50_000;

const withLedger = <T>(
  { store, vault }: Home,
  scope: string,
  work: (rows: ConversationRows, about: About | undefined) => Promise<T>,
): Promise<T> =>
  transact(store, async (transaction) => {
    const sealed = await transaction.get<string>(scope, ABOUT);
    const about = sealed === undefined ? undefined : vault.open<About>(sealed);
    const address = { name: about?.name ?? "", conversation: scope, project: "", caller: about?.caller };
    return work(await ConversationRows.open(transaction, vault, address), about);
  });

const badgesOf = (state: State): Badge[] => [
  ...(isFrozen(state) ? [{ text: "Frozen", tone: "info" } as const] : []),
  isTrusted(state.label) ? { text: "Trusted", tone: "good" } : { text: "Untrusted", tone: "warn" },
  ...(state.label.secret ? [{ text: "Holds a secret", tone: "bad" } as const] : []),
];

export const summaryOf = (home: Home, scope: string): Promise<Summary> =>
  withLedger(home, scope, async ({ state, isNew }, about) => ({
    ...whose(scope, about?.name, about?.caller),
    badges: isNew ? [] : badgesOf(state),
    steps: state.steps,
    used: state.used ? new Date(state.used).toISOString() : undefined,
    frozen: isFrozen(state),
  }));

/** It remembers only pseudonyms, so that a name which is erased from the store is gone from here too. */
export class ConversationList {
  readonly #home: Home;
  readonly #lastEntry = new Map<string, number>();
  #seq: number | undefined;

  constructor(home: Home) {
    this.#home = home;
  }

  async #catchUp(): Promise<void> {
    const query = this.#seq === undefined ? { last: RECENT_ENTRIES } : { after: this.#seq };
    for await (const { seq, conversation } of this.#home.store.entries(query)) {
      if (conversation !== "") this.#lastEntry.set(conversation, seq);
      this.#seq = seq;
    }
  }

  async #matching(search: string): Promise<string[]> {
    const { store, vault } = this.#home;
    const scopes: string[] = [];
    for await (const { scope, key, value } of store.scan({ prefix: ABOUT })) {
      if (key !== ABOUT) continue;
      const { name, caller = "" } = vault.open<About>(JSON.parse(value));
      if ([scope, name, caller].some((each) => each.toLowerCase().includes(search.toLowerCase()))) scopes.push(scope);
    }
    return scopes;
  }

  /** The latest first. A search also finds those that are not recent. */
  async find(search: string): Promise<Listing> {
    await this.#catchUp();
    const scopes = search === "" ? [...this.#lastEntry.keys()] : await this.#matching(search);
    scopes.sort((a, b) => (this.#lastEntry.get(b) ?? 0) - (this.#lastEntry.get(a) ?? 0));
    const conversations: Summary[] = [];
    for (const scope of scopes.slice(0, MOST_LISTED)) conversations.push(await summaryOf(this.#home, scope));
    return { conversations, more: scopes.length - conversations.length };
  }
}

interface Place {
  readonly scope: string;
  readonly page?: number | undefined;
  readonly step?: number | undefined;
}

export const storyOf = async (home: Home, { scope, ...place }: Place): Promise<Story> => {
  const entries: Entry[] = [];
  for await (const stored of home.store.entries({ conversation: scope })) entries.push(unpack(stored));
  const mandate = await withLedger(home, scope, async (rows) => {
    if (rows.isNew && entries.length === 0)
      throw new SluicegateError("input/not-found", "there is no such conversation", "choose one from the list");
    const request = requestInProgress(rows.state);
    return request === null ? undefined : { request, grants: (await rows.mandate()).grants.map(termsOf) };
  });
  return { ...(await summaryOf(home, scope)), ...pageOf(momentsOf(entries), place), flow: flowOf(entries), mandate };
};

/** Ends the request that the person saw, and never one that has begun since. */
export const endMandate = (home: Home, scope: string, request: number): Promise<void> =>
  withLedger(home, scope, async (rows) => {
    if (requestInProgress(rows.state) !== request)
      throw new SluicegateError(
        "input/wrong-state",
        "that request has already ended",
        "refresh to see the one in progress",
      );
    endRequest(rows);
  });
