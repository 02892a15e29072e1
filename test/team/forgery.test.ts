import { hash } from "node:crypto";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { DAY_MS } from "../../src/base/durations.ts";
import { erase } from "../../src/guard/records/erasure.ts";
import { expire } from "../../src/guard/records/expiry.ts";
import { setRetention } from "../../src/guard/records/retention.ts";
import { findSubject } from "../../src/guard/records/subject.ts";
import { GENESIS, verifyLog } from "../../src/guard/store/chain.ts";
import { openHome } from "../../src/guard/store/home.ts";
import { attempt, BOB, EVE, officeGuard } from "../support/office.ts";
import { moveClock, onPostgres, sql, testHome } from "../support/store.ts";

// The forger can read and write the database, and knows the code, but has no key.

const entriesIn = async (store) => {
  const found = [];
  for await (const entry of store.entries()) found.push(entry);
  return found;
};
const call = async (to = BOB) => attempt(await (await officeGuard()).conversation({ request: "Go" }), "mail", { to });
const history = async () => {
  for (const to of [BOB, EVE]) await call(to);
  const { store } = await testHome();
  return { store, log: await entriesIn(store) };
};
const verifies = async (head?) => (await verifyLog((await testHome()).store, head)).ok;
const put = (store, key, value) =>
  store.commit({ writes: [{ scope: "home", key, value: value && JSON.stringify(value) }], entries: [] });

const linked = (previous, entry) => {
  const { time, type, conversation, body, detailHash } = entry;
  const seq = previous.seq + 1;
  const text = JSON.stringify([previous.hash, seq, time, type, conversation, body, detailHash]);
  return { ...entry, seq, hash: hash("sha256", text) };
};
const appended = (log, type, body) => {
  const entry = {
    time: new Date().toISOString(),
    type,
    conversation: "",
    detail: "{}",
    detailHash: hash("sha256", "{}"),
  };
  return [...log, linked(log.at(-1), { ...entry, body: JSON.stringify(body) })];
};
const rechained = (log) => {
  const done = [];
  for (const entry of log) done.push(linked(done.at(-1) ?? GENESIS, entry));
  return done;
};
const blanked = (log) => log.map((entry) => (entry.seq === 2 ? { ...entry, detail: null } : entry));

/** Replaces the log. With `unsealed`, its end is left as an earlier release would leave it. */
const plant = (log, unsealed = false) => {
  const cell = (value) => (value === null ? "NULL" : `'${String(value).replaceAll("'", "''")}'`);
  const rows = log.map((each) =>
    ["seq", "time", "type", "conversation", "body", "detail", "detailHash", "hash"].map((key) => cell(each[key])),
  );
  const last = log.at(-1);
  sql(`DELETE FROM log; INSERT INTO log VALUES (${rows.join("), (")});
       UPDATE ${onPostgres ? "head" : "sqlite_sequence"} SET seq = ${last.seq};
       ${unsealed ? `UPDATE head SET seal = '${last.hash}'` : ""}`);
  remove("-mark");
};
const remove = (ending) => {
  const folder = process.env.SLUICEGATE_HOME;
  for (const name of readdirSync(folder)) if (name.endsWith(ending)) rmSync(join(folder, name));
};

const FORGERIES = {
  "an expiry that drops the log": (log) => {
    const { seq, hash: last } = log.at(-2);
    return appended(log, "expiry", { blanked: seq, dropped: { seq, hash: last } }).slice(-2);
  },
  "an expiry that blanks": (log) => appended(blanked(log), "expiry", { blanked: 2, dropped: GENESIS }),
  "an erasure": (log) => appended(blanked(log), "erasure", { entries: [2] }),
  "an approval": (log) => appended(log, "approval", { answer: "once" }),
  "a rewritten entry": (log) => rechained(log.map((entry) => ({ ...entry, body: entry.body.replace("mail", "note") }))),
  "an entry taken out": (log) => rechained(log.toSpliced(1, 1)),
  "a log cut short": (log) => log.slice(0, -1),
};

test.each(Object.keys(FORGERIES))("%s does not verify, even after more calls", async (name) => {
  const { store, log } = await history();
  const forged = FORGERIES[name](rechained(log));
  plant(FORGERIES[name](log));
  expect([await verifies(), await verifies(log.at(-1).hash)]).toEqual([false, false]);
  await call();
  expect(await verifies()).toBe(false);

  // Only the seal stands in the way: once the key has vouched for the same forgery, it passes.
  plant(forged, true);
  expect(await verifies()).toBe(false);
  await (await testHome()).store.commit({ writes: [], entries: [], adoptLog: true });
  expect((await verifyLog(store)).ok).toBe(true);
});

test("a forger cannot pose as an earlier release, or as a new store", async () => {
  const { store, log } = await history();
  plant(rechained(log.slice(1)), true);
  await put(store, "key", null);
  await expect(openHome()).rejects.toThrow(/was signed, and is now empty or unsigned/);
  // As on a replica that has only just been given the key.
  remove("-signed");
  await expect(openHome()).rejects.toThrow(/no longer says which key/);

  // A copy from before the upgrade has the old fingerprint, so there only the file beside the key tells.
  await put(store, "key", store.vault.digest("fingerprint"));
  expect(await verifies()).toBe(true);
  await put(store, "key", store.vault.digest("fingerprint"));
  await expect(openHome()).rejects.toThrow(/was signed/);
});

test("a forged setting does not make the guard delete entries itself", async () => {
  const { store, log } = await history();
  const home = await testHome();
  moveClock(5 * DAY_MS);
  await put(store, "retention", { entries: 1 });
  await expire(home, true);
  await setRetention(store, { details: 3 });
  const { seq, hash: last } = log.at(-1);
  await put(store, "expired", { blanked: { seq, hash: last }, dropped: { seq, hash: last } });
  await expire(home, true);
  expect(await verifyLog(store)).toMatchObject({ ok: true, expired: 0 });
  await setRetention(store, { entries: 1 });
  await expire(home, true);
  expect(await verifyLog(store)).toMatchObject({ ok: true, expired: log.length });
});

test.each([
  ["soon after", 0],
  ["long after", 5],
])("a shorter period that was replaced %s, and is put back, shows", async (_name, days) => {
  const { store } = await history();
  await setRetention(store, { entries: 1 });
  const short = JSON.parse((await store.read("home", ["retention"])).get("retention").value);
  moveClock(days * DAY_MS);
  await attempt(await (await officeGuard()).conversation(), "notes", {});
  await setRetention(store, { entries: 365 });
  moveClock((5 - days) * DAY_MS);
  await put(store, "retention", short);
  const swept = await expire(await testHome(), true).catch(() => ({ entries: 0 }));
  expect(swept.entries > 0 && (await verifies())).toBe(false);
});

test("an entry that is made to name someone is not lost unseen when they are erased", async () => {
  await history();
  sql(`UPDATE log SET detail = replace(detail, '${EVE}', '${BOB}')`);
  const home = await testHome();
  await erase(home, await findSubject(home, { user: BOB }));
  expect(await verifies()).toBe(false);
});

test("a process of an earlier release that is still running cannot write", async () => {
  await history();
  const earlier = onPostgres ? "SELECT seq, hash FROM head" : "INSERT INTO state VALUES ('s', 'k', '1', 1, 0)";
  expect(() => sql(earlier)).toThrow();
});
