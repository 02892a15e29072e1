import { isObject, type Json } from "../../kernel/json.ts";
import { SUBSCRIPTION_KEY } from "./protocol.ts";
import { CANCELLED, type Connect, type Upstream, type UpstreamOptions } from "./upstream.ts";
import { type Id, type Message, type Notification, objectAt, type Request, type Response, withMeta } from "./wire.ts";

const MAX_TASK_TOKENS = 1000;

/**
 * A client may write anything in a request's id and progress token, so the server gets a counter in their place. No
 * number is used twice, so a late answer to a cancelled request cannot pass for the answer to another.
 */
export class OwnIds implements Upstream {
  readonly #server: Upstream;
  readonly #sent = new Map<Json | undefined, Request>();
  /** A task reports progress after its request has been answered. */
  readonly #taskTokens = new Map<Json | undefined, Json>();
  #lastId = 0;

  constructor(connect: Connect, options: UpstreamOptions) {
    this.#server = connect({
      ...options,
      onMessage: (message, about): void => {
        const restored = this.#restore(message);
        if (restored) options.onMessage(restored, this.#sent.get(about)?.id);
      },
    });
  }

  async request(request: Request, signal?: AbortSignal): Promise<Response | undefined> {
    if (signal?.aborted) return undefined;
    const id = ++this.#lastId;
    const params = request.params && withMeta(request.params, "progressToken", id);
    this.#sent.set(id, request);
    try {
      const response = await this.#server.request({ ...request, id, ...(params && { params }) }, signal);
      if (response === undefined) return void this.send({ method: CANCELLED, params: { requestId: id } });
      const { result } = response;
      if (!isObject(result)) return { ...response, id: request.id };
      if ("task" in result || result.resultType === "task") this.#keepToken(id);
      return { id: request.id, result: withMeta(result, SUBSCRIPTION_KEY, request.id) };
    } finally {
      this.#sent.delete(id);
    }
  }

  start(): Promise<void> {
    return this.#server.start();
  }

  send(message: Message): void {
    this.#server.send(message);
  }

  close(): Promise<void> {
    return this.#server.close();
  }

  kill(): void {
    this.#server.kill();
  }

  #tokenOf(id: Json | undefined): Json | undefined {
    return objectAt(this.#sent.get(id)?.params, "_meta")?.progressToken ?? this.#taskTokens.get(id);
  }

  #keepToken(id: Id): void {
    const token = this.#tokenOf(id);
    if (token !== undefined) this.#taskTokens.set(id, token);
    if (this.#taskTokens.size > MAX_TASK_TOKENS) this.#taskTokens.delete(this.#taskTokens.keys().next().value);
  }

  /** The message in the client's own terms, or undefined if it is about a request that has ended. */
  #restore(message: Request | Notification): Request | Notification | undefined {
    const { method, params } = message;
    if (params === undefined) return message;
    if (method === "notifications/progress") {
      const progressToken = this.#tokenOf(params.progressToken);
      return progressToken === undefined ? undefined : { ...message, params: { ...params, progressToken } };
    }
    // This is how a server ends a subscription. Any other cancellation is of a request of its own.
    const cancelled = method === CANCELLED ? this.#sent.get(params.requestId) : undefined;
    const ended = cancelled?.method === "subscriptions/listen" ? { ...params, requestId: cancelled.id } : params;
    const named = objectAt(params, "_meta")?.[SUBSCRIPTION_KEY];
    if (named === undefined) return { ...message, params: ended };
    const subscription = this.#sent.get(named);
    return subscription && { ...message, params: withMeta(ended, SUBSCRIPTION_KEY, subscription.id) };
  }
}
