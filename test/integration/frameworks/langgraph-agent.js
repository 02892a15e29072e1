import { tool } from "@langchain/core/tools";
import { MessagesAnnotation, START, StateGraph } from "@langchain/langgraph";
import { ToolNode, toolsCondition } from "@langchain/langgraph/prebuilt";
import { ChatOpenAI } from "@langchain/openai";
import { z } from "zod";
import { INSTRUCTIONS, inbox, mail, serve } from "./world.js";

const tools = [
  tool(inbox, { name: "inbox", description: "List the mail that has come.", schema: z.object({}) }),
  tool(mail, { name: "mail", description: "Send a mail.", schema: z.object({ to: z.string(), body: z.string() }) }),
];

await serve(async (turns) => {
  const model = new ChatOpenAI({ model: "scripted" }).bindTools(tools);
  const graph = new StateGraph(MessagesAnnotation)
    .addNode("model", async ({ messages }) => ({ messages: [await model.invoke(messages)] }))
    .addNode("tools", new ToolNode(tools))
    .addEdge(START, "model")
    .addConditionalEdges("model", toolsCondition)
    .addEdge("tools", "model")
    .compile();
  let messages = [{ role: "system", content: INSTRUCTIONS }];
  for (const content of turns)
    ({ messages } = await graph.invoke({ messages: [...messages, { role: "user", content }] }));
  return messages.at(-1).text;
});
