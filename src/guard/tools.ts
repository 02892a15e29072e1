import type { Json, JsonObject } from "../kernel/json.ts";
import type { PlanToolDefinition } from "./plans/guide.ts";
import { jsonSchemaOf } from "./tool-schema.ts";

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

/** Runs a tool as its framework would: on input that its schema has accepted. */
export const withValidInput = async (tool: Tool, args: JsonObject, abortSignal?: AbortSignal): Promise<unknown> => {
  const checked = (await (tool.inputSchema as Validating | undefined)?.["~standard"]?.validate(args)) ?? {
    value: args,
  };
  if (checked.issues) throw new Error(`The arguments do not fit the tool's schema: ${JSON.stringify(checked.issues)}`);
  if (tool.execute === undefined) throw new Error("This tool has no execute function.");
  return lastOf(
    tool.execute(checked.value as never, { toolCallId: crypto.randomUUID(), messages: [], abortSignal } as never),
  );
};
