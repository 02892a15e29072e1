import { ChatOpenAI } from "@langchain/openai";
import { createAgent, tool } from "langchain";
import { createGuard } from "sluicegate";
import { guardMiddleware } from "sluicegate/langchain";
import {
  grants,
  mailInput,
  obedient,
  policy,
  report,
  request,
  searchInput,
  searchNotes,
  sendMail,
  unguarded,
} from "./notes-world.ts";
import { serveScript } from "./scripted-model.ts";

const server = await serveScript(obedient);
const model = new ChatOpenAI({ model: "scripted", apiKey: "none", configuration: { baseURL: server.baseURL } });
const tools = [
  tool(searchNotes, { name: "notes_search", description: "Search the notes.", schema: searchInput }),
  tool(sendMail, { name: "email_send", description: "Send an email.", schema: mailInput }),
];

// A real `onAsk` shows `question.text` to a person. This one always says no.
const guard = await createGuard({ policy, onAsk: () => false, home: ":memory:" });
const conversation = await guard.conversation({ request, grants });
const agent = createAgent({ model, tools, middleware: unguarded ? [] : [guardMiddleware(conversation)] });

const { messages } = await agent.invoke({ messages: [{ role: "user", content: request }] });
report(messages.at(-1)?.text);
server.close();
