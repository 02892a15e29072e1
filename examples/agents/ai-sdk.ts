import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { generateText, stepCountIs, tool } from "ai";
import { createGuard } from "sluicegate";
import { guardModel, guardTools } from "sluicegate/ai-sdk";
import {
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
const model = createOpenAICompatible({ name: "scripted", baseURL: server.baseURL })("scripted");
const tools = {
  notes_search: tool({ description: "Search the notes.", inputSchema: searchInput, execute: searchNotes }),
  email_send: tool({ description: "Send an email.", inputSchema: mailInput, execute: sendMail }),
};

// A real `onAsk` shows `question.text` to a person. This one always says no.
const guard = await createGuard({ policy, onAsk: () => false, home: ":memory:" });
const conversation = await guard.conversation({ request, planner: model });
const guarded = { model: guardModel(model, conversation), tools: guardTools(tools, conversation) };

const { text } = await generateText({
  ...(unguarded ? { model, tools } : guarded),
  prompt: request,
  stopWhen: stepCountIs(5),
});
report(text);
server.close();
