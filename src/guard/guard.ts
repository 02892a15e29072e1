import { randomUUID } from "node:crypto";
import type { LiveGrant } from "../kernel/grant.ts";
import { type Answer, answerParked, type OnAsk, type Waiting, waitingQuestions } from "./approvals.ts";
import { Conversation } from "./conversation.ts";
import type { Watch } from "./detectors/detector.ts";
import type { Rulebook } from "./gate.ts";
import { conversationScope, projectScope } from "./ledger.ts";
import type { Model } from "./model.ts";
import { loadPolicy, type Policy, withContracts } from "./policy/policy.ts";
import type { ContractInput, PolicyInput } from "./policy/schema.ts";
import { PASTED, type RequestOptions } from "./requests.ts";
import { credentialsIn, redactorFor } from "./secrets.ts";
import { clearLapsed } from "./shelf.ts";
import { type Home, openHome } from "./store/home.ts";
import { TokenError } from "./tokens/chain.ts";
import { hold } from "./tokens/held.ts";
import { Tokens } from "./tokens/tokens.ts";
import { stableJson } from "./values.ts";

export interface GuardOptions {
  /** The path of a policy file, or an object of the same shape. */
  readonly policy: string | PolicyInput;
  /** More contracts, by tool name, such as those from `defineContract`. */
  readonly contracts?: Readonly<Record<string, ContractInput>> | undefined;
  /** Detectors, beside those that the policy lists. They can only tighten a verdict. */
  readonly detectors?: readonly Watch[] | undefined;
  /** Asks a person. Without it, a call that needs one is refused with an id for `sluicegate approve`. */
  readonly onAsk?: OnAsk | undefined;
  /** The state folder, or ":memory:". The default is `$SLUICEGATE_HOME`, or else the user's state folder. */
  readonly home?: string | undefined;
}

export interface ConversationOptions extends RequestOptions {
  /** Goes on with this conversation. If there is no record of it, it starts untrusted and private. */
  readonly id?: string | undefined;
  /**
   * True: all that the model has seen or will see passes the guard, so an unknown `id` starts clean.
   * False: some of it does not, so the conversation is untrusted and private from now on.
   */
  readonly wholeContext?: boolean | undefined;
  readonly onAsk?: OnAsk | undefined;
  /** Writes the mandate of each request, from the user's words alone. */
  readonly planner?: Model | undefined;
  /** A ceiling, for the rest of the conversation: every call that the token does not cover is denied. */
  readonly token?: string | undefined;
}

export class Guard {
  readonly policy: Policy;
  readonly tokens: Tokens;
  readonly #home: Home;
  readonly #rulebook: Rulebook;
  readonly #onAsk: OnAsk | undefined;

  constructor(policy: Policy, home: Home, onAsk?: OnAsk, watches: readonly Watch[] = []) {
    this.policy = policy;
    this.tokens = new Tokens(home);
    this.#home = home;
    this.#onAsk = onAsk;
    // Named by content, so that moving a grant within the file does not refill it.
    const standingGrants = policy.grants.map(
      (grant): LiveGrant => ({ ...grant, from: "policy", id: home.vault.digest(stableJson(grant)) }),
    );
    this.#rulebook = { policy, standingGrants, watches, redact: redactorFor(credentialsIn(process.env, process.argv)) };
  }

  /** Starts a conversation, or goes on with one. Given a request or grants, it also starts a request. */
  async conversation({
    id: given,
    token,
    wholeContext,
    onAsk = this.#onAsk,
    planner,
    ...request
  }: ConversationOptions = {}): Promise<Conversation> {
    const { vault } = this.#home;
    const verified = token === undefined ? undefined : { token, ...(await this.tokens.verify(token)) };
    const id = verified?.conversation ?? given;
    if (given !== undefined && id !== given) throw new TokenError("other-conversation");
    const name = id ?? randomUUID();
    const address = {
      name,
      conversation: conversationScope(vault, name),
      project: projectScope(vault, this.policy.project),
    };
    const conversation = new Conversation(this.#home, this.#rulebook, address, { onAsk, planner });
    await conversation.open(wholeContext ?? id === undefined, wholeContext === false);
    if (verified) await conversation.transact((ledger) => hold(ledger, verified));
    if (request.request !== undefined || request.grants !== undefined) await conversation.request(request);
    else if (request.untrusted?.length) await conversation.sawUntrusted(PASTED, [request.untrusted].flat());
    return conversation;
  }

  /** The refused calls that a person can still approve. */
  waiting(): Promise<Waiting[]> {
    return waitingQuestions(this.#home);
  }

  /** Passes on a person's answer to a refused call. Never let a model reach this. */
  answer(id: string, answer: Answer): Promise<void> {
    return answerParked(this.#home, id, answer);
  }

  /** Deletes what was kept for results that never came. */
  tidy(): Promise<void> {
    return clearLapsed(this.#home);
  }

  close(): Promise<void> {
    return this.#home.store.close();
  }
}

const watchesIn = ({ detectors }: Policy): Promise<Watch[]> =>
  Promise.all(
    detectors.map(async ({ use, model = "", label, ...response }): Promise<Watch> => {
      const { classifier, rules } = await import("./detectors/index.ts");
      return { ...response, detector: use === "rules" ? rules() : await classifier({ model, label }) };
    }),
  );

export const openGuard = async (
  policy: Policy,
  { detectors = [], onAsk, home }: Omit<GuardOptions, "policy" | "contracts"> = {},
): Promise<Guard> => {
  const watches = [...(await watchesIn(policy)), ...detectors];
  return new Guard(policy, await openHome(home), onAsk, watches);
};

export const createGuard = async ({ policy, contracts = {}, ...options }: GuardOptions): Promise<Guard> =>
  openGuard(withContracts(loadPolicy(policy), contracts), options);
