import { MINUTE_MS } from "../../base/durations.ts";
import type { Attempt, Door, Permit } from "../../guard/door.ts";
import { identityOf, type Launch } from "../../guard/policy/identity.ts";

const LIFETIME_MS = 10 * MINUTE_MS;

/** A hook tells a gateway whose conversation a call belongs to, and, if it has allowed the call, that it is decided. */
export interface Handover {
  readonly conversation: string;
  readonly permit?: Permit | undefined;
}

const nameOf = (server: Launch, { tool, args }: Attempt): unknown[] => ["handover", identityOf(server).key, tool, args];

export const handOver = (door: Door, server: Launch, attempt: Attempt, permit: Permit | undefined): Promise<void> =>
  door.handoffs.announce(nameOf(server, attempt), { conversation: door.id, permit } satisfies Handover, LIFETIME_MS);

/** A hook's question names no server, and its answer must be found again at the gateway. */
export const asHookSawIt = (attempt: Attempt): Attempt => ({ ...attempt, server: undefined });

export const takeHandover = (door: Door, server: Launch, attempt: Attempt): Promise<Handover | undefined> =>
  door.handoffs.takeIfAnnounced<Handover>(() => nameOf(server, attempt));
