import { isSame, joinAll, type Label, USER_WORDS } from "../../kernel/label.ts";
import { projectOf } from "../policy/caller-policy.ts";
import type { Policy } from "../policy/policy.ts";
import { KEY } from "../state/row-names.ts";
import { partOf } from "../state/stored-labels.ts";
import type { Home } from "../store/home.ts";
import { rowsIn, transact } from "../store/transaction.ts";

/** A store's own row, and one for each caller's part of it. */
const keysOf = async (home: Home, scope: string, name: string): Promise<string[]> => [
  KEY.storedLabel + name,
  ...(await rowsIn(home.store, scope, KEY.storedLabel + partOf(name, ""))).keys(),
];

/** The label of all that a project's conversations have written to one of its stores. */
export const storedLabel = async (home: Home, policy: Policy, name: string): Promise<Label | undefined> => {
  const scope = projectOf(home, policy);
  const keys = await keysOf(home, scope, name);
  const labels = await transact(home.store, (transaction) => transaction.getMany<Label>(scope, keys));
  return labels.size === 0 ? undefined : joinAll(labels.values());
};

/**
 * Lowers a store's label on a person's word that they have checked what it holds. That does not prove it is clean.
 * Returns false, and changes nothing, if the label is no longer the one that they were shown.
 */
export const endorseStore = (home: Home, policy: Policy, name: string, shown: Label): Promise<boolean> =>
  transact(home.store, async (transaction) => {
    const scope = projectOf(home, policy);
    const labels = await transaction.getMany<Label>(scope, await keysOf(home, scope, name));
    if (!isSame(joinAll(labels.values()), shown)) return false;
    // Stays private, and keeps its row, so that a write that is under way fails its version check and is not lost.
    for (const key of labels.keys()) transaction.set(scope, key, USER_WORDS);
    transaction.record({ type: "endorsement", conversation: "", body: { store: name }, detail: {} });
    return true;
  });
