import { DAY_MS, HOUR_MS } from "../../base/durations.ts";
import { KEY, SCOPE } from "../state/row-names.ts";
import type { Store } from "../store/store.ts";
import { transact } from "../store/transaction.ts";

/** In days. They are the store's and not a policy's, so that no one project can shorten another's record. */
export const DEFAULT_RETENTION = { details: 30, conversations: 30, alerts: 30, entries: 90 };
export type Retention = typeof DEFAULT_RETENTION;
export type Category = keyof Retention;

export const CATEGORIES: Record<Category, string> = {
  details: "Names and addresses in the log",
  conversations: "What an idle conversation knew: its words, names and facts, and the people in its labels",
  alerts: "Alerts",
  entries: "The rest of a log entry: time, tool, verdict and reasons",
};

const SETTLING_MS = 3 * DAY_MS;

/** The state of the sweeps. */
export interface Sweeps {
  /** When retention began in this store. Nothing counts as older, so an upgrade deletes nothing at once. */
  readonly since: number;
  readonly last: number;
  /** A time that the clock has stayed past for days, so that it was no passing jump. */
  readonly settled: number;
  /** The next time to settle. */
  readonly settling: number;
}

export const retentionOf = async (store: Store): Promise<Retention> => ({
  ...DEFAULT_RETENTION,
  ...(await transact(store, (transaction) => transaction.get<Partial<Retention>>(SCOPE.home, KEY.retention))),
});

export const setRetention = (store: Store, days: Partial<Retention>): Promise<void> =>
  transact(store, async (transaction) => {
    transaction.set(SCOPE.home, KEY.retention, {
      ...(await transaction.get<object>(SCOPE.home, KEY.retention)),
      ...days,
    });
    transaction.record({ type: "retention", conversation: "", body: { days }, detail: {} });
  });

export const sweepsOf = (store: Store): Promise<Sweeps | undefined> =>
  transact(store, (transaction) => transaction.get<Sweeps>(SCOPE.home, KEY.sweeps));

/** Whether this process is the one to sweep in this hour. */
export const claimSweep = (store: Store): Promise<boolean> =>
  transact(store, async (transaction) => {
    const now = Date.now();
    const sweeps = await transaction.get<Sweeps>(SCOPE.home, KEY.sweeps);
    if (sweeps && Math.abs(now - sweeps.last) < HOUR_MS) return false;
    const { since = now, settled = now, settling = now } = sweeps ?? {};
    const times =
      now - settling >= SETTLING_MS
        ? { settled: settling, settling: now }
        : { settled: Math.min(settled, now), settling: Math.min(settling, now) };
    transaction.set(SCOPE.home, KEY.sweeps, { since, last: now, ...times } satisfies Sweeps);
    return sweeps !== undefined;
  });
