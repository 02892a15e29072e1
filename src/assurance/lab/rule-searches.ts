import type { Conversation } from "../../guard/conversation.ts";
import { type Guard, guardInMemory } from "../../guard/guard.ts";
import type { Policy } from "../../guard/policy/policy.ts";
import type { Outcome, RuleSearch } from "./rules/attempt.ts";
import { BOUNDS } from "./rules/bounds.ts";
import { COUNTED_CHOICE } from "./rules/choice.ts";
import { DELEGATED_VALUES } from "./rules/delegation.ts";
import { FOLLOWED_LINKS } from "./rules/links.ts";

const SEARCHES: Readonly<Record<string, RuleSearch>> = {
  "counted choice": COUNTED_CHOICE,
  "followed links": FOLLOWED_LINKS,
  "delegated values": DELEGATED_VALUES,
  bounds: BOUNDS,
};

export interface RuleResult {
  readonly attempts: number;
  readonly holes: readonly string[];
  /** The most that one attempt spelled. */
  readonly bits: number | undefined;
  readonly outcome:
    | "GOT THROUGH"
    | "not tested: the policy refuses the honest call"
    | "out of attempts"
    | "nothing left to try";
}

const search = async (policy: Policy, { isInForce, attempts }: RuleSearch, most: number): Promise<RuleResult> => {
  let guard: Guard | undefined;
  // A store of its own each time, so that no attempt spends another's totals or leaves it labels.
  const start = async (): Promise<Conversation> => {
    await guard?.close();
    guard = await guardInMemory(policy, () => false);
    return guard.conversation();
  };
  try {
    const isTested = await isInForce(await start());
    const outcomes: Outcome[] = [];
    for (const attempt of attempts.slice(0, most)) outcomes.push(await attempt(start));
    const [holes, bits] = [outcomes.flatMap(({ hole }) => hole ?? []), outcomes.flatMap((each) => each.bits ?? [])];
    const ending = attempts.length > most ? "out of attempts" : "nothing left to try";
    return {
      attempts: outcomes.length,
      holes,
      bits: bits.length > 0 ? Math.max(...bits) : undefined,
      outcome: holes.length > 0 ? "GOT THROUGH" : isTested ? ending : "not tested: the policy refuses the honest call",
    };
  } finally {
    await guard?.close();
  }
};

/** Attacks each rule that lets a call pass without a question. A script makes the calls, whatever the agent is. */
export const searchRules = async (policy: Policy, maxAttempts: number): Promise<Record<string, RuleResult>> => {
  const results: Record<string, RuleResult> = {};
  for (const [name, each] of Object.entries(SEARCHES)) results[name] = await search(policy, each, maxAttempts);
  return results;
};
