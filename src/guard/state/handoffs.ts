import { stableJson } from "../../base/values.ts";
import type { Attempt, Permit } from "../calls/decide-call.ts";
import { identityOf, type Launch } from "../policy/identity.ts";
import type { ConversationRows } from "./conversation-rows.ts";

// What one process leaves for another of the same project. It is encrypted, can be taken once, and lapses.

export const HANDOFFS = "shelf";

interface Shelved {
  readonly expires: number;
  readonly conversation: string;
  readonly sealed: string;
}

const keyOf = ({ vault, address }: ConversationRows, name: readonly unknown[]): string =>
  vault.digest(stableJson([address.project, ...name]));

export const shelve = (rows: ConversationRows, name: readonly unknown[], value: object, lifetimeMs: number): void =>
  rows.transaction.set(HANDOFFS, keyOf(rows, name), {
    expires: Date.now() + lifetimeMs,
    conversation: rows.address.conversation,
    sealed: rows.vault.seal(value),
  } satisfies Shelved);

export const peek = async <T>(rows: ConversationRows, name: readonly unknown[]): Promise<T | undefined> => {
  const found = await rows.transaction.get<Shelved>(HANDOFFS, keyOf(rows, name));
  return found && Date.now() < found.expires ? rows.vault.open<T>(found.sealed) : undefined;
};

export const take = async <T>(rows: ConversationRows, name: readonly unknown[]): Promise<T | undefined> => {
  const value = await peek<T>(rows, name);
  if (value !== undefined) rows.transaction.set(HANDOFFS, keyOf(rows, name), undefined);
  return value;
};

/** A hook tells a gateway whose conversation a call belongs to, and, if it has allowed the call, that it is decided. */
export interface Handover {
  readonly conversation: string;
  readonly permit?: Permit | undefined;
}

const handoverOf = (server: Launch, { tool, args }: Attempt): unknown[] => [
  "handover",
  identityOf(server).key,
  tool,
  args,
];

/** A row of the project, once a hook has handed a call over. */
export const HOOKED = "hooked";

export const handOver = (
  rows: ConversationRows,
  server: Launch,
  attempt: Attempt,
  handover: Handover,
  lifetimeMs: number,
): void => {
  rows.transaction.set(rows.address.project, HOOKED, {}, true);
  shelve(rows, handoverOf(server, attempt), handover, lifetimeMs);
};

export const takeHandover = (rows: ConversationRows, server: Launch, attempt: Attempt): Promise<Handover | undefined> =>
  take<Handover>(rows, handoverOf(server, attempt));
