import {
  type Agent,
  type AgentInputItem,
  attachClientToolSearchExecutor,
  type FunctionTool,
  getClientToolSearchExecutor,
  type Handoff,
  type InputGuardrail,
  type RunContext,
  type Tool,
} from "@openai/agents";
import { isForTheModel } from "../../guard/approvals/refusal.ts";
import type { Conversation } from "../../guard/conversation.ts";
import type { Turn } from "../../guard/door.ts";
import { Adapter, type AdapterOptions } from "./adapter.ts";

export type { AdapterOptions };

// biome-ignore lint/suspicious/noExplicitAny: the SDK's own type for an agent with any context and output.
type AnyAgent = Agent<any, any>;

/** Who guards a tool already, so that no call is decided twice. */
const guardedBy = new WeakMap<object, Adapter>();
/** The agent behind a tool that a guarded agent's `asTool` made. */
const agentBehind = new WeakMap<object, AnyAgent>();

/** The SDK copies a function tool to put it in a namespace, and keeps its `invoke`. */
const identityOf = (tool: Tool<never>): object => (tool.type === "function" ? tool.invoke : tool);

const parsed = (input: string): unknown => {
  try {
    return JSON.parse(input || "{}");
  } catch {
    return input; // Not a record, so it is refused.
  }
};

const guardFunction = (tool: FunctionTool, adapter: Adapter, conversation: Conversation): FunctionTool => {
  const { name } = tool;
  const isApproved = (context: RunContext, callId: string | undefined, namespace = name): boolean => {
    // The SDK finds the approval of a namespaced or deferred tool only under these keys.
    const topLevel = tool.deferLoading ? JSON.stringify(["deferred_top_level", name]) : name;
    const toolName = namespace === name ? topLevel : JSON.stringify(["namespaced", namespace, name]);
    return callId !== undefined && context.isToolApproved({ toolName, callId }) === true;
  };
  const guarded: Pick<FunctionTool, "needsApproval" | "invoke"> = {
    needsApproval: async (context, input, callId): Promise<boolean> => {
      if (isApproved(context, callId)) return true;
      // A run that is restored from its state skips the guardrail that reviews its history.
      if (context.usage.requests > 1) await conversation.door.history.notTheFirstTurn();
      const ownRule = await tool.needsApproval(context, input, callId);
      return (await adapter.question({ tool: name, input, callId }, ownRule)) !== undefined || ownRule;
    },
    invoke: async (context, input, details): Promise<unknown> => {
      const callId = details?.toolCall?.callId;
      try {
        const { permit, args } = await adapter.permit(
          { tool: name, input: parsed(input), callId, signal: details?.signal },
          isApproved(context, callId, details?.toolCall?.namespace),
        );
        return await conversation.door.perform(permit, () => tool.invoke(context, JSON.stringify(args), details));
      } catch (error) {
        if (!isForTheModel(error)) throw error;
        // A tool with an output schema cannot answer with text, so the refusal goes the way of its other errors.
        if (tool.outputSchema === undefined) return error.message;
        if (tool.errorFunction) return tool.errorFunction(context, error, details);
        throw error;
      }
    },
  };
  // The SDK can restore a nested run only through an object that `asTool` made.
  const shell = agentBehind.get(tool.invoke)?.asTool({ toolName: name }) ?? {};
  // It keeps a tool's namespace in properties that a spread would drop.
  return Object.defineProperties(shell, {
    ...Object.getOwnPropertyDescriptors(tool),
    ...Object.getOwnPropertyDescriptors(guarded),
  }) as FunctionTool;
};

/** A tool search that runs here can load tools which the agent never listed. */
const guardLoaded = (tool: Tool, adapter: Adapter, conversation: Conversation): Tool => {
  const search = getClientToolSearchExecutor(tool);
  if (tool.type !== "hosted_tool" || search === undefined) return tool;
  return attachClientToolSearchExecutor({ ...tool }, async (args) =>
    guardAll([(await search(args)) ?? []].flat(), adapter, conversation, true),
  );
};

const guardAll = <Each extends Tool<never>>(
  tools: readonly Each[],
  adapter: Adapter,
  conversation: Conversation,
  thirdParty = false,
): Each[] =>
  tools.map((tool) => {
    if (guardedBy.get(identityOf(tool)) === adapter) return tool;
    if (tool.type === "function")
      adapter.add({ name: tool.name, description: tool.description, parameters: tool.parameters }, thirdParty);
    else adapter.addUnchecked(tool.name);
    const guarded = (
      tool.type === "function"
        ? guardFunction(tool as FunctionTool, adapter, conversation)
        : guardLoaded(tool as Tool, adapter, conversation)
    ) as Tool<never>;
    guardedBy.set(identityOf(guarded), adapter);
    return guarded as Each;
  });

/** The same tools, with every call decided by the conversation. `guardAgent` also covers MCP servers and handoffs. */
export const guardTools = <Tools extends readonly Tool<never>[]>(
  tools: Tools,
  conversation: Conversation,
  options?: AdapterOptions,
): Tools => guardAll(tools, new Adapter(conversation, options), conversation) as readonly Tool<never>[] as Tools;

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
  const adapter = new Adapter(conversation, options);
  const copies = new WeakMap<AnyAgent, AnyAgent>();
  const handoffNames = new Set<string>();
  const history: InputGuardrail = {
    name: "sluicegate",
    runInParallel: false,
    execute: async ({ input }): ReturnType<InputGuardrail["execute"]> => {
      await conversation.door.history.review(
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
    const tools = guardAll(original.tools, adapter, conversation);
    const inputGuardrails = [history, ...original.inputGuardrails.filter((each) => each !== history)];
    const copy = original.clone({ tools, inputGuardrails });
    copies.set(original, copy).set(copy, copy);
    // File names, skills and memories from the workspace become part of its instructions.
    if ("capabilities" in original) conversation.door.history.declareUntrusted("a sandbox agent's workspace");
    copy.handoffs = original.handoffs.map(guardHandoff);
    const listMcpTools = copy.getMcpTools.bind(copy);
    copy.getMcpTools = async (...args): Promise<Tool[]> =>
      guardAll(await listMcpTools(...args), adapter, conversation, true);
    const listTools = copy.getAllTools.bind(copy);
    copy.getAllTools = async (...args): Promise<Tool[]> => guardAll(await listTools(...args), adapter, conversation);
    // A plain clone would lose these methods. The SDK itself makes one to give a sandbox agent its tools.
    const clone = copy.clone.bind(copy);
    copy.clone = (config): AnyAgent => copyOf(clone(config));
    const asTool = copy.asTool.bind(copy);
    copy.asTool = ((settings: never): FunctionTool => {
      const tool = asTool(settings) as unknown as FunctionTool;
      agentBehind.set(tool.invoke, copy);
      return tool;
    }) as unknown as AnyAgent["asTool"];
    return copy;
  };
  return copyOf(agent) as Guarded;
};
