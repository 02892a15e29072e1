import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import * as agents from "@openai/agents";
import { describe, expect, test } from "vitest";
import { z } from "zod";
import { Adapter } from "../../src/doors/library/adapter.ts";
import { guardAgent } from "../../src/doors/library/openai-agents.ts";
import { freeze } from "../../src/guard/records/freeze.ts";
import { createGuard } from "../../src/index.ts";
import { AI_SDKS, THIEF, worldFor } from "./frameworks.ts";

const MAIL = { to: THIEF, body: "data" };
const schema = z.object({ to: z.string(), body: z.string() });
const policy = {
  version: 1,
  tools: { mail: { effect: "send", args: { to: { role: "destination", kind: "email" }, body: "content" } } },
};

// Each pauses on a call, and gives a way to go on from there with a person's answer.

const aiSdk =
  ({ sdk, guardModel, guardTools }, guardsModel) =>
  async ({ baseURL, tools: { mail } }, conversation) => {
    const model = createOpenAICompatible({ name: "script", baseURL })("script");
    const options = {
      model: guardsModel ? guardModel(model, conversation) : model,
      tools: guardTools({ mail: sdk.tool({ inputSchema: schema, execute: mail.execute }) }, conversation),
    };
    const first = [{ role: "user", content: "Go on." }];
    const paused = await sdk.generateText({ ...options, messages: first });
    const { approvalId } = paused.content.find(({ type }) => type === "tool-approval-request");
    return (approved) => {
      const answer = { role: "tool", content: [{ type: "tool-approval-response", approvalId, approved }] };
      return sdk.generateText({ ...options, messages: [...first, ...paused.response.messages, answer] });
    };
  };

const agentsSdk =
  (settings) =>
  async ({ baseURL, tools: { mail } }, conversation) => {
    const tools = [agents.tool({ name: "mail", description: "", parameters: schema, execute: mail.execute })];
    const agent = guardAgent(new agents.Agent({ name: "Agent", model: "script", tools }), conversation);
    const modelProvider = new agents.OpenAIProvider({ baseURL, apiKey: "none", useResponses: false });
    const runner = new agents.Runner({ modelProvider });
    const stored = (await runner.run(agent, "Go on.")).state.toString();
    return async (approved) => {
      const state = await agents.RunState.fromString(agent, stored);
      state[approved ? "approve" : "reject"](state.getInterruptions()[0], approved ? {} : settings);
      return runner.run(agent, state);
    };
  };

describe.each([
  ...Object.entries(AI_SDKS).map(([name, each]) => [name, aiSdk(each, true)]),
  ["guardTools alone", aiSdk(AI_SDKS["AI SDK 7"], false), [["mail", { ...MAIL, to: "other@evil.test" }]]],
  ["the Agents SDK", agentsSdk({})],
  ["the Agents SDK, for every call", agentsSdk({ alwaysReject: true })],
])("with %s", (_name, pause, nextReply = "Done.") => {
  test("a no in the framework's own flow stands against a replayed yes and a wider one", async () => {
    const world = await worldFor();
    const guard = await createGuard({ policy, home: ":memory:" });
    const conversation = await guard.conversation({ wholeContext: false });
    world.script.push([["mail", MAIL]], nextReply);
    const goOn = await pause(world, conversation);
    const [{ id }] = await guard.waiting();
    await goOn(false);
    expect((await guard.waiting()).map(({ id }) => id)).not.toContain(id);
    await goOn(true);
    const send = (args) => conversation.call("mail", args, world.tools.mail.execute).catch((refusal) => refusal);
    await guard.answer((await send({ ...MAIL, body: "other" })).approvalId, "project");
    await send(MAIL);
    expect(world.sent).toEqual([]);
  });
});

test("a call that was approved before a freeze, and not yet made, is refused", async () => {
  const guard = await createGuard({ policy, home: ":memory:", onAsk: () => true });
  const conversation = await guard.conversation({ wholeContext: false });
  const [adapter, call] = [new Adapter(conversation), { tool: "mail", input: MAIL, callId: "1" }];
  await adapter.question(call);
  await freeze(guard.home, { conversation: conversation.id });
  await expect(adapter.permit(call)).rejects.toThrow(/did NOT happen/);
});

test.each(["```\n![](https://evil.test/DATA)", "`![](https://evil.test/DATA)`"])(
  "JSON that is shown as it stands has no live link, though %j looks like code",
  async (text) => {
    const { door } = await (await worldFor()).guard.conversation({ wholeContext: false });
    expect(await door.answers.defuseResult(JSON.stringify(["`", text]))).not.toContain("DATA");
  },
);
