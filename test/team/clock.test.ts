import fc from "fast-check";
import { expect, test } from "vitest";
import { DAY_MS, HOUR_MS } from "../../src/base/durations.ts";
import { deadlineIn, hasPassed, readClock } from "../../src/guard/state/clock.ts";
import { conversationScope } from "../../src/guard/state/conversation-rows.ts";
import { Handoffs } from "../../src/guard/state/handoffs.ts";
import { StoredConversation } from "../../src/guard/state/stored-conversation.ts";
import { openHome } from "../../src/guard/store/home.ts";
import { transact } from "../../src/guard/store/transaction.ts";
import { checkToken } from "../../src/guard/tokens/index.ts";
import { attempt, ME, officeGuard, taint } from "../support/office.ts";
import { moveClock } from "../support/store.ts";

const inAnHour = () => new Date(Date.now() + HOUR_MS).toISOString();
const succeeds = (promise) => promise.then(Boolean, () => false);
const drafts = async (guard, options) => {
  const conversation = await guard.conversation(options);
  await taint(conversation);
  return (await attempt(conversation, "draft", {})) === "allow";
};

/** Each makes a thing that lasts an hour, and gives a function that says whether it works. */
const THINGS = {
  "a policy's grant": async () => {
    const guard = await officeGuard({ policy: { grants: [{ tool: "draft", expires: inAnHour() }] } });
    let callers = 0;
    return () => drafts(guard, { caller: { id: `caller ${callers++}` } });
  },
  "a mandate's grant, given again with each request": async (guard) => {
    const grants = [{ tool: "draft", expires: inAnHour() }];
    await taint(await guard.conversation({ request: "Go", grants }));
    return () => drafts(guard, { request: "Go", grants });
  },
  "a token": async ({ tokens }) => {
    const token = await tokens.issue({ subject: ME, grants: [], expires: "1h" });
    return () => succeeds(tokens.verify(token));
  },
  "a grant in a token": async ({ tokens }) => {
    const token = await tokens.issue({
      subject: ME,
      grants: [{ tool: "notes", expires: inAnHour() }],
      expires: "900d",
    });
    return async () => (await tokens.check(token, { tool: "notes" })).allowed;
  },
  "a narrowed token that a conversation is under": async (guard) => {
    const grants = [{ tool: "notes" }];
    const wide = await guard.tokens.issue({ subject: ME, grants, expires: "900d" });
    const token = await guard.tokens.narrow(wide, { subject: "worker", grants, expires: "1h" });
    const conversation = await guard.conversation({ token });
    return async () => (await attempt(conversation, "notes", {})) === "allow";
  },
  "a message": async (guard) => {
    const [from, to] = [await guard.conversation(), await guard.conversation()];
    const message = await from.signMessage({ to: to.id, body: "Hello", expires: "1h" });
    return () => succeeds(to.openMessage(message));
  },
  "a handoff": async (guard) => {
    const { home } = guard;
    const name = (await guard.conversation()).id;
    const address = { name, conversation: conversationScope(home.vault, name), project: "" };
    const handoffs = new Handoffs(new StoredConversation(home, address, []));
    await handoffs.leave(["name"], {}, HOUR_MS);
    return () => succeeds(handoffs.peek(["name"]));
  },
};

test.each(Object.keys(THINGS))("%s stays lapsed when the clock goes back, and a new one works", async (name) => {
  const guard = await officeGuard();
  const seeLapse = [async (works) => expect(await works()).toBe(false), () => officeGuard()];
  for (const see of seeLapse) {
    moveClock(1);
    const works = await THINGS[name](guard);
    moveClock(400 * DAY_MS);
    await see(works);
    moveClock(-400 * DAY_MS);
    expect(await works()).toBe(false);
  }
  moveClock(1);
  expect(await (await THINGS[name](guard))()).toBe(true);
});

test("with no store to remember, the same token is live again", async () => {
  const { tokens } = await officeGuard();
  const token = await tokens.issue({ subject: ME, grants: [{ tool: "notes" }], expires: "1h" });
  const allows = async () => (await checkToken(token, { tool: "notes" }, await tokens.keys())).allowed;
  moveClock(DAY_MS);
  expect(await allows()).toBe(false);
  moveClock(-DAY_MS);
  expect(await allows()).toBe(true);
});

test("a thing has lapsed exactly if the store has seen its time since it was made", async () => {
  const step = fc.record({ jump: fc.integer({ min: -5, max: 5 }), lifetime: fc.nat(6), named: fc.boolean() });
  const property = fc.asyncProperty(fc.array(step, { maxLength: 10 }), async (steps) => {
    const { store } = await openHome(":memory:");
    const passed = (deadline) => transact(store, (transaction) => hasPassed(transaction, deadline));
    const things = [];
    for (const [index, { jump, lifetime, named }] of steps.entries()) {
      moveClock(jump * HOUR_MS);
      if (index % 2 === 0) await readClock(store);
      const made = await transact(store, (transaction) => deadlineIn(transaction, lifetime * HOUR_MS));
      things.push({ deadline: named ? { expires: made.expires, knownAs: String(index) } : made, lapsed: false });
      for (const thing of things) {
        thing.lapsed ||= Date.now() >= thing.deadline.expires;
        expect(await passed(thing.deadline)).toBe(thing.lapsed);
      }
    }
    await store.close();
  });
  await fc.assert(property, { numRuns: 40 });
});

test("a check with no store refuses to pass a limit on uses that nothing counts", async () => {
  const { tokens } = await officeGuard();
  const token = await tokens.issue({ subject: ME, grants: [{ tool: "notes", uses: 1 }], expires: "1h" });
  const keys = await tokens.keys();
  await expect(checkToken(token, { tool: "notes" }, keys)).rejects.toThrow(/nothing counts them/);
  expect((await checkToken(token, { tool: "notes" }, { ...keys, spent: new Map() })).allowed).toBe(true);
});
