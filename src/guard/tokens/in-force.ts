import { SluicegateError } from "../../base/errors.ts";
import type { Ceiling } from "../../kernel/ceiling.ts";
import type { JsonObject } from "../../kernel/json.ts";
import { parseEmail } from "../../kernel/kinds.ts";
import type { Caller } from "../state/callers.ts";
import type { ConversationRows } from "../state/conversation-rows.ts";
import { KEY } from "../state/row-names.ts";
import type { Link, TokenInfo } from "./chain.ts";
import { ceilingOf } from "./check.ts";
import { register } from "./register.ts";
import { circumstancesIn, describeChain } from "./status.ts";

/** Four tokens of the greatest length. */
const MAX_LINKS_IN_FORCE = 64;

/** The tokens that a conversation is under. They stay on its record, so resuming it never lifts the ceiling. */
export interface TokensInForce {
  /** The latest, from which a worker's is narrowed. */
  readonly token: string;
  /** The verified links of them all. */
  readonly chain: readonly Link[];
}

/** The record of a conversation's tokens has expired or been erased. That must not lift the ceiling. */
const LOST: TokensInForce = { token: "", chain: [] };

const linksAdded = (before: readonly Link[], chain: readonly Link[]): Link[] =>
  chain.filter(({ id }) => !before.some((link) => link.id === id));

export const tokensInForce = async (
  { state, transaction, vault, address }: ConversationRows,
  bearer?: TokensInForce,
): Promise<TokensInForce | undefined> => {
  if (!state.underToken) return bearer;
  const sealed = await transaction.get<string>(address.conversation, KEY.tokensInForce);
  if (sealed === undefined) return LOST;
  const tokens = vault.open<TokensInForce>(sealed);
  return bearer ? { ...bearer, chain: [...tokens.chain, ...linksAdded(tokens.chain, bearer.chain)] } : tokens;
};

export const requireKnown = (tokens: TokensInForce | undefined): TokensInForce | undefined => {
  if (tokens !== LOST) return tokens;
  throw new SluicegateError(
    "token/rejected",
    "the token that this conversation was under is no longer on record",
    "start a new one",
  );
};

export const putUnderToken = async (rows: ConversationRows, { token, chain }: TokensInForce): Promise<void> => {
  const before = requireKnown(await tokensInForce(rows))?.chain ?? [];
  const added = linksAdded(before, chain);
  if (added.length === 0) return;
  if (before.length + added.length > MAX_LINKS_IN_FORCE)
    throw new SluicegateError("token/too-large", "this conversation is under too many tokens", "start a new one");
  const tokens: TokensInForce = { token, chain: [...before, ...added] };
  rows.apply({ type: "token" });
  rows.transaction.set(rows.address.conversation, KEY.tokensInForce, rows.vault.seal(tokens));
  rows.record("token", ...describeChain("held", chain));
  await register(rows.transaction, rows.vault, chain, rows.address.name);
};

export const ceilingFor = async (
  { transaction }: ConversationRows,
  tokens: TokensInForce,
  tool: string,
  args: JsonObject,
): Promise<Ceiling> =>
  tokens === LOST
    ? { links: [], faults: ["token-expired"], realPaths: new Map() }
    : ceilingOf(tokens.chain, tool, args, await circumstancesIn(transaction, tokens.chain, tool));

/** The first link's subject is the issuer's word. Any holder can choose the subjects after it. */
export const callerOfToken = ({ chain: [root] }: TokenInfo): Caller => {
  const address = parseEmail(root?.subject ?? "");
  return { id: root?.subject ?? "", addresses: address === undefined ? [] : [address] };
};
