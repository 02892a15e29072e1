import {
  asSchema,
  InvalidToolInputError,
  JSONParseError,
  type ModelMessage,
  NoSuchToolError,
  type Tool,
  TypeValidationError,
} from "ai";
import {
  contentOf,
  contentOfCall,
  contentsInMetadata,
  OUTSIDE,
  type Piece,
  type Turn,
} from "../../../guard/history/pieces.ts";

type Part = Exclude<ModelMessage["content"], string>[number];
type Output = Extract<Part, { type: "tool-result" }>["output"];

/** What the SDK says in a tool's place. Whoever wrote these words chose nothing. */
const FIXED_ERRORS = ["An error occurred.", "Tool call execution denied.", "Tool execution denied."];

/** Metadata that a provider turns back into content. */
const STANDS_FOR_CONTENT = ["itemId", "reasoningEncryptedContent", "redactedData"];

export const partsOf = (message: ModelMessage | undefined): readonly Part[] =>
  Array.isArray(message?.content) ? message.content : [];

export const referencesIn = (metadata: Readonly<Record<string, object | undefined>> = {}): string[] =>
  Object.values(metadata)
    .flatMap((each) => [...STANDS_FOR_CONTENT.map((key) => Reflect.get(each ?? {}, key)), ...contentsInMetadata(each)])
    .filter((each) => typeof each === "string");

/** The SDK passes the same bytes as an array, as Base64, or inside a tag. */
export const contentOfFile = (data: unknown): string => {
  if (data instanceof Uint8Array) return Buffer.from(data).toString("base64");
  if (typeof data === "object" && data !== null && "data" in data) return contentOfFile(data.data);
  return contentOf(data).replace(/^data:[\w/+.-]+;base64,/, "");
};

export const textsOfOutput = (output: Output): string[] => {
  if (output.type === "execution-denied") return [output.reason ?? ""];
  if (output.type === "content")
    return output.value.map((item) => (item.type === "text" ? item.text : contentOfFile(item)));
  return output.type === "error-text" && FIXED_ERRORS.includes(output.value) ? [] : [contentOf(output.value)];
};

const piecesOf = (part: Part, role: ModelMessage["role"]): Piece[] => {
  if (role === "user") return [part.type === "text" ? { from: "user", text: part.text } : OUTSIDE];
  const byModel = (text: string): Piece[] => [{ from: "model", text }];
  switch (part.type) {
    case "text":
    case "reasoning":
      return byModel(part.text);
    case "file":
      return byModel(contentOfFile(part.data));
    case "tool-call":
      return byModel(contentOfCall(part.toolName, part.input));
    case "tool-result": {
      // The reason for a no is the user's latest message.
      const from = part.output.type === "execution-denied" ? "user" : "tool";
      return role === "tool" ? textsOfOutput(part.output).map((text) => ({ from, text })) : [OUTSIDE];
    }
    case "tool-approval-request":
    case "tool-approval-response":
      return [];
    default:
      return [OUTSIDE];
  }
};

export const turnOf = (message: ModelMessage): Turn => {
  const { role, content } = message;
  const from = role === "assistant" ? "model" : role;
  const inMetadata = [message, ...partsOf(message)].flatMap((each) =>
    referencesIn("providerOptions" in each ? each.providerOptions : {}),
  );
  const texts = typeof content === "string" ? [content, ...inMetadata] : inMetadata;
  return [...partsOf(message).flatMap((part) => piecesOf(part, role)), ...texts.map((text): Piece => ({ from, text }))];
};

/** The calls that a person has just refused. Earlier messages do not count, since a provider may use an id again. */
export const declinedIn = (messages: readonly ModelMessage[]): string[] => {
  const parts = messages.slice(messages.findLastIndex(({ role }) => role === "assistant")).flatMap(partsOf);
  const refused = parts.flatMap((part) =>
    part.type === "tool-approval-response" && !part.approved ? part.approvalId : [],
  );
  return parts.flatMap((part) =>
    (part.type === "tool-result" && part.output.type === "execution-denied") ||
    (part.type === "tool-approval-request" && refused.includes(part.approvalId))
      ? part.toolCallId
      : [],
  );
};

/** An error as a history holds it: SDK 6 shows its message, and SDK 7 its name too. */
export const textsOfError = (error: unknown): string[] =>
  error instanceof Error ? [error.message, String(error)] : [contentOf(error)];

/**
 * The SDK answers a malformed call itself, and no tool sees it. This works out that answer from the call, so that
 * another error cannot pass for it. `input` is the call's JSON text.
 */
export const answersToMalformed = async (
  toolName: string,
  input: string,
  availableTools: string[],
  tool: Tool | undefined,
): Promise<string[]> => {
  if (!availableTools.includes(toolName)) return textsOfError(new NoSuchToolError({ toolName, availableTools }));
  const invalid = (cause: Error): string[] =>
    textsOfError(new InvalidToolInputError({ toolName, toolInput: input, cause }));
  let value: unknown;
  try {
    value = JSON.parse(input.trim() === "" ? "{}" : input);
  } catch (cause) {
    return invalid(new JSONParseError({ text: input, cause }));
  }
  try {
    const checked = tool && (await asSchema(tool.inputSchema).validate?.(value));
    if (checked?.success === false) throw checked.error;
    return [];
  } catch (cause) {
    return invalid(TypeValidationError.wrap({ value, cause }));
  }
};
