import type { Policy } from "../policy/policy.ts";
import { addPlannedGrants } from "../state/requests.ts";
import type { StoredConversation } from "../state/stored-conversation.ts";
import type { Model } from "./model.ts";
import { planMandate, type ToolDefinition } from "./planner.ts";

/** Has a request's mandate written at its first call, as by then an adapter has described the tools. */
export class MandatePlanning {
  readonly definitions = new Map<string, ToolDefinition>();
  /** The tools of a plan, which the guard calls itself. */
  ofPlan: readonly ToolDefinition[] | undefined;
  /** Undefined if there is nothing to plan. Otherwise it resolves once the mandate is on record, or has failed. */
  finish: (() => Promise<void>) | undefined;

  /** The planner's input is fixed now, before anything is read. */
  prepare(stored: StoredConversation, policy: Policy, planner: Model, request: number, words: readonly string[]): void {
    this.ofPlan = undefined;
    let planned: Promise<void> | undefined;
    this.finish = (): Promise<void> => {
      planned ??= planMandate(planner, words, policy, this.ofPlan ?? [...this.definitions.values()])
        .then((plan) => stored.transact((rows) => addPlannedGrants(rows, request, plan)))
        .catch(() => undefined);
      return planned;
    };
  }
}
