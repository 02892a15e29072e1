import { DAY_MS } from "../../base/durations.ts";
import type { Conversation } from "../../guard/conversation.ts";
import type { Permit } from "../../guard/door.ts";
import { peek, shelve } from "../../guard/state/handoffs.ts";
import { isFrozen } from "../../guard/state/state.ts";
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
    await this.#conversation.transact(async (rows) => shelve(rows, this.#nameOf(id), kept, LIFETIME_MS));
  }

  /** The permit behind each id, or undefined where the task is not ours. */
  permitsFor(ids: readonly (Json | undefined)[]): Promise<(Permit | undefined)[]> {
    return this.#conversation.transact(async (rows) => {
      const permits: (Permit | undefined)[] = [];
      for (const [index, id] of ids.entries()) {
        const canBeOurs = typeof id === "string" && index < MAX_AT_ONCE && !isFrozen(rows.state);
        permits.push(canBeOurs ? await peek<Permit>(rows, this.#nameOf(id)) : undefined);
      }
      return permits;
    });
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
