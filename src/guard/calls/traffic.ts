import type { Grant } from "../../kernel/grant.ts";
import { factKey, MAX_NAME_LENGTH } from "../../kernel/known.ts";
import { liveQuestion } from "../approvals/approval.ts";
import type { ApprovalState } from "../approvals/machine.ts";
import { standingApprovals } from "../approvals/standing.ts";
import type { CallerPolicy } from "../policy/caller-policy.ts";
import type { Mask } from "../secrets/credentials.ts";
import { isFrozen } from "../state/state.ts";
import type { StoredConversation } from "../state/stored-conversation.ts";
import { transact } from "../store/transaction.ts";
import type { Attempt, Safeguards } from "./attempt.ts";
import { decideCall, foreseeCall, type Ruling } from "./decide-call.ts";

/** A request as a call, with the policy that applies to it alone. */
export interface TrafficCall {
  readonly attempt: Attempt;
  readonly policy: CallerPolicy;
}

/** What people have said that bears on one address. */
export interface Permissions {
  /** The user's own words held it. */
  readonly named: boolean;
  /** The policy's grants for the tool that are neither spent, revoked nor expired. */
  readonly grants: readonly Grant[];
  /** The destinations for which a person let that tool stand. */
  readonly standing: readonly string[];
}

type Asking = "ask-later" | "deny";

/** Decides requests that no model wrote as calls. They meet no planner and no detector. */
export class Traffic {
  readonly #stored: StoredConversation;
  readonly #safeguards: Safeguards;

  constructor(stored: StoredConversation, safeguards: Safeguards) {
    this.#stored = stored;
    this.#safeguards = safeguards;
  }

  decide({ attempt, policy }: TrafficCall, asking: Asking, redact: Mask): Promise<Ruling> {
    return this.#stored.transact((rows) => decideCall(rows, { ...this.#safeguards, policy, redact }, attempt, asking));
  }

  /** What `decide` would say. It spends no yes. */
  foresee({ attempt, policy }: TrafficCall, asking: Asking): Promise<Ruling> {
    return this.#stored.transact((rows) => foreseeCall(rows, { ...this.#safeguards, policy }, attempt, asking));
  }

  async stateOfQuestion(id: string): Promise<ApprovalState["question"]> {
    const row = await transact(this.#stored.home.store, (transaction) => liveQuestion(transaction, id));
    if (row === undefined) return "none";
    return row.approved ? "approved" : "waiting";
  }

  async permissionsFor(tool: string, address: string): Promise<Permissions> {
    const { name, caller } = this.#stored.address;
    const approvals = (await standingApprovals(this.#stored.home)).filter(
      (each) => each.tool === tool && each.caller === caller && (each.conversation ?? name) === name,
    );
    const named = factKey.named(address.slice(0, MAX_NAME_LENGTH + 1));
    return this.#stored.transact(async (rows) => {
      // The list holds every project's approvals. Only this one's are among its facts.
      const known = await rows.facts([named, ...approvals.map(({ party }) => factKey.standing(tool, party))]);
      return {
        named: known.has(named),
        grants: await rows.live(this.#safeguards.policy.grants.filter((grant) => grant.tool === tool)),
        standing: approvals.map(({ party }) => party).filter((party) => known.has(factKey.standing(tool, party))),
      };
    });
  }

  /** The two changes that end a connection which is open already. */
  alarms(): Promise<{ readonly frozen: boolean; readonly holdsSecret: boolean }> {
    return this.#stored.transact(({ state }) => ({
      frozen: isFrozen(state),
      holdsSecret: state.label.secret !== null,
    }));
  }
}
