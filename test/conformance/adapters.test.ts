import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { ChatOpenAI } from "@langchain/openai";
import * as agents from "@openai/agents";
import * as ai from "ai";
import * as langchain from "langchain";
import { onTestFinished } from "vitest";
import { serveScript } from "../../examples/agents/scripted-model.ts";
import { guardModel, guardTools } from "../../src/doors/library/ai-sdk.ts";
import { guardMiddleware } from "../../src/doors/library/langchain.ts";
import { guardAgent } from "../../src/doors/library/openai-agents.ts";
import { createGuard } from "../../src/index.ts";
import { conforms } from "./suite.ts";
import { DEFINITIONS } from "./world.js";

agents.setTracingDisabled(true);

/** `agentFor` gives a function that runs the framework's agent once. Its scripted model makes one call, and stops. */
const framework = (agentFor) => async (project) => {
  let next;
  const model = await serveScript(({ messages }) => (messages.at(-1).role === "user" ? [next] : "Done."));
  const guard = await createGuard({ policy: project.policy });
  onTestFinished(() => model.close() ?? guard.close());
  const tools = DEFINITIONS.map((each) => ({ ...each, execute: async (args) => project.run(each.name, args) }));
  const run = agentFor(tools, await guard.conversation(), model.baseURL);
  return (...call) => {
    next = call;
    return run("Go on.");
  };
};

conforms(
  "the AI SDK",
  framework((given, conversation, baseURL) => {
    const plain = given.map((each) => [each.name, ai.tool({ ...each, inputSchema: ai.jsonSchema(each.inputSchema) })]);
    const tools = guardTools(Object.fromEntries(plain), conversation);
    const model = guardModel(createOpenAICompatible({ name: "script", baseURL })("scripted"), conversation);
    return (prompt) => ai.generateText({ model, tools, prompt });
  }),
);

conforms(
  "the OpenAI Agents SDK",
  framework((given, conversation, baseURL) => {
    const tools = given.map((each) => agents.tool({ ...each, parameters: each.inputSchema, strict: false }));
    const agent = guardAgent(new agents.Agent({ name: "Agent", model: "scripted", tools }), conversation);
    const modelProvider = new agents.OpenAIProvider({ baseURL, apiKey: "none", useResponses: false });
    return (prompt) => new agents.Runner({ modelProvider }).run(agent, prompt);
  }),
);

conforms(
  "LangChain",
  framework((given, conversation, baseURL) => {
    const agent = langchain.createAgent({
      model: new ChatOpenAI({ model: "scripted", apiKey: "none", configuration: { baseURL } }),
      tools: given.map((each) => langchain.tool(each.execute, { ...each, schema: each.inputSchema })),
      middleware: [guardMiddleware(conversation)],
    });
    return (content) => agent.invoke({ messages: [{ role: "user", content }] });
  }),
);
