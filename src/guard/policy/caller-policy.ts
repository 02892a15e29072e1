import { SluicegateError } from "../../base/errors.ts";
import { stableJson } from "../../base/values.ts";
import type { Grant, LiveGrant } from "../../kernel/grant.ts";
import { own } from "../../kernel/json.ts";
import { normalise } from "../../kernel/kinds.ts";
import { glob } from "../../kernel/pattern.ts";
import type { Rulebook } from "../calls/decide-call.ts";
import type { Watch } from "../detectors/detector.ts";
import { credentialsIn, maskerFor, redactorFor } from "../secrets/credentials.ts";
import type { Caller } from "../state/callers.ts";
import type { Home } from "../store/home.ts";
import type { Vault } from "../store/vault.ts";
import type { Policy } from "./policy.ts";

/** The scope of a policy's standing approvals, spent grants and stored labels. */
export const projectOf = ({ vault, shared }: Home, { name, project }: Policy): string => {
  if (!shared) return vault.digest(`project\0${project}`);
  if (name !== undefined) return vault.digest(`named project\0${name}`);
  throw new SluicegateError(
    "policy/no-name",
    "the policy has no name, so replicas on one database could not tell that they serve the same project",
    "add a line such as `name: support-bot` to it, and never change it",
  );
};

/** Named by content, so that moving a grant within the file does not refill it. `callers` is its key under `callers`. */
export const grantId = (vault: Vault, grant: Grant, callers?: string): string =>
  vault.digest(stableJson(callers === undefined ? grant : [callers, grant]));

export const canaryFinder = (canaries: readonly string[]): Rulebook["holdsCanary"] => {
  if (canaries.length === 0) return undefined;
  const mask = maskerFor(canaries.flatMap((each) => [each, each.toLowerCase(), each.toUpperCase()]));
  return (args): boolean => {
    const text = JSON.stringify(args);
    return mask(text) !== text;
  };
};

export const rulebookFor = (policy: Policy, vault: Vault, watches: readonly Watch[]): Rulebook => ({
  policy,
  watches,
  policyGrants: policy.grants.map((grant): LiveGrant => ({ ...grant, from: "policy", id: grantId(vault, grant) })),
  redact: redactorFor(credentialsIn(process.env, process.argv)),
  holdsCanary: canaryFinder(policy.canaries),
});

/** The policy's `user` is no caller's address. Each caller has their own, and their own count of each of their grants. */
export const forCaller = (rulebook: Rulebook, vault: Vault, { id, addresses = [] }: Caller): Rulebook => {
  const { policy, policyGrants } = rulebook;
  const user = [
    ...new Set([...addresses, ...(own(policy.callers, id)?.user ?? [])].map((each) => normalise(undefined, each))),
  ];
  const theirs = Object.entries(policy.callers)
    .filter(([pattern]) => glob(pattern, id))
    .flatMap(([pattern, { grants = [] }]) =>
      grants.map(
        (grant): LiveGrant => ({
          ...grant,
          from: "policy",
          id: `${grantId(vault, grant, pattern)}/${vault.digest(id)}`,
        }),
      ),
    );
  return {
    ...rulebook,
    policy: { ...policy, settings: { ...policy.settings, user }, grants: [...policy.grants, ...theirs] },
    policyGrants: [...theirs, ...policyGrants],
  };
};
