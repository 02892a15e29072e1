import type { Principal } from "../../http/principals.ts";
import { Rejection } from "../../http/reply.ts";
import { Gateway } from "../gateway.ts";
import { CANCELLED } from "../upstream.ts";
import {
  failure,
  type Id,
  INTERNAL_ERROR,
  isResponse,
  type Message,
  type Notification,
  objectAt,
  type Request,
  type Response,
} from "../wire.ts";
import type { Route } from "./backend.ts";
import type { Outlet } from "./reply.ts";

export const LISTEN = "subscriptions/listen";

export interface Call {
  /** As the gateway has it. */
  readonly request: Request;
  /** As the client sent it, if that differs. */
  readonly original?: Request;
  readonly outlet: Outlet;
  /** Sends the answer. */
  readonly answer: (response: Response) => void;
}

/** One gateway and its server, with the HTTP responses that are open to its client. */
export abstract class Channel {
  readonly route: Route;
  /** Whose credential was the last to use it. */
  principal: Principal;
  lastUsed = Date.now();
  protected readonly gateway: Gateway;
  protected readonly calls = new Map<Id, Call>();
  protected readonly ready: Promise<void>;
  #broken = false;
  #closing: Promise<void> | undefined;

  /** `room` settles once the channel that made room for this one has closed. */
  constructor(route: Route, room: Promise<unknown>, handshake?: Request) {
    this.route = route;
    this.principal = route.principal;
    this.gateway = new Gateway({ ...route.gateway, handshake, write: this.#write.bind(this) });
    this.ready = room.then(() => this.gateway.start());
    this.ready.catch(() => {
      this.#broken = true;
    });
  }

  get isUsable(): boolean {
    return !this.#broken && this.#closing === undefined;
  }

  /** Whether a call is waiting for its answer. */
  get isBusy(): boolean {
    return [...this.calls.values()].some(({ request }) => request.method !== LISTEN);
  }

  /** Whether the client has a stream open for notifications. */
  get isListening(): boolean {
    return [...this.calls.values()].some(({ request }) => request.method === LISTEN);
  }

  keepAlive(afterMs: number): void {
    for (const { outlet } of this.calls.values()) outlet.keepAlive(afterMs);
  }

  close(): Promise<void> {
    this.#closing ??= this.gateway.close().finally(() => {
      for (const { request, answer } of this.calls.values())
        answer(failure(request.id, INTERNAL_ERROR, "The gateway closed this session before there was an answer."));
      this.calls.clear();
    });
    return this.#closing;
  }

  /** For when the process is about to end. */
  kill(): void {
    this.gateway.stop();
  }

  /** Sends the client a message that is no answer, and says whether there was a way to. */
  protected abstract pass(message: Request | Notification, about: Call | undefined): boolean;

  protected async begin(call: Call): Promise<void> {
    const { id } = call.request;
    if (this.calls.has(id)) throw new Rejection(400, "This id is already in use. The request was not passed on.");
    this.calls.set(id, call);
    try {
      await this.ready;
      if (!this.isUsable) throw new Rejection(503, "The session was closed to make room. Send the request again.");
    } catch (error) {
      this.calls.delete(id);
      throw error;
    }
    if (this.calls.get(id) !== call) return;
    if (!call.outlet.isOpen) return this.cancel(id);
    // No stream can be taken up again, so a client that has left has given the call up.
    call.outlet.response.on("close", () => this.calls.get(id) === call && this.cancel(id));
    this.gateway.receive(call.request);
  }

  protected cancel(id: Id, notice: Notification = { method: CANCELLED, params: { requestId: id } }): void {
    const call = this.calls.get(id);
    if (call === undefined) return;
    this.calls.delete(id);
    this.gateway.receive(notice);
    call.outlet.end();
  }

  #write(message: Message, about: Id | undefined): boolean {
    if (isResponse(message)) {
      const call = this.calls.get(message.id ?? Number.NaN);
      if (call === undefined) return false;
      this.calls.delete(call.request.id);
      this.lastUsed = Date.now();
      call.answer(message);
      return true;
    }
    if (message.method !== "notifications/progress") return this.pass(message, this.calls.get(about ?? Number.NaN));
    const token = message.params?.progressToken;
    const call = [...this.calls.values()].find(
      ({ request }) => objectAt(request.params, "_meta")?.progressToken === token,
    );
    return token !== undefined && call !== undefined && this.pass(message, call);
  }
}
