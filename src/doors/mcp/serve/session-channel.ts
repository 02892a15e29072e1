import { Rejection } from "../../http/reply.ts";
import { CANCELLED, INITIALIZED } from "../upstream.ts";
import {
  type Id,
  isId,
  isRequest,
  isResponse,
  type Notification,
  type Request,
  type Response,
  serialise,
} from "../wire.ts";
import { type Call, Channel } from "./channel.ts";
import type { Outlet } from "./reply.ts";
import type { Session } from "./sessions.ts";

const POLL_MS = 250;
const MAX_QUESTIONS = 256;
const MAX_HELD = 32;
const MAX_HELD_LENGTH = 16_000;

/** The part of a 2025 session that lives in this replica. Another replica has a channel, and a server, of its own. */
export class SessionChannel extends Channel {
  /** When the store last said that the session has not ended. */
  confirmedAt = Date.now();
  readonly #session: Session;
  /** Requests to the client that wait for an answer, with the call that each belongs to. */
  readonly #questions = new Map<Id, Call | undefined>();
  /** What the server said while no stream was open. */
  readonly #held: (Request | Notification)[] = [];
  #stream: Outlet | undefined;
  #poll: NodeJS.Timeout | undefined;

  constructor(session: Session, room: Promise<unknown>, handshake?: Request) {
    super(session.route, room, handshake);
    this.#session = session;
  }

  override get isListening(): boolean {
    return this.#stream?.isOpen === true;
  }

  /** `onFailure` is told if there will be no session after all. */
  initialize(request: Request, outlet: Outlet, onFailure: () => void): Promise<void> {
    const answer = (response: Response): void => {
      // The client's own may go to another replica, so it is said here on the client's behalf.
      if (response.result === undefined) onFailure();
      else this.gateway.receive({ method: INITIALIZED });
      outlet.finish(response);
    };
    return this.begin({ request, outlet, answer });
  }

  async call(request: Request, outlet: Outlet): Promise<void> {
    await this.begin({ request, outlet, answer: (response): void => outlet.finish(response) });
    this.#release();
  }

  /** A second stream replaces the first, whose client may be gone without a trace. */
  async listen(outlet: Outlet): Promise<void> {
    await this.ready;
    if (!this.isUsable) throw new Rejection(503, "The session was closed to make room. Open the stream again.");
    if (!outlet.keepAlive()) throw new Rejection(406, "Accept text/event-stream.");
    this.#stream?.end();
    this.#stream = outlet;
    this.#release();
    // If it cannot be started, the next call says why.
    this.gateway.startServer().catch(() => undefined);
  }

  /** Says whether the message was for this replica. */
  async take(message: Notification | Response): Promise<boolean> {
    await this.ready;
    if (isResponse(message)) {
      if (message.id === null || !this.#questions.has(message.id)) return false;
      // The call may have been cancelled at another replica, and then a yes must come to nothing.
      await this.#collect();
      this.#answer(message);
    } else if (message.method === CANCELLED) {
      const id = message.params?.requestId;
      if (!isId(id) || !this.calls.has(id)) return false;
      this.cancel(id, message);
    } else if (message.method !== INITIALIZED) this.gateway.receive(message);
    return true;
  }

  override keepAlive(afterMs: number): void {
    super.keepAlive(afterMs);
    this.#stream?.keepAlive();
  }

  override close(): Promise<void> {
    this.#questions.clear();
    this.#stream?.end();
    return super.close();
  }

  protected pass(message: Request | Notification, about: Call | undefined): boolean {
    const { method, params } = message;
    if (isRequest(message) && this.#questions.size >= MAX_QUESTIONS) return false;
    if (method === CANCELLED && isId(params?.requestId)) this.#questions.delete(params.requestId);
    // A command does not say which call it speaks for. What is likely to be for one must arrive before its answer.
    const calls = [...this.calls.values()].filter(({ request }) => request.method !== "initialize").reverse();
    const others = [...calls.map(({ outlet }) => outlet), this.#stream];
    if (!isRequest(message) && method !== "notifications/message") others.reverse();
    if (![about?.outlet, ...others].some((outlet) => outlet?.send(message))) return this.#hold(message);
    if (isRequest(message)) {
      this.#questions.set(message.id, about);
      this.#watch();
    }
    return true;
  }

  #hold(message: Request | Notification): boolean {
    const fits = this.#held.length < MAX_HELD && serialise(message).length <= MAX_HELD_LENGTH;
    if (fits) this.#held.push(message);
    return fits;
  }

  #release(): void {
    for (const message of this.#held.splice(0)) this.pass(message, undefined);
  }

  #answer(response: Response): void {
    if (response.id !== null && this.#questions.delete(response.id)) this.gateway.receive(response);
  }

  async #collect(): Promise<void> {
    for (const [id, call] of this.#questions) if (call && !this.calls.has(call.request.id)) this.#questions.delete(id);
    const calls = [...this.#questions.values()].flatMap((call) => call?.request.id ?? []);
    const { answers, cancelled } = await this.#session.collect([...this.#questions.keys()], calls);
    for (const id of cancelled) this.cancel(id);
    for (const answer of answers) this.#answer(answer);
  }

  /** The answer may go to any replica, so the store is watched for as long as a question is open. */
  #watch(): void {
    if (this.#poll !== undefined || this.#questions.size === 0 || !this.isUsable) return;
    const look = async (): Promise<void> => {
      if (this.isUsable) await this.#collect().catch(() => undefined);
      this.#poll = undefined;
      this.#watch();
    };
    this.#poll = setTimeout(() => void look(), POLL_MS).unref();
  }
}
