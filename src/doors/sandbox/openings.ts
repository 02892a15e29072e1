import { DAY_MS } from "../../base/durations.ts";
import type { Door } from "../../guard/door.ts";
import type { JsonObject } from "../../kernel/json.ts";

/** The call by which a person lets one conversation's sandbox see more than the policy says. */
export const OPEN_TOOL = "sandbox.open";

export interface Opening {
  readonly path: string;
  readonly writes: boolean;
}

const LIFETIME_MS = 30 * DAY_MS;

/** Undefined for any other call. */
export const openingIn = ({ tool, args }: { tool: string; args: JsonObject }): Opening | undefined =>
  tool === OPEN_TOOL ? { path: String(args.place), writes: args.to !== "read" } : undefined;

export const openingsOf = async (door: Door): Promise<readonly Opening[]> =>
  (await door.handoffs.peek<Opening[]>(["opened", door.id])) ?? [];

/** Call it only for a call that was allowed, or that a person has said yes to. */
export const noteOpened = async (door: Door, added: readonly Opening[]): Promise<void> => {
  if (added.length === 0) return;
  const all = [...(await openingsOf(door)), ...added];
  const distinct = [...new Map(all.map((each) => [`${each.writes} ${each.path}`, each])).values()];
  await door.handoffs.leave(["opened", door.id], distinct, LIFETIME_MS);
};
