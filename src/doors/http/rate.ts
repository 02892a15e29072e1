import { LRUCache } from "lru-cache";
import { Rejection } from "./reply.ts";

const MAX_KEYS = 10_000;
const MINUTE_MS = 60_000;

/** A token bucket for each key, which holds a minute's allowance. */
export class Rate {
  readonly #perMinute: number;
  readonly #what: string;
  readonly #buckets = new LRUCache<string, { left: number; at: number }>({ max: MAX_KEYS });

  constructor(perMinute: number, what: string) {
    this.#perMinute = perMinute;
    this.#what = what;
  }

  /** Throws if the allowance is used up. */
  spend(key: string): void {
    const at = Date.now();
    const before = this.#buckets.get(key) ?? { left: this.#perMinute, at };
    const earned = (Math.max(at - before.at, 0) * this.#perMinute) / MINUTE_MS;
    const left = Math.min(this.#perMinute, before.left + earned);
    // A refusal notes the time too, or a clock that has gone back would refill nothing until it had caught up.
    this.#buckets.set(key, { left: left < 1 ? left : left - 1, at });
    if (left < 1) {
      const seconds = Math.ceil(((1 - left) * 60) / this.#perMinute);
      throw new Rejection(429, `Too many ${this.#what}. Try again in ${seconds} s.`, {
        headers: { "retry-after": String(seconds) },
      });
    }
  }

  refund(key: string): void {
    const bucket = this.#buckets.get(key);
    if (bucket) bucket.left++;
  }
}
