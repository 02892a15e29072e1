import { HOUR_MS } from "../../base/durations.ts";
import { stableJson } from "../../base/values.ts";
import { type Deadline, deadlineIn, hasPassed } from "./clock.ts";
import type { ConversationRows } from "./conversation-rows.ts";
import { KEY, SCOPE } from "./row-names.ts";
import type { StoredConversation } from "./stored-conversation.ts";

type Name = readonly unknown[];

interface Handoff extends Deadline {
  readonly conversation: string;
  readonly sealed: string;
}

const keyOf = ({ vault, address }: ConversationRows, name: Name): string =>
  vault.digest(stableJson([address.project, ...name]));

const find = async (rows: ConversationRows, name: Name): Promise<Handoff | undefined> => {
  const found = await rows.transaction.get<Handoff>(SCOPE.handoffs, keyOf(rows, name));
  return found && !(await hasPassed(rows.transaction, found)) ? found : undefined;
};

const put = async (rows: ConversationRows, name: Name, value: object, lifetimeMs: number): Promise<void> =>
  rows.transaction.set(SCOPE.handoffs, keyOf(rows, name), {
    ...(await deadlineIn(rows.transaction, lifetimeMs)),
    conversation: rows.address.conversation,
    sealed: rows.vault.seal(value),
  } satisfies Handoff);

/** What one process leaves for another of the same project. It is encrypted, can be taken once, and lapses. */
export class Handoffs {
  readonly #stored: StoredConversation;

  constructor(stored: StoredConversation) {
    this.#stored = stored;
  }

  leave(name: Name, value: object, lifetimeMs: number): Promise<void> {
    return this.#stored.transact((rows) => put(rows, name, value, lifetimeMs));
  }

  /** Given a lifetime, looking renews it, at most once an hour. */
  peek<T>(name: Name, lifetimeMs = 0): Promise<T | undefined> {
    return this.#stored.transact(async (rows) => {
      const found = await find(rows, name);
      const expires = Date.now() + lifetimeMs;
      if (found && expires - found.expires > HOUR_MS)
        rows.transaction.set(SCOPE.handoffs, keyOf(rows, name), { ...found, expires });
      return found && rows.vault.open<T>(found.sealed);
    });
  }

  /** In one transaction, and in this order. */
  take<T>(...names: Name[]): Promise<(T | undefined)[]> {
    return this.#stored.transact(async (rows) => {
      const values: (T | undefined)[] = [];
      for (const name of names) {
        const found = await find(rows, name);
        if (found) rows.transaction.set(SCOPE.handoffs, keyOf(rows, name), undefined);
        values.push(found && rows.vault.open<T>(found.sealed));
      }
      return values;
    });
  }

  /** As `leave`, for a process that cannot know whether to expect anything, and so uses `takeIfAnnounced`. */
  announce(name: Name, value: object, lifetimeMs: number): Promise<void> {
    return this.#stored.transact((rows) => {
      rows.transaction.set(rows.address.project, KEY.hasHandovers, {}, true);
      return put(rows, name, value, lifetimeMs);
    });
  }

  /** Where nothing has ever been announced, this takes one look and no transaction. */
  async takeIfAnnounced<T>(nameOf: () => Name): Promise<T | undefined> {
    const { home, address } = this.#stored;
    const { size } = await home.store.read(address.project, [KEY.hasHandovers]);
    return size === 0 ? undefined : (await this.take<T>(nameOf()))[0];
  }
}
