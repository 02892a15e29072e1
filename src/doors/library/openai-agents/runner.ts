import { AsyncLocalStorage } from "node:async_hooks";
import { createRequire } from "node:module";
import { type Agent, type Model, Runner, type RunState, type Session } from "@openai/agents";
import { SluicegateError } from "../../../base/errors.ts";
import type { Door } from "../../../guard/door.ts";
import { turnsOf } from "./items.ts";
import { guardModel } from "./model.ts";

// An agent usually only names its model, and the runner looks that up. The SDK has no hook there, so `Runner.run` is
// extended, once. A run that can reach nothing guarded is left as it is.

// biome-ignore lint/suspicious/noExplicitAny: the SDK's own type for an agent with any context and output.
export type AnyAgent = Agent<any, any>;
type Config = Runner["config"];

/** The conversations that guard an agent, or a tool's `invoke`. */
const doorsOf = new WeakMap<object, readonly Door[]>();
/** The SDK hands a run's provider and model on to the run of an agent that is used as a tool. */
const unguarded = new WeakMap<object, unknown>();
/** The conversations that see the run in progress. */
const watching = new AsyncLocalStorage<readonly Door[]>();
const extended = new WeakSet<object>();

const agentsBehind = (first: AnyAgent): AnyAgent[] => {
  const agents = new Set([first]);
  for (const agent of agents) for (const each of agent.handoffs) agents.add("agent" in each ? each.agent : each);
  return [...agents];
};

const doorsAmong = (guarded: readonly object[]): Door[] => [
  ...new Set(guarded.flatMap((each) => doorsOf.get(each) ?? [])),
];

const configFor = (config: Config, doors: readonly Door[]): Config => {
  const replaced = <Each extends object>(given: Each, guard: (own: Each) => Each): Each => {
    const own = (unguarded.get(given) ?? given) as Each;
    if (doors.length === 0) return own;
    const guarded = guard(own);
    if (guarded !== own) unguarded.set(guarded, own);
    return guarded;
  };
  const guardAll = (model: Model): Model => doors.reduce(guardModel, model);
  const modelProvider = replaced(config.modelProvider, (own) => {
    const models = new Map<string | undefined, Model>();
    const getModel = async (name?: string): Promise<Model> => {
      const model = models.get(name) ?? guardAll(await own.getModel(name));
      models.set(name, model);
      return model;
    };
    return { getModel };
  });
  return {
    ...config,
    modelProvider,
    ...(typeof config.model === "object" && { model: replaced(config.model, guardAll) }),
  };
};

/** The calls that a person has rejected, if the run goes on from its state. */
const declinedIn = (input: unknown): string[] => {
  const state = input as Partial<RunState<unknown, AnyAgent>> | undefined;
  return (state?.getInterruptions?.() ?? []).flatMap(({ rawItem }) => {
    if (rawItem.type !== "function_call") return [];
    const { name, namespace, callId } = rawItem;
    // The SDK keeps the answer for a deferred or a namespaced tool under a key of its own.
    const keys = [name, JSON.stringify(["deferred_top_level", name]), JSON.stringify(["namespaced", namespace, name])];
    return keys.some((toolName) => state?._context?.isToolApproved({ toolName, callId }) === false) ? callId : [];
  });
};

const extend = (Class: typeof Runner): void => {
  if (extended.has(Class)) return;
  extended.add(Class);
  const run = Class.prototype.run as (...args: unknown[]) => unknown;
  Class.prototype.run = async function (
    this: Runner,
    agent: AnyAgent,
    input: unknown,
    options?: { session?: Session },
  ): Promise<unknown> {
    const agents = agentsBehind(agent);
    const doors = doorsAmong(agents);
    // A conversation that guards only some tools sees what the run starts with, and no more.
    const invokes = agents.flatMap(({ tools }) =>
      tools.flatMap((tool) => (tool.type === "function" ? [tool.invoke] : [])),
    );
    for (const door of doorsAmong(invokes).filter((each) => !doors.includes(each)))
      if (typeof input === "string" || Array.isArray(input))
        await door.history.review([...turnsOf((await options?.session?.getItems()) ?? []), ...turnsOf(input)], true);
    for (const door of doorsAmong([...agents, ...invokes])) await door.declined(declinedIn(input));
    const config = configFor(this.config, doors);
    // The runner may be shared with other conversations' runs, so this run gets a copy, with the same listeners.
    const runner =
      config.modelProvider === this.config.modelProvider ? this : Object.assign(new Class(), this, { config });
    return watching.run(doors, () => run.call(runner, agent, input, options));
  } as Runner["run"];
};

/** A program that requires the SDK has a second copy of it. */
const extendRequired = (): void => {
  try {
    const require = createRequire(import.meta.url);
    const required = require.cache[require.resolve("@openai/agents")]?.exports.Runner;
    if (required) extend(required);
  } catch {
    // A bundled program has nothing to resolve.
  }
};

// Now, since `runner.run(guardAgent(…))` looks up `run` before it guards the agent.
extend(Runner);
extendRequired();

/** Throws if the agent's model will be looked up by a runner that was not extended. */
export const requireWatched = ({ model }: AnyAgent, door: Door): void => {
  if (typeof model === "string" && !watching.getStore()?.includes(door))
    throw new SluicegateError(
      "input/no-model",
      "the guard cannot reach this run's model",
      "load sluicegate/openai-agents after @openai/agents, keep one copy of that, or give the agent a Model object",
    );
};

/** Has the conversation see every later run with this guarded copy of an agent, or of a tool's `invoke`. */
export const watch = (copy: object, original: object, door: Door): void => {
  doorsOf.set(copy, [...(doorsOf.get(original) ?? []), door]);
  extendRequired();
};
