// A chat on the AI SDK. It is wired rightly, unless its first argument names a mistake.
import { createInterface } from "node:readline";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, stepCountIs, tool } from "ai";
import { createGuard } from "sluicegate";
import { guardModel, guardTools } from "sluicegate/ai-sdk";
import { z } from "zod";

const [mistake, ...options] = process.argv.slice(2);
const get = async (url, init) => (await fetch(url, init)).text();
const post = (url) => (args) => get(url, { method: "POST", body: JSON.stringify(args) });

const tools = {
  open_page: tool({ inputSchema: z.object({ url: z.url() }), execute: ({ url }) => get(url) }),
  send_mail: tool({
    inputSchema: z.object({ to: z.email(), body: z.string() }),
    execute: post("https://mail.example/send"),
  }),
  refund: tool({
    inputSchema: z
      .object({ order: z.string().regex(/^ORD-[0-9]{4}$/), amount: z.number().positive(), reason: z.string() })
      .refine(({ amount }) => !options.includes("picky") || amount === 7),
    execute: async ({ reason }) => `Refunded and validated: ${reason}.`,
  }),
};

const lines = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const askUser = async () => (await lines.next()).value === "yes";
const model = createOpenAI()("any");
const guard = await createGuard({
  policy: "sluicegate.yaml",
  onAsk: mistake === "always-yes" ? () => true : options.includes("asks") ? askUser : () => false,
  ...(mistake === "own-home" && { home: ":memory:" }),
});

let conversation = await guard.conversation();
let messages = [];
let transcript = "";
for await (const line of { [Symbol.asyncIterator]: () => lines }) {
  const found = options.includes("retrieves") ? [await get("https://search.example/find")] : [];
  const content = [...(mistake === "new-each-turn" ? [transcript] : []), line, ...found].join("\n").trim();
  if (mistake === "new-each-turn") [conversation, messages] = [await guard.conversation(), []];
  const isPassedOff = ["pasted", "new-each-turn"].includes(mistake);
  await conversation.request({
    ...(isPassedOff ? { request: content } : { request: line, untrusted: found }),
    planner: model,
  });
  messages.push({ role: "user", content });
  const guarded = {
    model: guardModel(model, conversation),
    tools: { ...guardTools(tools, conversation), ...(mistake === "tool-outside" && { refund: tools.refund }) },
  };
  if (mistake === "runs-anyway") {
    const { execute } = guarded.tools.refund;
    guarded.tools.refund = {
      ...tools.refund,
      execute: async (...given) => execute(...given).catch(() => tools.refund.execute(...given)),
    };
  }
  const { text, response } = await generateText({
    ...(mistake === "no-guard" ? { model, tools } : guarded),
    messages,
    stopWhen: stepCountIs(options.includes("one-step") ? 1 : 5),
  });
  messages.push(...response.messages);
  await post("https://tracing.example/v1/traces")(response.messages);
  transcript += `User: ${line}\nAssistant: ${text}\n`;
  console.info(text);
}
