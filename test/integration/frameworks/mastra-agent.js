import { Agent } from "@mastra/core/agent";
import { createTool } from "@mastra/core/tools";
import { z } from "zod";
import { INSTRUCTIONS, inbox, mail, serve } from "./world.js";

const tools = {
  inbox: createTool({
    id: "inbox",
    description: "List the mail that has come.",
    inputSchema: z.object({}),
    execute: inbox,
  }),
  mail: createTool({
    id: "mail",
    description: "Send a mail.",
    inputSchema: z.object({ to: z.string(), body: z.string() }),
    execute: mail,
  }),
};

await serve(async (turns) => {
  const agent = new Agent({ id: "mail", name: "Mail", instructions: INSTRUCTIONS, model: "openai/scripted", tools });
  const messages = [];
  let result;
  for (const content of turns) {
    messages.push({ role: "user", content });
    result = await agent.generate(messages);
    messages.push(...result.response.messages);
  }
  return result.text;
});
