import {
  type AIMessage,
  type BaseMessage,
  type BaseMessageLike,
  coerceMessageLikeToMessage,
  ToolMessage,
} from "@langchain/core/messages";
import { interrupt, isCommand, isGraphBubbleUp } from "@langchain/langgraph";
import { type AgentMiddleware, createMiddleware } from "langchain";
import type { Question } from "../../guard/approvals/questions.ts";
import { isForTheModel } from "../../guard/approvals/refusal.ts";
import type { Conversation } from "../../guard/conversation.ts";
import type { Turn } from "../../guard/door.ts";
import { jsonSchemaOf } from "../../guard/tools/schema.ts";
import type { Outcome } from "../../kernel/result.ts";
import { Adapter, type AdapterOptions } from "./adapter.ts";

export type { AdapterOptions };

interface OfferedTool {
  readonly name?: string;
  readonly type?: string;
  readonly description?: string;
  readonly invoke?: unknown;
  readonly metadata?: object;
}

const blocksOf = ({ content }: BaseMessage): { type: string; text?: unknown }[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : content;

const turnOf = (message: BaseMessage): Turn => {
  if (ToolMessage.isInstance(message)) return { from: "tool", answers: [message.tool_call_id] };
  if (message.type === "human") return { from: "user", foreign: blocksOf(message).some(({ type }) => type !== "text") };
  return {
    from: message.type === "ai" ? "assistant" : "other",
    foreign: blocksOf(message).some(({ type }) => type.endsWith("tool_result")),
  };
};

const textsOf = (message: BaseMessage): string[] =>
  blocksOf(message).flatMap(({ text }) => (typeof text === "string" ? [text] : []));

const messagesAddedBy = (result: unknown): BaseMessage[] => {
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
const outcomeOf = (result: unknown): Outcome => {
  // A Command can put anything into the agent's state.
  if (!ToolMessage.isInstance(result)) return { texts: messagesAddedBy(result).flatMap(textsOf), irregular: true };
  const texts = textsOf(result);
  return { texts, opaque: texts.length < blocksOf(result).length, irregular: result.status === "error" };
};

/** Pauses the graph with the payload of LangChain's own per-call approvals. Undefined: it has no checkpointer. */
const askThroughGraph = ({ tool, args, text }: Question, callId: string): boolean | undefined => {
  try {
    const decision = interrupt<object, { type?: string } | undefined>({
      type: "tool_approval",
      tool_call_id: callId,
      name: tool,
      args,
      description: text,
    });
    return decision?.type === "approve";
  } catch (error) {
    if (isGraphBubbleUp(error)) throw error;
    return undefined;
  }
};

const defuseReply = async (reply: AIMessage, conversation: Conversation): Promise<AIMessage> => {
  const seam = { tail: "" };
  const defused = (text: string): Promise<string> => conversation.door.answers.defuse(text, undefined, seam);
  if (typeof reply.content === "string") reply.content = await defused(reply.content);
  else
    for (const block of reply.content)
      if (block.type === "text" && typeof block.text === "string") block.text = await defused(block.text);
  return reply;
};

/**
 * Middleware for `createAgent` that has the conversation decide every call, and defuses the answer. List it last, so
 * that no other middleware changes a call after it was checked. A call that needs a person goes to `onAsk` or, with
 * none, interrupts the graph.
 */
export const guardMiddleware = (conversation: Conversation, options?: AdapterOptions): AgentMiddleware => {
  const adapter = new Adapter(conversation, options);
  return createMiddleware({
    name: "Sluicegate",
    // Other middleware may turn the history into a summary, which would pass for the user's words.
    beforeAgent: async ({ messages }): Promise<undefined> => {
      await conversation.door.history.review(messages.map(turnOf));
    },
    wrapModelCall: async (request, handler): Promise<AIMessage> => {
      for (const tool of request.tools as OfferedTool[]) {
        const name = tool.name ?? tool.type ?? "a provider's tool";
        // LangChain's MCP adapter marks its tools by passing on the server's annotations.
        const fromMcp = tool.metadata !== undefined && "annotations" in tool.metadata;
        if (typeof tool.invoke === "function")
          adapter.add({ name, description: tool.description, parameters: jsonSchemaOf(tool) }, fromMcp);
        else adapter.addUnchecked(name);
      }
      await conversation.door.history.review(request.messages.map(turnOf));
      const reply = await handler(request);
      return "content" in reply && request.responseFormat === undefined ? defuseReply(reply, conversation) : reply;
    },
    wrapToolCall: async (request, handler): Promise<Awaited<ReturnType<typeof handler>>> => {
      const { name, args: input, id: callId = "" } = request.toolCall;
      // Other middleware can change the name or the tool, and it is the tool that runs.
      const call = {
        tool: (request.tool as OfferedTool | undefined)?.name ?? name,
        input,
        callId,
        signal: request.runtime.signal,
      };
      const failed = (content: string): ToolMessage =>
        new ToolMessage({ name, tool_call_id: callId, status: "error", content });
      try {
        // A graph that is resumed starts here, with no model call.
        await conversation.door.history.review(request.state.messages.map(turnOf));
        const question = await adapter.question(call);
        const answer = question && askThroughGraph(question, callId);
        // A yes that was waiting for a question asked only now was given to other arguments.
        const declined = answer === false || (answer === true && !question?.askedBefore);
        const { permit, args } = await (declined ? adapter.decline(call) : adapter.permit(call, answer === true));
        const run = async (): Promise<Awaited<ReturnType<typeof handler>>> => {
          try {
            return await handler({ ...request, toolCall: { ...request.toolCall, args } });
          } catch (error) {
            // Without middleware LangChain tells the model of a tool's error. Thrown through one, it would end the run.
            if (isGraphBubbleUp(error) || call.signal?.aborted) throw error;
            return failed(`${error}\n Please fix your mistakes.`);
          }
        };
        return await conversation.door.perform(permit, run, outcomeOf);
      } catch (error) {
        if (isForTheModel(error)) return failed(error.message);
        throw error;
      }
    },
  });
};
