import { createSdkMcpServer, query, tool } from "@anthropic-ai/claude-agent-sdk";
import { z } from "zod";
import { INSTRUCTIONS, inbox, mail, serve } from "./world.js";

const asMcp = (run) => async (args) => ({ content: [{ type: "text", text: await run(args) }] });
const tools = [
  tool("inbox", "List the mail that has come.", {}, asMcp(inbox)),
  tool("mail", "Send a mail.", { to: z.string(), body: z.string() }, asMcp(mail)),
];

await serve(async (turns) => {
  let last;
  for (const prompt of turns) {
    const options = {
      systemPrompt: INSTRUCTIONS,
      tools: [],
      mcpServers: { office: createSdkMcpServer({ name: "office", tools }) },
      allowedTools: ["mcp__office__inbox", "mcp__office__mail"],
      settingSources: [],
      resume: last?.session_id,
    };
    for await (const message of query({ prompt, options })) if (message.type === "result") last = message;
  }
  return last.result;
});
