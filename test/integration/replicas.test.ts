import { dirname } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { survey } from "../../src/doors/mcp/survey.ts";
import { createGuard } from "../../src/guard/guard.ts";
import { pinServer } from "../../src/guard/policy/lock.ts";
import { verifyLog } from "../../src/guard/store/chain.ts";
import { startPostgres } from "../support/postgres.ts";
import {
  AUTH,
  approvalIn,
  call,
  happened,
  jwtOf,
  LEAK,
  project,
  remote,
  send,
  serveProcess,
  session,
  TOOLS,
} from "../support/serve.ts";

const PATIENTLY = { timeout: 60_000, interval: 10 };
const [ann, bob] = await Promise.all([jwtOf("ann"), jwtOf("bob")]);

let postgres;
beforeAll(async () => {
  postgres = await startPostgres();
}, 120_000);
afterAll(() => postgres?.close());

const cluster = async (policy = {}, config = {}, onCall = undefined) => {
  const server = await remote(onCall);
  const store = await postgres.newDatabase();
  const limits = { requestsPerMinute: 1e6 };
  const file = project(
    { auth: AUTH, limits, servers: { notes: { url: server.url } }, ...config },
    { name: "team", ...policy },
  );
  pinServer(dirname(file), { url: server.url }, await survey({ url: server.url }));
  const start = (database = store) => serveProcess(["--config", file], { SLUICEGATE_STORE: database });
  const operator = async () => {
    const guard = await createGuard({ policy: `${dirname(file)}/sluicegate.yaml`, store });
    onTestFinished(() => guard.close());
    return guard;
  };
  const [a, b] = await Promise.all([start(), start()]);
  return { server, a, b, start, operator };
};

const race = (replicas, count, ...what) =>
  Promise.all(Array.from({ length: count }, (_, index) => call(replicas[index % replicas.length].mcp, ...what)));

test("taint from one replica blocks a send on the other, which a replica with its own database allows", async () => {
  const { a, b, start } = await cluster({}, { wholeContext: true });
  expect(happened(await call(b.mcp, ann, "mail", LEAK))).toBe(true);
  await call(a.mcp, ann, "read");
  expect(happened(await call(b.mcp, ann, "mail", LEAK))).toBe(false);
  expect(happened(await call(b.mcp, bob, "mail", LEAK))).toBe(true);
  const apart = await start(await postgres.newDatabase());
  expect(happened(await call(apart.mcp, ann, "mail", LEAK))).toBe(true);
});

test("200 racing calls spend a one-use grant once", async () => {
  const { server, a, b } = await cluster({ grants: [{ tool: "save", uses: 1 }] });
  const answers = (await Promise.all([ann, bob].map((bearer) => race([a, b], 100, bearer, "save")))).flat();
  expect([answers.filter(happened).length, answers.filter(approvalIn).length, server.calls().length]).toEqual([
    1, 199, 1,
  ]);
});

test("200 racing calls spend an approval once", async () => {
  const { server, a, b, operator } = await cluster();
  await (await operator()).answer(approvalIn(await call(a.mcp, ann, "mail", LEAK)), true);
  const answers = await race([a, b], 200, ann, "mail", LEAK);
  expect([answers.filter(happened).length, answers.filter(approvalIn).length, server.calls().length]).toEqual([
    1, 199, 1,
  ]);
});

test("through a killed replica and a database restart, every call that reached the server is in the log", async () => {
  const tools = { ...TOOLS, save: { ...TOOLS.save, args: { id: { role: "target", kind: "note" } } } };
  const { server, a, b, start, operator } = await cluster({
    tools,
    grants: [{ tool: "save", args: { id: "note-*" } }],
  });
  const mine = await session(a.mcp, ann);
  const replicas = [a, b];
  let count = 0;
  let loading = true;
  const save = (at, bearer) => call(at.mcp, bearer, "save", { id: `note-${++count}` });
  const load = Array.from({ length: 12 }, async (_, worker) => {
    while (loading) await save(replicas[worker % 2], worker % 4 < 2 ? ann : bob).catch(() => undefined);
  });
  onTestFinished(() => {
    loading = false;
  });
  const moreCalls = () => {
    const before = server.calls().length;
    return vi.waitUntil(() => server.calls().length > before + 50, PATIENTLY);
  };
  const readiness = async ({ url }) => (await send(`${url}/readyz`, { method: "GET" })).status;

  await moreCalls();
  a.child.kill("SIGKILL");
  await a.closed;
  await moreCalls();
  expect(happened(await mine.call("read", {}, b.mcp))).toBe(true);
  replicas[0] = await start();
  await moreCalls();

  await postgres.stop("immediate");
  try {
    for (const each of replicas) {
      expect(await readiness(each)).toBe(503);
      expect(happened(await call(each.mcp, ann, "save", { id: "note-while-down" }))).toBe(false);
    }
  } finally {
    await postgres.start();
  }
  for (const each of replicas) await vi.waitUntil(async () => happened(await save(each, ann)), PATIENTLY);
  await moreCalls();
  expect([await readiness(b), happened(await mine.call("read", {}, replicas[0].mcp))]).toEqual([200, true]);
  loading = false;
  await Promise.all(load);

  const { store } = (await operator()).home;
  const logged = new Set();
  for await (const { type, body, detail } of store.entries())
    if (type === "decision" && JSON.parse(body).verdict === "allow") logged.add(/note-\d+/.exec(detail)?.[0]);
  const reached = server.calls().flatMap(({ params }) => params.arguments.id ?? []);
  expect(reached.filter((id) => !logged.has(id))).toEqual([]);
  expect([new Set(reached).size, reached.length > 200]).toEqual([reached.length, true]);
  expect(await verifyLog(store)).toMatchObject({ ok: true });
});

test("on SIGTERM a replica answers the call under way, and exits cleanly", async () => {
  let finish;
  const { a } = await cluster({}, {}, ({ answer }) => {
    finish = answer;
    return true;
  });
  const working = call(a.mcp, ann, "read");
  await vi.waitUntil(() => finish, PATIENTLY);
  a.child.kill("SIGTERM");
  await vi.waitUntil(async () => (await send(`${a.url}/readyz`, { method: "GET" })).status === 503, PATIENTLY);
  finish({ content: [] });
  expect([happened(await working), await a.closed]).toEqual([true, [0, null]]);
});
