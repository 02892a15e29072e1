import type { JsonObject } from "../../kernel/json.ts";

/** The ways in which frameworks and schema libraries hold a tool's arguments. */
interface Described {
  readonly "~standard"?: { readonly jsonSchema?: { input(options: object): JsonObject } };
  readonly shape?: object;
  readonly inputSchema?: unknown;
  readonly schema?: unknown;
  readonly parameters?: unknown;
  readonly jsonSchema?: unknown;
  readonly properties?: unknown;
  readonly type?: unknown;
  readonly anyOf?: unknown;
  readonly $ref?: unknown;
}

/** The JSON Schema of a tool's arguments, given the tool or any schema of them. */
export const jsonSchemaOf = (described: unknown): JsonObject | undefined => {
  if (typeof described !== "function" && (typeof described !== "object" || described === null)) return undefined;
  const {
    "~standard": standard,
    shape,
    inputSchema,
    schema,
    parameters,
    jsonSchema,
    properties,
    type,
    anyOf,
    $ref,
  } = described as Described;
  if (standard?.jsonSchema)
    return standard.jsonSchema.input({ target: "draft-07", libraryOptions: { unrepresentable: "any" } });
  // Zod 3 cannot write JSON Schema, but its names are enough.
  if (standard && shape)
    return { type: "object", properties: Object.fromEntries(Object.keys(shape).map((name) => [name, {}])) };
  const inner = inputSchema ?? schema ?? parameters ?? jsonSchema;
  if (inner !== undefined) return jsonSchemaOf(inner);
  return !standard && (properties ?? type ?? anyOf ?? $ref) ? (described as JsonObject) : undefined;
};
