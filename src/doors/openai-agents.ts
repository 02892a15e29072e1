import type { Agent, AgentInputItem, FunctionTool, Handoff, InputGuardrail, RunContext, Tool } from "@openai/agents";
import type { Conversation } from "../guard/conversation.ts";
import { isForTheModel } from "../guard/refusal.ts";
import { type AdapterOptions, Toolbox, type Turn } from "../guard/toolbox.ts";

export type { AdapterOptions };

// biome-ignore lint/suspicious/noExplicitAny: the SDK's own type for an agent with any context and output.
type AnyAgent = Agent<any, any>;

const parsed = (input: string): unknown => {
  try {
    return JSON.parse(input || "{}");
  } catch {
    return input; // Not a record, so it is refused.
  }
};

const guardFunction = (tool: FunctionTool, toolbox: Toolbox, conversation: Conversation): FunctionTool => {
  const { name } = tool;
  const isApproved = (context: RunContext, callId: string | undefined): boolean =>
    callId !== undefined && context.isToolApproved({ toolName: name, callId }) === true;
  const guarded: Pick<FunctionTool, "needsApproval" | "invoke"> = {
    needsApproval: async (context, input, callId): Promise<boolean> => {
      if (isApproved(context, callId)) return true;
      // A run that is restored from its state skips the guardrail that reviews its history.
      if (context.usage.requests > 1) await toolbox.notTheFirstTurn();
      const ownRule = await tool.needsApproval(context, input, callId);
      return (await toolbox.question({ tool: name, input, callId }, ownRule)) !== undefined || ownRule;
    },
    invoke: async (context, input, details): Promise<unknown> => {
      const callId = details?.toolCall?.callId;
      try {
        const { permit, args } = await toolbox.permit(
          { tool: name, input: parsed(input), callId, signal: details?.signal },
          isApproved(context, callId),
        );
        return await conversation.perform(permit, () => tool.invoke(context, JSON.stringify(args), details));
      } catch (error) {
        if (!isForTheModel(error)) throw error;
        // A tool with an output schema cannot answer with text, so the refusal goes the way of its other errors.
        if (tool.outputSchema === undefined) return error.message;
        if (tool.errorFunction) return tool.errorFunction(context, error, details);
        throw error;
      }
    },
  };
  // The SDK keeps a tool's namespace in properties that a spread would drop.
  return Object.defineProperties(
    {},
    { ...Object.getOwnPropertyDescriptors(tool), ...Object.getOwnPropertyDescriptors(guarded) },
  ) as FunctionTool;
};

const guardAll = <Each extends Tool<never>>(
  tools: readonly Each[],
  toolbox: Toolbox,
  conversation: Conversation,
  thirdParty = false,
): Each[] =>
  tools.map((tool) => {
    if (tool.type !== "function") {
      toolbox.addUnchecked(tool.name);
      return tool;
    }
    toolbox.add({ name: tool.name, description: tool.description, parameters: tool.parameters }, thirdParty);
    return guardFunction(tool as FunctionTool, toolbox, conversation) as Tool<never> as Each;
  });

/** The same tools, with every call decided by the conversation. `guardAgent` also covers MCP servers and handoffs. */
export const guardTools = <Tools extends readonly Tool<never>[]>(
  tools: Tools,
  conversation: Conversation,
  options?: AdapterOptions,
): Tools => guardAll(tools, new Toolbox(conversation, options), conversation) as readonly Tool<never>[] as Tools;

const turnOf = (item: AgentInputItem, handoffs: ReadonlySet<string>): Turn => {
  if (item.type === "function_call_result")
    return { from: "tool", answers: handoffs.has(item.name) ? [] : [item.callId] };
  if (!("role" in item)) return { from: "other", foreign: item.type !== "function_call" && item.type !== "reasoning" };
  const hasAttachment =
    item.role === "user" && typeof item.content !== "string" && item.content.some(({ type }) => type !== "input_text");
  return { from: item.role === "system" ? "other" : item.role, foreign: hasAttachment };
};

/**
 * A copy of the agent whose tools, MCP servers and handoffs are all decided by the conversation. A call that needs a
 * person goes to `onAsk` or, with none, becomes one of the run's interruptions.
 */
export const guardAgent = <Guarded extends AnyAgent>(
  agent: Guarded,
  conversation: Conversation,
  options?: AdapterOptions,
): Guarded => {
  const toolbox = new Toolbox(conversation, options);
  const copies = new Map<AnyAgent, AnyAgent>();
  const handoffNames = new Set<string>();
  const history: InputGuardrail = {
    name: "sluicegate",
    runInParallel: false,
    execute: async ({ input }): ReturnType<InputGuardrail["execute"]> => {
      await toolbox.review(
        typeof input === "string" ? [] : input.map((item) => turnOf(item as AgentInputItem, handoffNames)),
      );
      return { tripwireTriggered: false, outputInfo: null };
    },
  };

  const guardHandoff = (target: AnyAgent | Handoff): AnyAgent | Handoff => {
    const isHandoff = "onInvokeHandoff" in target;
    handoffNames.add(isHandoff ? target.toolName : `transfer_to_${target.name.replace(/[^a-zA-Z0-9]/g, "_")}`);
    if (!isHandoff) return copyOf(target);
    return target.clone({
      agent: copyOf(target.agent),
      onInvokeHandoff: async (...args) => copyOf(await target.onInvokeHandoff(...args)),
    });
  };

  const copyOf = (original: AnyAgent): AnyAgent => {
    const known = copies.get(original);
    if (known) return known;
    const tools = guardAll(original.tools, toolbox, conversation);
    const copy = original.clone({ tools, inputGuardrails: [history, ...original.inputGuardrails] });
    copies.set(original, copy);
    copy.handoffs = original.handoffs.map(guardHandoff);
    const listMcpTools = copy.getMcpTools.bind(copy);
    copy.getMcpTools = async (...args): Promise<Tool[]> =>
      guardAll(await listMcpTools(...args), toolbox, conversation, true);
    return copy;
  };
  return copyOf(agent) as Guarded;
};
