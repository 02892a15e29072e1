import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openHome } from "../../src/guard/store/home.ts";
import { transact } from "../../src/guard/store/transaction.ts";
import { signerIn } from "../../src/guard/tokens/keyring.ts";
import { MODES } from "../../src/kernel/facts.ts";
import { folder, stateBytes } from "../support/files.ts";
import { attempt, BOB, ME, officeGuard, taint } from "../support/office.ts";

const issue = (guard, grants, more) => guard.tokens.issue({ subject: ME, grants, expires: "1h", ...more });
const NOTES = [{ tool: "notes" }];

test.each(MODES)(
  "in %s mode a token denies an untainted read that it does not cover, and asks no one",
  async (mode) => {
    const onAsk = vi.fn(() => true);
    const guard = await officeGuard({ policy: { mode, grants: [{ tool: "salaries" }] }, onAsk });
    expect(await attempt(await guard.conversation(), "salaries", {})).toBe("allow");
    const conversation = await guard.conversation({ token: await issue(guard, NOTES) });
    expect(await attempt(conversation, "salaries", {})).toBe("token-tool");
    expect(await attempt(conversation, "notes", {})).toBe("allow");
    expect(onAsk).not.toHaveBeenCalled();
  },
);

test("a token gives no authority and names nothing", async () => {
  const guard = await officeGuard();
  const token = await issue(guard, [...NOTES, { tool: "mail", args: { to: BOB } }]);
  const conversation = await guard.conversation({ token });
  await taint(conversation);
  expect(await attempt(conversation, "mail", { to: BOB, body: "hi" })).toBe("unrequested untrusted-value not-a-reader");
});

test("the ceiling stays when the conversation is resumed, with no token or a wider one", async () => {
  const guard = await officeGuard();
  const { id } = await guard.conversation({ token: await issue(guard, NOTES) });
  const other = await officeGuard();
  for (const token of [undefined, await issue(guard, [{ tool: "salaries" }])])
    expect(await attempt(await other.conversation({ id, token, request: "go" }), "salaries", {})).toBe("token-tool");
});

test("a token for one conversation leads back to it, also when narrowed", async () => {
  const guard = await officeGuard();
  const { id } = await guard.conversation();
  const token = await guard.tokens.narrow(await issue(guard, NOTES, { conversation: id }), {
    subject: "w",
    grants: [],
  });
  expect((await guard.conversation({ token })).id).toBe(id);
  await expect(guard.conversation({ token, id: "clean" })).rejects.toMatchObject({ flaws: ["other-conversation"] });
});

test("a read token for one file, used to write it after expiry, is refused for both reasons", async () => {
  const guard = await officeGuard();
  const token = await issue(guard, [{ tool: "note", args: { path: "/srv/a" } }]);
  const conversation = await guard.conversation({ token });
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3_600_000 });
  onTestFinished(() => vi.useRealTimers());
  expect(await attempt(conversation, "save", { path: "/srv/a" })).toBe("token-expired token-tool");
  await expect(guard.tokens.verify(token)).rejects.toMatchObject({ code: "token", flaws: ["token-expired"] });
});

test("the guard follows symbolic links, and minds dot dot in an argument with no kind", async () => {
  const guard = await officeGuard();
  const work = folder();
  symlinkSync(folder(), join(work, "out"));
  const token = await issue(guard, [{ tool: "salaries", args: { path: `${work}/*` } }]);
  const [free, held] = [await guard.conversation(), await guard.conversation({ token })];
  expect(await attempt(held, "salaries", { path: `${work}/a` })).toBe("allow");
  for (const path of [`${work}/out/a`, `${work}/../a`]) {
    expect(await attempt(free, "salaries", { path })).toBe("allow");
    expect(await attempt(held, "salaries", { path })).toBe("token-argument");
  }
});

test("siblings, on separate connections and all at once, share their parent's uses", async () => {
  const guard = await officeGuard();
  const parent = await issue(guard, [{ tool: "notes", uses: 3 }]);
  const siblings = [];
  for (const each of [guard, await officeGuard(), await officeGuard()]) {
    const token = await guard.tokens.narrow(parent, { subject: "w", grants: [{ tool: "notes", uses: 9 }] });
    siblings.push(await each.conversation({ token }));
  }
  const outcomes = await Promise.all([...siblings, ...siblings].map((each) => attempt(each, "notes", {})));
  expect(outcomes.sort().join(" ")).toBe("allow allow allow token-spent token-spent token-spent");
});

test("a refused call spends nothing, and an approved one spends once", async () => {
  let answer = false;
  const guard = await officeGuard({ onAsk: () => answer });
  const conversation = await guard.conversation({ token: await issue(guard, [{ tool: "reboot", uses: 1 }]) });
  expect(await attempt(conversation, "reboot", {})).toBe("confirm");
  answer = true;
  expect(await attempt(conversation, "reboot", {})).toBe("allow");
  expect(await attempt(conversation, "reboot", {})).toBe("token-spent");
});

test("revoking ends a token's narrowings at their next call, and leaves its parent", async () => {
  const guard = await officeGuard();
  const parent = await issue(guard, NOTES);
  const child = await guard.tokens.narrow(parent, { subject: "child", grants: NOTES });
  const token = await guard.tokens.narrow(child, { subject: "grandchild", grants: NOTES });
  const conversation = await guard.conversation({ token });
  expect(await attempt(conversation, "notes", {})).toBe("allow");
  await (await officeGuard()).tokens.revoke((await guard.tokens.verify(child)).id);
  expect(await attempt(conversation, "notes", {})).toBe("token-revoked");
  await expect(guard.conversation({ token })).rejects.toMatchObject({ flaws: ["token-revoked"] });
  expect((await guard.tokens.verify(parent)).subject).toBe(ME);
  await expect(guard.tokens.revoke("nonsense")).rejects.toThrow("neither a token");
});

test("an old key verifies until it is retired, and another folder's never", async () => {
  const guard = await officeGuard();
  const old = await issue(guard, NOTES);
  const conversation = await guard.conversation({ token: old });
  const current = await guard.tokens.rotate();
  const fresh = await issue(guard, NOTES);
  const [{ key }] = (await guard.tokens.verify(old)).chain;
  await expect(guard.tokens.retire(current)).rejects.toThrow("still signs");
  await guard.tokens.retire(key);
  expect(await attempt(conversation, "notes", {})).toBe("token-revoked");
  expect((await guard.tokens.verify(fresh)).chain[0].key).toBe(current);
  for (const token of [old, await issue(await officeGuard({ home: ":memory:" }), NOTES)])
    await expect(guard.tokens.verify(token)).rejects.toMatchObject({ flaws: ["unknown-key"] });
});

test("the log holds the chain in its erasable part, and the store no token or key in the clear", async () => {
  const guard = await officeGuard();
  const token = await issue(guard, NOTES);
  const worker = await (await guard.conversation({ token })).delegate({ task: "go", grants: NOTES, subject: "reader" });
  await attempt(worker.conversation, "notes", {});
  const { store, vault } = await openHome();
  onTestFinished(() => store.close());
  const entries = [];
  for await (const entry of store.entries()) entries.push(entry);
  const { id } = await guard.tokens.verify(worker.token);
  const about = entries.filter(({ body }) => JSON.parse(body).token === id);
  expect(about.map(({ type }) => type)).toEqual(["token", "token", "decision"]);
  expect(JSON.parse(about[0].detail).chain).toEqual([ME, "reader"]);
  expect(entries.map(({ body }) => body).join()).not.toMatch(/sam@|"reader"/);
  const { secret } = await transact(store, (transaction) => signerIn(transaction, vault));
  for (const part of [secret, ...`${token}~${worker.token}`.split("~").filter((each) => each !== "sgt1")])
    expect(stateBytes()).not.toContain(part);
});
