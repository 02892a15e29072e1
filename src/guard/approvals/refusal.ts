import { SluicegateError } from "../../base/errors.ts";
import type { Objection, Rule } from "../../kernel/objection.ts";
import { type RefusalFacts, refusalText } from "./wording.ts";

/** Whether an error is one to hand to the model in place of a result: a refusal, or a result that was withheld. */
export const isForTheModel = (error: unknown): error is SluicegateError =>
  error instanceof SluicegateError && (error.code === "refused" || error.code === "withheld");

/** A call that did not happen. The message is written for the model, and quotes no value. */
export class Refusal extends SluicegateError {
  override readonly name: string = "Refusal";
  readonly tool: string;
  readonly rule: Rule;
  readonly objections: readonly Objection[];
  readonly approvalId: string | undefined;
  /** No one has been asked yet. If the call is made again, they will be. */
  readonly sentBack: boolean;

  constructor(facts: RefusalFacts) {
    super("refused/call", refusalText(facts));
    this.tool = facts.tool;
    this.rule = facts.objections[0]?.rule ?? "error";
    this.objections = facts.objections;
    this.approvalId = facts.approvalId;
    this.sentBack = facts.sentBack === true;
  }
}
