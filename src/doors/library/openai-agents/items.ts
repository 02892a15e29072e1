import type { AgentInputItem } from "@openai/agents";
import { toJson } from "../../../base/values.ts";
import {
  contentOf,
  contentOfCall,
  contentsInMetadata,
  OUTSIDE,
  type Piece,
  parsedInput,
  type Turn,
} from "../../../guard/history/pieces.ts";

/** What the SDK says in a tool's place. Whoever wrote these words chose nothing. */
const FIXED_RESULTS = [
  "Tool execution was not approved.",
  "Multiple handoffs detected, ignoring this one.",
  "An error occurred while parsing tool arguments. Please try again with valid JSON.",
  "Tool execution failed. Error details are redacted.",
  "aborted",
];

/** A result as the SDK shows it to a model, unless it is made of parts. */
export const textOfResult = (result: unknown): string => {
  try {
    return typeof result === "object" ? JSON.stringify(toJson(result)) : String(result);
  } catch {
    return "[object with circular references]";
  }
};

/** A result's parts. The SDK renames their types, and keeps a text or an image's address as it is. */
export const textsOfOutput = (output: unknown): string[] =>
  [output].flat().map((part) => {
    const { type, text, image } = Object(part) as Record<string, unknown>;
    return contentOf(/^(?:input_)?(?:text|image)$/.test(String(type)) ? (text ?? image ?? part) : part);
  });

const by = (from: Piece["from"], texts: readonly string[]): Turn => texts.map((text) => ({ from, text }));

const piecesOf = (item: AgentInputItem): Turn => {
  if (item.type === "function_call") return by("model", [contentOfCall(item.name, parsedInput(item.arguments))]);
  if (item.type === "function_call_result")
    return by(
      "tool",
      textsOfOutput(item.output).filter((text) => !FIXED_RESULTS.includes(text)),
    );
  if (item.type === "reasoning") {
    const { encrypted_content, encryptedContent = encrypted_content ?? "" } = item.providerData ?? {};
    return by("model", [
      ...[...item.content, ...(item.rawContent ?? [])].map(({ text }) => text),
      contentOf(encryptedContent),
    ]);
  }
  if (!("role" in item)) return [OUTSIDE];
  const from = item.role === "assistant" ? "model" : item.role === "user" ? "user" : "system";
  if (typeof item.content === "string") return by(from, [item.content]);
  return item.content.map((part) => {
    if (part.type === "input_text" || part.type === "output_text") return { from, text: part.text };
    return from === "model" ? { from, text: part.type === "refusal" ? part.refusal : contentOf(part) } : OUTSIDE;
  });
};

export const turnOf = (item: AgentInputItem): Turn => {
  const pieces = piecesOf(item);
  const { content, output } = item as { content?: unknown; output?: unknown };
  const inMetadata = [item, content, output].flat().flatMap((each) => contentsInMetadata(Object(each).providerData));
  return pieces.includes(OUTSIDE) ? pieces : [...pieces, ...by(pieces[0]?.from ?? "tool", inMetadata)];
};

export const turnsOf = (input: string | readonly AgentInputItem[]): Turn[] =>
  typeof input === "string" ? [by("user", [input])] : input.map(turnOf);
