import { SluicegateError } from "../../base/errors.ts";
import { KEY, SCOPE } from "../state/row-names.ts";
import type { Transaction } from "../store/transaction.ts";
import type { Vault } from "../store/vault.ts";
import { jwkOf, newSecret, type PublicKey, type PublicKeys, publicOf, type Signer } from "./signing.ts";

interface Keyring {
  /** The private half of the first key, encrypted. Those of the others are gone. */
  readonly sealed: string;
  /** Newest first. */
  readonly keys: readonly [PublicKey, ...PublicKey[]];
}

const stored = (transaction: Transaction): Promise<Keyring | undefined> =>
  transaction.get<Keyring>(SCOPE.tokens, KEY.signingKeys);

export const addKey = async (transaction: Transaction, vault: Vault): Promise<Keyring> => {
  const secret = newSecret();
  const key = jwkOf(publicOf(secret));
  const keyring: Keyring = { sealed: vault.seal(secret), keys: [key, ...((await stored(transaction))?.keys ?? [])] };
  transaction.set(SCOPE.tokens, KEY.signingKeys, keyring);
  transaction.record({ type: "key", conversation: "", body: { action: "made", key: key.kid }, detail: {} });
  return keyring;
};

/** The first key is made when it is first needed, so a store that uses no tokens holds none. */
export const signerIn = async (transaction: Transaction, vault: Vault): Promise<Signer> => {
  const { sealed, keys } = (await stored(transaction)) ?? (await addKey(transaction, vault));
  return { secret: vault.open<string>(sealed), kid: keys[0].kid };
};

export const publicKeysIn = async (transaction: Transaction): Promise<PublicKeys> => ({
  keys: (await stored(transaction))?.keys ?? [],
});

export const retireKey = async (transaction: Transaction, kid: string): Promise<void> => {
  const keyring = await stored(transaction);
  if (!keyring?.keys.some((key) => key.kid === kid))
    throw new SluicegateError("input/not-found", "there is no such key", "list them with `sluicegate token keys`");
  if (keyring.keys[0].kid === kid)
    throw new SluicegateError("input/wrong-state", "this key still signs", "run `sluicegate token rotate` first");
  transaction.set(SCOPE.tokens, KEY.signingKeys, { ...keyring, keys: keyring.keys.filter((key) => key.kid !== kid) });
  transaction.record({ type: "key", conversation: "", body: { action: "retired", key: kid }, detail: {} });
};
