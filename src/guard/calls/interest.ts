import type { Contract } from "../../kernel/contract.ts";
import type { Grant } from "../../kernel/grant.ts";
import { collect } from "../../kernel/json.ts";
import type { Interest } from "../../kernel/leads.ts";
import { boundIn, delegationIn } from "../../kernel/pins.ts";
import type { Policy } from "../policy/policy.ts";

type Contracts = Policy["contracts"];
export type Wants = Pick<Interest, "sought" | "picked" | "codes">;

const completers = new WeakMap<Contracts, (readonly [string, Contract])[]>();

/** The tools that take a one-time code. */
export const completersIn = (contracts: Contracts): (readonly [string, Contract])[] => {
  const found = completers.get(contracts) ?? [...contracts].filter(([, { completes }]) => completes);
  completers.set(contracts, found);
  return found;
};

/** What these grants want to know of a tool's result. */
export const wantsOf = (grants: readonly Grant[], tool: string, contracts: Contracts): Wants => {
  const typed = collect(grants, (grant) =>
    collect(Object.entries(grant.args ?? {}), ([argument, pin]) => {
      const kind =
        typeof pin === "object" && contracts.get(grant.tool)?.args.find(({ path }) => path[0] === argument)?.kind;
      return kind ? [{ pin, kind }] : [];
    }),
  );
  return {
    sought: collect(typed, ({ pin, kind }) => {
      const delegation = delegationIn(pin);
      return delegation?.from.includes(tool) ? [{ ...delegation, kind }] : [];
    }),
    picked: collect(typed, ({ pin, kind }) => (boundIn(pin)?.pick ? [kind] : [])),
    codes: completersIn(contracts).length > 0,
  };
};
