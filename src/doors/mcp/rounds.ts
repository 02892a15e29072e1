import { randomUUID } from "node:crypto";
import { scopeOf } from "../../guard/approvals.ts";
import type { Conversation } from "../../guard/conversation.ts";
import type { Asking, Attempt, Permit } from "../../guard/gate.ts";
import { stableJson } from "../../guard/values.ts";
import { isObject, type Json, type JsonObject } from "../../kernel/json.ts";
import { answerIn, canShowForms, formFor, QUESTION_KEY } from "./elicitation.ts";
import { CAPABILITIES_KEY } from "./protocol.ts";
import { SAMPLING, samplingAttempt } from "./translate.ts";
import { objectAt, type Request } from "./wire.ts";

const MAX_OPEN_ROUNDS = 1000;
const CAN_BE_RETRIED = ["tools/call", "prompts/get", "resources/read"];

/** A call that has been handed back to the client for input. */
interface Round {
  /** The call, so that a retry with other arguments continues nothing. */
  readonly call: string;
  /** What still has to be allowed, in order. The call itself is first until it has a permit. */
  readonly unchecked: readonly Attempt[];
  readonly permit?: Permit | undefined;
  /** Where the question was asked. A retry passes no hook, so nothing else would say. */
  readonly conversation?: Conversation | undefined;
  /** Whether we asked a person about the first of `unchecked`. */
  readonly asked?: boolean | undefined;
  /** What the server asked for, if the question is the server's. */
  readonly serverAsked?: JsonObject | undefined;
  /** `requestState` and `inputResponses`, as the server is to get them. */
  readonly forServer: JsonObject;
}

export type Step = { readonly inputRequired: JsonObject } | { readonly permit: Permit; readonly forward: Request };

const fingerprint = ({ tool, args }: Attempt): string => stableJson([tool, args]);

/**
 * Asking in revision 2026-07-28, where a request ends with `input_required` and the client sends it again. The state
 * that the client gets is a random name, good once, so an answer that was never asked for counts for nothing.
 */
export class Rounds {
  readonly #open = new Map<Json | undefined, Round>();

  /** Takes a call as far as it can go: to the server, or back to the client. Throws a `Refusal`. */
  async advance(request: Request, attempt: Attempt, conversation: Conversation): Promise<Step> {
    const { requestState, inputResponses, ...params } = request.params ?? {};
    const responses = isObject(inputResponses) ? inputResponses : {};
    let round = this.#resume(requestState, attempt, responses);
    const canAsk =
      CAN_BE_RETRIED.includes(request.method) && canShowForms(objectAt(params, "_meta")?.[CAPABILITIES_KEY]);

    for (const [index, next] of round.unchecked.entries()) {
      const answered: Asking = { how: "answered", scope: scopeOf(answerIn(responses[QUESTION_KEY])) };
      const ruling = await (round.conversation ?? conversation).check(
        next,
        round.asked ? answered : { how: canAsk ? "now" : "refuse" },
      );
      if (ruling.verdict === "deny") throw ruling.refusal;
      if (ruling.verdict === "ask") {
        const state = this.#keep({ conversation, ...round, unchecked: round.unchecked.slice(index), asked: true });
        const inputRequests = { [QUESTION_KEY]: formFor(ruling.question) };
        return { inputRequired: { resultType: "input_required", inputRequests, requestState: state } };
      }
      round = { ...round, permit: round.permit ?? ruling.permit, asked: false };
    }
    if (round.permit === undefined) throw new Error("a round has no permit");
    return { permit: round.permit, forward: { ...request, params: { ...params, ...round.forServer } } };
  }

  /** The server wants input. The retry is the same call, so it spends nothing and asks no one again. */
  handBack(attempt: Attempt, permit: Permit, result: JsonObject): JsonObject {
    const forServer: JsonObject = result.requestState === undefined ? {} : { requestState: result.requestState };
    const serverAsked = objectAt(result, "inputRequests") ?? {};
    return {
      ...result,
      requestState: this.#keep({ call: fingerprint(attempt), unchecked: [], permit, serverAsked, forServer }),
    };
  }

  /** A new server has not seen the first half, so a retry would make the call a second time. */
  forget(): void {
    for (const [state, { permit }] of this.#open) if (permit) this.#open.delete(state);
  }

  #resume(state: Json | undefined, attempt: Attempt, responses: JsonObject): Round {
    const round = this.#open.get(state);
    this.#open.delete(state);
    const call = fingerprint(attempt);
    if (round?.call !== call || attempt.barred) return { call, unchecked: [attempt], forServer: {} };
    const { serverAsked } = round;
    if (serverAsked === undefined) return round;
    const wanted = Object.entries(responses).filter(([key]) => Object.hasOwn(serverAsked, key));
    return {
      call,
      permit: round.permit,
      unchecked: wanted
        .filter(([key]) => objectAt(serverAsked, key)?.method === SAMPLING)
        .map(([, reply]) => samplingAttempt(reply)),
      forServer: { ...round.forServer, ...(wanted.length > 0 ? { inputResponses: Object.fromEntries(wanted) } : {}) },
    };
  }

  #keep(round: Round): string {
    const state = randomUUID();
    this.#open.set(state, round);
    if (this.#open.size > MAX_OPEN_ROUNDS) this.#open.delete(this.#open.keys().next().value);
    return state;
  }
}
