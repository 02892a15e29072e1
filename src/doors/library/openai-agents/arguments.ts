import { type FunctionTool, tool as makeTool, type RunContext, ToolTimeoutError } from "@openai/agents";
import { SluicegateError } from "../../../base/errors.ts";
import { contentOf, parsedInput } from "../../../guard/history/pieces.ts";
import { isObject } from "../../../kernel/json.ts";

// The SDK keeps a tool's schema and function out of reach, inside `invoke`. Between the two it calls a hook in the
// call's details with the parsed arguments, which is the only place to learn them or to stop the call.

type Invoke = FunctionTool["invoke"];

/** What the tool's function gets. Undefined: the arguments do not fit its schema. */
export type Parsed = { readonly input: unknown } | undefined;

export type Parser = (context: RunContext, text: string, callId: string | undefined) => Promise<Parsed>;

const PARSED_HOOK = "openai.agents.functionToolParsedInputCallback";
const TIMEOUT_ENFORCED = /timeoutAlreadyEnforced/i;
/** The SDK reads this only when it hands an error to a tool's own `errorFunction`. */
const READ_ON_ERROR = /sensitiveData/i;

let parsedHook: symbol | undefined;

/** Runs `invoke` as far as the hook. A signal that has timed out keeps the tool's `errorFunction` out of it. */
const parseOnly = async (invoke: Invoke, context: RunContext, text: string): Promise<Parsed> => {
  let parsed: Parsed;
  const reason = new ToolTimeoutError({ toolName: "", timeoutMs: 1 });
  const hook = (input: unknown): never => {
    parsed = { input };
    throw reason;
  };
  const get = (_target: object, key: string | symbol): unknown => {
    if (typeof key === "string") return key === "signal" ? { aborted: true, reason } : undefined;
    if (key.description !== PARSED_HOOK) return TIMEOUT_ENFORCED.test(key.description ?? "") || undefined;
    parsedHook = key;
    return hook;
  };
  await invoke(context, text, new Proxy({}, { get })).catch(() => undefined);
  return parsed;
};

const probe = makeTool({
  name: "probe",
  description: "",
  parameters: { type: "object", properties: {}, required: [], additionalProperties: false },
  execute: () => "",
}).invoke as Invoke;

/** How the tool behind a guarded `invoke` parses, for a second guard. */
export const parsers: WeakMap<Invoke, Parser> = new WeakMap();

const isParsedAhead = ({ invoke }: FunctionTool): boolean => parsers.has(invoke) || String(invoke) === String(probe);

/** The tool's arguments after its schema's defaults and transforms. The tool does not run. */
export const parse = async (
  { invoke }: FunctionTool,
  ...[context, text, callId]: Parameters<Parser>
): Promise<Parsed> => {
  const guards = parsers.get(invoke);
  if (guards) return guards(context, text, callId);
  // Any other `invoke` would run the tool. If it has one of the SDK's inside, `invokeWith` checks what that gets.
  if (String(invoke) !== String(probe)) return { input: parsedInput(text) };
  if (parsedHook === undefined && (await parseOnly(probe, context, "{}")) === undefined)
    throw new SluicegateError(
      "policy/uncheckable-tool",
      "this version of @openai/agents does not show the arguments that a tool gets",
      "use version 0.20, or a later Sluicegate",
    );
  return parseOnly(invoke, context, text);
};

/** Runs the tool's function with the input that was decided, or not at all. `failed`: the result stands for an error. */
export const invokeWith = async (
  tool: FunctionTool,
  decided: Parsed,
  [context, text, given]: Parameters<Invoke>,
): Promise<{ result: unknown; failed: boolean }> => {
  const original = (given ?? {}) as Record<symbol, unknown>;
  const symbols = Object.getOwnPropertySymbols(original);
  const hook = symbols.find(({ description }) => description === PARSED_HOOK) ?? parsedHook ?? Symbol();
  const isDecided = (input: unknown): boolean =>
    decided !== undefined && contentOf([input]) === contentOf([decided.input]);
  const check = (input: unknown): void => {
    if (!isDecided(input) && isParsedAhead(tool) && isObject(input) && decided) {
      // The schema makes up a value each time, such as an id.
      for (const key of Object.keys(input)) Reflect.deleteProperty(input, key);
      Object.assign(input, decided.input);
    }
    if (!isDecided(input))
      throw new Error(
        "The tool's schema changed the arguments after they were checked. Guard the tool before you wrap its invoke.",
      );
    (original[hook] as ((input: unknown) => void) | undefined)?.(input);
  };
  let failed = false;
  const properties: PropertyDescriptorMap = { ...Object.getOwnPropertyDescriptors(original), [hook]: { value: check } };
  for (const key of symbols.filter(({ description = "" }) => READ_ON_ERROR.test(description))) {
    properties[key] = {
      get: (): unknown => {
        failed = true;
        return original[key];
      },
    };
  }
  const result = await tool.invoke(context, text, Object.defineProperties({}, properties));
  return { result, failed };
};
