import { DAY_MS } from "../../base/durations.ts";
import type { Door } from "../../guard/door.ts";
import { isObject, type Json } from "../../kernel/json.ts";
import { unmarked } from "./wire.ts";

/** The cursors that a server has given out. They are in the store, as the next page may be asked of another replica. */
export class Cursors {
  readonly #door: Door;
  readonly #routeId: string;

  constructor(door: Door, routeId: string) {
    this.#door = door;
    this.#routeId = routeId;
  }

  async note(method: string, page: Json | undefined): Promise<void> {
    if (isObject(page) && page.nextCursor != null)
      await this.#door.handoffs.leave(this.#nameOf(method, page.nextCursor), {}, DAY_MS);
  }

  async has(method: string, cursor: Json): Promise<boolean> {
    return (await this.#door.handoffs.peek(this.#nameOf(method, cursor))) !== undefined;
  }

  #nameOf(method: string, cursor: Json): Json[] {
    return ["cursor", this.#routeId, method, unmarked(cursor)];
  }
}
