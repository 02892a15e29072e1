import { DAY_MS } from "../../base/durations.ts";
import type { Conversation } from "../../guard/conversation.ts";
import type { Permit } from "../../guard/door.ts";
import { isObject, type Json, type JsonObject } from "../../kernel/json.ts";
import { listAt, objectAt, type Request } from "./wire.ts";

const LIFETIME_MS = 7 * DAY_MS;
const MAX_AT_ONCE = 1000;

const idOf = (task: Json | undefined): Json | undefined => (isObject(task) ? task.taskId : undefined);

/** The ids of the tasks that a request is about, if it is of a kind that names any. */
export const tasksNamedBy = ({ method, params }: Request): readonly (Json | undefined)[] | undefined => {
  if (method.startsWith("tasks/")) return method === "tasks/list" ? undefined : [idOf(params)];
  const ids = method === "subscriptions/listen" ? objectAt(params, "notifications")?.taskIds : undefined;
  return ids === undefined ? undefined : [ids].flat();
};

/**
 * A task is the rest of a call that was allowed. A server may show it to whoever has the same credential for that
 * server, so it is kept here to the conversation and the caller's route that made the call.
 */
export class Tasks {
  readonly #conversation: Conversation;
  readonly #routeId: string;

  constructor(conversation: Conversation, routeId: string) {
    this.#conversation = conversation;
    this.#routeId = routeId;
  }

  /** Keeps the permit of a call whose result is a task. */
  async note(permit: Permit, result: JsonObject): Promise<void> {
    const id = idOf(result.task ?? result);
    if (typeof id !== "string") return;
    const kept: Permit = { ...permit, args: {}, fetchedFrom: [] };
    await this.#conversation.door.handoffs.leave(this.#nameOf(id), kept, LIFETIME_MS);
  }

  /** The permit behind each id, or undefined where the task is not ours. */
  async permitsFor(ids: readonly (Json | undefined)[]): Promise<(Permit | undefined)[]> {
    const { door } = this.#conversation;
    const most = (await door.isFrozen()) ? 0 : MAX_AT_ONCE;
    return Promise.all(
      ids.map((id, index) =>
        typeof id === "string" && index < most ? door.handoffs.peek<Permit>(this.#nameOf(id)) : undefined,
      ),
    );
  }

  /** The answer to `tasks/list`, without anyone else's. */
  async screen(result: JsonObject): Promise<JsonObject> {
    const tasks = listAt(result, "tasks");
    const permits = await this.permitsFor(tasks.map(idOf));
    return { ...result, tasks: tasks.filter((_, index) => permits[index] !== undefined) };
  }

  #nameOf(id: string): string[] {
    return ["task", this.#routeId, this.#conversation.id, id];
  }
}
