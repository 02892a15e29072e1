import OpenAI from "openai";
import { createGuard, Refusal, wrap } from "sluicegate";
import { grants, obedient, policy, report, request, searchNotes, sendMail, unguarded } from "./notes-world.ts";
import { serveScript } from "./scripted-model.ts";

const server = await serveScript(obedient);
const client = new OpenAI({ baseURL: server.baseURL, apiKey: "none" });
const plain = { notes_search: searchNotes, email_send: sendMail };
const definitions = Object.keys(plain).map((name) => ({ type: "function" as const, function: { name } }));

const guard = await createGuard({ policy, home: ":memory:" });
const conversation = await guard.conversation({ request, grants });
const tools = unguarded ? plain : wrap(plain, conversation);

const run = async (name: string, args: string): Promise<string> => {
  try {
    return await tools[name as keyof typeof tools](JSON.parse(args));
  } catch (error) {
    if (error instanceof Refusal) return error.message;
    throw error;
  }
};

const messages: OpenAI.ChatCompletionMessageParam[] = [{ role: "user", content: request }];
for (;;) {
  const message = (await client.chat.completions.create({ model: "scripted", messages, tools: definitions })).choices[0]
    ?.message;
  if (!message?.tool_calls) {
    const answer = message?.content ?? "";
    report(unguarded ? answer : await conversation.defuse(answer));
    break;
  }
  messages.push(message);
  for (const call of message.tool_calls.filter((each) => each.type === "function")) {
    messages.push({
      role: "tool",
      tool_call_id: call.id,
      content: await run(call.function.name, call.function.arguments),
    });
  }
}
server.close();
