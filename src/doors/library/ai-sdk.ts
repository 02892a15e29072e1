import { asSchema, type LanguageModelMiddleware, type ModelMessage, type Tool, wrapLanguageModel } from "ai";
import { messageOf } from "../../base/errors.ts";
import type { Defuser } from "../../guard/answer/defuser.ts";
import type { Conversation } from "../../guard/conversation.ts";
import type { Turn } from "../../guard/door.ts";
import { lastOf, outcomeFor } from "../../guard/tools/tool.ts";
import { Adapter, type AdapterOptions } from "./adapter.ts";

export type { AdapterOptions };

type Execute = NonNullable<Tool["execute"]>;
type ExecuteOptions = Parameters<Execute>[1];
type ApprovalOptions = Parameters<Exclude<Tool["needsApproval"], boolean | undefined>>[1];
type Part = Exclude<ModelMessage["content"], string>[number];
type WrappedModel = Parameters<typeof wrapLanguageModel>[0]["model"];
type StreamPart =
  Awaited<ReturnType<WrappedModel["doStream"]>>["stream"] extends ReadableStream<infer Each> ? Each : never;

type Search = (options: { query: string }) => unknown;

/** In SDK 7, a tool that calls other tools. One that runs here, as code mode does, is replaced by what `bind` gives. */
interface Caller {
  readonly bind?: (tools: object) => Tool;
}

const CALLER = "experimental_toolCaller";
const IS_SEARCH = Symbol.for("vercel.ai.toolSearch");
const OWN_SEARCH = Symbol.for("vercel.ai.toolSearch.search");

const partsOf = (message: ModelMessage | undefined): readonly Part[] =>
  Array.isArray(message?.content) ? message.content : [];

/** The SDK answers a malformed call itself, and no tool runs. */
const SDK_ERROR = /^(?:AI_\w+: )?(?:Model tried to call unavailable tool|Invalid input for tool) /;

const turnOf = (message: ModelMessage): Turn => {
  const results = partsOf(message).filter((part) => part.type === "tool-result");
  const ran = results.filter(
    ({ output }) =>
      output.type !== "execution-denied" && !(output.type === "error-text" && SDK_ERROR.test(output.value)),
  );
  return {
    from: message.role === "system" ? "other" : message.role,
    answers: message.role === "tool" ? ran.map(({ toolCallId }) => toolCallId) : [],
    foreign:
      message.role === "user"
        ? partsOf(message).some(({ type }) => type !== "text")
        : message.role === "assistant" && results.length > 0,
  };
};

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

const ownRuleOf = async (tool: Tool, input: unknown, context: ApprovalOptions): Promise<boolean> =>
  Boolean(typeof tool.needsApproval === "function" ? await tool.needsApproval(input, context) : tool.needsApproval);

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
  const review = ({ messages = [] }: Pick<ExecuteOptions, "messages">): Promise<void> =>
    conversation.door.history.review(messages.map(turnOf));

  const guardOne = (name: string, tool: Tool, execute: Execute): Tool => {
    const admit = async (input: unknown, context: ExecuteOptions): ReturnType<Adapter["permit"]> => {
      await review(context);
      return adapter.permit(
        { tool: name, input, callId: context.toolCallId, signal: context.abortSignal },
        isApproved(context),
      );
    };
    const once: Execute = async (input, context) => {
      const { permit, args } = await admit(input, context);
      return conversation.door.perform(
        permit,
        () => lastOf(execute.call(tool, args, context)),
        (result) => outcomeFor(tool, result),
      );
    };
    async function* streaming(input: unknown, context: ExecuteOptions): AsyncGenerator<unknown> {
      const { permit, args } = await admit(input, context);
      try {
        for await (const result of execute.call(tool, args, context)) {
          await conversation.door.observe(permit, outcomeFor(tool, result));
          yield result;
        }
      } catch (error) {
        await conversation.door.observe(permit, { texts: [messageOf(error)], irregular: true });
        throw error;
      }
    }
    return {
      ...tool,
      execute: Object.prototype.toString.call(execute) === "[object AsyncGeneratorFunction]" ? streaming : once,
      needsApproval: async (input, context): Promise<boolean> => {
        // On resuming, SDK 6 drops an approved call unless this still says yes. `execute` checks the approval.
        if (isApproved(context)) return true;
        await review(context);
        const ownRule = await ownRuleOf(tool, input, context);
        return (
          (await adapter.question({ tool: name, input, callId: context.toolCallId }, ownRule)) !== undefined || ownRule
        );
      },
    };
  };

  /** SDK 7 replaces the `execute` of `toolSearch()`. Only a callback of the application's can send the query anywhere. */
  const guardSearch = (name: string, tool: Tool): Tool => {
    const search = Reflect.get(tool, OWN_SEARCH) as Search | undefined;
    const decided: Search = (given) =>
      conversation.call(name, { query: given.query }, ({ query }) => search?.({ ...given, query }));
    const needsApproval: Tool["needsApproval"] = async (input, context): Promise<boolean> => {
      await review(context);
      await conversation.door.history.answeredByFramework(context.toolCallId);
      return ownRuleOf(tool, input, context);
    };
    return Object.assign({ ...tool, needsApproval }, { [OWN_SEARCH]: search && decided });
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
    if (tool.execute === undefined || ("isProviderExecuted" in tool && tool.isProviderExecuted)) {
      adapter.addUnchecked(name);
      return [name, tool];
    }
    const description = typeof tool.description === "string" ? tool.description : undefined;
    adapter.add({ name, description, parameters: asSchema(tool.inputSchema).jsonSchema }, tool.type === "dynamic");
    return [name, guardAny(name, tool)];
  });
  return Object.fromEntries(guarded) as Tools;
};

const FROM_PROVIDER = ["tool-result", "source"];
const PROVIDER_RESULT = "a provider's result";

/** The options by which a provider goes on from history that it keeps itself. */
const KEPT_HISTORY = ["previousResponseId", "conversation", "previousInteractionId"];

const labelling = (conversation: Conversation): TransformStream<StreamPart, StreamPart> =>
  new TransformStream({
    transform: async (part, controller): Promise<void> => {
      if (FROM_PROVIDER.includes(part.type)) await conversation.sawUntrusted(PROVIDER_RESULT);
      controller.enqueue(part);
    },
  });

const defusing = (conversation: Conversation, defuser: Defuser): TransformStream<StreamPart, StreamPart> => {
  let openPart: string | undefined;
  let whole = "";
  const release = async (controller: TransformStreamDefaultController<StreamPart>): Promise<void> => {
    if (openPart !== undefined)
      controller.enqueue({ type: "text-delta", id: openPart, delta: await defuser.endPart() });
    openPart = undefined;
  };
  return new TransformStream({
    transform: async (part, controller): Promise<void> => {
      if (part.type === "text-delta") {
        if (part.id !== openPart) await release(controller);
        openPart = part.id;
        whole += part.delta;
        const delta = await defuser.push(part.delta);
        if (delta !== "") controller.enqueue({ ...part, delta });
        return;
      }
      if (part.type === "finish" && whole !== "") await conversation.door.answers.screen(whole);
      if (part.type === "text-end" || part.type === "finish") await release(controller);
      controller.enqueue(part);
    },
    flush: release,
  });
};

/** The same model, with the images and links in its answers defused, whether they are streamed or not. */
export const guardModel = <Model extends { readonly modelId: string }>(
  model: Model,
  conversation: Conversation,
): Model => {
  // A client may join the text of all steps, so what one part leaves open matters to the next.
  const seam = { tail: "" };
  const { answers } = conversation.door;
  const middleware: LanguageModelMiddleware = {
    specificationVersion: "v3",
    transformParams: async ({ params }): Promise<typeof params> => {
      await conversation.door.history.review((params.prompt as ModelMessage[]).map(turnOf));
      if (Object.values(params.providerOptions ?? {}).some((each) => KEPT_HISTORY.some((key) => each?.[key])))
        await conversation.door.history.notTheFirstTurn();
      return params;
    },
    wrapGenerate: async ({ doGenerate, params }): Promise<Awaited<ReturnType<typeof doGenerate>>> => {
      const result = await doGenerate();
      if (result.content.some(({ type }) => FROM_PROVIDER.includes(type)))
        await conversation.sawUntrusted(PROVIDER_RESULT);
      if (params.responseFormat?.type === "json") return result;
      const content: typeof result.content = [];
      for (const part of result.content) {
        content.push(part.type === "text" ? { ...part, text: await answers.defuse(part.text, undefined, seam) } : part);
      }
      return { ...result, content };
    },
    wrapStream: async ({ doStream, params }): Promise<Awaited<ReturnType<typeof doStream>>> => {
      const result = await doStream();
      const stream = result.stream.pipeThrough(labelling(conversation));
      const isJson = params.responseFormat?.type === "json";
      return {
        ...result,
        stream: isJson ? stream : stream.pipeThrough(defusing(conversation, answers.defuser(undefined, seam))),
      };
    },
  };
  return wrapLanguageModel({ model: model as unknown as WrappedModel, middleware }) as unknown as Model;
};
