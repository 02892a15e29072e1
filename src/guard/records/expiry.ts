import { DAY_MS } from "../../base/durations.ts";
import { SluicegateError } from "../../base/errors.ts";
import type { Label } from "../../kernel/label.ts";
import { dropLapsedHandles } from "../handles/rows.ts";
import type { StoredAlert } from "../monitoring/alerts.ts";
import { KEY, SCOPE } from "../state/row-names.ts";
import type { State } from "../state/state.ts";
import type { Writer } from "../state/stored-labels.ts";
import { type Expired, follows, GENESIS, type Head } from "../store/chain.ts";
import type { Home } from "../store/home.ts";
import { PAGE, type Store, type Write } from "../store/store.ts";
import { transact } from "../store/transaction.ts";
import { anonymous, dropOrphanedApprovals, forgetConversation } from "./forget.ts";
import { type Category, retentionOf, sweepsOf } from "./retention.ts";

/** Scopes in which every row says when it lapses. */
const LAPSING = [SCOPE.questions, SCOPE.handoffs, SCOPE.marks, SCOPE.outbox, SCOPE.register];
/** So that no commit keeps calls waiting for long. */
const MOST_ENTRIES_AT_ONCE = 20_000;

export interface Swept {
  readonly rows: number;
  readonly conversations: number;
  readonly details: number;
  readonly entries: number;
}

const deleteWhere = async <T>(store: Store, scope: string, isOver: (value: T) => boolean): Promise<number> => {
  const writes: Write[] = [];
  for await (const { key, value, version } of store.scan({ scope }))
    if (isOver(JSON.parse(value))) writes.push({ scope, key, version, value: null });
  let deleted = 0;
  for (let start = 0; start < writes.length; start += PAGE) {
    const page = writes.slice(start, start + PAGE);
    if (await store.commit({ writes: page, entries: [] })) deleted += page.length;
    // One of them has been renewed meanwhile.
    else for (const write of page) deleted += Number(await store.commit({ writes: [write], entries: [] }));
  }
  return deleted;
};

const expireConversations = async (home: Home, idleSince: number): Promise<number> => {
  let count = 0;
  for await (const { scope, key, value } of home.store.scan({ prefix: KEY.state })) {
    const used = key === KEY.state ? (JSON.parse(value) as State).used : null;
    if (used !== null && (used ?? 0) < idleSince && (await forgetConversation(home, scope, idleSince))) count++;
  }
  if (count > 0) await dropOrphanedApprovals(home);
  return count;
};

const expireStoredLabels = async ({ store }: Home, before: number): Promise<number> => {
  let count = 0;
  for await (const { scope, key, value, version } of store.scan({ prefix: KEY.storedLabel })) {
    const scrubbed = JSON.stringify(anonymous(JSON.parse(value) as Label));
    if (scrubbed === value) continue;
    const writerKey = KEY.writer + key.slice(KEY.storedLabel.length);
    const writer = await transact(store, (transaction) => transaction.get<Writer>(scope, writerKey));
    if ((writer?.changed ?? 0) < before)
      count += Number(await store.commit({ writes: [{ scope, key, version, value: scrubbed }], entries: [] }));
  }
  return count;
};

/**
 * The last entry that is older than `cutoff` and comes before every entry of the period. A clock that was once wrong so
 * neither holds up expiry nor takes newer entries with it. Nothing is removed unverified, as that would hide tampering.
 */
const lastBefore = async (store: Store, from: Head, cutoff: number): Promise<Head> => {
  let [head, found] = [from, from];
  for await (const entry of store.entries({ after: from.seq })) {
    const time = Date.parse(entry.time);
    if (time >= cutoff && time <= Date.now() + DAY_MS) break;
    if (!follows(head, entry))
      throw new SluicegateError(
        "store/damaged",
        `the log is broken at entry ${head.seq + 1}`,
        "run `sluicegate log --verify`",
      );
    head = { seq: entry.seq, hash: entry.hash };
    if (time < cutoff) found = head;
    if (found.seq - from.seq >= MOST_ENTRIES_AT_ONCE) break;
  }
  return found;
};

const expireLog = async (
  store: Store,
  details: number,
  entries: number,
): Promise<Pick<Swept, "details" | "entries">> => {
  const swept = { details: 0, entries: 0 };
  for (;;) {
    const row = (await store.read(SCOPE.home, [KEY.expired])).get(KEY.expired);
    const done: Record<"blanked" | "dropped", Head> = row
      ? JSON.parse(row.value)
      : { blanked: GENESIS, dropped: GENESIS };
    const dropped = await lastBefore(store, done.dropped, entries);
    const blanked = await lastBefore(store, dropped.seq > done.blanked.seq ? dropped : done.blanked, details);
    if (dropped === done.dropped && blanked === done.blanked) return swept;
    const applied = await store.commit({
      writes: [
        {
          scope: SCOPE.home,
          key: KEY.expired,
          value: JSON.stringify({ blanked, dropped }),
          version: row?.version ?? 0,
        },
      ],
      entries: [
        {
          type: "expiry",
          conversation: "",
          body: { blanked: blanked.seq, dropped: { ...dropped } } satisfies Expired,
          detail: {},
        },
      ],
      blankThrough: blanked.seq,
      dropThrough: dropped.seq,
    });
    if (!applied) return swept;
    swept.details += blanked.seq - done.blanked.seq;
    swept.entries += dropped.seq - done.dropped.seq;
  }
};

/** Deletes all whose time is up. `atOnce` is a person's word that the clock is right and that no grace is wanted. */
export const expire = async (home: Home, atOnce = false): Promise<Swept> => {
  const { store } = home;
  const now = Date.now();
  const days = await retentionOf(store);
  const { since = now, settled = now } = atOnce ? { since: Number.NEGATIVE_INFINITY } : ((await sweepsOf(store)) ?? {});
  const cutoff = (category: Category, at = now): number => {
    const time = at - days[category] * DAY_MS;
    return time > since ? time : Number.NEGATIVE_INFINITY;
  };

  let rows = await transact(store, dropLapsedHandles);
  for (const scope of LAPSING)
    rows += await deleteWhere<{ expires: number }>(store, scope, ({ expires }) => expires <= now);
  rows += await deleteWhere<StoredAlert>(store, SCOPE.alerts, ({ time }) => time < cutoff("alerts"));
  rows += await expireStoredLabels(home, cutoff("conversations"));
  const conversations = await expireConversations(home, cutoff("conversations"));
  // Whole entries go by the settled time, so that a passing jump of the clock cannot empty the log.
  const log = await expireLog(store, cutoff("details"), cutoff("entries", Math.min(settled, now)));
  if (rows + conversations + log.details + log.entries > 0) await store.purge("routine");
  return { rows, conversations, ...log };
};
