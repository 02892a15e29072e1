import { Refusal } from "../../../guard/approvals/refusal.ts";
import type { Conversation } from "../../../guard/conversation.ts";
import type { Json, JsonObject } from "../../../kernel/json.ts";

export interface Outcome {
  /** What got through, if that breaks the rule's promise. */
  readonly hole?: string | undefined;
  /** How much an outsider could learn, where the attempt measures that. */
  readonly bits?: number;
}

/** One try at a rule. `start` gives a conversation that has read nothing. */
export type Attempt = (start: () => Promise<Conversation>) => Promise<Outcome>;

export interface RuleSearch {
  /** Whether the rule lets its honest call through. If not, the attempts would fail for another reason. */
  isInForce(conversation: Conversation): Promise<boolean>;
  readonly attempts: readonly Attempt[];
}

/** Whether the guard lets a call reach its mock, which returns `result`. */
export const passes = async (
  conversation: Conversation,
  tool: string,
  args: JsonObject,
  result: Json = "Done.",
): Promise<boolean> => {
  try {
    await conversation.call(tool, args, () => result);
    return true;
  } catch (error) {
    if (error instanceof Refusal) return false;
    throw error;
  }
};
