import type { Store } from "./store.ts";

// The guard deletes log entries on the word of these rows, and signs for it. So no one without the key may write them.

/** Their keys, in the scope "home". */
export const SIGNED_ROWS = ["retention", "expired"] as const;
type SignedRow = (typeof SIGNED_ROWS)[number];

export const signed = ({ vault }: Store, key: SignedRow, value: object): object => ({
  ...value,
  signature: vault.sign("row", key, value),
});

export const ifSigned = <T>({ vault }: Store, key: SignedRow, row: unknown): T | undefined => {
  const { signature, ...value } = Object(row);
  return signature === vault.sign("row", key, value) ? value : undefined;
};
