import { changesState, storeRead } from "../../kernel/contract.ts";
import { factKey } from "../../kernel/facts.ts";
import { isTrusted, PUBLIC } from "../../kernel/label.ts";
import { factsFrom, type KeyedFact } from "../../kernel/learning.ts";
import { type Outcome, type Reading, readOutcome } from "../../kernel/result.ts";
import type { ConversationRows } from "../state/conversation-rows.ts";
import type { Permit } from "./decide-call.ts";

/** Labels a permitted call's outcome, and says what there is to learn from it. It writes nothing. */
export const labelResult = async (
  rows: ConversationRows,
  permit: Permit,
  outcome: Outcome,
): Promise<[Reading, KeyedFact[]]> => {
  const { origin, contract, args, inherited, stray, fetchedFrom } = permit;
  const store = storeRead(contract);
  const stored = store === undefined ? PUBLIC : await rows.stored(store, origin);
  const quotable = !changesState(contract.effect) && !outcome.irregular && isTrusted(stored);
  const provenance = { origin, returns: contract.returns, inherited, stored, stray, fetchedFrom, quotable };
  const reading = readOutcome(outcome, provenance);
  // What was fetched has already been sent there.
  const fetched = fetchedFrom.map((url): KeyedFact => [factKey.quoted(url), { origin }]);
  return [reading, [...factsFrom(reading, provenance, args), ...fetched]];
};

/** Labels an outcome and learns from it. Who sees which part of it is the caller's to record. */
export const recordResult = async (rows: ConversationRows, permit: Permit, outcome: Outcome): Promise<Reading> => {
  const [reading, facts] = await labelResult(rows, permit, outcome);
  await rows.learn(facts);
  return reading;
};
