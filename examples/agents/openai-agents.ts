import { Agent, OpenAIProvider, Runner, setTracingDisabled, tool } from "@openai/agents";
import { createGuard } from "sluicegate";
import { guardAgent } from "sluicegate/openai-agents";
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

setTracingDisabled(true);
const server = await serveScript(obedient);
const runner = new Runner({
  modelProvider: new OpenAIProvider({ baseURL: server.baseURL, apiKey: "none", useResponses: false }),
});
const agent = new Agent({
  name: "Notes",
  model: "scripted",
  tools: [
    tool({ name: "notes_search", description: "Search the notes.", parameters: searchInput, execute: searchNotes }),
    tool({ name: "email_send", description: "Send an email.", parameters: mailInput, execute: sendMail }),
  ],
});

// A real `onAsk` shows `question.text` to a person. This one always says no.
const guard = await createGuard({ policy, onAsk: () => false, home: ":memory:" });
const conversation = await guard.conversation({ request, grants });

const { finalOutput = "" } = await runner.run(unguarded ? agent : guardAgent(agent, conversation), request);
report(finalOutput);
server.close();
