import { isList, isObject, type Json, textsIn } from "../../kernel/json.ts";
import type { Outcome } from "../../kernel/result.ts";

/** An MCP content block, less the Base64 of an image, a sound or a binary file. No detector could read that as text. */
const withoutMedia = (block: Json): Json => {
  if (!isObject(block)) return block;
  if (block.type === "image" || block.type === "audio") return { ...block, data: null };
  const { resource } = block;
  if (!isObject(resource) || String(resource.mimeType).startsWith("text/")) return block;
  return { ...block, resource: { ...resource, blob: null } };
};

/** All the text in an outcome that a model may be shown. */
export const textOfOutcome = ({ structured = null, texts = [], whole = null, opaque, irregular }: Outcome): string => {
  const described = [...texts, ...textsIn(structured)];
  if (!opaque && !irregular) return described.join("\n");
  // The other fields leave out an embedded resource, a link's description and an error's structured content.
  const rest =
    isObject(whole) && isList(whole.content) ? { ...whole, content: whole.content.map(withoutMedia) } : whole;
  const seen = new Set(described);
  return [...described, ...textsIn(rest).filter((text) => !seen.has(text))].join("\n");
};
