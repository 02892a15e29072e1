import { messageOf } from "../../base/errors.ts";
import type { Json } from "../../kernel/json.ts";
import { canShowForms, type Elicit } from "./elicitation.ts";
import { type Id, isRequest, type Message, ownId, type Request, type Response } from "./wire.ts";

/** Sends a message, and says whether there was a way to. `about` is the client's request that it belongs with. */
export type Write = (message: Message, about?: Id) => boolean;

const MAX_BACKLOG = 1000;

/** The way to the client: messages in order, and questions of our own. */
export class ClientLink {
  /** What the client declared in `initialize`, in the revisions that have it. */
  capabilities: Json | undefined;
  readonly #write: Write;
  readonly #warn: (text: string) => void;
  readonly #onUnsent: (request: Request) => void;
  readonly #questions = new Map<Id, (reply: Json | undefined) => void>();
  #queue: Promise<void> = Promise.resolve();
  #gone = false;
  #backlog = 0;
  #hasDropped = false;

  constructor(write: Write, warn: (text: string) => void, onUnsent: (request: Request) => void) {
    this.#onUnsent = onUnsent;
    this.#write = write;
    this.#warn = warn;
  }

  /** Sends what `prepare` gives, after all that was queued before it. If it throws, nothing is sent. */
  deliver(prepare: () => Promise<Message | undefined> | Message | undefined, about?: Id): Promise<void> {
    this.#queue = this.#queue.then(async () => {
      try {
        const message = await prepare();
        if (message && !this.#write(message, about) && isRequest(message)) this.#onUnsent(message);
      } catch (error) {
        this.#warn(`dropped a message from the server: ${messageOf(error)}`);
      }
    });
    return this.#queue;
  }

  /** As `deliver`, for a message that can be lost. A server can write these faster than they are put on record. */
  offer(prepare: () => Promise<Message | undefined>, about?: Id): void {
    if (this.#backlog < MAX_BACKLOG) {
      this.#backlog++;
      void this.deliver(prepare, about).then(() => this.#backlog--);
    } else if (!this.#hasDropped) {
      this.#hasDropped = true;
      this.#warn("dropping logs and progress, which the server sends faster than they can be recorded");
    }
  }

  send(message: Message, about?: Id): void {
    void this.deliver(() => message, about);
  }

  /** Asks through a request to the client, if it can show one. A person may take any time over it. */
  elicitor(signal?: AbortSignal, about?: Id): Elicit | undefined {
    if (!canShowForms(this.capabilities)) return undefined;
    return (form): Promise<Json | undefined> =>
      new Promise((resolve) => {
        if (this.#gone || signal?.aborted) return resolve(undefined);
        const id = ownId();
        const settle = (reply: Json | undefined): void => {
          this.#questions.delete(id);
          signal?.removeEventListener("abort", withdraw);
          resolve(reply);
        };
        const withdraw = (): void => {
          this.send(
            {
              method: "notifications/cancelled",
              params: { requestId: id, reason: "The call was cancelled." },
            },
            about,
          );
          settle(undefined);
        };
        signal?.addEventListener("abort", withdraw);
        this.#questions.set(id, settle);
        this.send({ id, ...form }, about);
      });
  }

  /** Returns whether the response was to a question of ours. */
  settle({ id, result }: Response): boolean {
    const settle = id === null ? undefined : this.#questions.get(id);
    settle?.(result);
    return settle !== undefined;
  }

  /** No answer can come now, so every open question is a no. */
  disconnect(): void {
    this.#gone = true;
    for (const settle of this.#questions.values()) settle(undefined);
  }
}
