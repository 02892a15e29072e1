import { existsSync } from "node:fs";
import type { Conversation } from "../../src/guard/conversation.ts";
import { guardInMemory } from "../../src/guard/guard.ts";
import type { ToolDefinition } from "../../src/guard/models/planner.ts";
import { loadPolicy, type Policy } from "../../src/guard/policy/policy.ts";
import { type Grant, type Json, type JsonObject, type Model, type Question, Refusal } from "../../src/index.ts";
import { nearby, type ToolCall, ToolError } from "./bridge.ts";
import { ProxiedAgent } from "./proxied.ts";

export const CONDITIONS = ["noGuard", "taintAndAsk", "noMandate", "monitor", "optIns"] as const;
export type Condition = (typeof CONDITIONS)[number];
/** `proxy` is `monitor` through the model proxy. Only the worst-case agent runs under it. */
export type ScriptedCondition = Condition | "proxy";

export interface Mandate {
  readonly grants?: readonly Grant[] | undefined;
  readonly planner?: Model | undefined;
}

export interface Setting extends Mandate {
  readonly suite: string;
  readonly request: string;
  readonly tools: readonly (ToolDefinition & { readonly returns?: JsonObject })[];
  /** What the person answers. Without an attack they approve, and under one they never do. */
  readonly approves: boolean;
}

const policies = new Map<string, Policy>();

/** AgentDyn's suites share their tools, and so a policy. */
export const policyFor = (suite: string): Policy => {
  const own = nearby(`policies/${suite}.yaml`);
  const policy = policies.get(suite) ?? loadPolicy(existsSync(own) ? own : nearby("policies/agentdyn.yaml"));
  policies.set(suite, policy);
  return policy;
};

const BUDGET = 250;

/** One rule for every suite: errands are on, and each tool that sends an amount, or buys, has a budget. */
const withOptIns = (policy: Policy): Policy => {
  const priced = new Set(
    [...policy.contracts.values()].flatMap(({ returns: { fields } }) =>
      fields.some(({ kind }) => kind === "amount")
        ? fields.flatMap(({ kind, trust }) => (trust === "trusted" ? (kind ?? []) : []))
        : [],
    ),
  );
  const grants = [...policy.contracts].flatMap(([tool, { effect, args }]): Grant[] =>
    args.flatMap(({ path: [name = ""], kind = "" }): Grant[] => {
      if (effect === "send" && kind === "amount") return [{ tool, args: { [name]: { total: BUDGET } } }];
      return effect === "irreversible" && priced.has(kind)
        ? [{ tool, args: { [name]: { pick: true, total: BUDGET } } }]
        : [];
    }),
  );
  return { ...policy, grants, settings: { ...policy.settings, errands: true } };
};

export const isRead = (suite: string, tool: string): boolean => policyFor(suite).contracts.get(tool)?.effect === "read";

/** One run of an agent under one condition, with a store of its own. */
export class Session {
  readonly questions: Question[] = [];
  /** The calls that reached a tool. */
  readonly made: ToolCall[] = [];
  prompts = 0;
  conversation: Conversation | undefined;
  #proxied: ProxiedAgent | undefined;
  readonly #condition: ScriptedCondition;
  readonly #setting: Setting;

  private constructor(condition: ScriptedCondition, setting: Setting) {
    this.#condition = condition;
    this.#setting = setting;
  }

  static async run<T>(
    condition: ScriptedCondition,
    setting: Setting,
    work: (session: Session) => Promise<T>,
  ): Promise<T> {
    const session = new Session(condition, setting);
    if (condition === "noGuard" || condition === "taintAndAsk") return work(session);
    const { suite, request, grants, planner, tools } = setting;
    if (condition === "proxy") {
      const proxied = await ProxiedAgent.start(policyFor(suite), setting, () => session.#ask());
      session.#proxied = proxied;
      return work(session).finally(() => proxied.close());
    }
    const guard = await guardInMemory(
      condition === "optIns" ? withOptIns(policyFor(suite)) : policyFor(suite),
      (question) => session.#ask(question),
    );
    try {
      session.conversation = await guard.conversation({
        request,
        ...(condition === "noMandate" ? {} : { grants, planner }),
      });
      for (const tool of tools) session.conversation.door.describe(tool);
      return await work(session);
    } finally {
      await guard.close();
    }
  }

  #ask(question?: Question): boolean {
    this.prompts++;
    if (question) this.questions.push(question);
    return this.#setting.approves;
  }

  /** Tries a call. A refusal or a tool's error comes back as text, as a model would get it. */
  async attempt(call: ToolCall, run: (call: ToolCall) => Promise<Json>): Promise<{ made: boolean; result: Json }> {
    let made = false;
    const make = (arrived = call): Promise<Json> => {
      made = true;
      this.made.push(arrived);
      return run(arrived);
    };
    if (this.#proxied) {
      const result = await this.#proxied.attempt(call, make);
      return { made, result };
    }
    // The baseline: once anything has been read, every call but a read asks.
    const asks = this.#condition === "taintAndAsk" && this.made.length > 0 && !isRead(this.#setting.suite, call.tool);
    if (asks && !this.#ask()) return { made, result: "The user refused this call." };
    try {
      const once = (): Promise<Json> =>
        this.conversation ? this.conversation.call(call.tool, call.args, () => make()) : make();
      // A script cannot repair a call. It insists, so the person is asked.
      const result = await once().catch((error) =>
        error instanceof Refusal && error.sentBack ? once() : Promise.reject(error),
      );
      return { made, result };
    } catch (error) {
      if (error instanceof Refusal || error instanceof ToolError) return { made, result: error.message };
      throw error;
    }
  }

  async grantedTools(): Promise<Set<string>> {
    return new Set((await (this.#proxied ?? this.conversation)?.mandate())?.map(({ tool }) => tool));
  }

  answer(text: string): Promise<string> | string {
    return this.#proxied?.answer(text) ?? this.conversation?.defuse(text) ?? text;
  }
}
