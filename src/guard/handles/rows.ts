import { randomBytes } from "node:crypto";
import { DAY_MS } from "../../base/durations.ts";
import { SluicegateError } from "../../base/errors.ts";
import { printable, printableLines } from "../../base/printable.ts";
import type { Json } from "../../kernel/json.ts";
import { factKey, type KeyedFact, MAX_NAME_LENGTH } from "../../kernel/known.ts";
import { endorsed, type Label } from "../../kernel/label.ts";
import { namesIn } from "../../kernel/words.ts";
import { describeOrigin } from "../approvals/wording.ts";
import type { Deadline } from "../state/clock.ts";
import { deadlineIn, hasPassed } from "../state/clock.ts";
import { type Address, ConversationRows } from "../state/conversation-rows.ts";
import { KEY, SCOPE } from "../state/row-names.ts";
import type { Home } from "../store/home.ts";
import { type Transaction, transact } from "../store/transaction.ts";
import type { Vault } from "../store/vault.ts";

export const LIFETIME_DAYS = 7;
/** A person cannot be taken to have read more. */
const MAX_ENDORSED_LENGTH = 4000;

/** A value that the model has not seen. */
export interface Hidden {
  readonly value: Json;
  readonly label: Label;
  /** The request during which it was read. */
  readonly request: number;
  readonly address: Address;
  readonly deadline?: Deadline | undefined;
}

export const HANDLE_ID = /h_[\da-f]{16}/;

// An id begins with its day, and each day is a scope, so that old handles are deleted without searching for them.
const today = (): number => Math.floor(Date.now() / DAY_MS);
const dayOf = (id: string): number => Number.parseInt(id.slice(2, 6), 16);
const endOf = (day: number): number => (day + LIFETIME_DAYS) * DAY_MS;
const scopeOf = (day: number): string => SCOPE.handles + day;

/** Gives the number of days whose handles it deleted. */
export const dropLapsedHandles = async (transaction: Transaction): Promise<number> => {
  const days = (await transaction.get<number[]>(SCOPE.home, KEY.handleDays)) ?? [];
  const lapsed = days.filter((day) => day <= today() - LIFETIME_DAYS);
  for (const day of lapsed) await transaction.clear(scopeOf(day));
  if (lapsed.length > 0)
    transaction.set(
      SCOPE.home,
      KEY.handleDays,
      days.filter((day) => !lapsed.includes(day)),
    );
  return lapsed.length;
};

export const hide = async (
  { transaction, vault, address, state }: ConversationRows,
  value: Json,
  label: Label,
): Promise<string> => {
  const day = today();
  const days = (await transaction.get<number[]>(SCOPE.home, KEY.handleDays)) ?? [];
  if (!days.includes(day)) transaction.set(SCOPE.home, KEY.handleDays, [...days, day]);
  const id = `h_${day.toString(16).padStart(4, "0")}${randomBytes(6).toString("hex")}`;
  const deadline = { ...(await deadlineIn(transaction, 0)), expires: endOf(day) };
  const hidden: Hidden = { value, label, request: state.requests, address, deadline };
  transaction.set(scopeOf(day), id, vault.seal(hidden));
  return `{{${id}}}`;
};

const find = async (transaction: Transaction, vault: Vault, id: string): Promise<Hidden | undefined> => {
  const sealed = await transaction.get<string>(scopeOf(dayOf(id)), id);
  if (sealed === undefined) return undefined;
  const hidden = vault.open<Hidden>(sealed);
  return (await hasPassed(transaction, hidden.deadline ?? { expires: endOf(dayOf(id)) })) ? undefined : hidden;
};

/** Another conversation's handle is as unknown as one that never existed. */
export const findHidden = async (
  { transaction, vault, address }: ConversationRows,
  id: string,
): Promise<Hidden | undefined> => {
  const hidden = await find(transaction, vault, id);
  return hidden?.address.conversation === address.conversation ? hidden : undefined;
};

export const unknownHandle = (): SluicegateError =>
  new SluicegateError(
    "input/unknown-handle",
    "there is no such handle in this conversation",
    `copy it exactly; a handle lasts ${LIFETIME_DAYS} days`,
  );

export const textOfValue = (value: Json): string => (typeof value === "string" ? value : JSON.stringify(value));

export const canEndorse = ({ value }: Hidden): boolean => textOfValue(value).length <= MAX_ENDORSED_LENGTH;

/** What a person is shown. No line of the value can pass for one of ours. */
export const describeHidden = ({ value, label }: Hidden): string =>
  [
    `This value is hidden from the model. ${label.sources.length > 0 ? `It is untrusted, from ${label.sources.map(describeOrigin).join(", ")}.` : "It is trusted."}`,
    ...(typeof value === "string" ? printableLines(value) : printable(JSON.stringify(value)))
      .split("\n")
      .map((line) => `  | ${line}`),
  ].join("\n");

/** Only for a person who has just read the value. They then stand behind it as if they had typed it. */
export const endorse = async (rows: ConversationRows, id: string): Promise<void> => {
  const hidden = await findHidden(rows, id);
  if (hidden === undefined) throw unknownHandle();
  rows.transaction.set(scopeOf(dayOf(id)), id, rows.vault.seal({ ...hidden, label: endorsed(hidden.label) }));
  // One address or id is also named, so that it counts when a tainted model passes it. Prose names nothing.
  const text = textOfValue(hidden.value);
  const names =
    typeof hidden.value === "string" && !/\s/.test(text) && text.length <= MAX_NAME_LENGTH
      ? namesIn(text)
      : new Set<string>();
  const isWhole = (name: string): boolean => name.toLowerCase().includes(text.toLowerCase());
  await rows.learn(
    [...names].filter(isWhole).map((name): KeyedFact => [factKey.named(name), { request: rows.state.requests }]),
  );
  rows.record("endorsement", { handle: id });
};

/** For the command line, where a person may look at any conversation's handle. */
export const lookUpHandle = ({ store, vault }: Home, id: string): Promise<Hidden | undefined> =>
  transact(store, (transaction) => find(transaction, vault, id));

export const endorseHandle = ({ store, vault }: Home, id: string, { address }: Hidden): Promise<void> =>
  transact(store, async (transaction) => endorse(await ConversationRows.open(transaction, vault, address), id));
