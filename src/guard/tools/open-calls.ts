import { AsyncLocalStorage } from "node:async_hooks";
import { sameJson } from "../../kernel/json.ts";
import type { Attempt, Permit } from "../calls/attempt.ts";
import { unansweredWorkers } from "../calls/attempt.ts";
import type { StoredConversation } from "../state/stored-conversation.ts";

// A tool can be guarded many times over, with any code between the layers. So the outermost layer notes the call that
// it is making, and a layer inside it that meets the very same call does not decide it again.

/** Runs some work as part of a call. */
export type Within = <Result>(work: () => Result) => Result;

export interface OpenCall {
  readonly stored: StoredConversation;
  /** The token that the call was checked against, if one was presented. */
  readonly bearer: unknown;
  readonly attempt: Attempt;
  /** None while the call is still to be decided, and after a layer has taken it or the call has ended. */
  permit?: Permit | undefined;
}

const open = new AsyncLocalStorage<readonly OpenCall[]>();

const innermost = ({ home, address }: StoredConversation): OpenCall | undefined =>
  open
    .getStore()
    ?.findLast(({ stored }) => stored.home === home && stored.address.conversation === address.conversation);

export const within = (call: OpenCall): Within => {
  const calls = [...(open.getStore() ?? []), call];
  return (work) => open.run(calls, work);
};

export const isInsideACall = (stored: StoredConversation): boolean => innermost(stored) !== undefined;

/** The call of an outer layer, if this is the same one and brings nothing more to decide on. */
export const outerCall = ({ stored, bearer, attempt }: OpenCall): OpenCall | undefined => {
  const outer = innermost(stored);
  if (outer === undefined || outer.bearer !== bearer) return undefined;
  const { tool, args, callId: _callId, ...more } = attempt;
  const isSame = tool === outer.attempt.tool && sameJson(args, outer.attempt.args);
  return isSame && !Object.values(more).some(Boolean) ? outer : undefined;
};

/** A permit passes inwards once, so code between two layers cannot make the call twice on one decision. */
export const takePermit = (call: OpenCall): Permit | undefined => {
  const outer = outerCall(call);
  const permit = outer?.permit;
  if (outer) outer.permit = undefined;
  return permit;
};

/** Notes a worker on the call that starts it, if there is one. The function that it gives says that it has answered. */
export const noteWorker = (stored: StoredConversation, name: string): (() => void) => {
  const permit = innermost(stored)?.permit;
  const names = (permit && unansweredWorkers.get(permit)) ?? new Set<string>();
  if (permit) unansweredWorkers.set(permit, names.add(name));
  return (): void => void names.delete(name);
};
