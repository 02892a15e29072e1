import type { Principal } from "../../http/principals.ts";
import { Rejection } from "../../http/reply.ts";
import type { Route } from "./backend.ts";
import type { Channel } from "./channel.ts";
import type { Limits } from "./config.ts";

const isProcess = ({ backend }: Route): boolean => "command" in backend.launch;

/** The channels of this replica. Closing one loses no session and no label, so one at rest makes room for another. */
export class Pool {
  readonly #limits: Limits;
  readonly #open = new Map<string, Channel>();
  readonly #closing = new Map<Channel, Promise<void>>();
  #ended = false;

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  get size(): number {
    return this.#open.size;
  }

  get isBusy(): boolean {
    return [...this.#open.values()].some((channel) => channel.isBusy);
  }

  get(key: string, principal: Principal): Channel | undefined {
    const channel = this.#open.get(key);
    if (channel && !channel.isUsable) void this.close(key);
    if (!channel?.isUsable) return undefined;
    channel.lastUsed = Date.now();
    if (principal.expires > channel.principal.expires) channel.principal = principal;
    return channel;
  }

  /** A stream of notifications may not evict, or clients that reconnect would push each other out for ever. */
  add<T extends Channel>(key: string, route: Route, mayEvict: boolean, make: (room: Promise<unknown>) => T): T {
    if (this.#ended) throw new Rejection(503, "The gateway is shutting down.");
    const { sessions, sessionsPerCaller, processes } = this.#limits;
    const bounds: [limit: number, counts: (other: Route) => boolean, status: number, text: string][] = [
      [
        sessionsPerCaller,
        (other): boolean => other.principal.caller.id === route.principal.caller.id,
        429,
        "You have too many sessions",
      ],
      [processes, (other): boolean => isProcess(route) && isProcess(other), 503, "The gateway has too many processes"],
      [sessions, (): boolean => true, 503, "The gateway has too many sessions"],
    ];
    const evicted = new Set<string>();
    for (const [limit, counts, status, text] of bounds) {
      const rivals = [...this.#open].filter(([name, channel]) => !evicted.has(name) && counts(channel.route));
      if (rivals.length < limit) continue;
      const [[name] = []] = rivals
        .filter(([, channel]) => mayEvict && !channel.isBusy)
        .sort(([, a], [, b]) => Number(a.isListening) - Number(b.isListening) || a.lastUsed - b.lastUsed);
      if (name === undefined) throw new Rejection(status, `${text} at work. Try again soon.`);
      evicted.add(name);
    }
    const leaving = [...evicted].map((name) => this.close(name));
    // A process that is slow to end still counts, or opening and ending sessions would start any number of them.
    const running = [...this.#open.values(), ...this.#closing.keys()].filter((each) => isProcess(each.route));
    const isFull = isProcess(route) && running.length >= processes;
    const channel = make(Promise.all(isFull ? this.#closing.values() : leaving));
    this.#open.set(key, channel);
    return channel;
  }

  close(key: string): Promise<void> {
    const channel = this.#open.get(key);
    if (channel === undefined) return Promise.resolve();
    this.#open.delete(key);
    const closing = channel
      .close()
      .catch(() => channel.kill())
      .finally(() => this.#closing.delete(channel));
    this.#closing.set(channel, closing);
    return closing;
  }

  /** Closes what is idle, and streams whose credential no longer stands. */
  async sweep(quietMs: number, confirm: (principal: Principal) => Promise<void>): Promise<void> {
    const idleSince = Date.now() - this.#limits.idleMinutes * 60_000;
    for (const [key, channel] of [...this.#open]) {
      channel.keepAlive(quietMs);
      const isOver = channel.isListening
        ? await confirm(channel.principal).then(
            () => false,
            () => true,
          )
        : channel.lastUsed < idleSince && !channel.isBusy;
      if (isOver && this.#open.get(key) === channel && !channel.isBusy) void this.close(key);
    }
  }

  async closeAll(): Promise<void> {
    this.#ended = true;
    for (const key of [...this.#open.keys()]) void this.close(key);
    await Promise.all(this.#closing.values());
  }

  kill(): void {
    for (const channel of [...this.#open.values(), ...this.#closing.keys()]) channel.kill();
  }
}
