import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, vi } from "vitest";
import { standingApprovals } from "../../src/guard/approvals/standing.ts";
import { openGuard } from "../../src/guard/guard.ts";
import { Handles } from "../../src/guard/handles.ts";
import { recentAlerts } from "../../src/guard/monitoring/alerts.ts";
import { pinnedServer, pinStatus } from "../../src/guard/policy/lock.ts";
import { loadPolicy } from "../../src/guard/policy/policy.ts";
import { verifyLog } from "../../src/guard/store/chain.ts";
import { folder, repo } from "./files.ts";
import { attempt, BOB, EVE } from "./office.ts";

export const copyOfFixture = (name) => {
  const copy = folder();
  cpSync(repo(`test/fixtures/stores/${name}`), copy, { recursive: true });
  return copy;
};

/** Opens a copy of a fixture, and uses all that `generate.ts` put in it. */
export const expectWhole = async (home, store?) => {
  const expected = JSON.parse(readFileSync(join(home, "expected.json"), "utf8"));
  vi.setSystemTime(expected.now + 60_000);
  onTestFinished(() => void vi.useRealTimers());
  const guard = await openGuard({ ...loadPolicy(join(home, "sluicegate.yaml")), project: "fixture" }, { home, store });
  onTestFinished(() => guard.close());
  // With the whole context, a conversation that had been lost would start clean.
  const resume = (id, more = {}) => guard.conversation({ id, wholeContext: true, ...more });
  const mail = (conversation, to) => attempt(conversation, "mail", { to, body: "Hello" });
  const sourcesOf = async (conversation) => (await conversation.label()).sources.map(({ name }) => name);

  const log = await verifyLog(guard.home.store, expected.head);
  expect(log).toMatchObject({ ok: true, entries: expected.entries, head: expected.head });
  expect(pinStatus(pinnedServer(home, expected.SERVER), expected.DEFINITION)).toBe("pinned");
  expect(await guard.waiting()).toMatchObject([{ id: expected.parked, conversation: "tainted", tool: "mail" }]);

  const tainted = await resume("tainted");
  expect(await sourcesOf(tainted)).toContain("notes");
  expect(await mail(tainted, EVE)).toContain("unrequested");
  expect(await attempt(tainted, "remember", {})).toBe("unrequested");
  expect([await attempt(tainted, "draft", {}), await attempt(tainted, "draft", {})]).toEqual(["allow", "unrequested"]);
  await guard.answer(expected.parked, true);
  expect(await mail(tainted, "carol@partner.test")).toBe("allow");
  expect(await mail(await resume("new", { wholeContext: false }), BOB)).toBe("allow");
  expect(await mail(await resume("secret"), BOB)).toContain("secret");

  const reader = await resume("reader");
  await attempt(reader, "recall", {});
  expect(await sourcesOf(reader)).toEqual(['recall (store "memory")']);
  const holder = await resume("handles");
  expect(await new Handles(holder).reveal(expected.handle)).toBe("hidden text");
  expect(await sourcesOf(holder)).toContain("notes");

  expect((await guard.tokens.verify(expected.token)).chain).toMatchObject([{ subject: "sam" }]);
  await expect(guard.tokens.verify(expected.revoked)).rejects.toThrow(/revoked/);
  const held = await resume("under-token");
  expect([await attempt(held, "notes", {}), await attempt(held, "notes", {})]).toEqual(["allow", "token-spent"]);

  if (expected.forTeams) {
    // Schema 1 kept only its digest, so there it holds but cannot be listed.
    expect(await standingApprovals(guard.home)).toMatchObject([{ tool: "mail", party: BOB, reach: "project" }]);
    expect(Math.min(log.erased, log.expired)).toBeGreaterThan(0);
    await expect(resume("ann's", { caller: { id: "bob" } })).rejects.toThrow(/another caller's/);
    expect(await attempt(await resume("frozen"), "notes", {})).toBe("frozen");
    expect(await guard.isFrozen("fred")).toBe(true);
    expect((await recentAlerts(guard.home)).map(({ kind }) => kind)).toContain("canary");
    expect(await sourcesOf(await resume("erased", { caller: { id: "erin" } }))).toContain("notes");
    expect(await sourcesOf(await resume("expired"))).toContain("notes");
  }
  expect((await verifyLog(guard.home.store, expected.head)).ok).toBe(true);
};
