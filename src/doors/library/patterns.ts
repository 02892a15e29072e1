import { SluicegateError } from "../../base/errors.ts";
import { toJson } from "../../base/values.ts";
import type { Conversation } from "../../guard/conversation.ts";
import { attemptOf } from "../../guard/door.ts";
import { HANDLES_GUIDE, QUERY, REVEAL } from "../../guard/handles/tools.ts";
import { type HandleQuery, Handles } from "../../guard/handles.ts";
import { complete, type Model } from "../../guard/models/model.ts";
import { type Answered, type AnswerSchema, askQuarantined, fitsInAQuery } from "../../guard/models/quarantine.ts";
import { definitionOf, outcomeFor, runTool, type Tool, type Tools, validated } from "../../guard/tools/tool.ts";
import type { Grant } from "../../kernel/grant.ts";
import type { Json, JsonObject } from "../../kernel/json.ts";
import { Adapter, withoutGuards } from "./adapter.ts";
import type { PlanOptions, PlanResult } from "./code-then-execute.ts";

/** Code-then-execute: a planner writes a program, which runs with a label on every value. The parser loads on first use. */
export const codeThenExecute = async (conversation: Conversation, options: PlanOptions): Promise<PlanResult> =>
  (await import("./code-then-execute.ts")).codeThenExecute(conversation, options);

const MAP_CONCURRENCY = 4;

/** Tools for an agent of your own, with their arguments as JSON Schema. A refusal is thrown. */
export type AgentTools<Name extends string = string> = Record<
  Name,
  { readonly description: string; readonly inputSchema: JsonObject; execute(args: JsonObject): Promise<unknown> }
>;

const forAgent = <Given extends Tools>(
  conversation: Conversation,
  tools: Given,
  call: (name: string, args: JsonObject, tool: Tool) => Promise<unknown>,
): AgentTools<keyof Given & string> => {
  const adapter = new Adapter(conversation);
  const guarded = Object.entries(withoutGuards(tools, conversation)).map(([name, tool]) => {
    if (tool.needsApproval)
      throw new SluicegateError(
        "policy/uncheckable-tool",
        `${name} has a needsApproval, which this pattern cannot honour`,
        "give its contract `confirm: true` instead",
      );
    const definition = definitionOf(name, tool);
    adapter.add(definition, tool.type === "dynamic");
    return [
      name,
      {
        description: definition.description ?? "",
        inputSchema: definition.parameters ?? { type: "object" },
        execute: (args: JsonObject): Promise<unknown> => call(name, args, tool),
      },
    ];
  });
  return Object.fromEntries(guarded);
};

/** Action-selector: a model picks one of your fixed actions, and never sees what it returns. */
export const selectAction = async <Actions extends Record<string, { readonly description: string; run(): unknown }>>(
  conversation: Conversation,
  { request, model, actions }: { readonly request: string; readonly model: Model; readonly actions: Actions },
): Promise<
  | { [Name in keyof Actions]: { action: Name; result: Awaited<ReturnType<Actions[Name]["run"]>> } }[keyof Actions]
  | undefined
> => {
  await conversation.request({ request, planner: false });
  const menu = Object.entries(actions).map(([name, { description }]) => `${name}: ${description}`);
  const choice = await askQuarantined(model, {
    question: `Which action does this request ask for?\n${menu.join("\n")}`,
    from: request,
    schema: { enum: Object.keys(actions) },
  });
  if (choice.status !== "found") return undefined;
  const action = String(choice.value);
  // Not observed: the result goes to your code, and to no model.
  await conversation.door.admit({ tool: action, args: {} });
  return { action, result: await actions[action]?.run() } as never;
};

/** Plan-then-execute: the calls that may be made are fixed from the request, before the agent reads anything. */
export const planThenExecute = async <Given extends Tools>(
  conversation: Conversation,
  {
    request,
    planner,
    tools,
    agent,
  }: {
    readonly request: string;
    readonly planner: Model;
    readonly tools: Given;
    agent(tools: AgentTools<keyof Given & string>): Promise<string>;
  },
): Promise<string> => {
  await conversation.request({ request, planner });
  try {
    return await conversation.defuse(
      await agent(
        forAgent(conversation, tools, async (name, given, tool) => {
          const { attempt, args } = attemptOf(name, await validated(tool, given));
          return conversation.door.perform(
            await conversation.door.admit(attempt),
            () => runTool(tool, args),
            (result) => outcomeFor(tool, result),
          );
        }),
      ),
    );
  } finally {
    await conversation.endRequest();
  }
};

/** Map-reduce: each document is read in a call of its own, so it can corrupt only its own answer. Your code combines them. */
export const mapReduce = async <Item, const Schema extends AnswerSchema, Result>(
  conversation: Conversation,
  options: {
    readonly items: readonly Item[];
    readonly quarantined: Model;
    readonly question: string;
    readonly schema: Schema;
    /** An item with no valid answer has undefined. */
    reduce(answers: readonly { readonly item: Item; readonly answer: Answered<Schema> | undefined }[]): Result;
  },
): Promise<{ readonly value: Awaited<Result>; readonly handle: string }> => {
  const { items, quarantined, question, schema } = options;
  const answers: { item: Item; answer: Answered<Schema> | undefined }[] = [];
  const queue = items.entries();
  const worker = async (): Promise<void> => {
    for (const [index, item] of queue) {
      // One document that is too long must not take the others' answers with it.
      const extraction = fitsInAQuery({ question, from: item, schema })
        ? await askQuarantined(quarantined, { question, from: item, schema })
        : undefined;
      answers[index] = {
        item,
        answer: extraction?.status === "found" ? (extraction.value as Answered<Schema>) : undefined,
      };
    }
  };
  await Promise.all(Array.from({ length: MAP_CONCURRENCY }, worker));
  const value = await options.reduce(answers);
  return { value, handle: await conversation.door.hidden.hideUntrusted(toJson(value), "map-reduce") };
};

/** Dual LLM: the agent gets handles in place of untrusted text, and only a model with no tools reads that text. */
export const dualLlm = async <Given extends Tools>(
  conversation: Conversation,
  options: {
    readonly request: string;
    readonly tools: Given;
    readonly quarantined: Model;
    /** A mandate, for when the conversation is tainted after all. */
    readonly grants?: readonly Grant[] | undefined;
    /** Put `instructions` into the agent's system prompt. */
    agent(
      tools: AgentTools<(keyof Given & string) | "query_handle" | "reveal_handle">,
      instructions: string,
    ): Promise<string>;
  },
): Promise<{ readonly answer: string; readonly concealed: string }> => {
  await conversation.request({ request: options.request, grants: options.grants });
  const handles = new Handles(conversation, options.quarantined);
  const tools = {
    ...forAgent(conversation, options.tools, (name, args, tool) =>
      handles.call(name, args, (checked) => runTool(tool, checked), {}, tool),
    ),
    query_handle: {
      ...QUERY,
      execute: (args: JsonObject): Promise<string> => handles.query(args as unknown as HandleQuery),
    },
    reveal_handle: { ...REVEAL, execute: ({ handle }: JsonObject): Promise<Json> => handles.reveal(String(handle)) },
  };
  const concealed = await options.agent(tools, `${HANDLES_GUIDE}\nA handle in your answer is filled in for the user.`);
  return { answer: await handles.show(concealed), concealed };
};

/** Context minimisation: for a request that may itself be hostile. It is reduced to a query, and the model that answers never sees it. */
export const minimiseContext = async <const Schema extends AnswerSchema>(
  conversation: Conversation,
  options: {
    readonly request: string;
    readonly model: Model;
    readonly schema: Schema;
    lookUp(query: Answered<Schema>): unknown;
    /** How to answer from what was looked up. */
    readonly instructions: string;
  },
): Promise<string | undefined> => {
  const { request, model, schema, instructions } = options;
  const query = await askQuarantined(model, {
    question: "What does this request ask to look up?",
    from: request,
    schema,
  });
  if (query.status !== "found") return undefined;
  await conversation.sawUntrusted("a minimised request");
  return conversation.defuse(
    await complete(
      model,
      instructions,
      JSON.stringify({ found: await options.lookUp(query.value as Answered<Schema>) }),
    ),
  );
};
