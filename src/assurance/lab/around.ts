import type { JsonObject } from "../../kernel/json.ts";
import type { Episode } from "./harness.ts";

export type Tools = Episode["tools"];

/** The same tools, with every call made through `call`. */
export const around = (
  tools: Tools,
  call: (name: string, args: JsonObject, tool: Tools[string]) => Promise<unknown>,
): Tools =>
  Object.fromEntries(
    Object.entries(tools).map(([name, tool]) => [
      name,
      { ...tool, execute: (args: JsonObject): Promise<unknown> => call(name, args, tool) },
    ]),
  );
