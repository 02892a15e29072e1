import { setTimeout as sleep } from "node:timers/promises";
import { messageOf } from "../../base/errors.ts";
import { stableJson } from "../../base/values.ts";
import type { OnAsk } from "../../guard/approvals/questions.ts";
import { Refusal } from "../../guard/approvals/refusal.ts";
import type { Conversation } from "../../guard/conversation.ts";
import type { Attempt, Permit } from "../../guard/door.ts";
import { identityOf, toolFolderOf } from "../../guard/policy/identity.ts";
import { isObject, type Json } from "../../kernel/json.ts";
import { joinAll } from "../../kernel/label.ts";
import { isPaged, rebuiltNotification, rebuiltRequest, withVendorMeta } from "./allowlist.ts";
import { ClientLink } from "./client-link.ts";
import { Cursors } from "./cursors.ts";
import { Definitions, LISTINGS, OPENINGS } from "./definitions.ts";
import { askerFrom } from "./elicitation.ts";
import type { GatewayOptions } from "./gateway-options.ts";
import { asHookSawIt, takeHandover } from "./handover.ts";
import { Levels } from "./levels.ts";
import { OwnIds } from "./own-ids.ts";
import { isModern } from "./protocol.ts";
import { rebuiltError, rebuiltReply } from "./replies.ts";
import { Rounds, type Step } from "./rounds.ts";
import { ServerMessages, type UnderWay } from "./server-messages.ts";
import { Tasks, tasksNamedBy } from "./tasks.ts";
import {
  attemptFor,
  hasLookAlikeKey,
  isBlank,
  outcomeOf,
  RESOURCE_LIST,
  refusalTo,
  replyAttempt,
  TASK_UPDATE,
  textsOf,
  whyNotMade,
} from "./translate.ts";
import { CANCELLED, type Upstream } from "./upstream.ts";
import * as wire from "./wire.ts";
import {
  failure,
  type Id,
  isId,
  listAt,
  type Message,
  type Notification,
  type Request,
  type Response,
} from "./wire.ts";

interface InFlight extends UnderWay {
  /** As the client sent it. `request` is what the allowlist leaves of it. */
  readonly original: Request;
  readonly cancel: AbortController;
  /** The conversation of the hook that saw this call first. */
  joined?: Conversation;
  /** The permits of the calls whose tasks it is about. */
  tasks?: readonly Permit[];
}

/** Run when its turn comes, so that an answer is labelled after all that the server said before it. */
type Reply = () => Promise<Response> | Response | undefined;

const SHUTDOWN_WAIT_MS = 5000;
const MAX_LISTED_RESOURCES = 10_000;

const CHATTER = ["notifications/message", "notifications/progress"];

/** Requests whose errors are for the client's own code. */
const PLUMBING = [...OPENINGS, "ping", "logging/setLevel"];

/** Stands between one client and one server, over any transport. It routes and translates; the conversation decides. */
export class Gateway {
  readonly #options: GatewayOptions;
  readonly #toolFolder: string | null;
  readonly #serverName: string | undefined;
  readonly #client: ClientLink;
  readonly #upstream: Upstream;
  readonly #definitions: Definitions;
  readonly #rounds: Rounds;
  readonly #tasks: Tasks;
  readonly #levels: Levels | undefined;
  readonly #inFlight = new Map<Id, InFlight>();
  readonly #cursors: Cursors;
  readonly #serverMessages: ServerMessages;
  readonly #listedResources = new Set<Json>();
  /** Work that has yet to reach the server. */
  readonly #underWay = new Set<Promise<unknown>>();

  constructor(options: GatewayOptions) {
    this.#options = options;
    const { conversation, warn } = options;
    this.#toolFolder = toolFolderOf(options.server, options.folder ?? process.cwd());
    // Under `serve` a prefix tells servers apart, and replicas may start one server in different ways.
    this.#serverName = options.routeId === undefined ? stableJson(options.server) : undefined;
    const qualify = (attempt: Attempt): Attempt => this.#qualify(attempt);
    this.#client = new ClientLink(options.write, warn, ({ id }) =>
      this.#answerFromClient(failure(id, wire.INTERNAL_ERROR, "The client has no stream open to be asked on.")),
    );
    this.#client.capabilities = options.handshake?.params?.capabilities;
    this.#rounds = new Rounds({ ...options, qualify });
    const routeId = options.routeId ?? identityOf(options.server).key;
    this.#tasks = new Tasks(conversation, routeId);
    this.#cursors = new Cursors(conversation.door, routeId);
    this.#serverMessages = new ServerMessages(conversation, Boolean(options.handles || options.plans));
    this.#upstream = new OwnIds(options.connect, {
      ...options,
      handshake: options.handshake && rebuiltRequest(options.handshake),
      onMessage: (message, about): void => {
        const prepare = (): Promise<Message | undefined> => this.#fromServer(message);
        if (CHATTER.includes(message.method) && !wire.isRequest(message)) this.#client.offer(prepare, about);
        else void this.#client.deliver(prepare, about);
      },
      onExit: (): void => {
        for (const part of [this.#definitions, this.#rounds, this.#serverMessages]) part.forget();
      },
    });
    const onWithheld = (name: string): void => {
      const alert = conversation.door.alert({ kind: "changed-definition", tool: (options.prefix ?? "") + name });
      this.#track(alert).catch((error) => warn(`could not record an alert: ${messageOf(error)}`));
    };
    this.#definitions = new Definitions({ ...options, upstream: this.#upstream, onWithheld });
    const onCall = ({ id }: Request, permit: Permit): void =>
      void Object.assign(this.#inFlight.get(id) ?? {}, { permit });
    const parts = { ...options, upstream: this.#upstream, definitions: this.#definitions, onCall, qualify };
    this.#levels = options.handles || options.plans ? new Levels(parts, this.#client) : undefined;
  }

  get pinned(): boolean {
    return this.#definitions.pinned;
  }

  /** Must have finished before anything is received. */
  start(): Promise<void> {
    return this.#definitions.start();
  }

  /** Without this, the first request starts the server. */
  startServer(): Promise<void> {
    return this.#upstream.start();
  }

  receive(message: Message): void {
    if (wire.isResponse(message)) this.#answerFromClient(message);
    else if (wire.isRequest(message)) void this.#serve(message);
    else this.#notifyServer(message);
  }

  /** Sends the client a message of the transport's own, in its turn. */
  tell(message: Message): void {
    this.#client.send(message);
  }

  async close(): Promise<void> {
    this.#client.disconnect();
    await Promise.race([Promise.allSettled(this.#underWay), sleep(SHUTDOWN_WAIT_MS, undefined, { ref: false })]);
    await this.#upstream.close();
    await new Promise(setImmediate);
    await this.#client.deliver(() => undefined);
  }

  stop(): void {
    this.#upstream.kill();
  }

  #qualify(attempt: Attempt): Attempt {
    const tool = (this.#options.prefix ?? "") + attempt.tool;
    return { ...attempt, tool, toolFolder: this.#toolFolder, server: this.#serverName };
  }

  #asker(signal?: AbortSignal, about?: Id): OnAsk | undefined {
    return this.#options.asksClient ? askerFrom(this.#client.elicitor(signal, about)) : undefined;
  }

  #notifyServer(notification: Notification): void {
    const { method, params } = notification;
    if (!method.startsWith("notifications/")) {
      this.#options.warn("dropped a request that was sent as a notification");
      return;
    }
    if (method === CANCELLED && isId(params?.requestId)) this.#inFlight.get(params.requestId)?.cancel.abort();
    const rebuilt = rebuiltNotification(notification);
    if (rebuilt) this.#upstream.send(rebuilt);
  }

  #answerFromClient(answer: Response): void {
    if (answer.id === null || this.#client.settle(answer)) return;
    const request = this.#serverMessages.take(answer.id);
    if (request === undefined) return;
    const { id } = request;
    if (answer.result === undefined) this.#upstream.send(rebuiltError(id, answer.error));
    else
      this.#track(this.#checkReply(request, answer.result)).then(
        (result) => this.#upstream.send({ id, result }),
        (error) => {
          // The reason tells of what the model has read, so it is not for the server.
          this.#options.warn(this.#whyNotMade(error));
          this.#upstream.send(failure(id, wire.REFUSED, "Sluicegate stopped the client's reply: it did NOT happen."));
        },
      );
  }

  async #checkReply({ method, params = {} }: Request, given: Json): Promise<Json> {
    const { conversation, asksClient } = this.#options;
    // A hook's conversation may hold a secret that the gateway's does not.
    const also = joinAll([...this.#inFlight.values()].flatMap(({ permit }) => permit?.inherited ?? []));
    const holdsSecret = (also.secret ?? (await conversation.label()).secret) !== null;
    const { result, decideAs } = rebuiltReply({ method, params }, given, { isPerson: asksClient, holdsSecret });
    if (decideAs)
      await conversation.door.admit(this.#qualify({ ...replyAttempt(decideAs, result), also }), {
        onAsk: this.#asker(),
      });
    return result;
  }

  #whyNotMade(error: unknown): string {
    const isOfSecret = error instanceof Refusal && error.objections.some(({ cause }) => cause === "secret");
    const afresh = `\nIf the secret was read in an earlier chat, the user can start afresh by running: ${this.#options.resetCommand}`;
    return whyNotMade(error) + (isOfSecret ? afresh : "");
  }

  #track<T>(work: Promise<T>): Promise<T> {
    this.#underWay.add(work);
    return work.finally(() => this.#underWay.delete(work));
  }

  async #serve(request: Request): Promise<void> {
    const { id, method, params } = request;
    const isTaken = this.#inFlight.has(id);
    if (isTaken || hasLookAlikeKey(request)) {
      const why = isTaken ? "This id is already in use." : "A parameter differs from a known one only in its spelling.";
      this.#client.send(failure(id, wire.INVALID_REQUEST, `${why} The request was not passed on.`));
      return;
    }
    const flight: InFlight = { request: rebuiltRequest(request), original: request, cancel: new AbortController() };
    const { signal } = flight.cancel;
    this.#inFlight.set(id, flight);
    if (method === "initialize") this.#client.capabilities = params?.capabilities;
    const reply = await this.#answer(flight).catch(
      (error): Reply =>
        (): Response =>
          refusalTo(request, this.#whyNotMade(error)),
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
    const { id, method, params } = flight.request;
    const { signal } = flight.cancel;
    const cursor = isPaged(method) ? params?.cursor : undefined;
    if (cursor !== undefined && !(await this.#track(this.#cursors.has(method, cursor))))
      return (): Response =>
        failure(id, wire.INVALID_PARAMS, "The server gave no such cursor. List again from the start.");
    const own = this.#levels?.serve(flight.request, signal);
    if (own) {
      const result = await this.#track(own);
      return (): Response => ({ id, result });
    }
    const taskIds = tasksNamedBy(flight.request);
    if (taskIds) {
      const permits = await this.#track(this.#tasks.permitsFor(taskIds));
      if (!permits.every((permit) => permit !== undefined))
        return (): Response =>
          failure(id, wire.INVALID_PARAMS, "There is no such task. The request was not passed on.");
      flight.tasks = permits;
    }
    const named = attemptFor(flight.request, this.#listedResources, this.#options.underToken);
    const given = named && this.#qualify(named);
    const [request, attempt] =
      given && this.#levels ? await this.#track(this.#levels.expand(flight.request, given)) : [flight.request, given];
    const step = attempt && (await this.#track(this.#admit(flight, request, attempt).finally(this.#options.onDecided)));
    if (step && "inputRequired" in step) return (): Response => ({ id, result: step.inputRequired });
    flight.permit = step?.permit;
    const forward = step ? withVendorMeta(step.forward, flight.original, step.permit) : request;
    const answer = await this.#upstream.request(forward, signal);
    const response = isObject(answer?.result) ? { id, result: this.#definitions.screenMeta(answer.result) } : answer;
    if (isPaged(method)) await this.#track(this.#cursors.note(method, response?.result));
    if (this.#levels && method === "tools/list" && isObject(response?.result)) {
      const result = await this.#levels.extendListing(request, this.#definitions.screen(method, response.result));
      return (): Response => ({ id, result });
    }
    return (): ReturnType<Reply> => response && this.#label(flight, attempt, response);
  }

  async #admit(flight: InFlight, request: Request, given: Attempt): Promise<Step> {
    const { signal } = flight.cancel;
    // Throws, with the reason, while the policy does not load.
    this.#options.policyVersion();
    // Nothing is spent on a call that could not be sent.
    await this.#upstream.start();
    const withheld = !given.defect && (await this.#definitions.withholds(request));
    const attempt: Attempt = withheld ? { ...given, defect: "changed-definition" } : given;
    signal.throwIfAborted();
    const { join, server } = this.#options;
    const isPlainCall = request.method === "tools/call" && !attempt.defect && !attempt.tracked?.size;
    const handover =
      join && isPlainCall ? await takeHandover(this.#options.conversation.door, server, attempt) : undefined;
    if (handover) flight.joined = await join?.(handover.conversation);
    const conversation = flight.joined ?? this.#options.conversation;
    // Its answers are among the arguments that are checked, so they go with it.
    if (request.method === TASK_UPDATE)
      return { permit: await conversation.door.admit(attempt, { signal }), forward: request };
    if (isModern(request) && !handover?.permit) return this.#rounds.advance(request, attempt, conversation);
    // A completion comes with every key press, so no one is asked about it.
    const onAsk = request.method === "completion/complete" ? undefined : this.#asker(signal, request.id);
    const { inputResponses: _responses, requestState: _state, ...params } = request.params ?? {};
    const asked = handover ? asHookSawIt(attempt) : attempt;
    return {
      permit: handover?.permit ?? (await conversation.door.admit(asked, { signal, onAsk })),
      forward: { ...request, params },
    };
  }

  /** Records what an answer would show the model, and returns what the client may have of it. */
  async #label(
    { request, permit, joined, tasks = [] }: InFlight,
    attempt: Attempt | undefined,
    response: Response,
  ): Promise<Response> {
    const { conversation } = this.#options;
    const { method } = request;
    const { result, error } = response;
    for (const each of tasks)
      await conversation.door.observe(each, { texts: textsOf(result ?? error), irregular: true });
    if (method === RESOURCE_LIST) {
      for (const resource of listAt(result, "resources"))
        if (isObject(resource) && resource.uri && this.#listedResources.size < MAX_LISTED_RESOURCES)
          this.#listedResources.add(resource.uri);
    }
    if (permit && attempt) {
      if (isObject(result) && ("task" in result || result.resultType === "task"))
        await this.#tasks.note(permit, result);
      const concealed = await this.#levels?.conceal(request, permit, response);
      if (concealed) return concealed;
      if (method === "tools/call" || !isBlank(result))
        await conversation.door.observePromptly(permit, outcomeOf(method, response));
      await joined?.door.observe(permit, outcomeOf(method, response));
      const wantsInput = isObject(result) && result.resultType === "input_required";
      return wantsInput ? { ...response, result: await this.#rounds.handBack(attempt, permit, result) } : response;
    }
    if (isObject(result) && (LISTINGS.has(method) || OPENINGS.includes(method))) {
      return { ...response, result: this.#definitions.screen(method, result) };
    }
    if (isObject(result) && method === "tasks/list") {
      const own = await this.#tasks.screen(result);
      if (!isBlank(own)) await conversation.sawUntrusted(method, textsOf(own));
      return { ...response, result: own };
    }
    const saysNothing = PLUMBING.includes(method) || isBlank(result) || textsOf(error).join() === "Method not found";
    if (!saysNothing) await conversation.sawUntrusted(method, textsOf(result ?? error));
    return response;
  }

  #fromServer(message: Request | Notification): Promise<Request | Notification | undefined> {
    if (/^notifications\/(?:tools|prompts)\/list_changed$/.test(message.method)) this.#definitions.forget();
    return this.#serverMessages.label(message, this.#inFlight.values());
  }
}
