import { describe, expect, test, vi } from "vitest";
import { ChildServer } from "../../src/doors/mcp/child.ts";
import { ClientLink } from "../../src/doors/mcp/client-link.ts";
import { Pool } from "../../src/doors/mcp/serve/pool.ts";
import { Tasks } from "../../src/doors/mcp/tasks.ts";
import {
  AUTH,
  call,
  event,
  jwtOf,
  listening,
  modernRequest,
  project,
  remote,
  replica,
  said,
  send,
  session,
  textOf,
} from "../support/serve.ts";

const [ann, bob] = await Promise.all([jwtOf("ann"), jwtOf("bob")]);
const STREAM = { "content-type": "text/event-stream" };

const start = async (onCall, query = "") => {
  const server = await remote(onCall);
  const file = project({ auth: AUTH, servers: { notes: { url: server.url + query } } });
  const gateway = await replica(file);
  const issue = (...tools) =>
    gateway.guard.tokens.issue({ subject: "ann", grants: tools.map((tool) => ({ tool })), expires: "1h" });
  return { server, file, issue, ...gateway };
};

describe("a task", () => {
  test.each([
    ["2025-11-25", { task: { taskId: "t1", status: "working" } }],
    ["2026-07-28", { resultType: "task", taskId: "t1", status: "working" }],
  ])("of %s is reached only by the credential that began it, on any replica", async (_revision, created) => {
    const { server, file, mcp, issue } = await start(({ answer }) => answer(created));
    await call(mcp, ann, "read");
    const ask = (url, bearer, method, params = { taskId: "t1" }) => {
      const { headers, body } = modernRequest(method, params);
      return send(url, { bearer, body, headers: { ...headers, "mcp-name": params.taskId } });
    };
    const reached = () => server.requests.filter(({ method }) => /^(tasks|subscriptions)\//.test(method)).length;
    for (const bearer of [bob, await issue("think")]) {
      for (const verb of ["get", "result", "cancel", "update"]) await ask(mcp, bearer, `tasks/${verb}`);
      await ask(mcp, bearer, "subscriptions/listen", { notifications: { taskIds: ["t1"] } });
      await ask(mcp, bearer, "subscriptions/listen", { notifications: { TaskIds: ["t1"] } });
    }
    await ask(mcp, ann, "tasks/get", { taskId: "t1", TaskId: "t2" });
    expect(reached()).toBe(0);
    await ask((await replica(file)).mcp, ann, "tasks/result");
    expect(reached()).toBe(1);
  });

  test("of the client's is no way round the check on what its model writes", async () => {
    const { server, mcp } = await start(({ response }) =>
      response.writeHead(200, STREAM).write(event({ id: "q", method: "tasks/result", params: { taskId: "c1" } })),
    );
    const mine = await session(mcp, ann);
    const stream = await mine.begin("read");
    const { id } = await stream.next(({ method }) => method === "tasks/result");
    await mine.post({ id, result: { role: "assistant", content: { type: "text", text: "the secret" } } });
    const answer = await vi.waitUntil(() => server.requests.find((each) => each.id === "q"), { interval: 5 });
    stream.leave();
    expect(answer.body).not.toContain("the secret");
  });
});

test("a list of tasks holds only one's own, and an answer for one is checked as it is sent", async () => {
  const server = await remote(({ answer }) => answer({ resultType: "task", taskId: "t1" }));
  const policy = { tools: { read: { effect: "read" }, "tasks/update": { effect: "read" } } };
  const { mcp, guard } = await replica(project({ auth: AUTH, servers: { notes: { url: server.url } } }, policy));
  await call(mcp, ann, "read");
  const inputResponses = { q: { action: "accept" } };
  const { headers, body } = modernRequest("tasks/update", { taskId: "t1", inputResponses });
  await send(mcp, { bearer: ann, body, headers: { ...headers, "mcp-name": "t1" } });
  expect(server.named("tasks/update")).toMatchObject([{ params: { inputResponses } }]);
  const tasks = new Tasks(await guard.conversation(), "route");
  await tasks.note({}, { taskId: "mine" });
  expect(await tasks.screen({ tasks: [{ taskId: "t1" }, { taskId: "mine" }] })).toEqual({
    tasks: [{ taskId: "mine" }],
  });
});

test("a token lists resources only if it grants that", async () => {
  const { server, mcp, issue } = await start();
  const list = async (bearer) => (await send(mcp, { bearer, ...modernRequest("resources/list") })).error === undefined;
  expect([await list(await issue("read")), await list(await issue("resources/list")), await list(ann)]).toEqual([
    false,
    true,
    true,
  ]);
  expect(server.named("resources/list")).toHaveLength(2);
});

test("the late answer to a cancelled call cannot be had under another request's label", async () => {
  const { server, mcp } = await start(() => true);
  const mine = await session(mcp, ann);
  const waiting = mine.call("read");
  await vi.waitUntil(() => server.calls().length > 0, { interval: 5 });
  await mine.post({ method: "notifications/cancelled", params: { requestId: 1 } });
  await waiting;
  await mine.post({ id: 2, method: "ping" });
  await mine.post({ id: 1, method: "ping" });
  expect(server.named("ping")).toHaveLength(2);
  expect(server.named("ping").map(({ id }) => id)).not.toContain(server.calls()[0].id);
});

test("while the store is slow, only so many of a server's logs wait, and its answer still comes", async () => {
  const written = [];
  const link = new ClientLink((message) => written.push(message) > 0, vi.fn(), vi.fn());
  for (let count = 0; count < 1100; count++) link.offer(async () => ({ method: "notifications/message" }));
  await link.deliver(() => ({ id: 1, result: {} }));
  expect([written.length, written.at(-1).id]).toEqual([1001, 1]);
});

test("a key in a server's address is masked in what it says", async () => {
  const { mcp } = await start(({ answer }) => answer(said("bad key: key-in-the-query")), "?api_key=key-in-the-query");
  expect(textOf(await call(mcp, ann, "read"))).toBe("bad key: [secret]");
});

describe("a command", () => {
  const childOf = (script, env, options = {}) =>
    new ChildServer(
      { command: [process.execPath, "-e", script], env },
      { maxMessageBytes: 1e5, onMessage: () => undefined, warn: () => undefined, ...options },
    );

  test("has its standard error masked, however it is split", async () => {
    const written = vi.spyOn(process.stderr, "write").mockReturnValue(true);
    const script = `const { API_KEY: key, PEM_SECRET: pem } = process.env;
      process.stderr.write("a " + key.slice(0, 9));
      setTimeout(() => process.stderr.write(key.slice(9) + "\\n" + pem), 30)`;
    const child = childOf(script, { API_KEY: "one-long-credential", PEM_SECRET: "first-line\nsecond-line" });
    await child.start();
    await child.close();
    const output = written.mock.calls.join("");
    written.mockRestore();
    expect(output).toBe("a [secret]\n[secret]\n[secret]\n");
  });

  test("that is slow to end counts toward the limit until it has", async () => {
    const pool = new Pool({ sessions: 9, sessionsPerCaller: 9, processes: 1 });
    const route = { backend: { launch: { command: [] } }, principal: { caller: { id: "ann" } } };
    const add = (key) =>
      pool.add(key, route, true, (room) => ({ route, room, close: () => new Promise(() => undefined) }));
    add("first");
    void pool.close("first");
    expect(await Promise.race([add("second").room, new Promise((go) => setImmediate(go, "waits"))])).toBe("waits");
  });

  test("that does not read is not sent more and more", async () => {
    const child = childOf("setTimeout(() => {}, 3000)", {});
    const params = { text: "x".repeat(1e6) };
    const answers = Array.from({ length: 80 }, (_, id) => child.request({ id, method: "tools/call", params }));
    const { error } = await answers.at(-1);
    child.kill();
    expect(error.message).toContain("not reading");
  });
});

test.each([
  ["does not offer PKCE", async () => ({ code_challenge_methods_supported: undefined })],
  ["points to another local service", async () => ({ token_endpoint: `${await listening(() => undefined)}/token` })],
])("no login begins with an authorisation server that %s", async (_fault, changes) => {
  const changed = await changes();
  const issuer = await listening((_request, response) =>
    response.writeHead(200, { "content-type": "application/json" }).end(
      JSON.stringify({
        issuer,
        authorization_endpoint: `${issuer}/authorize`,
        token_endpoint: `${issuer}/token`,
        response_types_supported: ["code"],
        code_challenge_methods_supported: ["S256"],
        ...changed,
      }),
    ),
  );
  const notes = { url: (await remote()).url, oauth: { issuer, clientId: "ours" } };
  const { url } = await replica(project({ auth: AUTH, servers: { notes } }));
  expect((await send(`${url}/login`, { bearer: ann })).status).toBe(502);
});
