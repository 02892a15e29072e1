import { isList, isObject, type Json, type JsonObject, own } from "../../kernel/json.ts";

const MAX_DEPTH = 8;
const SIMPLE = new Map([
  ["string", "string"],
  ["number", "number"],
  ["integer", "number"],
  ["boolean", "boolean"],
  ["null", "null"],
]);

export const comment = (text: Json | undefined): string =>
  typeof text === "string" && text.trim() !== ""
    ? `/** ${text.trim().replace(/\s+/g, " ").replaceAll("*/", "* /")} */ `
    : "";

/** A JSON Schema as a TypeScript type, which models read better. It is for a prompt, and checks nothing. */
export const typeOf = (root: Json | undefined): string => {
  // References can make a small schema unfold into a huge type.
  let budget = 2000;
  const recordOf = ({ properties, required, additionalProperties }: JsonObject, depth: number): string => {
    if (!isObject(properties)) return `Record<string, ${render(additionalProperties, depth)}>`;
    const fields = Object.entries(properties).map(([key, field]) => {
      const optional = isList(required) && required.includes(key) ? "" : "?";
      return `${comment(isObject(field) ? field.description : "")}${/^[a-z_$][\w$]*$/i.test(key) ? key : JSON.stringify(key)}${optional}: ${render(field, depth)}`;
    });
    return `{ ${fields.join("; ")} }`;
  };
  const render = (schema: Json | undefined, above: number): string => {
    const depth = above + 1;
    if (!isObject(schema) || depth > MAX_DEPTH || budget-- < 0) return "unknown";
    const { $ref, type, format } = schema;
    if (typeof $ref === "string")
      return render(
        $ref
          .split("/")
          .slice(1)
          .reduce((at, key) => (isObject(at) ? own(at, key) : undefined), root),
        depth,
      );
    const choices = "const" in schema ? [schema.const] : schema.enum;
    if (isList(choices)) return choices.map((each) => JSON.stringify(each)).join(" | ");
    const forms =
      schema.anyOf ?? schema.oneOf ?? (isList(type) ? type.map((each) => ({ ...schema, type: each })) : undefined);
    if (isList(forms)) return forms.map((each) => render(each, depth)).join(" | ");
    if (type === "array") return `Array<${render(schema.items, depth)}>`;
    if (type === "object" || schema.properties) return recordOf(schema, depth);
    return `${SIMPLE.get(String(type)) ?? "unknown"}${typeof format === "string" ? ` /* ${format} */` : ""}`;
  };
  return render(root, 0);
};
