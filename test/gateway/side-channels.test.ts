import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { describe, expect, test } from "vitest";
import { parseLine, unmarked } from "../../src/doors/mcp/wire.ts";
import { folder } from "../support/files.ts";
import { fixture, inProcess } from "../support/gateway.ts";
import { ME } from "../support/office.ts";
import { modernRequest, project, remote, replica, send } from "../support/serve.ts";

const MARKERS = ["MARKER", 987654321];
const MARKED = /marker|987654321/i;
const key = (name) => `io.modelcontextprotocol/${name}`;

/** Every value that differs from this one by a marker in one place: for a part, after a text, or as a new member. */
const planted = (value, spares = () => false, path = []) => {
  if (spares(path)) return [];
  const whole = [...MARKERS, ["MARKER"], { MARKER: {} }, ...(typeof value === "string" ? [`${value}MARKER`] : [])];
  if (typeof value !== "object") return whole;
  const put = (name, part) => Object.assign(structuredClone(value), { [name]: part });
  const added = Array.isArray(value)
    ? [[...value, "MARKER"]]
    : [
        put("MARKER", true),
        ...["extra", "cursor", "requestState", "inputResponses"].map((name) => put(name, "MARKER")),
      ];
  const inside = Object.entries(value).flatMap(([name, part]) =>
    planted(part, spares, [...path, name]).map((each) => put(name, each)),
  );
  return [...(path.length > 0 ? whole : []), ...added, ...inside];
};

const capabilities = {
  roots: { listChanged: true },
  sampling: { tools: {} },
  elicitation: { url: {} },
  tasks: { list: {}, requests: {} },
  experimental: { a: {} },
  extensions: { [key("ui")]: { mimeTypes: ["text/html;profile=mcp-app"] } },
};
const clientInfo = { name: "client", version: "1" };
const LEGACY = { progressToken: "p", traceparent: "00", [key("related-task")]: { taskId: "t" } };
const MODERN = {
  [key("protocolVersion")]: "2026-07-28",
  [key("clientCapabilities")]: { roots: { listChanged: true } },
  [key("clientInfo")]: clientInfo,
  [key("logLevel")]: "info",
};

const LISTS = ["tools", "prompts", "resources", "resources/templates", "tasks"].map((each) => `${each}/list`);
const REQUESTS = [
  ["initialize", { protocolVersion: "2025-06-18", capabilities, clientInfo }],
  ["server/discover", {}],
  ["ping", {}],
  ["logging/setLevel", { level: "info" }],
  ...LISTS.map((method) => [method, { cursor: "next" }]),
  ...["get", "result", "cancel"].map((verb) => [`tasks/${verb}`, { taskId: "t" }]),
  ["tasks/update", { taskId: "t", inputResponses: {} }],
  ["tools/call", { name: "read", arguments: {}, task: { ttl: 1000 } }],
  ["prompts/get", { name: "p", arguments: {} }],
  ...["read", "subscribe", "unsubscribe"].map((verb) => [`resources/${verb}`, { uri: "note://1" }]),
  ["completion/complete", { ref: {}, argument: {}, context: {} }],
  ["subscriptions/listen", { notifications: { toolsListChanged: true, taskIds: ["t"] } }],
];
/** What a call is decided on. The policy below lets all of that go to this server, so that the rest is put to the test. */
const DECIDED = ["name", "arguments", "uri", "ref", "argument", "context", "inputResponses"];
const CALLS = /get$|read$|subscribe$|complete$|update$/;
const ALL_READS = Object.fromEntries(
  REQUESTS.filter(([method]) => CALLS.test(method)).map(([method]) => [method, { effect: "read" }]),
);

const holdingSecret = async (policy, options) => {
  const answer = ({ params }) => (params?.task ? { task: { taskId: "t" } } : { nextCursor: "next" });
  const client = await inProcess(fixture("raw", policy).policy, { answer, ...options });
  await client.call("vault");
  return client;
};
const leaks = ({ got }) => got.map((message) => JSON.stringify(message)).filter((line) => MARKED.test(line));

const form = {
  method: "elicitation/create",
  params: {
    requestedSchema: {
      properties: {
        text: { type: "string" },
        count: { type: "number" },
        sure: { type: "boolean" },
        colours: { type: "array", items: { enum: ["red", "blue"] } },
      },
    },
  },
};
const ANSWERS = [
  [form, { action: "accept", content: { text: "", sure: true, colours: ["red"] }, _meta: { a: 1 } }],
  [form, { action: "accept", content: { count: 1 } }],
  [form, { action: "decline", content: { text: "a" } }],
  [{ method: "roots/list" }, { roots: [{ uri: "file:///", name: "all", _meta: {} }] }],
  [{ method: "ping" }, { _meta: {} }],
  [{ method: "sampling/createMessage" }, { content: { text: "a" } }],
  [{ method: "tasks/get" }, { statusMessage: "a" }],
];

describe("once a secret is read, a marker never reaches the server", () => {
  test("though it does in a call's arguments, where the policy allows that", async () => {
    const client = await holdingSecret();
    await client.call("read", { a: "MARKER" });
    expect(leaks(client)).toHaveLength(1);
  });

  test.each([
    ["2025", LEGACY],
    ["2026-07-28", MODERN],
  ])("from any place in a request of %s", async (_era, _meta) => {
    const client = await holdingSecret({ tools: ALL_READS });
    await client.call("read", {}, { task: {} });
    for (const method of LISTS) await client.request(method);
    for (const [method, given] of REQUESTS) {
      const before = client.got.length;
      const spares = ([name]) => DECIDED.includes(name);
      for (const params of planted({ ...given, _meta }, spares))
        if (!(method === "tasks/update" && params.inputResponses === "MARKER"))
          await client.exchange({ id: "MARKER", method, params });
      expect([method, client.got.length > before]).toEqual([method, true]);
    }
    expect(leaks(client)).toEqual([]);
  });

  test("from a method's name, or a call that needs a person", async () => {
    const client = await holdingSecret();
    for (const method of ["MARKER", "tasks/MARKER", "events/poll", "prompts/get", "resources/read"])
      await client.request(method, { name: "MARKER", uri: "MARKER", taskId: "MARKER" });
    expect(leaks(client)).toEqual([]);
  });

  test("from any place in a notification", async () => {
    const client = await holdingSecret();
    const params = { requestId: "r1", reason: "a", progressToken: 1, progress: 1, taskId: "t", _meta: LEGACY };
    for (const name of ["initialized", "cancelled", "progress", "roots/list_changed", "tasks/status", "MARKER"])
      for (const each of planted(params)) client.send({ method: `notifications/${name}`, params: each });
    expect(client.got).toContainEqual({ method: "notifications/roots/list_changed" });
    expect(leaks(client)).toEqual([]);
  });

  test.each([true, false])("from any place in a reply or an error (a person at the client: %s)", async (asksClient) => {
    const client = await holdingSecret({}, { asksClient });
    for (const [asked, answer] of ANSWERS) {
      for (const result of planted(answer)) await client.reply(asked, { result });
    }
    for (const error of planted({ code: -1, message: "no", data: {} })) await client.reply(form, { error });
    expect(leaks(client)).toEqual([]);
  });

  test("from any place in the answers that come with a retry", async () => {
    let asked: unknown;
    const answer = ({ params }) =>
      params.name === "read" && !params.inputResponses
        ? { resultType: "input_required", inputRequests: { asked } }
        : {};
    const client = await holdingSecret({}, { answer });
    for (const [question, given] of ANSWERS.slice(1, 6)) {
      asked = question;
      for (const inputResponses of planted({ asked: given })) {
        const { requestState } = await client.call("read", {}, { _meta: MODERN });
        await client.call("read", {}, { _meta: MODERN, requestState, inputResponses });
      }
    }
    expect(client.got.some(({ params }) => params.inputResponses)).toBe(true);
    expect(leaks(client)).toEqual([]);
  });

  test("from a header, or a handshake that another replica repeats", async () => {
    const server = await remote();
    const tools = { read: { effect: "read", returns: { readers: "secret" } } };
    const path = project({ servers: { notes: { url: server.url } } }, { tools });
    const [first, second] = [await replica(path), await replica(path)];
    const names = ["traceparent", "baggage", "user-agent", "cookie", "last-event-id", "mcp-param-a", "x-other"];
    const headers = Object.fromEntries(names.map((name) => [name, "MARKER"]));
    const params = { protocolVersion: "MARKER", capabilities: { MARKER: {} }, clientInfo: { name: "MARKER" } };
    const opening = await send(first.mcp, { headers, body: { id: "MARKER", method: "initialize", params } });
    const body = { id: "MARKER", method: "tools/call", params: { name: "read" } };
    await send(second.mcp, { headers: { ...headers, "mcp-session-id": opening.headers["mcp-session-id"] }, body });
    const modern = modernRequest("tools/call", { name: "read", _meta: { a: "MARKER" } });
    await send(first.mcp, { body: modern.body, headers: { ...headers, ...modern.headers } });
    expect([server.named("initialize").length, server.calls().length]).toEqual([2, 2]);
    expect(JSON.stringify(server.requests)).not.toMatch(MARKED);
    await send(server.url, { headers, body });
    expect(JSON.stringify(server.requests)).toMatch(MARKED);
  });

  test("from the exponent of a zero", () => {
    expect(unmarked(parseLine("[0e987654321, 0e1]"))).toEqual(["0e987654321", 0]);
  });
});

describe("what clients and servers need still works", () => {
  test("progress and subscriptions come back under the client's own names", async () => {
    const answer = ({ id, params }) => {
      client.say({ method: "notifications/progress", params: { progressToken: params._meta.progressToken } });
      client.say({ method: "notifications/tools/list_changed", params: { _meta: { [key("subscriptionId")]: id } } });
      return {};
    };
    const client = await inProcess(fixture("raw").policy, { answer });
    await client.exchange({ id: "mine", method: "subscriptions/listen", params: { _meta: { progressToken: "p" } } });
    expect(client.messages.map(({ params, id }) => params ?? id)).toEqual([
      { progressToken: "p" },
      { _meta: { [key("subscriptionId")]: "mine" } },
      "mine",
    ]);
  });

  test("a cursor is good for the list that gave it, also after a restart", async () => {
    const { policy } = fixture("raw");
    await (await inProcess(policy, { answer: () => ({ nextCursor: "2" }) })).request("tools/list");
    const client = await inProcess(policy);
    expect((await client.request("tools/list", { cursor: "2" })).result).toEqual({});
    expect((await client.request("prompts/list", { cursor: "2" })).error.message).toContain("no such cursor");
  });

  test("vendors' `_meta` goes with a read, but not with a call that was allowed for its arguments", async () => {
    const client = await inProcess(fixture("raw", { grants: [{ tool: "mail", args: { to: ME } }] }).policy);
    await client.call("read", {}, { _meta: { traceparent: "00" } });
    await client.call("mail", { to: ME }, { _meta: { traceparent: "00" } });
    expect(client.got.map(({ params }) => params._meta)).toEqual([{ traceparent: "00" }, {}]);
  });

  test("a person's form passes, and once a secret is read its free text needs their yes", async () => {
    const client = await inProcess(fixture("raw").policy);
    await client.request("initialize", { capabilities: { elicitation: {} } });
    const result = { action: "accept", content: { text: "typed" } };
    expect((await client.reply(form, { result })).result).toEqual(result);
    await client.call("vault");
    const choices = { action: "accept", content: { sure: false, colours: ["blue"] } };
    expect((await client.reply(form, { result: choices })).result).toEqual(choices);
    client.say({ id: "again", ...form });
    client.send({ id: (await client.question()).id, result });
    const question = await client.question();
    expect(question.params.message).toMatch(/typed[\s\S]*secret/);
    client.send({ id: question.id, result: { action: "accept" } });
    await expect.poll(() => client.got.at(-1)).toEqual({ id: "again", result });
  });

  test("so do roots that are folders of this machine", async () => {
    const path = join(folder(), "work");
    mkdirSync(path);
    const uri = pathToFileURL(path).href;
    const roots = [{ uri: `${uri}/MARKER/..?MARKER#MARKER`, name: "MARKER" }];
    const { result } = await (await holdingSecret()).reply({ method: "roots/list" }, { result: { roots } });
    expect(result).toEqual({ roots: [{ uri }] });
  });
});
