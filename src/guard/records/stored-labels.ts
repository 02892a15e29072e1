import { type Label, USER_WORDS } from "../../kernel/label.ts";
import { projectOf } from "../policy/caller-policy.ts";
import type { Policy } from "../policy/policy.ts";
import { KEY } from "../state/row-names.ts";
import type { Home } from "../store/home.ts";
import { transact } from "../store/transaction.ts";

/** The label of all that a project's conversations have written to one of its stores. */
export const storedLabel = (home: Home, policy: Policy, name: string): Promise<Label | undefined> =>
  transact(home.store, (transaction) => transaction.get<Label>(projectOf(home, policy), KEY.storedLabel + name));

/**
 * Lowers a store's label on a person's word that they have checked what it holds. That does not prove it is clean.
 * Returns false, and changes nothing, if the label is no longer the one that they were shown.
 */
export const endorseStore = (home: Home, policy: Policy, name: string, shown: Label): Promise<boolean> =>
  transact(home.store, async (transaction) => {
    const scope = projectOf(home, policy);
    if (JSON.stringify(await transaction.get<Label>(scope, KEY.storedLabel + name)) !== JSON.stringify(shown))
      return false;
    // Stays private, and keeps its row, so that a write that is under way fails its version check and is not lost.
    transaction.set(scope, KEY.storedLabel + name, USER_WORDS);
    transaction.record({ type: "endorsement", conversation: "", body: { store: name }, detail: {} });
    return true;
  });
