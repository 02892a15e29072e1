import { messageOf, SluicegateError } from "../base/errors.ts";
import { outcomeOf, snapshot } from "../base/values.ts";
import type { Grant } from "../kernel/grant.ts";
import type { JsonObject } from "../kernel/json.ts";
import type { Label } from "../kernel/label.ts";
import type { Outcome } from "../kernel/result.ts";
import { type DelegateOptions, delegate, type Worker } from "./agents/delegation.ts";
import { type Opened, type OpenOptions, type Outgoing, openMessage, signMessage } from "./agents/messages.ts";
import { defuse, defuseStream } from "./answer/sink.ts";
import { type OnAsk, scopeOf, type Waiting, waitingQuestions } from "./approvals/questions.ts";
import { attemptOf } from "./calls/attempt.ts";
import {
  type Asking,
  type Attempt,
  contractFor,
  type Permit,
  permitFrom,
  type Rulebook,
  type Ruling,
  rule,
} from "./calls/decide-call.ts";
import { labelResult, recordResult } from "./calls/label-result.ts";
import { Watcher } from "./detectors/watcher.ts";
import type { Model } from "./models/model.ts";
import { planMandate, type ToolDefinition } from "./models/planner.ts";
import { type Notice, raise } from "./monitoring/alerts.ts";
import type { Launch } from "./policy/identity.ts";
import type { Policy } from "./policy/policy.ts";
import { recordOwner } from "./state/callers.ts";
import { type Address, ConversationRows, conversationScope } from "./state/conversation-rows.ts";
import { type Handover, HOOKED, takeHandover } from "./state/handoffs.ts";
import {
  addPlannedGrants,
  beginRequest,
  endRequest,
  PASTED,
  type RequestOptions,
  rememberWords,
  seeUntrusted,
} from "./state/requests.ts";
import { contextOf } from "./state/state.ts";
import type { Home } from "./store/home.ts";
import { transact } from "./store/transaction.ts";
import { inTurn } from "./store/turns.ts";

export interface CallOptions {
  /** Once it is aborted the call is not made, even if a person approves it afterwards. */
  readonly signal?: AbortSignal | undefined;
  readonly onAsk?: OnAsk | undefined;
}

interface Helpers {
  readonly onAsk: OnAsk | undefined;
  readonly planner: Model | undefined;
}

/** Everything that one model context has seen. Its state is in the store, so any process can go on with it. */
export class Conversation {
  readonly id: string;
  readonly #home: Home;
  readonly #rulebook: Rulebook;
  readonly #address: Address;
  readonly #helpers: Helpers;
  readonly #watcher: Watcher | undefined;
  readonly #definitions = new Map<string, ToolDefinition>();
  /** Sources that a door has declared but that are not yet on record. Every transaction writes them first. */
  readonly #declared = new Set<string>();
  #isOnRecord = false;
  #plan: (() => Promise<void>) | undefined;

  constructor(home: Home, rulebook: Rulebook, address: Address, helpers: Helpers) {
    this.id = address.name;
    this.#home = home;
    this.#rulebook = rulebook;
    this.#address = address;
    this.#helpers = helpers;
    this.#watcher =
      rulebook.watches.length > 0 ? new Watcher(rulebook.watches, (work) => this.transact(work)) : undefined;
  }

  /** Checks a call, makes it if it may be made, and labels its result. Throws a `Refusal` if it may not. */
  async call<Args, Result>(
    tool: string,
    args: Args,
    run: (args: Args) => Result,
    options: CallOptions = {},
  ): Promise<Awaited<Result>> {
    const checked = attemptOf(tool, args);
    return this.perform(await this.admit(checked.attempt, options), () => run(checked.args));
  }

  /** Starts the next request. The last one's mandate lapses; all labels stay. */
  async request(options: RequestOptions): Promise<void> {
    const planner = options.planner ?? this.#helpers.planner;
    const { request = "", untrusted = [] } = options;
    const [number, words] = await this.transact(async (rows) => {
      // What a worker is asked, an agent wrote. It names nothing, and no mandate is made of it.
      const isUsers = rows.state.principal === undefined;
      if (isUsers) await beginRequest(rows, options);
      if (untrusted.length > 0) await seeUntrusted(rows, PASTED, [untrusted].flat());
      return [
        rows.state.requests,
        isUsers && (planner || this.#watcher) && request ? await rememberWords(rows, request) : undefined,
      ] as const;
    });
    this.#plan = undefined;
    await this.#watcher?.screen("input", [request, untrusted].flat().join("\n"));
    if (!planner || words === undefined) return;
    // It waits for the first call, as by then an adapter has described the tools. Its input is fixed all the same.
    let planned: Promise<void> | undefined;
    this.#plan = (): Promise<void> => {
      planned ??= planMandate(planner, words, this.policy, [...this.#definitions.values()])
        .then((plan) => this.transact((rows) => addPlannedGrants(rows, number, plan)))
        .catch(() => undefined);
      return planned;
    };
  }

  /** Ends the request in progress, and with it the mandate. */
  endRequest(): Promise<void> {
    return this.transact(async (rows) => endRequest(rows));
  }

  /** The grants of the request in progress, those that the planner wrote included. */
  async mandate(): Promise<readonly Grant[]> {
    await this.#plan?.();
    return this.transact(async (rows) => (await (await rows.mandateOwner()).mandate()).grants);
  }

  /** The model is about to see text that came through no guarded call. It counts as untrusted and private. */
  sawUntrusted(
    source: string,
    texts: readonly string[] = [],
    readers: "private" | "public" = "private",
  ): Promise<void> {
    return this.transact((rows) => seeUntrusted(rows, source, texts, readers));
  }

  /** The label of whatever the model writes next. */
  label(): Promise<Label> {
    return this.transact(async ({ state }) => contextOf(state));
  }

  /** This conversation's questions that wait for a person. */
  async waiting(): Promise<Waiting[]> {
    return (await waitingQuestions(this.#home)).filter(({ conversation }) => conversation === this.id);
  }

  /** The model's answer, with every image and link that could carry private data out made harmless. */
  defuse(answer: string): Promise<string> {
    return defuse(this, answer);
  }

  /** As `defuse`, for an answer that is streamed. */
  defuseStream(chunks: AsyncIterable<string> | Iterable<string>): AsyncGenerator<string> {
    return defuseStream(this, chunks);
  }

  /** Gives a worker a narrower token and a conversation of its own, which starts with this one's labels. */
  async delegate(options: DelegateOptions): Promise<Worker> {
    await this.#plan?.();
    return delegate(this, options, this.#rulebook.bearer, (name) => {
      const address = { ...this.#address, name, conversation: conversationScope(this.#home.vault, name) };
      return new Conversation(this.#home, this.#rulebook, address, { ...this.#helpers, planner: undefined });
    });
  }

  /** Signs text, with this conversation's label, for one other conversation to open once. It is not encrypted. */
  signMessage(message: Outgoing): Promise<string> {
    return this.transact((rows) => signMessage(rows, message));
  }

  /** Takes on a message's label, and gives its body. An unsigned one is untrusted; a flawed one throws. */
  async openMessage(message: string, options: OpenOptions = {}): Promise<Opened> {
    const opened = await this.transact((rows) => openMessage(rows, message, options));
    await this.#watcher?.screenOutcome({ texts: [opened.body] });
    return opened;
  }

  // What follows is for doors, which split a call into its steps.

  get door(): this {
    return this;
  }

  replay(attempt: Attempt): Promise<Ruling> {
    return this.check(attempt, { how: "never" });
  }

  decide(attempt: Attempt, _asking: "deny"): Promise<Ruling> {
    return this.check(attempt, { how: "nobody" });
  }

  get policy(): Policy {
    return this.#rulebook.policy;
  }

  get canAsk(): boolean {
    return this.#helpers.onAsk !== undefined;
  }

  /** Starts the record. A context that was not seen whole may hold anything, so it starts untrusted and private. */
  open(wholeContext: boolean, always: boolean, byToken: boolean): Promise<void> {
    return this.transact(async (rows) => {
      await recordOwner(rows, this.policy.settings.user, { byToken });
      if (!wholeContext && (rows.isNew || always)) rows.seeUnknown("context that the guard cannot see");
    });
  }

  /** Throws if a detector will not have the text go on, to the model or to the user. */
  async screen(stage: "input" | "output", text: string): Promise<void> {
    await this.#watcher?.screen(stage, text);
  }

  /** Raises an alert for something that only a door can see. */
  alert(notice: Notice): Promise<void> {
    return this.transact((rows) => raise(rows, notice));
  }

  /** Tells the planner of a tool. */
  describe(definition: ToolDefinition): void {
    this.#definitions.set(definition.name, definition);
  }

  /** As `sawUntrusted`, for a caller that cannot wait. Nothing more is decided until it is on record. */
  declareUntrusted(source: string): void {
    this.#declared.add(source);
    this.transact(async () => undefined).catch(() => undefined);
  }

  async check(attempt: Attempt, asking: Asking): Promise<Ruling> {
    if (this.#plan) await this.#plan();
    const watched = (await this.#watcher?.examine(attempt, contractFor(this.policy, attempt).effect)) ?? attempt;
    return this.transact((rows) => this.decideWithin(rows, watched, asking));
  }

  decideWithin(rows: ConversationRows, attempt: Attempt, asking: Asking): Promise<Ruling> {
    return rule(rows, this.#rulebook, attempt, asking);
  }

  /** Decides a call, asking a person if it needs one and there is one. Throws a `Refusal` unless it may be made. */
  async admit(attempt: Attempt, { signal, onAsk = this.#helpers.onAsk }: CallOptions = {}): Promise<Permit> {
    signal?.throwIfAborted();
    let ruling = await this.check(attempt, { how: onAsk ? "now" : "refuse" });
    if (ruling.verdict === "ask") {
      const { question } = ruling;
      // The handler gets a copy, and its failure is a no.
      const answer = await Promise.resolve({ ...question, args: snapshot<JsonObject>(question.args) })
        .then(onAsk)
        .catch(() => false);
      ruling = await this.check(attempt, { how: "answered", scope: signal?.aborted ? undefined : scopeOf(answer) });
    }
    signal?.throwIfAborted();
    return permitFrom(ruling);
  }

  /** Records that the model is about to see an outcome. If this throws, the outcome must not reach it. */
  async observe(permit: Permit, outcome: Outcome): Promise<void> {
    if (this.#watcher) await this.#watcher.screenOutcome(outcome);
    return this.transact(async (rows) => rows.see((await recordResult(rows, permit, outcome)).label, permit.origin));
  }

  /**
   * As `observe`, for a door that stays running. It returns once the label is on record. Facts that can only spare a
   * later question are written while the door passes the result on, and before this process decides another call.
   */
  async observePromptly(permit: Permit, outcome: Outcome): Promise<void> {
    // On a shared database, the client's next call could reach another replica first.
    if (this.#watcher || this.#home.shared) return this.observe(permit, outcome);
    const later = await this.transact(async (rows) => {
      const [{ label }, facts] = await labelResult(rows, permit, outcome);
      rows.see(label, permit.origin);
      await rows.learn(facts.filter(([, fact]) => fact.origin === undefined));
      return facts.filter(([, fact]) => fact.origin !== undefined);
    });
    if (later.length === 0) return;
    const { store } = this.#home;
    void inTurn(store, this.#address.conversation, () => new Promise((resolve) => process.nextTick(resolve)));
    this.transact((rows) => rows.learn(later)).catch(() => undefined);
  }

  /** What a hook has left for this call to a server. Where no hook has ever left anything, that takes one look. */
  async handoverFor(server: Launch, attempt: Attempt): Promise<Handover | undefined> {
    const { size } = await this.#home.store.read(this.#address.project, [HOOKED]);
    return size === 0 ? undefined : this.transact((rows) => takeHandover(rows, server, attempt));
  }

  /** Makes a permitted call, and observes what it returns or throws. */
  async perform<Result>(
    permit: Permit,
    run: () => Result,
    read: (result: Awaited<Result>) => Outcome = outcomeOf,
  ): Promise<Awaited<Result>> {
    let result: Awaited<Result>;
    try {
      result = await run();
    } catch (error) {
      await this.observe(permit, { texts: [messageOf(error)], irregular: true });
      throw error;
    }
    await this.observe(permit, read(result));
    return result;
  }

  /** One at a time within a process, so that parallel calls do not keep making each other start again. */
  transact<T>(work: (rows: ConversationRows) => Promise<T>): Promise<T> {
    const { store, vault } = this.#home;
    return inTurn(store, this.#address.conversation, async () => {
      const declared = [...this.#declared];
      const value = await transact(store, async (transaction) => {
        const rows = await ConversationRows.open(transaction, vault, this.#address);
        // Taking it for a new one would drop its labels.
        if (rows.isNew && this.#isOnRecord)
          throw new SluicegateError(
            "store/damaged",
            "the store has lost this conversation",
            "it was damaged or replaced: check it with `sluicegate log --verify`, and start a new conversation",
          );
        // It was erased or has expired while this object lived on.
        if (rows.state.used === null) await recordOwner(rows, this.policy.settings.user);
        for (const source of declared) await seeUntrusted(rows, source);
        return work(rows);
      });
      this.#isOnRecord = true;
      for (const source of declared) this.#declared.delete(source);
      return value;
    });
  }
}
