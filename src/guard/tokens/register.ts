import { SCOPE } from "../state/row-names.ts";
import type { Home } from "../store/home.ts";
import { rowsIn, type Transaction, transact } from "../store/transaction.ts";
import type { Vault } from "../store/vault.ts";
import type { Link } from "./chain.ts";
import { expiredIn, revokedIn } from "./status.ts";

export interface KnownToken {
  readonly id: string;
  readonly expires: string;
  /** Who delegated to whom, starting from the user. */
  readonly chain: readonly Link[];
  /** The conversation that it was issued for, or the last that took it on. */
  readonly conversation: string | undefined;
  readonly revoked: boolean;
}

interface Registered {
  readonly expires: number;
  readonly sealed: string;
}

const endOf = (chain: readonly Link[]): number => Math.min(...chain.map(({ expires }) => Date.parse(expires)));

export const register = async (
  transaction: Transaction,
  vault: Vault,
  chain: readonly Link[],
  conversation?: string,
): Promise<void> => {
  // From this first check on, they lapse even if no one presents them.
  const grants = chain.flatMap((link) =>
    link.grants.map(({ expires }, index) => ({ id: `${link.id}/${index}`, expires })),
  );
  await expiredIn(transaction, [...chain, ...grants]);
  transaction.set(SCOPE.register, chain.at(-1)?.id ?? "", {
    expires: endOf(chain),
    sealed: vault.seal({ chain, conversation }),
  } satisfies Registered);
};

export const knownTokens = async ({ store, vault }: Home): Promise<KnownToken[]> => {
  const known: KnownToken[] = [];
  for (const [id, { expires, sealed }] of await rowsIn<Registered>(store, SCOPE.register)) {
    const { chain, conversation } = vault.open<Pick<KnownToken, "chain" | "conversation">>(sealed);
    if ((await transact(store, (transaction) => expiredIn(transaction, chain))).length > 0) continue;
    const revoked = (await transact(store, (transaction) => revokedIn(transaction, chain))).length > 0;
    known.push({ id, expires: new Date(expires).toISOString(), chain, conversation, revoked });
  }
  return known;
};
