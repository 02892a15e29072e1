import type { Conversation } from "../../guard/conversation.ts";
import type { Permit } from "../../guard/door.ts";
import { textsOf } from "./translate.ts";
import { CANCELLED } from "./upstream.ts";
import { type Id, isRequest, type Notification, objectAt, ownId, type Request } from "./wire.ts";

const MAX_UNANSWERED = 1000;
const PROGRESS_KEYS = ["progressToken", "progress", "total"];

/** Messages from a server that hold no text for a model. */
const WORDLESS =
  /^(?:ping|roots\/list|notifications\/(?:\w+\/list_changed|cancelled|subscriptions\/acknowledged|elicitation\/complete))$/;

export interface UnderWay {
  readonly request: Request;
  permit?: Permit | undefined;
}

/** What a server says that is no answer: progress, logs, and requests of its own. */
export class ServerMessages {
  readonly #conversation: Conversation;
  readonly #concealing: boolean;
  /** The server's unanswered requests, under ids of our own, so that it cannot pass one off as another. */
  readonly #unanswered = new Map<Id, Request>();

  constructor(conversation: Conversation, concealing: boolean) {
    this.#conversation = conversation;
    this.#concealing = concealing;
  }

  /** The request that the client is answering, once. */
  take(id: Id): Request | undefined {
    const request = this.#unanswered.get(id);
    this.#unanswered.delete(id);
    return request;
  }

  forget(): void {
    this.#unanswered.clear();
  }

  /** Records what a message would show the model, and returns what the client may have of it. */
  async label(message: Request | Notification, calls: Iterable<UnderWay>): Promise<Request | Notification | undefined> {
    const { method, params } = message;
    const isProgress = method === "notifications/progress";
    // At the handles and plan levels the model is kept from the server's text, and this text would undo that.
    if (this.#concealing && method === "notifications/message") return undefined;
    if (this.#concealing && isProgress)
      return {
        method,
        params: Object.fromEntries(Object.entries(params ?? {}).filter(([key]) => PROGRESS_KEYS.includes(key))),
      };
    if (!WORDLESS.test(method) && !(isProgress && params?.message === undefined)) {
      // It may speak for any call under way, and so may hold whatever that call can return.
      const speaksFor = ({ request }: UnderWay): boolean =>
        !isProgress || objectAt(request.params, "_meta")?.progressToken === params?.progressToken;
      const permits = [...calls].filter(speaksFor).flatMap(({ permit }) => permit ?? []);
      const texts = textsOf(params);
      for (const permit of permits) await this.#conversation.door.observe(permit, { texts, irregular: true });
      if (permits.length === 0) await this.#conversation.sawUntrusted("a message from the server", texts);
    }
    if (isRequest(message)) {
      const id = ownId();
      this.#unanswered.set(id, message);
      if (this.#unanswered.size > MAX_UNANSWERED) this.take(this.#unanswered.keys().next().value ?? id);
      return { ...message, id };
    }
    if (method !== CANCELLED) return message;
    const [requestId] = [...this.#unanswered].find(([, { id }]) => id === params?.requestId) ?? [];
    return requestId === undefined ? message : { method, params: { ...params, requestId } };
  }
}
