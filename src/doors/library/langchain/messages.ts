import {
  AIMessage,
  type BaseMessage,
  type BaseMessageLike,
  coerceMessageLikeToMessage,
  ToolMessage,
} from "@langchain/core/messages";
import { isCommand } from "@langchain/langgraph";
import { contentOf, contentOfCall, OUTSIDE, type Piece, type Turn } from "../../../guard/history/pieces.ts";
import type { Outcome } from "../../../kernel/result.ts";

export type Block = { type: string } & Record<string, unknown>;

/** Blocks that hold a call, as providers write them. */
const CALL_BLOCKS = ["tool_use", "tool_call", "tool_call_chunk", "input_json_delta", "invalid_tool_call"];

export const blocksOf = ({ content }: BaseMessage): Block[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : (content as Block[]);

/** A place where a model's message holds text for the screen. */
export interface TextField {
  readonly holder: Record<string, unknown>;
  readonly name: string;
  readonly text: string;
}

const fieldsOf = (holder: unknown, ...names: string[]): TextField[] =>
  names.flatMap((name) => {
    const text = (holder as TextField["holder"] | null | undefined)?.[name];
    return typeof text === "string" ? [{ holder: holder as TextField["holder"], name, text }] : [];
  });

const summaryOf = (holder: unknown): TextField[] => {
  const { summary } = (holder ?? {}) as { summary?: unknown };
  return Array.isArray(summary) ? summary.flatMap((each) => fieldsOf(each, "text")) : [];
};

/** Each provider has its own place for reasoning. */
export const reasoningOf = ({ content, additional_kwargs: more }: BaseMessage): TextField[] => [
  ...fieldsOf(more, "reasoning_content", "reasoning"),
  ...summaryOf(more.reasoning),
  ...(typeof content === "string" ? [] : content).flatMap((block) => [
    ...fieldsOf(block, "thinking", "reasoning"),
    ...fieldsOf(block.reasoningText, "text"),
    ...summaryOf(block),
  ]),
];

export const answerOf = (message: BaseMessage): TextField[] =>
  typeof message.content === "string"
    ? fieldsOf(message, "content")
    : message.content.flatMap((block) => fieldsOf(block, "text", "refusal"));

const contentOfBlock = (block: Block): string =>
  block.type === "text" && typeof block.text === "string" ? block.text : contentOf(block);

const piecesOfReply = (message: AIMessage): Piece[] => {
  const blocks = blocksOf(message).map((block): string | undefined => {
    if (block.type.endsWith("tool_result")) return undefined;
    if (CALL_BLOCKS.includes(block.type)) return contentOfCall(String(block.name), block.input ?? block.args ?? block);
    return contentOfBlock(block);
  });
  const calls = [...(message.tool_calls ?? []), ...(message.invalid_tool_calls ?? [])];
  // Some providers' clients send these back in place of the content or the calls.
  const { reasoning, tool_calls: rawCalls, function_call } = message.additional_kwargs;
  const raw = [
    Reflect.get(message.response_metadata, "output"),
    reasoning,
    calls.length === 0 && rawCalls,
    function_call,
  ];
  return [
    ...blocks,
    ...raw.filter(Boolean).map(contentOf),
    ...reasoningOf(message).map(({ text }) => text),
    ...calls.map(({ name = "", args }) => contentOfCall(name, args)),
  ].map((text) => (text === undefined ? OUTSIDE : { from: "model", text }));
};

export const turnOf = (message: BaseMessage): Turn => {
  if (AIMessage.isInstance(message)) return piecesOfReply(message);
  // A message with a role of its own could be anyone's.
  const from = message.type === "human" ? "user" : message.type === "system" ? "system" : "tool";
  return blocksOf(message).map((block) =>
    from !== "tool" && block.type !== "text" ? OUTSIDE : { from, text: contentOfBlock(block) },
  );
};

export const contentsOf = (messages: readonly BaseMessage[]): string[] =>
  messages.flatMap(turnOf).map(({ text }) => text);

const textsOf = (message: BaseMessage): string[] =>
  blocksOf(message).flatMap(({ text }) => (typeof text === "string" ? [text] : []));

/** The messages that a tool's result adds to the history. */
export const messagesOf = (result: unknown): BaseMessage[] => {
  if (ToolMessage.isInstance(result)) return [result];
  const update = (isCommand(result) && result.update) || {};
  return (Array.isArray(update) ? update : Object.entries(update))
    .flatMap(([key, value]) => (key === "messages" ? (value ?? []) : []))
    .flatMap((message) => {
      try {
        return [coerceMessageLikeToMessage(message as BaseMessageLike)];
      } catch {
        return []; // Only a reducer knows what it is. The result is untrusted all the same.
      }
    });
};

/** LangChain has already turned a tool's object into text, so its contract needs `format: json`. */
export const outcomeOf = (result: unknown): Outcome => {
  const texts = messagesOf(result).flatMap(textsOf);
  // A Command can put anything into the agent's state.
  if (!ToolMessage.isInstance(result)) return { texts, irregular: true };
  return { texts, opaque: texts.length < blocksOf(result).length, irregular: result.status === "error" };
};
