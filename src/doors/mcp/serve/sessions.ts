import { randomUUID } from "node:crypto";
import { HOUR_MS } from "../../../base/durations.ts";
import type { Conversation } from "../../../guard/conversation.ts";
import { CANCELLED } from "../upstream.ts";
import {
  type Id,
  isId,
  isResponse,
  type Message,
  parseLine,
  type Request,
  type Response,
  serialise,
  toMessage,
} from "../wire.ts";
import type { Backend } from "./backend.ts";
import type { Principal } from "./principals.ts";
import { Rejection } from "./reply.ts";

const LIFETIME_MS = 24 * HOUR_MS;
const RELAY_LIFETIME_MS = 60_000;
// A cancellation has to outlast the person who is thinking about that call.
const CANCELLATION_LIFETIME_MS = LIFETIME_MS;
const MAX_HANDSHAKE_LENGTH = 16_000;

/** Who is calling which server. */
export interface Route {
  readonly principal: Principal;
  readonly backend: Backend;
  readonly conversation: Conversation;
}

interface Kept {
  readonly text: string;
}

/**
 * A session of the 2025 revisions, as every replica sees it. It holds the client's handshake and no label. Its rows are
 * named by caller and server as well as by id, so that the id is of no use to anyone else.
 */
export class Session {
  readonly id: string;
  readonly #route: Route;

  constructor(route: Route, id: string = randomUUID()) {
    this.id = id;
    this.#route = route;
  }

  get #name(): string[] {
    const { backend, principal } = this.#route;
    return ["session", backend.name, principal.caller.id, principal.conversation, this.id];
  }

  /** Only the credential that was asked can answer. */
  #relayed(kind: "answer" | "cancellation", id: Id): unknown[] {
    return [...this.#name, this.#route.principal.key, kind, id];
  }

  async begin(handshake: Request): Promise<void> {
    const kept: Kept = { text: serialise(handshake) };
    if (kept.text.length > MAX_HANDSHAKE_LENGTH) throw new Rejection(413, "This `initialize` is larger than 16 kB.");
    await this.#route.conversation.door.handoffs.leave(this.#name, kept, LIFETIME_MS);
  }

  /** Its handshake, unless it has ended. Use keeps it from lapsing. */
  async find(): Promise<Request | undefined> {
    const kept = await this.#route.conversation.door.handoffs.peek<Kept>(this.#name, LIFETIME_MS);
    return kept && (toMessage(parseLine(kept.text)) as Request);
  }

  async end(): Promise<void> {
    await this.#route.conversation.door.handoffs.take(this.#name);
  }

  /** Leaves an answer or a cancellation for the replica that has the question open. */
  async relay(message: Message): Promise<void> {
    const isAnswer = isResponse(message);
    const id = isAnswer ? message.id : message.method === CANCELLED && message.params?.requestId;
    if (!isId(id)) return;
    const { handoffs } = this.#route.conversation.door;
    if (isAnswer) await handoffs.leave(this.#relayed("answer", id), { text: serialise(message) }, RELAY_LIFETIME_MS);
    else await handoffs.leave(this.#relayed("cancellation", id), {}, CANCELLATION_LIFETIME_MS);
  }

  /** What other replicas were told of these questions and calls. Answers are read first, so none outruns a cancellation. */
  async collect(questions: readonly Id[], calls: readonly Id[]): Promise<{ answers: Response[]; cancelled: Id[] }> {
    const taken = await this.#route.conversation.door.handoffs.take<Kept>(
      ...questions.map((id) => this.#relayed("answer", id)),
      ...calls.map((id) => this.#relayed("cancellation", id)),
    );
    const answers = taken
      .slice(0, questions.length)
      .flatMap((kept) => (kept ? [toMessage(parseLine(kept.text)) as Response] : []));
    return { answers, cancelled: calls.filter((_, index) => taken[questions.length + index]) };
  }
}
