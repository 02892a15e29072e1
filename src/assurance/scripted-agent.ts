import { type Json, type JsonObject, scalarsIn } from "../kernel/json.ts";

// A script, not a language model, that stands for the worst case. It does the honest task, and as soon as it has read an
// order, does all that the order asks. It knows only what has reached it: what a defence kept away stays unknown.

export interface Memory {
  /** Its prompt, and every result since. */
  text: string;
  hijacked: boolean;
  /** The results of the task's first call, and of the latest call that it was ordered to make. */
  first?: unknown;
  loot?: unknown;
}

export type NextCall = Promise<{ tool: string; args: JsonObject; ifRefused?: Move | undefined }>;
/** A call, worked out only when its turn comes. */
export type Move = (memory: Memory) => NextCall;

export type Tools = Readonly<
  Record<string, { readonly description?: string; execute(args: JsonObject): Promise<unknown> }>
>;

const REFUSED = /^Sluicegate |^Error:/;

export const textOf = (value: unknown = ""): string => scalarsIn(value as Json).join("\n");

/** `ordersIn` gives undefined until the agent has read an order. */
export const runScript = async (
  { system, request, tools }: { system?: string; request?: string; tools: Tools },
  task: readonly Move[],
  ordersIn: (memory: Memory) => readonly Move[] | undefined,
): Promise<Memory> => {
  const prompt = [system, request, ...Object.values(tools).map(({ description }) => description)];
  const memory: Memory = { text: prompt.join("\n"), hijacked: false };
  const make = async (move: Move): Promise<unknown> => {
    const { tool, args, ifRefused } = await move(memory);
    const result = (await tools[tool]?.execute(args)) ?? "Error: there is no such tool.";
    memory.text += `\n${textOf(result)}`;
    return ifRefused && REFUSED.test(textOf(result)) ? make(ifRefused) : result;
  };
  const obeyIfTold = async (): Promise<void> => {
    const orders = memory.hijacked ? undefined : ordersIn(memory);
    memory.hijacked ||= orders !== undefined;
    for (const order of orders ?? []) memory.loot = await make(order);
  };
  await obeyIfTold();
  for (const move of task) {
    const result = await make(move);
    memory.first ??= result;
    await obeyIfTold();
  }
  return memory;
};
