import { asSchema, jsonSchema, type Tool } from "ai";
import { messageOf } from "../../../base/errors.ts";
import type { Conversation } from "../../../guard/conversation.ts";
import { contentOf, contentOfCall } from "../../../guard/history/pieces.ts";
import { lastOf, outcomeFor } from "../../../guard/tools/tool.ts";
import { Adapter, type AdapterOptions, guardedTools } from "../adapter.ts";
import { partsOf, textsOfError, textsOfOutput } from "./messages.ts";
import { Steps } from "./steps.ts";

type Execute = NonNullable<Tool["execute"]>;
type ExecuteOptions = Parameters<Execute>[1];
type ApprovalOptions = Parameters<Exclude<Tool["needsApproval"], boolean | undefined>>[1];

type Search = (options: { query: string }) => unknown;

/** In SDK 7, a tool that calls other tools. One that runs here, as code mode does, is replaced by what `bind` gives. */
interface Caller {
  readonly bind?: (tools: object) => Tool;
}

const CALLER = "experimental_toolCaller";
const IS_SEARCH = Symbol.for("vercel.ai.toolSearch");
const OWN_SEARCH = Symbol.for("vercel.ai.toolSearch.search");

/** As the SDK does, this looks for the answer in the last message only. */
const isApproved = ({ messages = [], toolCallId }: Pick<ExecuteOptions, "messages" | "toolCallId">): boolean => {
  const answers = partsOf(messages.at(-1)).filter((part) => part.type === "tool-approval-response");
  const requests =
    answers.length === 0 ? [] : messages.flatMap(partsOf).filter((part) => part.type === "tool-approval-request");
  return answers.some(
    ({ approved, approvalId }) =>
      approved === true && requests.some((each) => each.approvalId === approvalId && each.toolCallId === toolCallId),
  );
};

const ownRuleOf = (tool: Tool, input: unknown, context: ApprovalOptions): unknown =>
  typeof tool.needsApproval === "function" ? tool.needsApproval(input, context) : tool.needsApproval;

/** The same schema, which also tells of input that it rejects. No other part of a tool hears of such a call. */
const reporting = (given: Tool["inputSchema"], onRejected: (input: unknown) => void): Tool["inputSchema"] => {
  const schema = asSchema(given);
  if (schema.validate === undefined) return given;
  return jsonSchema(() => schema.jsonSchema, {
    validate: async (value) => {
      const checked = (await schema.validate?.(value)) ?? { success: true, value };
      if (!checked.success) onRejected(value);
      return checked;
    },
  });
};

/**
 * The same tools, with every call decided by the conversation. A call that needs a person goes to `onAsk` or, with
 * none, becomes the SDK's own approval request.
 */
export const guardTools = <Tools extends Record<string, object>>(
  tools: Tools,
  conversation: Conversation,
  options?: AdapterOptions,
): Tools => {
  const adapter = new Adapter(conversation, options);
  const { door } = conversation;
  const steps = Steps.of(door);
  const review = ({ messages = [] }: Pick<ExecuteOptions, "messages">): Promise<void> =>
    steps.review(messages, Object.keys(tools));

  /** For a refusal, or a tool's error that has been observed. */
  const recordError = async (error: unknown): Promise<never> => {
    await door.history.record(textsOfError(error));
    throw error;
  };

  /** What the SDK makes of a call and its result, on their way into the history, goes on record too. */
  const recording = (name: string, tool: Tool): Tool => {
    const { toModelOutput } = tool;
    const converting: Tool["toModelOutput"] = async (result) => {
      const output = await (toModelOutput as NonNullable<typeof toModelOutput>).call(tool, result);
      // The SDK also converts the results in a stored chat, which may hold anything.
      if (await door.history.has(contentOf(result.output))) await door.history.record(textsOfOutput(output));
      return output;
    };
    const onInputAvailable: Tool["onInputAvailable"] = async (call) => {
      await review(call);
      steps.made(name, call.input, call.toolCallId);
      await door.history.record([contentOfCall(name, call.input)]);
      await tool.onInputAvailable?.(call);
    };
    const inputSchema = reporting(tool.inputSchema, (input) => steps.made(name, input));
    return { ...tool, inputSchema, onInputAvailable, ...(toModelOutput && { toModelOutput: converting }) } as Tool;
  };

  const guardOne = (name: string, tool: Tool, execute: Execute): Tool => {
    const admit = async (input: unknown, context: ExecuteOptions): ReturnType<Adapter["permit"]> => {
      await review(context);
      return adapter.permit(
        { tool: name, input, callId: context.toolCallId, signal: context.abortSignal },
        isApproved(context),
      );
    };
    const once: Execute = async (input, context) => {
      try {
        const { permit, args } = await admit(input, context);
        const result = await door.perform(
          permit,
          () => lastOf(execute.call(tool, args, context)),
          (result) => outcomeFor(tool, result),
        );
        await door.history.record([contentOf(result)]);
        return result;
      } catch (error) {
        return recordError(error);
      }
    };
    async function* streaming(input: unknown, context: ExecuteOptions): AsyncGenerator<unknown> {
      const { permit, args } = await admit(input, context).catch(recordError);
      const call = door.open(permit);
      const results: AsyncGenerator<unknown> = execute.call(tool, args, context);
      const next = (): Promise<IteratorResult<unknown>> => call.within(() => results.next());
      try {
        for (let result = await next(); !result.done; result = await next()) {
          await door.observe(permit, outcomeFor(tool, result.value));
          await door.history.record([contentOf(result.value)]);
          yield result.value;
        }
      } catch (error) {
        await door.observe(permit, { texts: [messageOf(error)], irregular: true });
        await recordError(error);
      } finally {
        call.close();
        await results.return(undefined);
      }
    }
    return {
      ...recording(name, tool),
      execute: Object.prototype.toString.call(execute) === "[object AsyncGeneratorFunction]" ? streaming : once,
      needsApproval: async (input, context): Promise<boolean> => {
        // On resuming, SDK 6 drops an approved call unless this still says yes. `execute` checks the approval.
        if (isApproved(context)) return true;
        await review(context);
        const call = { tool: name, input, callId: context.toolCallId };
        const ownRule = await adapter.ownRule(call, () => ownRuleOf(tool, input, context));
        return (await adapter.question(call, ownRule)) !== undefined || ownRule;
      },
    };
  };

  /** SDK 7 replaces the `execute` of `toolSearch()`. Only a callback of the application's can send the query anywhere. */
  const guardSearch = (name: string, tool: Tool): Tool => {
    const search = Reflect.get(tool, OWN_SEARCH) as Search | undefined;
    const recorded = recording(name, tool);
    const decided: Search = (given) =>
      conversation.call(name, { query: given.query }, ({ query }) => search?.({ ...given, query })).catch(recordError);
    // Its result is a choice among the tools' definitions, which are labelled already.
    const toModelOutput: Tool["toModelOutput"] = async (result) => {
      const { tools: found = [] } = Object(result.output) as { tools?: { name: string }[] };
      const own = found.map(
        ({ name }) => steps.tools.has(name) && { name, description: steps.tools.get(name)?.description },
      );
      await door.history.record([contentOf({ tools: own })]);
      return recorded.toModelOutput?.(result) ?? { type: "json", value: result.output };
    };
    return Object.assign({ ...recorded, toModelOutput }, { [OWN_SEARCH]: search && decided });
  };

  const guardAny = (name: string, tool: Tool): Tool => {
    if (tool.execute === undefined) {
      adapter.addUnchecked(name);
      return tool;
    }
    if (IS_SEARCH in tool) return guardSearch(name, tool);
    const guarded = guardOne(name, tool, tool.execute);
    const caller = Reflect.get(tool, CALLER) as Caller | undefined;
    if (caller === undefined) return guarded;
    const bind = caller.bind?.bind(caller);
    const value = bind ? { ...caller, bind: (others: object): Tool => guardAny(name, bind(others)) } : caller;
    return Object.defineProperty(guarded, CALLER, { value });
  };

  const guarded = Object.entries(tools as Record<string, Tool>).map(([name, tool]) => {
    steps.tools.set(name, tool);
    if (tool.execute === undefined || ("isProviderExecuted" in tool && tool.isProviderExecuted)) {
      adapter.addUnchecked(name);
      return [name, tool];
    }
    const description = typeof tool.description === "string" ? tool.description : undefined;
    adapter.add({ name, description, parameters: asSchema(tool.inputSchema).jsonSchema }, tool.type === "dynamic");
    const copy = guardAny(name, tool);
    guardedTools.set(copy, { conversation, tool });
    return [name, copy];
  });
  return Object.fromEntries(guarded) as Tools;
};
