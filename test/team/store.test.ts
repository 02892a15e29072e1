import { once } from "node:events";
import { createServer } from "node:net";
import fc from "fast-check";
import { expect, test } from "vitest";
import { verifyLog } from "../../src/guard/store/chain.ts";
import { openHome } from "../../src/guard/store/home.ts";
import { transact } from "../../src/guard/store/transaction.ts";
import { folder } from "../support/files.ts";
import { onPostgres, testHome } from "../support/store.ts";

const all = async (rows) => {
  const found = [];
  for await (const row of rows) found.push(row);
  return found;
};
const entry = (conversation) => ({ type: "note", conversation, body: {}, detail: {} });

test("commits, even those made at once, act as a map with versions does", async () => {
  const { store } = await testHome();
  const write = fc.record({
    key: fc.constantFrom("a", "B", "é'\"\\"),
    value: fc.option(fc.string({ unit: "grapheme" }).map((text) => JSON.stringify(text))),
    version: fc.option(fc.nat(2), { nil: undefined }),
    keepExisting: fc.boolean(),
  });
  const commits = fc.array(fc.uniqueArray(write, { selector: ({ key }) => key }), { maxLength: 8 });
  let run = 0;
  const property = fc.asyncProperty(commits, async (given) => {
    const scope = `run ${run++}`;
    const model = new Map();
    const expected = given.map((writes) => {
      if (writes.some(({ key, version }) => version !== undefined && version !== (model.get(key)?.version ?? 0)))
        return false;
      for (const { key, value, keepExisting } of writes) {
        if (value === null) model.delete(key);
        else if (!(keepExisting && model.has(key)))
          model.set(key, { value, version: (model.get(key)?.version ?? 0) + 1 });
      }
      return true;
    });
    const applied = given.map((writes) =>
      store.commit({ writes: writes.map((each) => ({ ...each, scope })), entries: [entry(scope)] }),
    );
    expect(await Promise.all(applied)).toEqual(expected);
    expect(
      new Map((await all(store.scan({ scope }))).map(({ key, value, version }) => [key, { value, version }])),
    ).toEqual(model);
    expect(await all(store.entries({ conversation: scope }))).toHaveLength(expected.filter(Boolean).length);
  });
  await fc.assert(property, { numRuns: 60 });
  expect((await verifyLog(store)).ok).toBe(true);
});

test("two connections that race for one row lose no update", async () => {
  const stores = [(await testHome()).store, (await testHome()).store];
  const add = (index) =>
    transact(stores[index % 2], async (transaction) =>
      transaction.set("s", "n", ((await transaction.get("s", "n")) ?? 0) + 1),
    );
  await Promise.all(Array.from({ length: 30 }, (_, index) => add(index)));
  expect((await stores[0].read("s", ["n"])).get("n").value).toBe("30");
});

test("scans and the log go on past a page", async () => {
  const { store } = await testHome();
  const keys = Array.from({ length: 1200 }, (_, index) => `k%${String(index).padStart(4, "0")}`);
  await store.commit({
    writes: ["x", "y"].flatMap((scope) => [...keys, "kept"].map((key) => ({ scope, key, value: "1" }))),
    entries: keys.flatMap(() => [entry("x"), entry("y")]),
  });
  expect((await all(store.scan({ scope: "x", prefix: "k%" }))).map(({ key }) => key)).toEqual(keys);
  expect(await all(store.scan({ prefix: "k%" }))).toHaveLength(2400);
  expect(await all(store.entries({ conversation: "y" }))).toHaveLength(1200);
  expect((await all(store.entries({ conversation: "x", last: 2 }))).map(({ seq }) => seq)).toEqual([2397, 2399]);
  expect((await all(store.entries({ after: 2398 }))).map(({ seq }) => seq)).toEqual([2399, 2400]);
});

test.each(["mysql://db.example/x", "postgres://user:pass/word@db.example/x", "hunter2"])(
  "the address %s is refused, and not quoted",
  async (url) => {
    const { message } = await openHome(undefined, url).catch((error) => error);
    expect(message).toMatch(/not a PostgreSQL URL/);
    expect(message).not.toContain(url);
  },
);

test("a connection starts with no parameter that PgBouncer refuses", async () => {
  let names: string[];
  const server = createServer((socket) =>
    socket.once("data", (packet) => {
      names = packet
        .subarray(8, -2)
        .toString()
        .split("\0")
        .filter((_, index) => index % 2 === 0);
      socket.destroy();
    }),
  ).listen(0, "127.0.0.1");
  await once(server, "listening");
  await expect(openHome(folder(), `postgres://test@127.0.0.1:${server.address().port}/test`)).rejects.toThrow();
  server.close();
  expect(names.sort()).toEqual(["application_name", "client_encoding", "database", "user"]);
});

if (onPostgres)
  test("a new database does not quietly take the place of a SQLite store", async () => {
    const [home, url] = [folder(), process.env.SLUICEGATE_STORE];
    delete process.env.SLUICEGATE_STORE;
    await (await openHome(home).finally(() => Object.assign(process.env, { SLUICEGATE_STORE: url }))).close();
    await expect(openHome(home)).rejects.toThrow(/the database is new/);
  });
