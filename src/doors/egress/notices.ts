import { LRUCache } from "lru-cache";
import { printable } from "../../base/printable.ts";

const BURST_MS = 3000;
const LINE_LENGTH = 1000;

export type Notify = (line: string) => void;

/** Each notice is one line with no hidden character, and a burst of requests gives it once. */
export const withoutRepeats = (notify: Notify | undefined): Notify => {
  const recent = new LRUCache<string, true>({ max: 256, ttl: BURST_MS });
  return (line) => {
    const isRepeat = recent.has(line);
    recent.set(line, true);
    if (!isRepeat) notify?.(printable(line, LINE_LENGTH));
  };
};
