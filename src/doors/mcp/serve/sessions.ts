import { randomUUID } from "node:crypto";
import { HOUR_MS } from "../../../base/durations.ts";
import { Rejection } from "../../http/reply.ts";
import { CANCELLED } from "../upstream.ts";
import { type Id, isId, isResponse, type Message, parseLine, type Request, type Response, serialise } from "../wire.ts";
import type { Route } from "./backend.ts";

const LIFETIME_MS = 24 * HOUR_MS;
const RELAY_LIFETIME_MS = 60_000;
// A cancellation has to outlast the person who is thinking about that call.
const CANCELLATION_LIFETIME_MS = LIFETIME_MS;
const MAX_HANDSHAKE_LENGTH = 16_000;

/** A message as the store has it. It was checked on its way in. */
type Kept = { readonly text: string };

const restored = <T extends Message>({ text }: Kept): T => parseLine(text) as unknown as T;

/**
 * A session of the 2025 revisions, as every replica sees it. It holds the client's handshake and no label. Its rows are
 * named by caller and server as well as by id, so that the id is of no use to anyone else.
 */
export class Session {
  readonly id: string;
  readonly route: Route;
  readonly #name: readonly string[];

  constructor(route: Route, id: string = randomUUID()) {
    this.id = id;
    this.route = route;
    this.#name = ["session", route.backend.name, route.principal.caller.id, route.principal.conversation, id];
  }

  /** Only the credential that was asked can answer. */
  #relayed(kind: "answer" | "cancellation", id: Id): unknown[] {
    return [...this.#name, this.route.principal.key, kind, id];
  }

  async begin(handshake: Request): Promise<void> {
    const kept: Kept = { text: serialise(handshake) };
    if (kept.text.length > MAX_HANDSHAKE_LENGTH) throw new Rejection(413, "This `initialize` is larger than 16 kB.");
    await this.route.gateway.conversation.door.handoffs.leave(this.#name, kept, LIFETIME_MS);
  }

  /** Its handshake, unless it has ended. Use keeps it from lapsing. */
  async find(): Promise<Request | undefined> {
    const kept = await this.route.gateway.conversation.door.handoffs.peek<Kept>(this.#name, LIFETIME_MS);
    return kept && restored<Request>(kept);
  }

  async end(): Promise<void> {
    await this.route.gateway.conversation.door.handoffs.take(this.#name);
  }

  /** Leaves an answer or a cancellation for the replica that has the question open. */
  async relay(message: Message): Promise<void> {
    const isAnswer = isResponse(message);
    const id = isAnswer ? message.id : message.method === CANCELLED && message.params?.requestId;
    if (!isId(id)) return;
    const { handoffs } = this.route.gateway.conversation.door;
    if (isAnswer) await handoffs.leave(this.#relayed("answer", id), { text: serialise(message) }, RELAY_LIFETIME_MS);
    else await handoffs.leave(this.#relayed("cancellation", id), {}, CANCELLATION_LIFETIME_MS);
  }

  /** What other replicas were told of these questions and calls. Answers are read first, so none outruns a cancellation. */
  async collect(questions: readonly Id[], calls: readonly Id[]): Promise<{ answers: Response[]; cancelled: Id[] }> {
    const taken = await this.route.gateway.conversation.door.handoffs.take<Kept>(
      ...questions.map((id) => this.#relayed("answer", id)),
      ...calls.map((id) => this.#relayed("cancellation", id)),
    );
    const answers = taken.slice(0, questions.length).flatMap((kept) => (kept ? [restored<Response>(kept)] : []));
    return { answers, cancelled: calls.filter((_, index) => taken[questions.length + index]) };
  }
}
