import type { Ceiling } from "../../kernel/ceiling.ts";
import type { JsonObject } from "../../kernel/json.ts";
import { SluicegateError } from "../errors.ts";
import type { Ledger } from "../ledger.ts";
import { type Link, MAX_LINKS } from "./chain.ts";
import { ceilingOf } from "./check.ts";
import { circumstancesIn, describeChain } from "./standing.ts";

const MAX_HELD_LINKS = 4 * MAX_LINKS;

/** The tokens that a conversation is under. They stay on its record, so resuming it never lifts the ceiling. */
export interface Held {
  /** The latest, from which a worker's is narrowed. */
  readonly token: string;
  /** The verified links of them all. */
  readonly chain: readonly Link[];
}

export const heldBy = async ({ state, transaction, vault, address }: Ledger): Promise<Held | undefined> =>
  state.underToken ? vault.open<Held>((await transaction.get<string>(address.conversation, "token")) ?? "") : undefined;

export const hold = async (ledger: Ledger, { token, chain }: Held): Promise<void> => {
  const before = (await heldBy(ledger))?.chain ?? [];
  const added = chain.filter(({ id }) => !before.some((link) => link.id === id));
  if (added.length === 0) return;
  if (before.length + added.length > MAX_HELD_LINKS)
    throw new SluicegateError("token", "this conversation is under too many tokens", "start a new one");
  const held: Held = { token, chain: [...before, ...added] };
  ledger.apply({ type: "token" });
  ledger.transaction.set(ledger.address.conversation, "token", ledger.vault.seal(held));
  ledger.record("token", ...describeChain("held", chain));
};

export const ceilingFor = async (ledger: Ledger, { chain }: Held, tool: string, args: JsonObject): Promise<Ceiling> =>
  ceilingOf(chain, tool, args, await circumstancesIn(ledger.transaction, chain, tool));
