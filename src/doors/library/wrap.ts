import type { Conversation } from "../../guard/conversation.ts";

type AnyTool = (args: never, ...rest: never[]) => unknown;

export type Wrapped<Tools> = {
  [Name in keyof Tools]: Tools[Name] extends (...args: infer Args) => infer Result
    ? (...args: Args) => Promise<Awaited<Result>>
    : never;
};

/** Guards functions that each take their arguments as one object. A call that may not be made throws a `Refusal`. */
export const wrap = <Tools extends Record<keyof Tools, AnyTool>>(
  tools: Tools,
  conversation: Conversation,
): Wrapped<Tools> => {
  // No prototype, since a loop looks tools up by a name that the model chose.
  const wrapped: Record<string, AnyTool> = Object.create(null);
  for (const [name, tool] of Object.entries<AnyTool>(tools)) {
    conversation.door.describe({ name });
    wrapped[name] = (args, ...rest): unknown =>
      conversation.call(name, args, (checked) => tool.call(tools, checked, ...rest));
  }
  return wrapped as Wrapped<Tools>;
};
