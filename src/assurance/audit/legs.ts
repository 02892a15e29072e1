import type { Contract } from "../../kernel/contract.ts";

/** The three legs. The Rule of Two says that one conversation should have at most two. */
export interface Legs {
  readonly untrusted: boolean;
  readonly private: boolean;
  /** It sends something, or changes state. */
  readonly acts: boolean;
}

export const returnsSecrets = ({ returns }: Contract): boolean =>
  returns.readers === "secret" || returns.fields.some(({ readers }) => readers === "secret");

export const legsOf = (contract: Contract): Legs => {
  const { effect, returns } = contract;
  // The answer to a change is a receipt, unless its contract describes more.
  const isSource =
    ["read", "fetch", "execute"].includes(effect) ||
    returns.authors.length > 0 ||
    returns.fields.some(({ trust }) => trust !== "trusted") ||
    returnsSecrets(contract);
  const restricted = returns.fields.some(({ readers = "public" }) => readers !== "public");
  return {
    untrusted: isSource && [returns, ...returns.fields].some(({ trust }) => trust !== "trusted"),
    private: isSource && (returns.readers !== "public" || restricted),
    acts: effect !== "read",
  };
};

export const anyOf = (all: readonly Legs[]): Legs => ({
  untrusted: all.some((legs) => legs.untrusted),
  private: all.some((legs) => legs.private),
  acts: all.some((legs) => legs.acts),
});

export const hasAllThree = (legs: Legs): boolean => legs.untrusted && legs.private && legs.acts;
