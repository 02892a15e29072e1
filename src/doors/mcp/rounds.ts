import { randomUUID } from "node:crypto";
import { DAY_MS } from "../../base/durations.ts";
import { stableJson } from "../../base/values.ts";
import { scopeOf } from "../../guard/approvals/questions.ts";
import type { Conversation } from "../../guard/conversation.ts";
import type { Asking, Attempt, Permit } from "../../guard/door.ts";
import { isObject, type Json, type JsonObject } from "../../kernel/json.ts";
import { answerIn, canShowForms, formFor, QUESTION_KEY } from "./elicitation.ts";
import { asHookSawIt } from "./handover.ts";
import { CAPABILITIES_KEY } from "./protocol.ts";
import { rebuiltReply } from "./replies.ts";
import { replyAttempt } from "./translate.ts";
import { objectAt, parseLine, type Request, serialise } from "./wire.ts";

const LIFETIME_MS = DAY_MS;
const CAN_BE_RETRIED = ["tools/call", "prompts/get", "resources/read"];

/** A call that has been handed back to the client for input. */
interface Round {
  /** The call and the policy, so that a retry with other arguments, or under another policy, continues nothing. */
  readonly call: string;
  /** Until it has one, the call itself is the first thing to be allowed. */
  readonly permit?: Permit | undefined;
  /** What the client wrote for the server, and has still to be allowed, in order. */
  readonly replies: readonly (readonly [decideAs: string, reply: Json])[];
  /** Where the question was asked. A retry passes no hook, so nothing else would say. */
  readonly conversation?: string | undefined;
  /** Whether we asked a person about the first thing that is still to be allowed. */
  readonly asked?: boolean | undefined;
  /** What the server asked for, if the question is the server's. */
  readonly serverAsked?: JsonObject | undefined;
  /** `requestState` and `inputResponses`, as the server is to get them. */
  readonly forServer: JsonObject;
  /** The run of the server that has seen the first half. */
  readonly run?: string | undefined;
}

export interface RoundsOptions {
  readonly conversation: Conversation;
  /** Names one caller's route to one server. Gateways that share it go on with each other's rounds. Without it, a round ends with this gateway. */
  readonly routeId?: string | undefined;
  /** Whether a question may be put to the client. */
  readonly asksClient: boolean;
  /** Changes with the policy. It throws, with the reason, while the policy does not load. */
  readonly policyVersion: () => string;
  /** Opens the conversation that a hook names for a call. Without it, hooks hand nothing over. */
  readonly join?: ((id: string) => Promise<Conversation>) | undefined;
  /** The name by which the guard knows one of this server's tools. */
  readonly qualify: (attempt: Attempt) => Attempt;
}

export type Step = { readonly inputRequired: JsonObject } | { readonly permit: Permit; readonly forward: Request };

/**
 * Asking in revision 2026-07-28, where a request ends with `input_required` and the client sends it again. The state
 * that the client gets names a row in the store, good once, so an answer that was never asked for counts for nothing.
 */
export class Rounds {
  readonly #options: RoundsOptions;
  readonly #own = randomUUID();
  #runs = 0;

  constructor(options: RoundsOptions) {
    this.#options = options;
  }

  /** Takes a call as far as it can go: to the server, or back to the client. Throws a `Refusal`. */
  async advance(request: Request, attempt: Attempt, given: Conversation): Promise<Step> {
    const { asksClient, join, qualify } = this.#options;
    const { requestState, inputResponses, ...params } = request.params ?? {};
    const responses = isObject(inputResponses) ? inputResponses : {};
    let round = await this.#resume(requestState, attempt, responses, given);
    const elsewhere = round.conversation === given.id ? undefined : round.conversation;
    const conversation = elsewhere !== undefined && join ? await join(elsewhere) : given;
    const call = conversation.id === this.#options.conversation.id ? attempt : asHookSawIt(attempt);
    const canAsk =
      asksClient &&
      CAN_BE_RETRIED.includes(request.method) &&
      canShowForms(objectAt(params, "_meta")?.[CAPABILITIES_KEY]);

    for (;;) {
      const { permit, replies, asked } = round;
      const [reply] = replies;
      if (permit && reply === undefined)
        return { permit, forward: { ...request, params: { ...params, ...round.forServer } } };
      const answered: Asking = { answer: scopeOf(answerIn(responses[QUESTION_KEY])) };
      const ruling = await conversation.door.decide(
        permit && reply ? qualify(replyAttempt(...reply)) : call,
        asked && asksClient ? answered : canAsk ? "ask-now" : "refuse-with-id",
      );
      if (ruling.verdict === "deny") throw ruling.refusal;
      if (ruling.verdict === "ask") {
        const state = await this.#keep({ ...round, conversation: conversation.id, asked: true });
        const inputRequests = { [QUESTION_KEY]: formFor(ruling.question) };
        return { inputRequired: { resultType: "input_required", inputRequests, requestState: state } };
      }
      round = { ...round, permit: permit ?? ruling.permit, replies: replies.slice(permit ? 1 : 0), asked: false };
    }
  }

  /** The server wants input. The retry is the same call, so it spends nothing and asks no one again. */
  async handBack(attempt: Attempt, permit: Permit, result: JsonObject): Promise<JsonObject> {
    const forServer: JsonObject = result.requestState === undefined ? {} : { requestState: result.requestState };
    const serverAsked = objectAt(result, "inputRequests") ?? {};
    const round = { call: this.#fingerprint(attempt), replies: [], permit, serverAsked, forServer, run: this.#run };
    return { ...result, requestState: await this.#keep(round) };
  }

  /** A server that died may have lost the first half, so a retry could make the call a second time. */
  forget(): void {
    this.#runs++;
  }

  get #run(): string {
    return `${this.#own}/${this.#runs}`;
  }

  #fingerprint({ tool, args }: Attempt): string {
    return stableJson([tool, args, this.#options.policyVersion()]);
  }

  #nameOf(state: string): string[] {
    return ["round", this.#options.routeId ?? this.#own, state];
  }

  async #resume(
    state: Json | undefined,
    attempt: Attempt,
    responses: JsonObject,
    conversation: Conversation,
  ): Promise<Round> {
    const round = typeof state === "string" ? await this.#take(state) : undefined;
    const call = this.#fingerprint(attempt);
    const isLost = round?.run?.startsWith(this.#own) && round.run !== this.#run;
    if (round?.call !== call || attempt.defect || isLost) return { call, replies: [], forServer: {} };
    const { serverAsked, permit, run } = round;
    if (serverAsked === undefined) return round;
    const secret = permit?.inherited.secret ?? (await conversation.label()).secret;
    const answerer = { isPerson: this.#options.asksClient, holdsSecret: secret !== null };
    const wanted = Object.keys(serverAsked)
      .filter((key) => Object.hasOwn(responses, key))
      .map((key) => ({ key, ...rebuiltReply(objectAt(serverAsked, key), responses[key] ?? null, answerer) }));
    const inputResponses = Object.fromEntries(wanted.map(({ key, result }) => [key, result]));
    return {
      call,
      permit,
      run,
      replies: wanted.flatMap(({ decideAs, result }) => (decideAs ? [[decideAs, result] as const] : [])),
      forServer: { ...round.forServer, ...(wanted.length > 0 ? { inputResponses } : {}) },
    };
  }

  async #take(state: string): Promise<Round | undefined> {
    const { door } = this.#options.conversation;
    if (await door.isFrozen()) return undefined;
    const [kept] = await door.handoffs.take<Omit<Round, "replies" | "forServer"> & { exact: string }>(
      this.#nameOf(state),
    );
    if (kept === undefined) return undefined;
    const [forServer, ...replies] = parseLine(kept.exact) as [JsonObject, ...Round["replies"]];
    return { ...kept, forServer, replies };
  }

  async #keep({ forServer, replies, ...rest }: Round): Promise<string> {
    const state = randomUUID();
    // As text, since only this process can read the marks that keep a number's digits.
    const kept = { ...rest, exact: serialise([forServer, ...replies]) };
    await this.#options.conversation.door.handoffs.leave(this.#nameOf(state), kept, LIFETIME_MS);
    return state;
  }
}
