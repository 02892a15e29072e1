export { type ErrorCode, type ErrorSubcode, SluicegateError } from "./base/errors.ts";
export type { PlanOptions, PlanResult } from "./doors/library/code-then-execute.ts";
export { defineContract } from "./doors/library/define-contract.ts";
export {
  type AgentTools,
  codeThenExecute,
  dualLlm,
  mapReduce,
  minimiseContext,
  planThenExecute,
  selectAction,
} from "./doors/library/patterns.ts";
export { wrap } from "./doors/library/wrap.ts";
export type { DelegateOptions } from "./guard/agents/delegation.ts";
export type { Opened, OpenOptions, Outgoing } from "./guard/agents/messages.ts";
export type { Answer, OnAsk, Question, Scope, Waiting } from "./guard/approvals/questions.ts";
export { Refusal } from "./guard/approvals/refusal.ts";
export type { OnAskAll, Questions } from "./guard/approvals/together.ts";
export type { Unspent } from "./guard/approvals/unspent.ts";
export type { Pasted } from "./guard/calls/pasted.ts";
export type { Conversation, RequestOptions, Worker } from "./guard/conversation.ts";
export type { CallOptions } from "./guard/door.ts";
export { type ConversationOptions, createGuard, type Guard, type GuardOptions } from "./guard/guard.ts";
export { type HandleQuery, Handles } from "./guard/handles.ts";
export type { Model, Prompt } from "./guard/models/model.ts";
export type { Answered, AnswerSchema } from "./guard/models/quarantine.ts";
export type { GuardEvent, Observer } from "./guard/monitoring/events.ts";
export type { PlanStep } from "./guard/plans/run.ts";
export type { ContractInput as Contract, PolicyInput as Policy } from "./guard/policy/schema.ts";
export type { Caller } from "./guard/state/callers.ts";
export { type Issue, type Narrowing, TokenError, type TokenInfo } from "./guard/tokens/chain.ts";
export type { Tokens } from "./guard/tokens/tokens.ts";
export type { Tool } from "./guard/tools/tool.ts";
export type { Grant } from "./kernel/grant.ts";
export type { Json, JsonObject } from "./kernel/json.ts";
export type { Label, Origin } from "./kernel/label.ts";
export type { Cause, Objection, Rule } from "./kernel/objection.ts";
