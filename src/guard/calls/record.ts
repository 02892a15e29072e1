import { isDestination, wholeLabel } from "../../kernel/call.ts";
import { storeWritten } from "../../kernel/contract.ts";
import type { Decision } from "../../kernel/decide.ts";
import { destinationsOf } from "../../kernel/destinations.ts";
import { partiesOf } from "../../kernel/label.ts";
import type { KeyedFact } from "../../kernel/learning.ts";
import { watchDecision } from "../monitoring/signals.ts";
import type { ConversationRows } from "../state/conversation-rows.ts";
import { addToStore } from "../state/stored-labels.ts";
import { spendAllowances } from "../tokens/status.ts";
import type { Safeguards } from "./attempt.ts";
import type { Gathered } from "./gather.ts";
import { describeDecision } from "./log-entry.ts";
import type { Settlement } from "./settle.ts";

/** Step 4. Appends the verdict to the log, and raises any alert that it calls for. */
export const logVerdict = (
  rows: ConversationRows,
  { policy, redact }: Safeguards,
  { attempt, origin, examined, facts, tokens }: Gathered,
  decision: Decision,
  { settlement, call, started }: { readonly settlement: Settlement; readonly call: string; readonly started: number },
): Promise<void> => {
  const { contract } = facts;
  const { verdict } = settlement;
  const { body, detail } = describeDecision(examined, contract, decision, redact);
  const token = tokens && { token: tokens.chain.at(-1)?.id ?? "" };
  const answer = verdict === "ask" ? undefined : settlement;
  rows.record(
    "decision",
    { step: origin.step, tool: origin.name, verdict, ...body, ...token, call, ...answer },
    detail,
  );
  return watchDecision(rows, policy.settings, {
    origin,
    known: policy.contracts.get(attempt.tool) !== undefined || attempt.fallback !== undefined,
    contract,
    decision,
    destinations: detail.destinations,
    verdict,
    approved: "approved" in settlement,
    canary: facts.carries === "canary",
    started,
  });
};

export const spendGrants = async (
  rows: ConversationRows,
  { mandateOwner }: Gathered,
  decision: Decision,
): Promise<void> => {
  if (decision.grant) await mandateOwner.spend(decision.grant);
  await spendAllowances(rows.transaction, decision.spends ?? []);
};

/** Sharing a thing adds to those who will see what is written to it later. */
const audiencesWidenedBy = ({ examined: { parts }, facts }: Gathered): KeyedFact[] => {
  const readers = partiesOf(parts.filter(isDestination).map(({ normal }) => normal));
  const identified = readers.length === 0 ? [] : [...facts.known].filter(([, fact]) => fact.readers);
  return identified.map(([key]): KeyedFact => [key, { readers }]);
};

/** What the call is about to change is labelled first, so that no crash can leave it unlabelled. */
export const labelEffects = async (rows: ConversationRows, gathered: Gathered): Promise<void> => {
  const { examined, facts, origin } = gathered;
  const label = wholeLabel(examined.call);
  const store = storeWritten(facts.contract, label.secret !== null);
  if (store !== undefined) {
    const audience = destinationsOf(examined.call, facts.contract, examined.parts, facts.known);
    const seenByOthers = audience.some(({ party }) => party === null || !facts.settings.user.includes(party));
    await addToStore(rows, store, label, { by: origin, seenByOthers });
  }
  await rows.learn(audiencesWidenedBy(gathered));
};
