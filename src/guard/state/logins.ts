import type { Home } from "../store/home.ts";
import { transact } from "../store/transaction.ts";
import { SCOPE } from "./row-names.ts";

/** Reads and replaces a caller's login to a server in one step. An erasure finds the login by its `caller`. */
export type ChangeLogin = <Login extends { readonly caller: string }>(
  name: readonly string[],
  change: (login: Login | undefined) => Login | undefined,
) => Promise<Login | undefined>;

export const loginsIn =
  ({ store, vault }: Home): ChangeLogin =>
  <Login>(
    name: readonly string[],
    change: (login: Login | undefined) => Login | undefined,
  ): Promise<Login | undefined> => {
    const key = vault.digest(JSON.stringify(["login", ...name]));
    return transact(store, async (transaction) => {
      const row = await transaction.get<{ sealed: string }>(SCOPE.logins, key);
      const before = row && vault.open<Login>(row.sealed);
      const after = change(before);
      if (after !== before) transaction.set(SCOPE.logins, key, after && { sealed: vault.seal(after) });
      return after;
    });
  };
