import { UNKNOWN_RESULT } from "../kernel/contract.ts";
import { factKey, MAX_NAME_LENGTH } from "../kernel/facts.ts";
import type { Grant } from "../kernel/grant.ts";
import { isObject, type JsonObject } from "../kernel/json.ts";
import { type Label, PUBLIC, untrusted } from "../kernel/label.ts";
import { type Lesson, lessonsFrom } from "../kernel/lessons.ts";
import { type Outcome, readOutcome } from "../kernel/result.ts";
import { namesIn, phrasesOf } from "../kernel/words.ts";
import { type OnAsk, scopeOf } from "./approvals.ts";
import { messageOf, SluicegateError } from "./errors.ts";
import { type Asking, type Attempt, absorb, type Permit, type Rulebook, type Ruling, rule } from "./gate.ts";
import { type Address, Ledger } from "./ledger.ts";
import { parseGrants } from "./policy/policy.ts";
import { contextOf } from "./state.ts";
import type { Home } from "./store/home.ts";
import { transact } from "./store/transaction.ts";
import { outcomeOf, snapshot, toJson } from "./values.ts";

const MAX_REQUEST_LENGTH = 1_000_000;

export interface RequestOptions {
  /** The user's own words. Whatever they name is trusted, so pass pasted or attached text as `untrusted`. */
  readonly request?: string | undefined;
  /** The mandate: what this request allows. It lapses when the request ends. */
  readonly grants?: readonly Grant[] | undefined;
  /** Other text that the model will see. */
  readonly untrusted?: string | readonly string[] | undefined;
}

export interface CallOptions {
  /** Once it is aborted the call is not made, even if a person approves it afterwards. */
  readonly signal?: AbortSignal | undefined;
  readonly onAsk?: OnAsk | undefined;
}

/** A call's arguments twice over: a private copy for the tool, and that copy as the rules read it. */
export const attemptOf = <Args>(tool: string, given: Args): { attempt: Attempt; args: Args } => {
  try {
    const args = snapshot(given);
    const json = toJson(args ?? {});
    if (isObject(json)) return { attempt: { tool, args: json }, args };
  } catch (error) {
    if (error instanceof RangeError) return { attempt: { tool, args: {}, barred: "too-large" }, args: given };
  }
  return { attempt: { tool, args: {}, barred: "error" }, args: given };
};

/** Everything that one model context has seen. Its state is in the store, so any process can go on with it. */
export class Conversation {
  readonly id: string;
  readonly #home: Home;
  readonly #rulebook: Rulebook;
  readonly #address: Address;
  readonly #onAsk: OnAsk | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(home: Home, rulebook: Rulebook, address: Address, onAsk: OnAsk | undefined) {
    this.id = address.name;
    this.#home = home;
    this.#rulebook = rulebook;
    this.#address = address;
    this.#onAsk = onAsk;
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
  async request({ request = "", grants = [], untrusted: pasted = [] }: RequestOptions): Promise<void> {
    if (typeof request !== "string" || request.length > MAX_REQUEST_LENGTH) {
      throw new SluicegateError(
        "input",
        "a request is text of at most 1,000,000 characters",
        "pass documents as `untrusted`",
      );
    }
    const mandate = { grants: parseGrants(grants), phrases: phrasesOf(request) };
    const names = [...namesIn(request)].filter((name) => name.length <= MAX_NAME_LENGTH);
    await this.transact(async (ledger) => {
      ledger.apply({ type: "request" });
      const number = ledger.state.requests;
      ledger.setMandate(mandate);
      ledger.record("request", {
        request: number,
        grants: mandate.grants.map(({ tool, uses = null }) => ({ tool, uses })),
      });
      await ledger.learn(names.map((name): Lesson => [factKey.named(name), { request: number }]));
    });
    if (pasted.length > 0) await this.sawUntrusted("text passed as untrusted", [pasted].flat());
  }

  /** Ends the request in progress, and with it the mandate. */
  endRequest(): Promise<void> {
    return this.transact(async (ledger) => {
      if (!ledger.state.inRequest) return;
      ledger.apply({ type: "request-ended" });
      ledger.setMandate(undefined);
      ledger.record("request-ended", { request: ledger.state.requests });
    });
  }

  /** The model is about to see text that came through no guarded call. It counts as untrusted and private. */
  sawUntrusted(
    source: string,
    texts: readonly string[] = [],
    readers: "private" | "public" = "private",
  ): Promise<void> {
    return this.transact(async (ledger) => {
      const known = ledger.state.label.sources.find(({ name }) => name === source);
      const origin = known ?? ledger.nextOrigin(source);
      const returns = { ...UNKNOWN_RESULT, readers };
      const reading = readOutcome(
        { texts },
        { origin, returns, inherited: PUBLIC, stored: PUBLIC, stray: false, fetchedFrom: [] },
      );
      await ledger.learn(lessonsFrom(reading, returns, {}, origin));
      ledger.see(reading.label, origin);
    });
  }

  /** The label of whatever the model writes next. */
  label(): Promise<Label> {
    return this.transact(async ({ state }) => contextOf(state));
  }

  // What follows is for doors, which split a call into its steps.

  /** Starts the record. A context that was not seen whole may hold anything, so it starts untrusted and private. */
  open(wholeContext: boolean, always: boolean): Promise<void> {
    return this.transact(async (ledger) => {
      if (ledger.isNew) ledger.apply({ type: "request-ended" });
      if (wholeContext || !(ledger.isNew || always)) return;
      const origin = { name: "context that the guard cannot see", step: ledger.state.steps };
      ledger.see(
        { ...untrusted(origin), readers: [], releasable: [], privateSince: origin, heldSince: origin },
        origin,
      );
    });
  }

  check(attempt: Attempt, asking: Asking): Promise<Ruling> {
    return this.transact((ledger) => rule(ledger, this.#rulebook, attempt, asking));
  }

  /** Decides a call, asking a person if it needs one and there is one. Throws a `Refusal` unless it may be made. */
  async admit(attempt: Attempt, { signal, onAsk = this.#onAsk }: CallOptions = {}): Promise<Permit> {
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
    if (ruling.verdict === "allow") return ruling.permit;
    throw ruling.verdict === "deny" ? ruling.refusal : new SluicegateError("approval", "the question went unanswered");
  }

  /** Records that the model is about to see an outcome. If this throws, the outcome must not reach it. */
  observe(permit: Permit, outcome: Outcome): Promise<void> {
    return this.transact(async (ledger) => ledger.see((await absorb(ledger, permit, outcome)).label, permit.origin));
  }

  /** Makes a permitted call, and observes what it returns or throws. */
  async perform<Result>(permit: Permit, run: () => Result): Promise<Awaited<Result>> {
    let result: Awaited<Result>;
    try {
      result = await run();
    } catch (error) {
      await this.observe(permit, { texts: [messageOf(error)], irregular: true });
      throw error;
    }
    await this.observe(permit, outcomeOf(result));
    return result;
  }

  /** One at a time within a process, so that parallel calls do not keep making each other start again. */
  transact<T>(work: (ledger: Ledger) => Promise<T>): Promise<T> {
    const { store, vault } = this.#home;
    const result = this.#queue.then(() =>
      transact(store, async (transaction) => work(await Ledger.open(transaction, vault, this.#address))),
    );
    this.#queue = result.catch(() => undefined);
    return result;
  }
}
