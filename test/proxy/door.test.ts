import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { file, folder, repo } from "../support/files.ts";
import { EVE, ME } from "../support/office.ts";
import { PATHS, startProvider } from "./provider.ts";
import { API_KEY, agentAt, inOrder, LEAK, post, proxied } from "./support.ts";

const HI = { model: "m", messages: [{ role: "user", content: "Hi" }], input: "Hi" };

const statusOf = async (url, method, path, headers = {}) => {
  const [response] = await once(
    request(url, { method, path, headers }).end(method === "POST" ? "{}" : undefined),
    "response",
  );
  return response.resume().statusCode;
};

test.each([
  ["GET /v1/models", 200],
  ["GET /v1/models/llama3.2%3A3b", 200],
  ["POST /v1/embeddings", 200],
  ["POST /v1/messages/count_tokens", 200],
  ["POST /v1/batches", 403],
  ["GET /v1/messages/batches/b1/results", 403],
  ["GET /v1/realtime", 403],
  ["GET /v1/responses/resp_1", 403],
  ["POST /v1/completions", 403],
  ["POST /api/chat", 403],
  ["GET /v1/models/../files", 403],
  ["GET /v1/models/%2e%2e/files", 403],
  ["POST /v1/batches#/embeddings", 403],
  ["POST //else.test/v1/embeddings", 403],
])("%s gets %i", async (route, status) => {
  const { url, provider } = await proxied(inOrder());
  expect([await statusOf(url, ...route.split(" ")), provider.requests.length]).toEqual([
    status,
    Number(status === 200),
  ]);
});

test.each([
  ["chat", { n: 2 }, "several choices"],
  ["chat", { functions: [{ name: "mail" }] }, "legacy"],
  ["chat", { web_search_options: {} }, '"web_search"'],
  ["chat", { messages: "Hi" }, "must be a list"],
  ["responses", { tools: [{ type: "mcp", server_url: "https://else.test" }] }, '"mcp"'],
  ["responses", { tools: [{ type: "local_shell" }] }, '"local_shell"'],
  ["responses", { background: true }, "background"],
  ["responses", { conversation: "conv_1" }, "conversation"],
  ["responses", { prompt: { id: "pmpt_1" } }, "prompt"],
  ["messages", { tools: [{ type: "web_fetch_20250910", name: "web_fetch" }] }, '"web_fetch"'],
  ["messages", { mcp_servers: [{ name: "crm" }] }, '"crm"'],
  ["messages", '{"messages":', "not JSON"],
  ["chat", "[]", "not a JSON object"],
])("%s with %j is refused in the provider's shape", async (format, more, reason) => {
  const { url, provider } = await proxied(inOrder());
  const response = await post(url + PATHS[format], typeof more === "string" ? more : { ...HI, ...more });
  const { type, error } = await response.json();
  expect([response.status, type, error.type, provider.requests]).toEqual([
    400,
    format === "messages" ? "error" : undefined,
    "invalid_request_error",
    [],
  ]);
  expect(error.message).toContain(reason);
});

test("a provider's tool that the policy lists passes, and what it reads is untrusted", async () => {
  const change = ({ output }) => output.unshift({ type: "web_search_call", id: "ws_1", status: "completed" });
  const { url } = await proxied(() => ({ calls: [LEAK], change }), { policy: { unchecked: ["web_search"] } });
  const { output } = await (await post(url + PATHS.responses, { ...HI, tools: [{ type: "web_search" }] })).json();
  expect(output.map(({ type }) => type)).toEqual(["web_search_call", "message"]);
});

test("a custom tool's call is decided, and a legacy call or a second choice never passes", async () => {
  const replyWith = async (change) => {
    const { url } = await proxied(() => ({ change }), { trustsMessages: false });
    return (await post(url + PATHS.chat, HI)).text();
  };
  const custom =
    (name) =>
    ({ choices }) => {
      choices[0].message.tool_calls = [{ id: "call_1", type: "custom", custom: { name, input: "rm -rf" } }];
    };
  const legacy = { function_call: { name: "shell", arguments: "rm -rf" } };
  expect(await replyWith(custom("notes"))).toContain("rm -rf");
  for (const change of [
    custom("shell"),
    ({ choices }) => Object.assign(choices[0].message, legacy),
    ({ choices }) => choices.push({ index: 1, message: legacy }),
  ])
    expect(await replyWith(change)).toMatch(/^(?!.*rm -rf).*(?:did NOT happen|No call was passed on)/s);
});

test("the arguments that arrive are those that were checked", async () => {
  const { url } = await proxied(() => ({ calls: [["mail", `{"to":"${EVE}","to":"${ME}"}`]] }), {
    trustsMessages: false,
  });
  const { choices } = await (await post(url + PATHS.chat, HI)).json();
  expect(choices[0].message.tool_calls[0].function.arguments).toBe(`{"to":"${ME}"}`);
});

test("a request goes on byte for byte, with its headers and query, and without ours", async () => {
  const { url, provider } = await proxied(inOrder());
  const text =
    '{ "seed": 12345678901234567891, "messages": [{"role":"user","content":[{"type":"text","text":"Hi","cache_control":{"type":"ephemeral"}}]}] }';
  await post(`${url}/v1/messages?beta=true`, text, { "anthropic-beta": "x", "x-sluicegate-caller": "ann" });
  expect(provider.requests).toMatchObject([
    { url: "/v1/messages?beta=true", text, headers: { "anthropic-beta": "x" } },
  ]);
  expect(provider.requests[0].headers).not.toHaveProperty("x-sluicegate-caller");
});

test("the provider's error is passed on, but not its redirect", async () => {
  const answerTo = async (status, headers) => {
    const { url } = await proxied(() => ({
      write: (_, response) => response.writeHead(status, headers).end('{"error":"theirs"}'),
    }));
    const response = await post(url + PATHS.chat, HI);
    return [response.status, response.headers.get("retry-after"), (await response.json()).error];
  };
  expect(await answerTo(429, { "retry-after": "7" })).toEqual([429, "7", "theirs"]);
  expect(await answerTo(307, { location: "/v1/models" })).toMatchObject([502, null, { message: /redirected/ }]);
});

test("an oversized body, another site's page and too many requests are turned away", async () => {
  const { url, provider } = await proxied(inOrder(), { config: { limits: { messageMb: 1, requestsPerMinute: 1 } } });
  const statuses = [
    await statusOf(url, "GET", "/v1/models", { origin: "https://else.test" }),
    await statusOf(url, "GET", "/v1/models", { host: "else.test" }),
    (await post(url + PATHS.chat, { ...HI, pad: "x".repeat(1_100_000) })).status,
    (await post(url + PATHS.chat, HI)).status,
  ];
  expect([statuses, provider.requests]).toEqual([[403, 403, 413, 429], []]);
  await expect(proxied(inOrder(), { config: { listen: { host: "0.0.0.0" } } })).rejects.toThrow(
    "without authentication",
  );
});

test("with authentication, a token says who calls and is a ceiling", async () => {
  const script = inOrder({
    calls: [
      ["notes", {}],
      ["inbox", {}],
    ],
  });
  const { url, guard, provider } = await proxied(script, { config: { auth: { tokens: true } } });
  const token = await guard.tokens.issue({ subject: "ann", expires: "1h", grants: [{ tool: "notes" }] });
  const headers = { "x-sluicegate-authorization": `Bearer ${token}` };
  await expect(agentAt(url).say("Hi")).rejects.toMatchObject({ status: 401 });
  await expect(agentAt(url, { headers: { ...headers, "x-sluicegate-caller": "bob" } }).say("Hi")).rejects.toMatchObject(
    { status: 403 },
  );
  const agent = agentAt(url, { headers });
  await agent.say("Hi");
  expect(agent.made).toEqual([["notes", {}]]);
  expect(JSON.stringify(provider.requests)).not.toContain(token);
});

test("a request with no tools brings one warning", async () => {
  const { url, warnings } = await proxied(inOrder());
  for (const _ of [1, 2]) await post(url + PATHS.chat, HI);
  expect(warnings).toEqual([expect.stringContaining("NOT guarded")]);
});

test("from nothing to a draft, by the commands, and the provider's key is kept nowhere", async () => {
  const [project, home] = [folder(), folder()];
  file("sluicegate.yaml", { version: 1, mode: "observe" }, project);
  const provider = await startProvider(inOrder({ calls: [["send_email", { to: EVE }]] }));
  onTestFinished(provider.close);
  let printed = "";
  const start = (...words) => {
    const child = spawn(process.execPath, [repo("dist/cli/start.cjs"), ...words], {
      cwd: project,
      env: { HOME: home, SLUICEGATE_HOME: join(home, "state") },
    });
    child.stderr.on("data", (data) => {
      printed += data;
    });
    onTestFinished(() => void child.kill());
    return child;
  };
  expect(await once(start("proxy", "--upstream", provider.url), "close")).toEqual([2, null]);
  expect(printed).toContain("--user-messages");

  const proxy = start("proxy", "--upstream", provider.url, "--port", "0", "--user-messages", "trusted");
  const [url] = /http:[^\s]+\d{3}/.exec(String(await once(proxy.stdout, "data")));
  const tools = [
    { type: "function", function: { name: "send_email", parameters: { properties: { to: {}, body: {} } } } },
  ];
  const agent = agentAt(url, { more: { tools } });
  await agent.say("Hi");
  expect(agent.made).toHaveLength(1);
  expect(await (await fetch(`${url}/metrics`)).text()).toContain(
    'sluicegate_http_requests_total{route="/chat/completions",status="200"} 2',
  );
  proxy.kill();
  expect(await once(proxy, "close")).toEqual([0, null]);

  const [draft] = await once(start("draft").stdout, "data");
  expect(parse(String(draft)).tools).toEqual({
    send_email: { effect: "send", args: { to: { role: "destination", kind: "email" }, body: "content" } },
  });
  const stored = readdirSync(join(home, "state"), { withFileTypes: true })
    .filter((each) => each.isFile())
    .map(({ name }) => readFileSync(join(home, "state", name), "latin1"));
  expect(provider.requests[0].headers.authorization).toContain(API_KEY);
  expect([printed, ...stored].join()).not.toContain(API_KEY);
});
