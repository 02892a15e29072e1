import { DAY_MS, HOUR_MS } from "../../base/durations.ts";
import { KEY, SCOPE } from "../state/row-names.ts";
import { ifSigned, signed } from "../store/signed-rows.ts";
import type { Store } from "../store/store.ts";
import { type Transaction, transact } from "../store/transaction.ts";

export type Category = "details" | "conversations" | "alerts" | "entries";
/** In days, or null to keep. They are the store's and not a policy's, so no project can shorten another's record. */
export type Retention = Record<Category, number | null>;
/** Nothing is lost until someone has chosen. */
export const DEFAULT_RETENTION: Retention = { details: null, conversations: null, alerts: null, entries: null };

/** `choice` rises with each change, and is in the log too, so an older row that is put back shows. */
type Chosen = Partial<Retention> & { readonly choice?: number };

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
  /** The latest time that is known to be no passing jump of the clock. Records expire by this. */
  readonly settled: number;
  /** When the clock was first seen far ahead of that. */
  readonly settling: number;
}

/** A row that the key did not sign counts as no choice. */
const chosenIn = async (transaction: Transaction): Promise<Chosen> =>
  ifSigned<Chosen>(transaction.store, KEY.retention, await transaction.get(SCOPE.home, KEY.retention)) ?? {};

export const chosenOf = (store: Store): Promise<Chosen> => transact(store, chosenIn);

export const retentionOf = async (store: Store): Promise<Retention> => {
  const { choice: _choice, ...days } = await chosenOf(store);
  return { ...DEFAULT_RETENTION, ...days };
};

export const setRetention = (store: Store, days: Partial<Retention>): Promise<void> =>
  transact(store, async (transaction) => {
    const before = await chosenIn(transaction);
    const choice = (await store.lastSeq()) + 1;
    transaction.set(SCOPE.home, KEY.retention, signed(store, KEY.retention, { ...before, ...days, choice }));
    transaction.record({ type: "retention", conversation: "", body: { days, choice }, detail: {} });
  });

/** What to tell a person about records that never expire, if there are any. */
export const keptForEver = (days: Retention): string[] => {
  const kept = Object.entries(days).flatMap(([category, period]) => (period === null ? [category] : []));
  const how = `\`sluicegate retention --${kept[0]} DAYS\``;
  return kept.length === 0 ? [] : [`Kept until you choose a period: ${kept.join(", ")}. Set one with ${how}.`];
};

export const sweepsOf = (store: Store): Promise<Sweeps | undefined> =>
  transact(store, (transaction) => transaction.get<Sweeps>(SCOPE.home, KEY.sweeps));

/** A step of up to a day is believed at once. A longer one is believed once the clock has stayed past it for days. */
const settle = ({ last, settled, settling }: Sweeps, now: number): Pick<Sweeps, "settled" | "settling"> => {
  if (now - settled <= DAY_MS) return { settled: now, settling: now };
  if (settling <= settled || now < settling) return { settled, settling: now };
  if (now - settling < SETTLING_MS) return { settled, settling };
  return { settled: now - last <= DAY_MS ? now : settling, settling: now };
};

/** Whether this process is the one to sweep in this hour. */
export const claimSweep = (store: Store): Promise<boolean> =>
  transact(store, async (transaction) => {
    const now = Date.now();
    const sweeps = await transaction.get<Sweeps>(SCOPE.home, KEY.sweeps);
    if (sweeps && Math.abs(now - sweeps.last) < HOUR_MS) return false;
    const before = sweeps ?? { since: now, last: now, settled: now, settling: now };
    transaction.set(SCOPE.home, KEY.sweeps, { ...before, last: now, ...settle(before, now) } satisfies Sweeps);
    return sweeps !== undefined;
  });
