import { join } from "node:path";
import type { Grant } from "../../kernel/grant.ts";
import { isList, type Json } from "../../kernel/json.ts";

/**
 * Starts a pin that is relative to the policy's folder. A bare `src/*` cannot mean that, as it is compared with a path
 * as the tool was given it.
 */
export const WORKSPACE = "$WORKSPACE/";

export const spelledOut = (pin: Json, project: string): Json => {
  if (isList(pin)) return pin.map((each) => spelledOut(each, project));
  if (typeof pin !== "string" || !pin.startsWith(WORKSPACE)) return pin;
  return join(project, "/").replaceAll("*", "\\*") + pin.slice(WORKSPACE.length);
};

export const inWorkspace = <G extends Grant>(grant: G, project: string): G =>
  grant.args === undefined
    ? grant
    : {
        ...grant,
        args: Object.fromEntries(Object.entries(grant.args).map(([name, pin]) => [name, spelledOut(pin, project)])),
      };
