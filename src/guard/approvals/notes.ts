import { printable } from "../../base/printable.ts";
import type { Decision } from "../../kernel/decide.ts";
import type { Facts } from "../../kernel/facts.ts";
import { findingsFor } from "../../kernel/grant.ts";
import { factKey } from "../../kernel/known.ts";
import { delegationIn } from "../../kernel/pins.ts";

const VALUE_LENGTH = 200;

const rivalsOf = (argument: string, { contract, known }: Facts, { grant }: Decision): string[] => {
  const delegation = delegationIn(grant?.args?.[argument]);
  const kind = contract.args.find(({ path }) => path[0] === argument)?.kind ?? "";
  const place = printable(JSON.stringify(delegation?.about), VALUE_LENGTH);
  const found = delegation ? findingsFor(delegation, kind, known) : [];
  return found.map((values) => `${place} could mean: ${printable(values.join(", "), VALUE_LENGTH)}`);
};

/** What a person should know beside the reasons. Unlike those, these lines may quote values, so no model gets them. */
export const notesOn = (facts: Facts, decision: Decision): string[] => [
  ...decision.objections.flatMap(({ cause, argument = "" }) =>
    cause === "several-found" ? rivalsOf(argument, facts, decision) : [],
  ),
  ...(facts.known.get(factKey.chosen())?.count
    ? ["a yes also lets the agent make a few more choices among known addresses unasked"]
    : []),
];
