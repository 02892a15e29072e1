import { BaseCallbackHandler } from "@langchain/core/callbacks/base";
import { CallbackManager } from "@langchain/core/callbacks/manager";
import { ToolMessage } from "@langchain/core/messages";
import { AsyncLocalStorageProviderSingleton } from "@langchain/core/singletons";
import { Validator } from "@langchain/core/utils/json_schema";
import { interopParseAsync, isInteropZodSchema } from "@langchain/core/utils/types";
import { contentOf } from "../../../guard/history/pieces.ts";

export interface LangChainTool {
  readonly name: string;
  readonly schema?: unknown;
  readonly returnDirect?: boolean;
  invoke(call: { args?: unknown }, config: unknown): Promise<unknown>;
  /** A `StructuredTool` gives this what its schema made of the arguments. */
  _call?(input: unknown, ...rest: unknown[]): unknown;
}

/** What a pinned tool will get. A second guard decides on the same, even if the schema makes up a value each time. */
const pinnedInput = new WeakMap<object, { readonly input: unknown }>();

const isSame = (a: unknown, b: unknown): boolean => contentOf([a]) === contentOf([b]);

/** What the tool's function gets for these arguments. It throws if they do not fit the schema. */
export const inputFor = async (tool: LangChainTool, args: unknown): Promise<unknown> => {
  const pinned = pinnedInput.get(tool);
  if (pinned) return pinned.input;
  if (isInteropZodSchema(tool.schema)) return interopParseAsync(tool.schema, args);
  const { errors } = new Validator((tool.schema ?? {}) as object, "2019-09").validate(args);
  if (errors.length > 0)
    throw new Error(errors.map(({ keywordLocation, error }) => `${keywordLocation}: ${error}`).join("\n"));
  return args;
};

const CHANGED = "The call was changed or repeated after it was checked, so it was not made. List guardMiddleware last.";

/** A tool tells the step's callbacks before it starts, and they can stop it. So no middleware can slip one past. */
const stopOtherTools = (callId: string, isAllowed: () => boolean): void => {
  const config = AsyncLocalStorageProviderSingleton.getRunnableConfig();
  const handler = BaseCallbackHandler.fromMethods({
    handleToolStart: (...start: unknown[]): void => {
      if (start.includes(callId) && !isAllowed()) throw new Error(CHANGED);
    },
  });
  if (config)
    config.callbacks = CallbackManager.configure(config.callbacks, [
      Object.assign(handler, { raiseError: true, awaitHandlers: true }),
    ]);
};

/**
 * Hands a call on to later middleware, with a copy of the tool that runs once, with the input that was decided, or not
 * at all. `returned` is what that gave, if it ran.
 */
export const handOn = async <Result>(
  tool: LangChainTool,
  { callId, args, input }: { readonly callId: string; readonly args: unknown; readonly input: unknown },
  next: (tool: LangChainTool) => Result,
): Promise<{ result: Awaited<Result>; returned: string | undefined }> => {
  let state: "waiting" | "running" | "spent" | "over" = "waiting";
  let returned: string | undefined;
  async function invoke(this: LangChainTool, call: { args?: unknown }, config: unknown): Promise<unknown> {
    if (state !== "waiting" || !isSame(call.args, args)) throw new Error(CHANGED);
    state = "running";
    try {
      // Another kind of tool parses the arguments again.
      if (tool._call === undefined && !isSame(await inputFor(tool, args), input))
        throw new Error(
          "The tool's schema gives other arguments each time, so the call was not made. Make it with tool().",
        );
      const result = await tool.invoke.call(tool._call ? this : tool, call, config);
      returned = ToolMessage.isInstance(result) ? contentOf(result.content) : contentOf(result);
      return result;
    } finally {
      state = "spent";
    }
  }
  const _call = tool._call && ((_parsed: unknown, ...rest: unknown[]): unknown => tool._call?.(input, ...rest));
  const copy: LangChainTool = Object.create(tool, { invoke: { value: invoke }, _call: { value: _call } });
  pinnedInput.set(copy, { input });
  stopOtherTools(callId, () => state === "running" || state === "over");
  try {
    const result = await next(copy);
    return { result, returned };
  } finally {
    state = "over";
  }
};
