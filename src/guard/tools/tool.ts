import { isList, isObject, type Json } from "../../kernel/json.ts";
import type { Outcome } from "../../kernel/result.ts";
import type { PlanToolDefinition } from "../plans/guide.ts";
import { outcomeOf, outcomeOfToolResult } from "./outcome.ts";
import { jsonSchemaOf } from "./schema.ts";

/** A tool as the patterns take it. The AI SDK's tools have this shape. A schema is a Zod object or a JSON Schema. */
export interface Tool {
  readonly description?: unknown;
  readonly inputSchema?: unknown;
  readonly outputSchema?: unknown;
  readonly type?: string | undefined;
  readonly needsApproval?: unknown;
  readonly execute?: ((input: never, options: never) => unknown) | undefined;
}

export type Tools = Readonly<Record<string, Tool>>;

interface Validating {
  readonly "~standard"?: {
    validate(value: unknown): { value?: unknown; issues?: unknown } | Promise<{ value?: unknown; issues?: unknown }>;
  };
  /** The AI SDK's own kind of schema. */
  validate?(value: unknown): PromiseLike<{ value?: unknown; error?: unknown }>;
}

export const definitionOf = (name: string, { description, inputSchema, outputSchema }: Tool): PlanToolDefinition => ({
  name,
  description: typeof description === "string" ? description : undefined,
  parameters: jsonSchemaOf(inputSchema) as Json | undefined,
  returns: jsonSchemaOf(outputSchema) as Json | undefined,
});

const isStream = (value: unknown): value is AsyncIterable<unknown> =>
  typeof value === "object" && value !== null && Symbol.asyncIterator in value;

export const lastOf = async (result: unknown): Promise<unknown> => {
  let last = result;
  if (isStream(result)) for await (const each of result) last = each;
  return last;
};

/** The arguments as the tool's schema leaves them, defaults included. That, and not what was written, is what gets checked. */
export const validated = async <Args>(tool: Tool, args: Args): Promise<Args> => {
  const schema = tool.inputSchema as Validating | undefined;
  const checked: { value?: unknown; issues?: unknown; error?: unknown } = (await (
    schema?.["~standard"] ?? schema
  )?.validate?.(args)) ?? { value: args };
  // The issues could quote a hidden value.
  if (checked.issues || checked.error) throw new Error("The arguments do not fit the tool's schema.");
  return checked.value as Args;
};

export const runTool = async (tool: Tool, args: unknown, abortSignal?: AbortSignal): Promise<unknown> => {
  if (tool.execute === undefined) throw new Error("This tool has no execute function.");
  return lastOf(tool.execute(args as never, { toolCallId: crypto.randomUUID(), messages: [], abortSignal } as never));
};

/** A dynamic tool passes on an MCP result, which can be an error. */
export const outcomeFor = ({ type }: Pick<Tool, "type">, result: unknown): Outcome => {
  const outcome = outcomeOf(result);
  const { structured } = outcome;
  return type === "dynamic" && isObject(structured) && isList(structured.content)
    ? outcomeOfToolResult(structured)
    : outcome;
};
