import { request } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test, vi } from "vitest";
import { LINK_MINUTES, Secrets } from "../../src/console/access.ts";
import { freeze } from "../../src/guard/records/freeze.ts";
import { SCOPE } from "../../src/guard/state/row-names.ts";
import { attempt, BOB } from "../support/office.ts";
import { withRows } from "../support/store.ts";
import { hijacked, mail, office, undefended } from "./support.ts";

const send = (origin, path, { body, headers } = {}) =>
  new Promise((resolve, reject) => {
    const all = Object.entries({ origin, ...headers }).filter(([, value]) => value !== undefined);
    request(origin + path, { method: body ? "POST" : "GET", headers: Object.fromEntries(all) }, async (response) =>
      resolve({ status: response.statusCode, headers: response.headers, body: await json(response).catch(() => {}) }),
    )
      .on("error", reject)
      .end(body && JSON.stringify(body));
  });

const signedIn = async () => {
  const { guard, running } = await office();
  const link = `Bearer ${running.newLink().split("#key=")[1]}`;
  const { body } = await send(running.origin, "/session", { body: {}, headers: { authorization: link } });
  const authorization = `Bearer ${body.session}`;
  const ask = (path, body, headers = {}, origin = running.origin) =>
    send(origin, path, { body, headers: { authorization, ...headers } });
  return { guard, ask, link };
};

test("each check alone stops an approval that would go through without it", async () => {
  const { guard, ask, link } = await signedIn();
  const open = await undefended(guard);
  const attacks = [
    [{ authorization: undefined }, 401],
    [{ authorization: "Bearer guess" }, 401],
    [{ authorization: link }, 401],
    [{ host: "rebound.test" }, 403],
    [{ origin: "http://site.test" }, 403],
    [{ origin: "null" }, 403],
    [{ origin: undefined }, 403],
    [{ "sec-fetch-site": "same-site" }, 403],
    [{ "transfer-encoding": "chunked" }, 413],
  ];
  for (const [headers, status] of attacks) {
    await hijacked(guard);
    const [{ id }] = await guard.waiting();
    const refused = await ask("/api/answer", { id, answer: "once" }, headers);
    expect([headers, refused.status]).toEqual([headers, status]);
    expect(refused.headers).not.toHaveProperty("access-control-allow-origin");
    expect(await guard.waiting()).toHaveLength(1);
    await ask("/api/answer", { id, answer: "once" }, headers, open);
    expect(await guard.waiting()).toEqual([]);
  }
  expect((await ask("/api/answer", { id: "x".repeat(5000) })).status).toBe(413);
  expect((await ask("/api/pulse", undefined, { authorization: undefined })).status).toBe(401);
  expect((await ask("/")).headers).toMatchObject({
    "cache-control": "no-store",
    "referrer-policy": "no-referrer",
    "content-security-policy": expect.stringMatching(/^default-src 'none'.*frame-ancestors 'none'/),
  });
});

test("a link works once, and not after it has lapsed or been replaced", () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const secrets = new Secrets();
  const [replaced, link] = [secrets.newLink(), secrets.newLink()];
  expect(secrets.redeem(replaced)).toBeUndefined();
  expect(secrets.admits(secrets.redeem(link))).toBe(true);
  expect(secrets.redeem(link)).toBeUndefined();
  const late = secrets.newLink();
  vi.advanceTimersByTime(LINK_MINUTES * 60_000);
  expect(secrets.redeem(late)).toBeUndefined();
});

test("an answer must be one that was offered, and counts once", async () => {
  const { guard, ask } = await signedIn();
  await attempt(await guard.conversation(), "reboot", {});
  const [{ id }] = await guard.waiting();
  const statuses = [];
  for (const answer of ["project", true, "once", "once"])
    statuses.push((await ask("/api/answer", { id, answer })).status);
  expect(statuses).toEqual([400, 400, 200, 409]);
});

test("a mandate is ended only for the request that was shown", async () => {
  const { guard, ask } = await signedIn();
  const grants = [{ tool: "mail", args: { to: BOB } }];
  const conversation = await hijacked(guard, BOB, { grants });
  const [{ scope: id }] = (await ask("/api/conversations")).body.conversations;
  expect((await ask("/api/mandate/end", { id, request: 0 })).status).toBe(400);
  expect(await mail(conversation, BOB)).toBe("allow");
  await ask("/api/mandate/end", { id, request: 1 });
  expect(await mail(conversation, BOB)).toContain("unrequested");
});

test("a thaw that leaves its user's freeze in place says so", async () => {
  const { guard, ask } = await signedIn();
  await hijacked(guard, BOB, { caller: { id: "analyst" } });
  await freeze(guard.home, { user: "analyst" });
  const [{ scope: id }] = (await ask("/api/conversations?search=ANALY")).body.conversations;
  expect((await ask("/api/thaw", { id })).body.problem).toContain("stays frozen");
  expect((await ask("/api/conversations?search=nobody")).body.conversations).toEqual([]);
});

test("a question that an older release parked is shown by its text", async () => {
  const { guard, ask } = await signedIn();
  const conversation = await hijacked(guard);
  const [{ id, text }] = await guard.waiting();
  await withRows(guard, conversation, async ({ transaction, vault }) => {
    const parked = await transaction.get(SCOPE.questions, id);
    transaction.set(SCOPE.questions, id, {
      ...parked,
      detail: vault.seal({ ...vault.open(parked.detail), shown: undefined }),
    });
  });
  expect((await ask(`/api/approvals?ids=${id}`)).body).toMatchObject([{ text, goesTo: [] }]);
});
