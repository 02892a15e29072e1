import { SluicegateError } from "../../base/errors.ts";
import type { Ceiling } from "../../kernel/ceiling.ts";
import type { JsonObject } from "../../kernel/json.ts";
import type { ConversationRows } from "../state/conversation-rows.ts";
import type { Link } from "./chain.ts";
import { ceilingOf } from "./check.ts";
import { register } from "./register.ts";
import { circumstancesIn, describeChain } from "./status.ts";

/** Four tokens of the greatest length. */
const MAX_HELD_LINKS = 64;

/** The tokens that a conversation is under. They stay on its record, so resuming it never lifts the ceiling. */
export interface TokensInForce {
  /** The latest, from which a worker's is narrowed. */
  readonly token: string;
  /** The verified links of them all. */
  readonly chain: readonly Link[];
}

/** The record of a conversation's tokens has expired or been erased. That must not lift the ceiling. */
export const LOST: TokensInForce = { token: "", chain: [] };

const unheld = (before: readonly Link[], chain: readonly Link[]): Link[] =>
  chain.filter(({ id }) => !before.some((link) => link.id === id));

export const tokensInForce = async (
  { state, transaction, vault, address }: ConversationRows,
  bearer?: TokensInForce,
): Promise<TokensInForce | undefined> => {
  if (!state.underToken) return bearer;
  const sealed = await transaction.get<string>(address.conversation, "token");
  if (sealed === undefined) return LOST;
  const held = vault.open<TokensInForce>(sealed);
  return bearer ? { ...bearer, chain: [...held.chain, ...unheld(held.chain, bearer.chain)] } : held;
};

export const requireKnown = (held: TokensInForce | undefined): TokensInForce | undefined => {
  if (held !== LOST) return held;
  throw new SluicegateError(
    "token/rejected",
    "the token that this conversation was under is no longer on record",
    "start a new one",
  );
};

export const putUnderToken = async (rows: ConversationRows, { token, chain }: TokensInForce): Promise<void> => {
  const before = requireKnown(await tokensInForce(rows))?.chain ?? [];
  const added = unheld(before, chain);
  if (added.length === 0) return;
  if (before.length + added.length > MAX_HELD_LINKS)
    throw new SluicegateError("token/too-large", "this conversation is under too many tokens", "start a new one");
  const held: TokensInForce = { token, chain: [...before, ...added] };
  rows.apply({ type: "token" });
  rows.transaction.set(rows.address.conversation, "token", rows.vault.seal(held));
  rows.record("token", ...describeChain("held", chain));
  register(rows.transaction, rows.vault, chain, rows.address.name);
};

export const ceilingFor = async (
  rows: ConversationRows,
  { chain }: TokensInForce,
  tool: string,
  args: JsonObject,
): Promise<Ceiling> => ceilingOf(chain, tool, args, await circumstancesIn(rows.transaction, chain, tool));
