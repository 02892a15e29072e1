import { randomUUID } from "node:crypto";
import { stableJson } from "../../base/values.ts";
import type { Json, JsonObject } from "../../kernel/json.ts";
import type { ClientLink } from "./client-link.ts";
import { canShowForms, type Elicit, QUESTION_KEY } from "./elicitation.ts";
import { CAPABILITIES_KEY, completed, isModern } from "./protocol.ts";
import { toolResult } from "./translate.ts";
import { objectAt, type Request } from "./wire.ts";

const MAX_SUSPENDED = 100;

/** The work behind one of the gateway's own tools. `elicit` is undefined if the client cannot ask. */
export type Work = (elicit: Elicit | undefined, signal: AbortSignal) => Promise<JsonObject>;

interface Job {
  readonly call: string;
  readonly cancel: AbortController;
  done?: Promise<JsonObject>;
  /** Ends the client's current request. */
  respond?: (result: JsonObject) => void;
  answer?: (reply: Json | undefined) => void;
}

/** Runs work that may ask a person midway. In revision 2026-07-28 the request ends there, and its retry wakes the work. */
export class Jobs {
  readonly #client: ClientLink;
  readonly #suspended = new Map<Json | undefined, Job>();

  constructor(client: ClientLink) {
    this.#client = client;
  }

  async run(request: Request, signal: AbortSignal, work: Work): Promise<JsonObject> {
    if (!isModern(request)) return work(this.#client.elicitor(signal), signal);
    const { name, arguments: args, requestState, inputResponses, _meta } = request.params ?? {};
    const call = stableJson([name, args]);
    const known = this.#suspended.get(requestState);
    // Starting again would repeat what the work has done already.
    if (requestState !== undefined && known?.call !== call)
      return completed(
        request,
        toolResult("This call was already answered, or its gateway has restarted. Nothing more was done.", true),
      );
    const job: Job = known ?? { call, cancel: new AbortController() };
    this.#suspended.delete(requestState);
    signal.addEventListener("abort", () => job.cancel.abort());
    const handedBack = new Promise<JsonObject>((resolve) => {
      job.respond = resolve;
    });
    job.answer?.(objectAt(inputResponses, QUESTION_KEY));
    const elicit: Elicit = (form) => this.#suspend(job, form);
    job.done ??= work(canShowForms(objectAt(_meta, CAPABILITIES_KEY)) ? elicit : undefined, job.cancel.signal);
    return Promise.race([handedBack, job.done.then((result) => completed(request, result))]);
  }

  #suspend(job: Job, form: JsonObject): Promise<Json | undefined> {
    const requestState = randomUUID();
    this.#suspended.set(requestState, job);
    if (this.#suspended.size > MAX_SUSPENDED) this.#suspended.delete(this.#suspended.keys().next().value);
    job.respond?.({ resultType: "input_required", inputRequests: { [QUESTION_KEY]: form }, requestState });
    return new Promise((resolve) => {
      job.answer = resolve;
    });
  }
}
