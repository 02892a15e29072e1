import { randomUUID } from "node:crypto";
import { stateFolder } from "../base/state-folder.ts";
import { type Answer, answerParked, type OnAsk, type Waiting, waitingQuestions } from "./approvals/questions.ts";
import type { Safeguards } from "./calls/attempt.ts";
import type { RequestOptions } from "./conversation.ts";
import { Conversation } from "./conversation.ts";
import type { Watch } from "./detectors/detector.ts";
import { type Model, onBehalfOf } from "./models/model.ts";
import { type Observer, subscribe } from "./monitoring/events.ts";
import { forAnyone, forCaller, projectOf } from "./policy/caller-policy.ts";
import { loadPolicy, type Policy, withContracts } from "./policy/policy.ts";
import type { ContractInput, PolicyInput } from "./policy/schema.ts";
import { withBackgroundJobs } from "./records/background-jobs.ts";
import { noteExpiries } from "./records/policy-grants.ts";
import { credentialsIn, redactorFor } from "./secrets/credentials.ts";
import { KnownValues } from "./secrets/known-values.ts";
import { type Caller, callerOnRecord, checkedCaller, isFrozenUser, recordOwner } from "./state/callers.ts";
import { conversationScope } from "./state/conversation-rows.ts";
import type { ChangeLogin } from "./state/logins.ts";
import { loginsIn } from "./state/logins.ts";
import { PASTED } from "./state/requests.ts";
import { StoredConversation } from "./state/stored-conversation.ts";
import { type Home, IN_MEMORY, openHome } from "./store/home.ts";
import { TokenError } from "./tokens/chain.ts";
import { putUnderToken } from "./tokens/in-force.ts";
import { Tokens } from "./tokens/tokens.ts";
import { Workspace } from "./workspace/workspace.ts";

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
  /** A PostgreSQL URL. The default is `$SLUICEGATE_STORE`, or else SQLite in the state folder. */
  readonly store?: string | undefined;
  /** Told of every decision and alert, once it is on record. They are given no payload. */
  readonly observers?: readonly Observer[] | undefined;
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
  /** As `token`, but only for calls through the object that is returned. For a server that checks every request. */
  readonly bearer?: string | undefined;
  /** Who started the request, where several people share the guard. Authenticate them first. */
  readonly caller?: Caller | undefined;
}

/** What a guard works with, beside its policy. */
interface Equipment {
  readonly home: Home;
  readonly workspace: Workspace;
  readonly onAsk?: OnAsk | undefined;
  readonly watches?: readonly Watch[];
}

export class Guard {
  readonly policy: Policy;
  readonly tokens: Tokens;
  /** The open store, for tests and benchmarks. It may change in any release. */
  readonly home: Home;
  /** For doors that sign callers in to remote servers. */
  readonly changeLogin: ChangeLogin;
  readonly #equipment: Equipment;
  readonly #safeguards: Safeguards;
  readonly #project: string;

  constructor(policy: Policy, equipment: Equipment) {
    const { home, workspace } = equipment;
    this.policy = policy;
    this.tokens = new Tokens(home);
    this.home = home;
    this.changeLogin = loginsIn(home);
    this.#equipment = equipment;
    this.#project = projectOf(home, policy);
    this.#safeguards = {
      policy: forAnyone(policy, home.vault),
      workspace,
      knownValues: new KnownValues(workspace.root, policy.canaries),
      redact: redactorFor(credentialsIn(process.env, process.argv)),
    };
  }

  /** Starts a conversation, or goes on with one. Given a request or grants, it also starts a request. */
  async conversation({
    id: given,
    token,
    bearer: presented,
    caller: claimed,
    wholeContext,
    onAsk = this.#equipment.onAsk,
    planner,
    ...request
  }: ConversationOptions = {}): Promise<Conversation> {
    const { vault } = this.home;
    const [verified, bearer] = await Promise.all(
      [token, presented].map(async (each) =>
        each === undefined ? undefined : { token: each, ...(await this.tokens.verify(each)) },
      ),
    );
    const wanted = [verified?.conversation, bearer?.conversation, given].filter((each) => each !== undefined);
    const [id] = wanted;
    if (wanted.some((each) => each !== id)) throw new TokenError("other-conversation");
    const name = id ?? randomUUID();
    const scope = conversationScope(vault, name);
    const caller = claimed
      ? checkedCaller(claimed)
      : id === undefined
        ? undefined
        : await callerOnRecord(this.home, scope);
    const address = { name, conversation: scope, project: this.#project, caller: caller?.id };
    const policy = caller ? forCaller(this.#safeguards.policy, vault, caller) : this.#safeguards.policy;
    const stored = new StoredConversation(this.home, address, policy.settings.user);
    await stored.transact(async (rows) => {
      await recordOwner(rows, stored.user, { byToken: (verified?.conversation ?? bearer?.conversation) !== undefined });
      // A context that was not seen whole may hold anything, so it starts untrusted and private.
      if (wholeContext === false || (!wholeContext && id !== undefined && rows.isNew))
        rows.seeUnknown("context that the guard cannot see");
    });
    if (verified) await stored.transact((rows) => putUnderToken(rows, verified));
    const helpers = { onAsk, planner, watches: this.#equipment.watches ?? [] };
    const conversation = new Conversation(stored, { ...this.#safeguards, policy, bearer }, helpers);
    if (request.request !== undefined || request.grants !== undefined) await conversation.request(request);
    else if (request.untrusted?.length) await conversation.sawUntrusted(PASTED, [request.untrusted].flat());
    return conversation;
  }

  /** The model, with a pseudonym of this user in each call that Sluicegate makes to it. Only the key links the two. */
  pseudonymous(model: Model, user: string): Model {
    return onBehalfOf(this.home.vault.digest(`pseudonym\0${user}`), model);
  }

  /** For doors: a guard on the same store, with other contracts. Closing either closes both. */
  withPolicy(policy: Policy): Guard {
    return new Guard(policy, this.#equipment);
  }

  isFrozen(user: string): Promise<boolean> {
    return isFrozenUser(this.home, user);
  }

  /** Throws if the store cannot be used. */
  async checkHealth(): Promise<void> {
    await this.home.store.lastSeq();
  }

  /** The refused calls that a person can still approve. */
  waiting(): Promise<Waiting[]> {
    return waitingQuestions(this.home);
  }

  /** Passes on a person's answer to a refused call. Never let a model reach this. */
  answer(id: string, answer: Answer): Promise<void> {
    return answerParked(this.home, id, answer);
  }

  close(): Promise<void> {
    return this.home.close();
  }
}

const watchesIn = ({ detectors }: Policy): Promise<Watch[]> =>
  Promise.all(
    detectors.map(async ({ use, model = "", label, ...response }): Promise<Watch> => {
      const { classifier, rules } = await import("./detectors/index.ts");
      return { ...response, detector: use === "rules" ? rules() : await classifier({ model, label }) };
    }),
  );

const workspaceOf = ({ project, file }: Policy, home: string): Workspace =>
  new Workspace({ root: project, policyFile: file, stateFolder: home === IN_MEMORY ? undefined : home });

export const openGuard = async (
  policy: Policy,
  {
    detectors = [],
    observers = [],
    onAsk,
    home: folder = stateFolder(),
    store,
  }: Omit<GuardOptions, "policy" | "contracts"> = {},
  workspace: Workspace = workspaceOf(policy, folder),
): Promise<Guard> => {
  const watches = [...(await watchesIn(policy)), ...detectors];
  const home = await withBackgroundJobs(await openHome(folder, store));
  for (const observer of observers) subscribe(home.store, observer);
  try {
    await noteExpiries(home, policy);
    return new Guard(policy, { home, workspace, onAsk, watches });
  } catch (error) {
    await home.close();
    throw error;
  }
};

export const createGuard = async ({ policy, contracts = {}, ...options }: GuardOptions): Promise<Guard> =>
  openGuard(withContracts(loadPolicy(policy), contracts), options);

/** For trials and replays: nothing is kept, and no detector runs. */
export const guardInMemory = async (policy: Policy, onAsk?: OnAsk): Promise<Guard> =>
  new Guard(policy, { home: await openHome(IN_MEMORY), workspace: workspaceOf(policy, IN_MEMORY), onAsk });
