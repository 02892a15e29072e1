import { SluicegateError } from "../../base/errors.ts";
import { conversationScope } from "../state/conversation-rows.ts";
import { SCOPE } from "../state/row-names.ts";
import type { Home } from "../store/home.ts";
import { rowsIn, type Transaction, transact } from "../store/transaction.ts";
import {
  type Issue,
  inspectToken,
  isTokenId,
  mint,
  type Narrowing,
  narrowToken,
  TokenError,
  type TokenInfo,
} from "./chain.ts";
import { type Checked, checkToken, type TokenCall } from "./check.ts";
import { addKey, publicKeysIn, retireKey, signerIn } from "./keyring.ts";
import { type KnownToken, knownTokens, register } from "./register.ts";
import type { PublicKeys } from "./signing.ts";
import { circumstancesIn, describeChain, revokedRow, verifyIn } from "./status.ts";

/** Issues and revokes the tokens of one state folder. Never let a model reach this. */
export class Tokens {
  readonly #home: Home;

  constructor(home: Home) {
    this.#home = home;
  }

  #transact<T>(work: (transaction: Transaction) => Promise<T>): Promise<T> {
    return transact(this.#home.store, work);
  }

  issue(issue: Issue): Promise<string> {
    const { vault } = this.#home;
    return this.#transact(async (transaction) => {
      const token = await mint(await signerIn(transaction, vault), issue);
      const { chain, conversation } = inspectToken(token);
      const [body, detail] = describeChain("issued", chain);
      transaction.record({
        type: "token",
        conversation: conversation === undefined ? "" : conversationScope(vault, conversation),
        body,
        detail: conversation === undefined ? detail : { ...detail, conversation },
      });
      await register(transaction, vault, chain, conversation);
      return token;
    });
  }

  narrow(token: string, narrowing: Narrowing): Promise<string> {
    return narrowToken(token, narrowing);
  }

  /** Checks signatures, expiry and revocation. Throws a `TokenError` that says which failed. */
  verify(token: string): Promise<TokenInfo> {
    return this.#transact((transaction) => verifyIn(transaction, token));
  }

  /** Whether the token covers a call now, with revocations and uses counted. It spends nothing. */
  check(token: string, call: TokenCall): Promise<Checked> {
    return this.#transact(async (transaction) => {
      const keys = await publicKeysIn(transaction);
      const { token: info, ...forged } = await checkToken(token, call, { ...keys, spent: new Map() });
      if (info === undefined) return forged;
      return checkToken(token, call, { ...keys, ...(await circumstancesIn(transaction, info.chain, call.tool)) });
    });
  }

  /** Ends a token and all that were narrowed from it. */
  async revoke(tokenOrId: string): Promise<void> {
    const id = isTokenId(tokenOrId) ? tokenOrId : idToRevoke(tokenOrId);
    await this.#transact(async (transaction) => {
      if (await transaction.get(SCOPE.tokens, revokedRow(id))) return;
      transaction.set(SCOPE.tokens, revokedRow(id), true);
      transaction.record({ type: "token", conversation: "", body: { action: "revoked", token: id }, detail: {} });
    });
  }

  /** What a tool server needs: the public keys, of which the first signs, and the ids of revoked tokens. */
  async keys(): Promise<PublicKeys & { readonly revoked: readonly string[] }> {
    const keys = await this.#transact(async (transaction) => {
      await signerIn(transaction, this.#home.vault);
      return publicKeysIn(transaction);
    });
    const prefix = revokedRow("");
    const rows = await rowsIn(this.#home.store, SCOPE.tokens, prefix);
    return { ...keys, revoked: [...rows.keys()].map((row) => row.slice(prefix.length)) };
  }

  /** The unexpired tokens that were issued or used here. It never gives a token itself. */
  list(): Promise<KnownToken[]> {
    return knownTokens(this.#home);
  }

  /** Signs with a new key from now on, and gives its id. The old ones verify until they are retired. */
  rotate(): Promise<string> {
    return this.#transact(async (transaction) => (await addKey(transaction, this.#home.vault)).keys[0].kid);
  }

  /** Ends every token and message that this key signed. */
  retire(kid: string): Promise<void> {
    return this.#transact((transaction) => retireKey(transaction, kid));
  }
}

const idToRevoke = (token: string): string => {
  try {
    return inspectToken(token).id;
  } catch (cause) {
    if (!(cause instanceof TokenError)) throw cause;
    const help = "pass the whole token, or an id from `sluicegate log --json`";
    throw new SluicegateError("token/invalid", "this is neither a token nor a token's id", help, { cause });
  }
};
