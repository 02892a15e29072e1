import type { IncomingHttpHeaders } from "node:http";
import { isObject, type Json } from "../../../kernel/json.ts";
import { Rejection } from "../../http/reply.ts";
import { HEADER_MISMATCH, Mirror } from "../headers.ts";
import { SUBSCRIPTION_KEY } from "../protocol.ts";
import { CANCELLED } from "../upstream.ts";
import { isId, isRequest, type Notification, objectAt, type Request, type Response, withMeta } from "../wire.ts";
import { type Call, Channel, LISTEN } from "./channel.ts";
import type { Outlet } from "./reply.ts";

/** Errors for which revision 2026-07-28 has an HTTP status: no such method, bad headers, capabilities or revision. */
const STATUSES = new Map<Json | undefined, number>([
  [-32601, 404],
  [HEADER_MISMATCH, 400],
  [-32021, 400],
  [-32022, 400],
]);

/**
 * Revision 2026-07-28, which has no sessions. One credential's clients share the channel, and may well choose the same
 * ids and progress tokens, so each request has ours on the way in and its own on the way out.
 */
export class StatelessChannel extends Channel {
  readonly #mirror = new Mirror();
  #lastId = 0;

  call(given: Request, headers: IncomingHttpHeaders, outlet: Outlet): Promise<void> {
    const mismatch = this.#mirror.mismatchIn(given, headers);
    if (mismatch !== undefined) {
      const text = `The ${mismatch} header is missing or disagrees with the body. The request was not passed on.`;
      throw new Rejection(400, text, { code: HEADER_MISMATCH, id: given.id });
    }
    const id = ++this.#lastId;
    const answer = ({ result, error }: Response): void => {
      if (given.method === "tools/list") this.#mirror.learn(result);
      const restored = isObject(result) ? withMeta(result, SUBSCRIPTION_KEY, given.id) : result;
      outlet.finish({ id: given.id, result: restored, error }, STATUSES.get(isObject(error) ? error.code : undefined));
    };
    const request = { ...given, id, params: withMeta(given.params ?? {}, "progressToken", id) };
    return this.begin({ request, original: given, outlet, answer });
  }

  protected pass(message: Request | Notification, about: Call | undefined): boolean {
    // In this revision a server asks by way of its result.
    if (isRequest(message)) return false;
    const { method, params = {} } = message;
    const named = method === CANCELLED ? params.requestId : objectAt(params, "_meta")?.[SUBSCRIPTION_KEY];
    const call = isId(named) ? this.calls.get(named) : (about ?? this.#onlyCall());
    if (call?.original === undefined) return false;
    const { original } = call;
    if (method === CANCELLED) {
      // This is how a server on stdio ends a subscription.
      if (original.method === LISTEN) this.cancel(call.request.id);
      return true;
    }
    const progressToken = objectAt(original.params, "_meta")?.progressToken ?? null;
    const restored = "progressToken" in params ? { ...params, progressToken } : params;
    return call.outlet.send({ method, params: withMeta(restored, SUBSCRIPTION_KEY, original.id) });
  }

  /** A command does not say which call a log message belongs to, and a guess could send it to another client. */
  #onlyCall(): Call | undefined {
    const calls = [...this.calls.values()].filter(({ request }) => request.method !== LISTEN);
    return calls.length === 1 ? calls[0] : undefined;
  }
}
