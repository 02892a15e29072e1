import { once } from "node:events";
import type { Readable, Writable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import type { Conversation } from "../../guard/conversation.ts";
import { messageOf } from "../../guard/errors.ts";
import type { Attempt, Permit } from "../../guard/gate.ts";
import type { Model } from "../../guard/model.ts";
import { Refusal } from "../../guard/refusal.ts";
import { type Handover, handoverOf, take } from "../../guard/shelf.ts";
import { isList, isObject, type Json } from "../../kernel/json.ts";
import { ClientLink } from "./client-link.ts";
import { Definitions, LISTINGS, OPENINGS } from "./definitions.ts";
import { askerFrom } from "./elicitation.ts";
import { Levels } from "./levels.ts";
import { readLines } from "./lines.ts";
import { completed, isModern } from "./protocol.ts";
import { Rounds, type Step } from "./rounds.ts";
import {
  attemptFor,
  hasLookAlikeKey,
  isBlank,
  outcomeOf,
  SAMPLING,
  samplingAttempt,
  textsOf,
  toolResult,
} from "./translate.ts";
import { Upstream } from "./upstream.ts";
import * as wire from "./wire.ts";
import { failure, type Id, isId, listAt, type Notification, objectAt, type Request, type Response } from "./wire.ts";

export interface GatewayOptions {
  readonly conversation: Conversation;
  /** The folder that holds the lock. */
  readonly project: string;
  /** Opens the conversation that a hook names for a call. */
  readonly join: (id: string) => Promise<Conversation>;
  /** Told whenever a call has been decided. */
  readonly onDecided: () => void;
  readonly command: readonly string[];
  readonly maxMessageBytes: number;
  readonly handles?: boolean | undefined;
  readonly plans?: boolean | undefined;
  readonly quarantined?: Model | undefined;
  readonly input: Readable;
  readonly output: Writable;
  readonly warn: (text: string) => void;
}

interface InFlight {
  readonly request: Request;
  readonly cancel: AbortController;
  permit?: Permit;
  /** The conversation of the hook that saw this call first. */
  joined?: Conversation;
}

/** Run when its turn comes, so that an answer is labelled after all that the server said before it. */
type Reply = () => Promise<Response> | Response | undefined;

const SHUTDOWN_WAIT_MS = 5000;
const PROGRESS_KEYS = ["progressToken", "progress", "total"];

/** Messages from a server that hold no text for a model. */
const WORDLESS =
  /^(?:ping|roots\/list|notifications\/(?:\w+\/list_changed|cancelled|subscriptions\/acknowledged|elicitation\/complete))$/;
/** Requests whose errors are for the client's own code. */
const PLUMBING = [...OPENINGS, "ping", "logging/setLevel"];

const refusalTo = (request: Request, text: string): Response =>
  request.method === "tools/call"
    ? { id: request.id, result: completed(request, toolResult(text, true)) }
    : failure(request.id, wire.REFUSED, text);

const whyNotMade = (error: unknown): string =>
  error instanceof Refusal
    ? error.message
    : `Sluicegate could not check this call, so it did NOT happen: ${messageOf(error)}`;

/** Stands between one client and one server over stdio. It routes and translates; the conversation decides. */
export class Gateway {
  readonly #options: GatewayOptions;
  readonly #client: ClientLink;
  readonly #upstream: Upstream;
  readonly #definitions: Definitions;
  readonly #rounds: Rounds;
  readonly #levels: Levels | undefined;
  readonly #inFlight = new Map<Id, InFlight>();
  /** The server's unanswered requests, under ids of our own, so that it cannot pass one off as another. */
  readonly #serverRequests = new Map<Id, Request>();
  readonly #listedResources = new Set<Json>();
  /** Work that has yet to reach the server. */
  readonly #underWay = new Set<Promise<unknown>>();

  constructor(options: GatewayOptions) {
    this.#options = options;
    this.#client = new ClientLink(options.output, options.warn);
    this.#rounds = new Rounds();
    this.#upstream = new Upstream({
      ...options,
      onMessage: (message): void => void this.#client.deliver(() => this.#fromServer(message)),
      onExit: (): void => {
        this.#definitions.forget();
        this.#rounds.forget();
        this.#serverRequests.clear();
      },
    });
    this.#definitions = new Definitions({ ...options, upstream: this.#upstream });
    const onCall = ({ id }: Request, permit: Permit): void =>
      void Object.assign(this.#inFlight.get(id) ?? {}, { permit });
    const parts = { ...options, upstream: this.#upstream, definitions: this.#definitions, onCall };
    this.#levels = options.handles || options.plans ? new Levels(parts, this.#client) : undefined;
  }

  get pinned(): boolean {
    return this.#definitions.pinned;
  }

  /** Serves until the client closes its end. */
  async run(): Promise<void> {
    const { input, maxMessageBytes } = this.#options;
    await this.#definitions.start();
    await this.#upstream.start();
    readLines(input, maxMessageBytes, {
      onValue: (value): void => this.#fromClient(value),
      onUnreadable: ({ why, overLimit, id, hasMethod }): void => {
        const refusal = failure(
          id,
          overLimit ? wire.INVALID_REQUEST : wire.PARSE_ERROR,
          `The message ${why}. It was not passed on.`,
        );
        if (hasMethod) this.#client.send(refusal);
        else this.#answerFromClient(refusal);
      },
    });
    await once(input, "end").catch(() => undefined);
    this.#client.disconnect();
    await Promise.race([Promise.allSettled(this.#underWay), sleep(SHUTDOWN_WAIT_MS, undefined, { ref: false })]);
    await this.#upstream.close();
    await new Promise(setImmediate);
    await this.#client.deliver(() => undefined);
  }

  stop(): void {
    this.#upstream.kill();
  }

  #fromClient(value: Json): void {
    const message = wire.toMessage(value);
    if (message === undefined) {
      const why = isList(value)
        ? "Batches are not supported: send each message by itself."
        : "This is not a JSON-RPC message.";
      const ids = (isList(value) ? value : [value]).flatMap((each) =>
        isObject(each) && "method" in each && isId(each.id) ? [each.id] : [],
      );
      for (const id of ids.length > 0 ? ids : [null])
        this.#client.send(failure(id, wire.INVALID_REQUEST, `${why} It was not passed on.`));
    } else if (wire.isResponse(message)) this.#answerFromClient(message);
    else if (wire.isRequest(message)) void this.#serve(message);
    else this.#notifyServer(message);
  }

  #notifyServer(notification: Notification): void {
    const { method, params } = notification;
    if (!method.startsWith("notifications/")) {
      this.#options.warn("dropped a request that was sent as a notification");
      return;
    }
    if (method === "notifications/cancelled" && isId(params?.requestId))
      this.#inFlight.get(params.requestId)?.cancel.abort();
    this.#upstream.send(notification);
  }

  #answerFromClient(answer: Response): void {
    if (answer.id === null || this.#client.settle(answer)) return;
    const request = this.#serverRequests.get(answer.id);
    if (request === undefined) return;
    this.#serverRequests.delete(answer.id);
    const { id, method } = request;
    const response = { ...answer, id };
    const { result } = response;
    if (method !== SAMPLING || result === undefined) {
      this.#upstream.send(response);
      return;
    }
    this.#track(
      this.#options.conversation.admit(samplingAttempt(result), { onAsk: askerFrom(this.#client.elicitor()) }),
    ).then(
      () => this.#upstream.send(response),
      (error) => this.#upstream.send(failure(id, wire.REFUSED, whyNotMade(error))),
    );
  }

  #track<T>(work: Promise<T>): Promise<T> {
    this.#underWay.add(work);
    return work.finally(() => this.#underWay.delete(work));
  }

  async #serve(request: Request): Promise<void> {
    const { id, method, params } = request;
    if (this.#inFlight.has(id) || hasLookAlikeKey(request)) {
      const why = this.#inFlight.has(id)
        ? "This id is already in use."
        : "A parameter differs from a known one only in its spelling.";
      this.#client.send(failure(id, wire.INVALID_REQUEST, `${why} The request was not passed on.`));
      return;
    }
    const flight: InFlight = { request, cancel: new AbortController() };
    const { signal } = flight.cancel;
    this.#inFlight.set(id, flight);
    if (method === "initialize") this.#client.capabilities = params?.capabilities;
    const reply = await this.#answer(flight).catch(
      (error): Reply =>
        (): Response =>
          refusalTo(request, whyNotMade(error)),
    );
    await this.#client.deliver(async () => {
      try {
        return signal.aborted ? undefined : await reply();
      } catch (error) {
        return refusalTo(request, `The request was made, but Sluicegate withheld its answer: ${messageOf(error)}`);
      } finally {
        this.#inFlight.delete(id);
      }
    });
  }

  async #answer(flight: InFlight): Promise<Reply> {
    const { id, method } = flight.request;
    const { signal } = flight.cancel;
    const own = this.#levels?.serve(flight.request, signal);
    if (own) {
      const result = await this.#track(own);
      return (): Response => ({ id, result });
    }
    const given = attemptFor(flight.request, this.#listedResources);
    const [request, attempt] =
      given && this.#levels ? await this.#track(this.#levels.expand(flight.request, given)) : [flight.request, given];
    const step = attempt && (await this.#track(this.#admit(flight, request, attempt).finally(this.#options.onDecided)));
    if (step && "inputRequired" in step) return (): Response => ({ id, result: step.inputRequired });
    flight.permit = step?.permit;
    const response = await this.#upstream.request(step?.forward ?? request, signal);
    if (this.#levels && method === "tools/list" && isObject(response?.result)) {
      const result = await this.#levels.extendListing(request, this.#definitions.screen(method, response.result));
      return (): Response => ({ id, result });
    }
    return (): ReturnType<Reply> => response && this.#label(flight, attempt, response);
  }

  async #admit(flight: InFlight, request: Request, given: Attempt): Promise<Step> {
    const { signal } = flight.cancel;
    const withheld = !given.barred && (await this.#definitions.withholds(request));
    const attempt: Attempt = withheld ? { ...given, barred: "changed-definition" } : given;
    signal.throwIfAborted();
    const isPlainCall = request.method === "tools/call" && !attempt.barred && !attempt.tracked?.size;
    const handover = isPlainCall
      ? await this.#options.conversation.transact((ledger) =>
          take<Handover>(ledger, handoverOf(this.#options, attempt)),
        )
      : undefined;
    if (handover) flight.joined = await this.#options.join(handover.conversation);
    const conversation = flight.joined ?? this.#options.conversation;
    if (isModern(request) && !handover?.permit) return this.#rounds.advance(request, attempt, conversation);
    // A completion comes with every key press, so no one is asked about it.
    const onAsk = request.method === "completion/complete" ? undefined : askerFrom(this.#client.elicitor(signal));
    const { inputResponses: _responses, requestState: _state, ...params } = request.params ?? {};
    return {
      permit: handover?.permit ?? (await conversation.admit(attempt, { signal, onAsk })),
      forward: { ...request, params },
    };
  }

  /** Records what an answer would show the model, and returns what the client may have of it. */
  async #label(
    { request, permit, joined }: InFlight,
    attempt: Attempt | undefined,
    response: Response,
  ): Promise<Response> {
    const { conversation } = this.#options;
    const { method } = request;
    const { result, error } = response;
    if (permit && attempt) {
      const concealed = await this.#levels?.conceal(request, permit, response);
      if (concealed) return concealed;
      if (method === "tools/call" || !isBlank(result)) await conversation.observe(permit, outcomeOf(method, response));
      await joined?.observe(permit, outcomeOf(method, response));
      const wantsInput = isObject(result) && result.resultType === "input_required";
      return wantsInput ? { ...response, result: this.#rounds.handBack(attempt, permit, result) } : response;
    }
    if (isObject(result) && (LISTINGS.has(method) || OPENINGS.includes(method))) {
      return { ...response, result: this.#definitions.screen(method, result) };
    }
    if (method === "resources/list") {
      for (const resource of listAt(result, "resources"))
        if (isObject(resource) && resource.uri) this.#listedResources.add(resource.uri);
    }
    const saysNothing = PLUMBING.includes(method) || isBlank(result) || textsOf(error).join() === "Method not found";
    if (!saysNothing) await conversation.sawUntrusted(method, textsOf(result ?? error));
    return response;
  }

  async #fromServer(message: Request | Notification): Promise<Request | Notification | undefined> {
    const { conversation } = this.#options;
    const { method, params } = message;
    if (/^notifications\/(?:tools|prompts)\/list_changed$/.test(method)) this.#definitions.forget();
    const isProgress = method === "notifications/progress";
    // At these levels the model is kept from the server's text, and this text would undo that.
    if (this.#levels && method === "notifications/message") return undefined;
    if (this.#levels && isProgress)
      return {
        method,
        params: Object.fromEntries(Object.entries(params ?? {}).filter(([key]) => PROGRESS_KEYS.includes(key))),
      };
    if (!WORDLESS.test(method) && !(isProgress && params?.message === undefined)) {
      // It may speak for any call under way, and so may hold whatever that call can return.
      const speaksFor = ({ request }: InFlight): boolean =>
        !isProgress || objectAt(request.params, "_meta")?.progressToken === params?.progressToken;
      const permits = [...this.#inFlight.values()].filter(speaksFor).flatMap(({ permit }) => permit ?? []);
      const texts = textsOf(params);
      for (const permit of permits) await conversation.observe(permit, { texts, irregular: true });
      if (permits.length === 0) await conversation.sawUntrusted("a message from the server", texts);
    }
    if (wire.isRequest(message)) {
      const id = wire.ownId();
      this.#serverRequests.set(id, message);
      return { ...message, id };
    }
    if (method !== "notifications/cancelled") return message;
    const [requestId] = [...this.#serverRequests].find(([, { id }]) => id === params?.requestId) ?? [];
    return requestId === undefined ? message : { method, params: { ...params, requestId } };
  }
}
