import type { JsonObject } from "../../kernel/json.ts";
import { hasPassed } from "../state/clock.ts";
import { KEY, SCOPE } from "../state/row-names.ts";
import type { Transaction } from "../store/transaction.ts";
import { authenticate, type Flaw, type Link, TokenError, type TokenInfo } from "./chain.ts";
import { allowancesOf, type Circumstances } from "./check.ts";
import { publicKeysIn } from "./keyring.ts";

// What the store knows of a token. It is read afresh for every call, so other processes see a change at once.

export const revokedRow = (id: string): string => KEY.revokedToken + id;
export const workerRow = (id: string): string => KEY.worker + id;
const spentRow = (id: string): string => KEY.spent + id;

/** A link whose key has been retired counts as revoked. */
export const revokedIn = async (transaction: Transaction, chain: readonly Link[]): Promise<string[]> => {
  const { keys } = await publicKeysIn(transaction);
  const rows = await transaction.getMany(
    SCOPE.tokens,
    chain.map(({ id }) => revokedRow(id)),
  );
  const isRetired = (key: string | undefined): boolean => key !== undefined && !keys.some(({ kid }) => kid === key);
  return chain.filter(({ id, key }) => rows.has(revokedRow(id)) || isRetired(key)).map(({ id }) => id);
};

/** The ids of those links, or grants, whose time has passed. */
export const expiredIn = async (
  transaction: Transaction,
  parts: readonly { readonly id: string; readonly expires?: string | undefined }[],
): Promise<string[]> => {
  const expired: string[] = [];
  for (const { id, expires } of parts)
    if (expires !== undefined && (await hasPassed(transaction, { knownAs: id, expires: Date.parse(expires) })))
      expired.push(id);
  return expired;
};

export const circumstancesIn = async (
  transaction: Transaction,
  chain: readonly Link[],
  tool: string,
): Promise<Circumstances> => {
  const allowances = chain.flatMap((link) => allowancesOf(link, tool));
  const counted = allowances.filter(({ uses }) => uses !== undefined);
  const spent = new Map<string, number>();
  for (const { id } of counted) spent.set(id, (await transaction.get<number>(SCOPE.tokens, spentRow(id))) ?? 0);
  const expired = await expiredIn(transaction, [...chain, ...allowances]);
  return { revoked: await revokedIn(transaction, chain), expired, spent };
};

/** The rows were read in this transaction, so it starts again if another process spends one first. */
export const spendAllowances = async (transaction: Transaction, ids: readonly string[]): Promise<void> => {
  for (const row of ids.map(spentRow))
    transaction.set(SCOPE.tokens, row, ((await transaction.get<number>(SCOPE.tokens, row)) ?? 0) + 1);
};

export const verifyIn = async (transaction: Transaction, token: string): Promise<TokenInfo> => {
  const info = await authenticate(token, await publicKeysIn(transaction));
  const flaws: Flaw[] = [];
  if ((await expiredIn(transaction, info.chain)).length > 0) flaws.push("token-expired");
  if ((await revokedIn(transaction, info.chain)).length > 0) flaws.push("token-revoked");
  const [flaw, ...more] = flaws;
  if (flaw !== undefined) throw new TokenError(flaw, ...more);
  // A worker's token leads back to the worker's conversation, so that it cannot be used to start again with no labels.
  let { conversation } = info;
  for (const { id } of info.chain)
    conversation = (await transaction.get<string>(SCOPE.tokens, workerRow(id))) ?? conversation;
  return { ...info, conversation };
};

/** Subjects are people, so they go in the part of an entry that can be erased. An id is no credential. */
export const describeChain = (action: string, chain: readonly Link[]): [body: JsonObject, detail: JsonObject] => [
  { action, token: chain.at(-1)?.id ?? "", links: chain.map(({ id }) => id) },
  { chain: chain.map(({ subject }) => subject) },
];
