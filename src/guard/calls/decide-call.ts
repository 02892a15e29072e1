import { stableJson } from "../../base/values.ts";
import { type Call, isDestination, isTarget, wholeLabel } from "../../kernel/call.ts";
import { type Contract, NO_CONTRACT, storeWritten } from "../../kernel/contract.ts";
import {
  addressees,
  type Decision,
  decide,
  denial,
  type Examined,
  examine,
  isOutgoing,
  questionsFor,
} from "../../kernel/decide.ts";
import { type Fact, type Facts, factKey } from "../../kernel/facts.ts";
import type { LiveGrant } from "../../kernel/grant.ts";
import type { JsonObject } from "../../kernel/json.ts";
import { join, type Label, type Origin, PUBLIC, partiesOf } from "../../kernel/label.ts";
import type { KeyedFact } from "../../kernel/learning.ts";
import type { Cause } from "../../kernel/rules.ts";
import {
  type ApprovalBinding,
  findParked,
  park,
  type Question,
  recordAnswer,
  type Scope,
  scopesFor,
  unpark,
} from "../approvals/questions.ts";
import { Refusal } from "../approvals/refusal.ts";
import { partiesShown, questionText, shownFor } from "../approvals/wording.ts";
import type { Watch } from "../detectors/detector.ts";
import { noteQuestion, watchDecision, whenAsked } from "../monitoring/signals.ts";
import type { Policy } from "../policy/policy.ts";
import type { Mask } from "../secrets/credentials.ts";
import type { ConversationRows } from "../state/conversation-rows.ts";
import { contextOf, isFrozen, requestInProgress } from "../state/state.ts";
import { ceilingFor, LOST, type TokensInForce, tokensInForce } from "../tokens/in-force.ts";
import { spendAllowances } from "../tokens/status.ts";
import { describeDecision } from "./log-entry.ts";

const TOOL_NAME_LENGTH = 128;

/** What a conversation is held to. */
export interface Rulebook {
  readonly policy: Policy;
  readonly policyGrants: readonly LiveGrant[];
  readonly redact: Mask;
  readonly watches: readonly Watch[];
  readonly holdsCanary: ((args: JsonObject) => boolean) | undefined;
  /** The token that the caller has presented. Unlike one that the conversation holds, it does not stay on record. */
  readonly bearer?: TokensInForce | undefined;
}

/** A call as a door hands it over. */
export interface Attempt extends Omit<Call, "context"> {
  /** The contract to use if the policy has none. */
  readonly fallback?: Contract | undefined;
  /** A reason that the door has found to refuse it outright. */
  readonly barred?: Cause | undefined;
  /** The framework's id for the call. An approval is then bound to that call too. */
  readonly callId?: string | undefined;
  /** A grant that the guard itself has worked out for this one call. */
  readonly grant?: LiveGrant | undefined;
  readonly alarm?: Facts["alarm"];
  /** The tool itself wants a person's confirmation. */
  readonly confirm?: boolean | undefined;
  /** What else went into it, as if the model had seen that too. */
  readonly also?: Label | undefined;
  /** The plan that makes the call, and the names of its arguments if nothing but its text chose them. */
  readonly plan?: { readonly code: string; readonly line: number; readonly names: readonly string[] } | undefined;
}

/** Leave to make one call, and what is needed to label its result. */
export interface Permit {
  readonly origin: Origin;
  readonly contract: Contract;
  readonly args: JsonObject;
  readonly inherited: Label;
  /** The part of that which the model has not seen. */
  readonly unseen: Label;
  readonly stray: boolean;
  readonly fetchedFrom: readonly string[];
}

/** What to do with a call that needs a person. */
export type Asking =
  /** Hand the question back; the answer comes with the next attempt. */
  | { readonly how: "now" }
  | { readonly how: "answered"; readonly scope: Scope | undefined }
  /** Keep the question in the store. With "refuse" there is no one to ask, so the verdict is a denial with an id. */
  | { readonly how: "park" | "refuse" }
  /** As "park", for a call that a framework will hold back anyway: one that is allowed spends nothing yet. */
  | { readonly how: "preview" }
  /** A framework says that a person approved the call. That counts only for a question that was parked. */
  | { readonly how: "approved" }
  /** No one is ever asked about this, so it is denied. */
  | { readonly how: "nobody" }
  /** A recording: the call was made, whatever the verdict. */
  | { readonly how: "never" };

export type Ruling = { readonly decision: Decision } & (
  | { readonly verdict: "allow"; readonly permit: Permit }
  | {
      readonly verdict: "ask";
      readonly question: Question;
      readonly id?: string;
      readonly askedBefore: boolean;
      readonly permit?: Permit;
    }
  | { readonly verdict: "deny"; readonly refusal: Refusal; readonly permit?: Permit }
);

export const contractFor = ({ contracts }: Policy, { tool, fallback }: Attempt): Contract =>
  contracts.get(tool) ?? fallback ?? NO_CONTRACT;

const grantsFor = async (
  rows: ConversationRows,
  rulebook: Rulebook,
  { tool, grant: extra }: Attempt,
): Promise<{ grants: LiveGrant[]; phrases: string }> => {
  const { grants, phrases } = await rows.mandate();
  const mandate = grants.map((grant, index): LiveGrant => ({ ...grant, id: String(index), from: "mandate" }));
  return {
    grants: await rows.live(
      [...mandate, ...(extra ? [extra] : []), ...rulebook.policyGrants].filter((grant) => grant.tool === tool),
    ),
    phrases,
  };
};

/** Sharing a thing adds to those who will see what is written to it later. */
const audiencesWidenedBy = ({ parts }: Examined, known: ReadonlyMap<string, Fact>): KeyedFact[] => {
  const readers = partiesOf(parts.filter(isDestination).map(({ normal }) => normal));
  return (readers.length === 0 ? [] : parts.filter(isTarget))
    .map(({ kind = "", normal }) => factKey.audience(kind, normal))
    .flatMap((key): KeyedFact[] => (known.has(key) ? [[key, { readers }]] : []));
};

/** A yes may stand only where the contract says what the destination is, and only for the three rules. */
const mayStandFor = (examined: Examined, contract: Contract, { destinations, objections }: Decision): string[] => {
  const parties = addressees(examined, contract);
  const allSpelledOut = destinations.every(({ party }) => party !== null && parties.includes(party));
  const wouldAskAgain = objections.some(
    ({ cause, rule }) => cause === "secret" || ["confirm", "mode", "detector"].includes(rule),
  );
  return allSpelledOut && !wouldAskAgain ? parties : [];
};

/** A plan can compute an argument's name from anything, so only one that is spelled out somewhere may be quoted. */
const withoutComputedNames = (decision: Decision, { plan }: Attempt, { args }: Contract): Decision => {
  if (plan === undefined) return decision;
  const isSpelledOut = (name: string | undefined): boolean =>
    plan.names.includes(name ?? "") || args.some(({ path }) => path[0] === name);
  const objections = decision.objections.map((each) =>
    isSpelledOut(each.argument) ? each : { ...each, argument: undefined },
  );
  return { ...decision, objections: [...new Map(objections.map((each) => [stableJson(each), each])).values()] };
};

/** Decides one call, and records the decision with all that it spends. Every door's calls pass through here. */
export const rule = async (
  rows: ConversationRows,
  rulebook: Rulebook,
  attempt: Attempt,
  asking: Asking,
): Promise<Ruling> => {
  const started = process.uptime();
  const { policy, redact, bearer } = rulebook;
  const { tool, args, tracked, branch } = attempt;
  const declared = contractFor(policy, attempt);
  const contract = attempt.confirm ? { ...declared, confirm: true } : declared;
  const call: Call = { tool, args, tracked, branch, context: join(contextOf(rows.state), attempt.also ?? PUBLIC) };
  const examined = examine(call, contract);
  const known = await rows.facts(questionsFor(examined, contract));
  const request = requestInProgress(rows.state);
  const mandateOwner = await rows.mandateOwner();
  const held = await tokensInForce(rows, bearer);
  const canary = !examined.tooLarge && rulebook.holdsCanary?.(args) === true && isOutgoing(examined, contract);
  const bars: [Cause, boolean | undefined][] = [
    ["frozen", isFrozen(rows.state) || isFrozen(mandateOwner.state)],
    ["tripped", rows.state.tripped || mandateOwner.state.tripped],
    ["token-expired", held === LOST],
    ["canary", canary && policy.settings.mode !== "observe"],
  ];
  const barred = bars.find(([, applies]) => applies)?.[0] ?? attempt.barred;
  const decided = barred
    ? denial(barred)
    : decide(examined, {
        settings: policy.settings,
        contract,
        request,
        known,
        alarm: attempt.alarm,
        ceiling: held && (await ceilingFor(rows, held, tool, examined.call.args)),
        ...(await grantsFor(mandateOwner, rulebook, attempt)),
      });

  const decision = withoutComputedNames(decided, attempt, contract);
  const origin = rows.nextOrigin(redact(tool.slice(0, TOOL_NAME_LENGTH)));
  if (attempt.callId !== undefined) rows.noteCall(attempt.callId);
  const { objections, destinations, stray } = decision;
  const fingerprint = examined.tooLarge ? "" : rows.vault.digest(stableJson([tool, args, attempt.callId]));
  const record = (verdict: Ruling["verdict"], more: JsonObject = {}): Promise<void> => {
    const { body, detail } = describeDecision(examined, contract, decision, redact);
    const token = held && { token: held.chain.at(-1)?.id ?? "" };
    rows.record(
      "decision",
      { step: origin.step, tool: origin.name, verdict, ...body, ...token, call: fingerprint, ...more },
      detail,
    );
    const known = declared !== NO_CONTRACT;
    const outcome = { verdict, approved: more.approved === true, canary, started };
    return watchDecision(rows, policy.settings, { origin, known, contract, decision, ...detail, ...outcome });
  };
  const fetchedFrom =
    contract.effect === "fetch"
      ? destinations.flatMap(({ part }) => (part?.role === "destination" ? [part.normal] : []))
      : [];
  const permit: Permit = {
    origin,
    contract,
    args,
    inherited: wholeLabel(call),
    unseen: wholeLabel({ ...call, context: PUBLIC }),
    stray,
    fetchedFrom,
  };
  const takeEffect = async (): Promise<void> => {
    const store = storeWritten(contract, permit.inherited.secret !== null);
    if (store !== undefined) await rows.store(store, permit.inherited, origin);
    await rows.learn(audiencesWidenedBy(examined, known));
  };
  const allow = async (more?: JsonObject): Promise<Ruling> => {
    if (asking.how === "preview") return { verdict: "allow", decision, permit };
    await record("allow", more);
    if (decision.grant) await mandateOwner.spend(decision.grant);
    await spendAllowances(rows.transaction, decision.spends ?? []);
    await takeEffect();
    // What a person approved, they called for.
    return { verdict: "allow", decision, permit: more ? { ...permit, stray: false } : permit };
  };
  const deny = async (
    more: { approvalId?: string; declined?: boolean } = {},
  ): Promise<Ruling & { verdict: "deny" }> => {
    await record("deny", more);
    return {
      verdict: "deny",
      decision,
      refusal: new Refusal({ tool, objections, instead: contract.instead, ...more }),
    };
  };

  // A person's no stands, even if the call has become allowed while they thought.
  const declined = asking.how === "answered" && asking.scope === undefined;
  if (decision.verdict === "allow" && !declined) return allow();
  if (asking.how === "never") await takeEffect();
  const asRecorded = asking.how === "never" ? { permit } : {};
  if (decision.verdict === "deny" || asking.how === "nobody") return { ...(await deny()), ...asRecorded };

  const binding: ApprovalBinding = {
    tool: origin.name,
    callId: attempt.callId,
    call: fingerprint,
    addressees: mayStandFor(examined, contract, decision),
  };
  const parked = await findParked(rows, binding);
  if (asking.how === "answered") {
    if (parked) unpark(rows, binding, parked.id);
    await recordAnswer(rows, binding, asking.scope, {
      asked: parked?.asked ?? (await whenAsked(rows, fingerprint)),
    });
    return declined ? deny({ declined }) : allow({ approved: true });
  }
  if (parked && (parked.approved || asking.how === "approved") && asking.how !== "preview") {
    if (!parked.approved) await recordAnswer(rows, binding, "once", parked);
    unpark(rows, binding, parked.id);
    return allow({ approved: true, approvalId: parked.id });
  }
  // Parking it now would let the same unfounded yes pass when it is sent again.
  if (asking.how === "approved") return deny();
  const shown = shownFor(attempt, destinations, objections);
  if (asking.how === "refuse") return deny({ approvalId: parked?.id ?? park(rows, binding, shown) });
  await record("ask");
  if (asking.how === "now") noteQuestion(rows, fingerprint);
  const question = {
    tool,
    args,
    destinations: partiesShown(destinations),
    objections,
    scopes: scopesFor(binding),
    text: questionText(shown),
  };
  const id = asking.how === "park" || asking.how === "preview" ? { id: parked?.id ?? park(rows, binding, shown) } : {};
  return { verdict: "ask", decision, question, askedBefore: parked !== undefined, ...id, ...asRecorded };
};

export const permitFrom = (ruling: Ruling): Permit => {
  if (ruling.verdict === "allow") return ruling.permit;
  throw ruling.verdict === "deny" ? ruling.refusal : new Refusal({ ...ruling.question, approvalId: ruling.id });
};
