import { SluicegateError } from "../../base/errors.ts";
import type { Grant } from "../../kernel/grant.ts";
import { grantId, projectOf } from "../policy/caller-policy.ts";
import type { Policy } from "../policy/policy.ts";
import { hasLapsed } from "../state/conversation-rows.ts";
import { KEY } from "../state/row-names.ts";
import type { Home } from "../store/home.ts";
import { rowsIn, transact } from "../store/transaction.ts";

export interface PolicyGrant extends Grant {
  readonly id: string;
  /** Its key under `callers`. Each of those callers has `uses` of their own. */
  readonly callers: string | undefined;
  /** By all callers together. Only a grant with `uses` is counted. */
  readonly spent: number;
  readonly revoked: boolean;
}

export const policyGrants = async (home: Home, policy: Policy): Promise<PolicyGrant[]> => {
  const project = projectOf(home, policy);
  const counts = [...(await rowsIn<number>(home.store, project, KEY.spent))];
  const revoked = await transact(home.store, (transaction) => transaction.get<string[]>(project, KEY.revokedGrants));
  return [[undefined, policy] as const, ...Object.entries(policy.callers)].flatMap(([callers, { grants = [] }]) =>
    grants.map((grant): PolicyGrant => {
      const id = grantId(home.vault, grant, callers);
      const spent = counts.reduce((sum, [key, count]) => (key.startsWith(KEY.spent + id) ? sum + count : sum), 0);
      return { ...grant, id, callers, spent, revoked: revoked?.includes(id) === true };
    }),
  );
};

/** From this first check on, a policy's grants lapse even if no call needs them. */
export const noteExpiries = async (home: Home, policy: Policy): Promise<void> => {
  const all = [policy, ...Object.values(policy.callers)].flatMap(({ grants = [] }) => grants);
  for (const grant of all.filter(({ expires }) => expires !== undefined))
    await transact(home.store, (transaction) => hasLapsed(transaction, projectOf(home, policy), grant));
};

/** Switches a policy's grant off, or on again, on every replica at once and with no change to the file. */
export const setGrantRevoked = async (home: Home, policy: Policy, id: string, revoked: boolean): Promise<void> => {
  if (!(await policyGrants(home, policy)).some((grant) => grant.id === id))
    throw new SluicegateError(
      "input/not-found",
      "the policy has no such grant",
      "list its grants again; the file may have changed",
    );
  const project = projectOf(home, policy);
  await transact(home.store, async (transaction) => {
    const others = ((await transaction.get<string[]>(project, KEY.revokedGrants)) ?? []).filter((each) => each !== id);
    transaction.set(project, KEY.revokedGrants, revoked ? [...others, id] : others);
    transaction.record({
      type: revoked ? "revocation" : "restoration",
      conversation: "",
      body: { grant: id },
      detail: {},
    });
  });
};
