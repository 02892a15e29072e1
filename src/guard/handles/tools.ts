import type { JsonObject } from "../../kernel/json.ts";

export const SCHEMA_GUIDE = `A schema is { type: "string" | "number" | "integer" | "boolean" }, { enum: [...] }, { type: "array", items } or { type: "object", properties }.
It may add description, maxLength (default 2000), minimum, maximum, maxItems (default 100), nullable, and format: "email" | "url" | "date" (2030-01-31) | "date-time" (2030-01-31 18:30).
Text with no format may hold no link or email address, unless you add links: true.`;

export const HANDLES_GUIDE = `Text that strangers may have written is hidden from you behind handles such as {{h_0123456789abcdef}}.
Pass a handle in any tool argument, alone or inside text, and the tool gets the value. Add a key or an index to take a part: {{h_0123456789abcdef.title}}.`;

export interface OwnTool {
  readonly name: string;
  readonly description: string;
  readonly inputSchema: JsonObject;
}

export const ownTool = (name: string, description: string, properties: JsonObject): OwnTool => ({
  name,
  description,
  inputSchema: { type: "object", properties, required: Object.keys(properties) },
});

const TEXT = { type: "string" };

/** The tools that a model gets for working with handles. */
export const QUERY = ownTool(
  "query_handle",
  `Has another model read hidden values and answer a question. The answer is a new handle, which stands for null if they do not hold it. ${SCHEMA_GUIDE}`,
  { question: TEXT, from: { ...TEXT, description: "One or more handles." }, schema: { type: "object" } },
);

export const REVEAL = ownTool(
  "reveal_handle",
  "Shows you a handle's value. After that most actions need the user's approval, so do it last, or not at all.",
  { handle: TEXT },
);

export const SHOW = ownTool("show_user", "Shows the user a text with its handles filled in. You do not see it.", {
  text: TEXT,
});

export const ENDORSE = ownTool(
  "endorse_handle",
  "Asks the user to check one hidden value, such as an address. If they accept it, calls that use it need no approval for it.",
  { handle: TEXT },
);
