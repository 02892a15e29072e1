import { createRequire } from "node:module";
import { type Agent, type Model, Runner } from "@openai/agents";
import type { Door } from "../../../guard/door.ts";
import { guardModel } from "./model.ts";

// An agent usually only names its model, and the runner looks that up. The SDK has no hook there, so `Runner.run` is
// extended, once. A run that can reach no guarded agent is left as it is.

// biome-ignore lint/suspicious/noExplicitAny: the SDK's own type for an agent with any context and output.
export type AnyAgent = Agent<any, any>;
type Config = Runner["config"];

/** The conversations that guard an agent. */
export const doorsOf = new WeakMap<AnyAgent, readonly Door[]>();
/** The SDK hands a run's provider and model on to the run of an agent that is used as a tool. */
const unguarded = new WeakMap<object, unknown>();
const extended = new WeakSet<object>();

const doorsBehind = (first: AnyAgent): Door[] => {
  const agents = new Set([first]);
  for (const agent of agents) for (const each of agent.handoffs) agents.add("agent" in each ? each.agent : each);
  return [...new Set([...agents].flatMap((agent) => doorsOf.get(agent) ?? []))];
};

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

const extend = (Class: typeof Runner): void => {
  if (extended.has(Class)) return;
  extended.add(Class);
  const run = Class.prototype.run as (...args: unknown[]) => unknown;
  Class.prototype.run = function (this: Runner, agent: AnyAgent, ...rest: unknown[]): unknown {
    const config = configFor(this.config, doorsBehind(agent));
    // The runner may be shared with other conversations' runs, so this run gets a copy, with the same listeners.
    const runner =
      config.modelProvider === this.config.modelProvider ? this : Object.assign(new Class(), this, { config });
    return run.call(runner, agent, ...rest);
  } as Runner["run"];
};

/** Has every later run of this agent go through the conversation, whichever model the runner gives it. */
export const watchRuns = (agent: AnyAgent, doors: readonly Door[]): void => {
  doorsOf.set(agent, doors);
  extend(Runner);
  // A program that requires the SDK has a second copy of it.
  const require = createRequire(import.meta.url);
  const required = require.cache[require.resolve("@openai/agents")]?.exports.Runner;
  if (required) extend(required);
};
