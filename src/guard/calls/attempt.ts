import { snapshot, toJson } from "../../base/values.ts";
import { isObject } from "../../kernel/json.ts";
import type { Attempt } from "./decide-call.ts";

/** A call's arguments twice over: a private copy for the tool, and that copy as the rules read it. */
export const attemptOf = <Args>(tool: string, given: Args): { attempt: Attempt; args: Args } => {
  try {
    const args = snapshot(given);
    const json = toJson(args ?? {});
    if (isObject(json)) return { attempt: { tool, args: json }, args };
  } catch (error) {
    if (error instanceof RangeError) return { attempt: { tool, args: {}, barred: "too-large" }, args: given };
  }
  return { attempt: { tool, args: {}, barred: "error" }, args: given };
};
