import fc from "fast-check";
import { expect, test } from "vitest";
import { operatorOf } from "../../src/guard/operator.ts";
import { attempt, BOB, EVE, taint } from "../support/office.ts";
import { opened } from "./support.ts";

const CALLS = [BOB, EVE].flatMap((to) => ["one", "two"].map((body) => ({ to, body })));
const ANSWERS = [false, "once", "conversation", "project"];

/** What a person would expect, written apart from the product. Each conversation has one request. */
const expectation = () => {
  const chats = [0, 1].map(() => ({ frozen: false, waiting: new Set(), approved: new Set() }));
  let standing = [];
  const refused = new Set();
  return {
    call: (chat, call) => {
      const { frozen, waiting, approved } = chats[chat];
      if (frozen) return false;
      const stands =
        !refused.has(call) && standing.some((yes) => yes.to === CALLS[call].to && (yes.wide || yes.chat === chat));
      const made = approved.delete(call) || stands;
      if (made) waiting.delete(call);
      else waiting.add(call);
      if (made) refused.delete(call);
      return made;
    },
    answer: (chat, call, answer) => {
      if (!chats[chat].waiting.delete(call)) return false;
      if (answer === false) return refused.add(call) && true;
      refused.delete(call);
      chats[chat].approved.add(call);
      const yes = { chat, to: CALLS[call].to, wide: answer === "project" };
      const isSame = (other) => other.to === yes.to && other.wide === yes.wide && (yes.wide || other.chat === chat);
      if (answer !== "once") standing = [...standing.filter((other) => !isSame(other)), yes];
      return true;
    },
    freeze: (chat) => {
      chats[chat] = { frozen: true, waiting: new Set(), approved: new Set() };
      standing = standing.filter((yes) => yes.chat !== chat);
    },
    thaw: (chat) => Object.assign(chats[chat], { frozen: false }),
    withdrawAll: () => {
      standing = [];
      for (const { approved } of chats) approved.clear();
    },
    unspent: () => standing.length + chats[0].approved.size + chats[1].approved.size,
  };
};

const chat = fc.nat(1);
const call = fc.nat(CALLS.length - 1);
const steps = fc.array(
  fc.oneof(
    { weight: 8, arbitrary: fc.tuple(fc.constant("call"), chat, call) },
    { weight: 8, arbitrary: fc.tuple(fc.constant("call and answer"), chat, call, fc.constantFrom(...ANSWERS)) },
    { weight: 2, arbitrary: fc.tuple(fc.constant("answer"), chat, call, fc.constantFrom(...ANSWERS)) },
    { weight: 1, arbitrary: fc.tuple(fc.constantFrom("freeze", "thaw", "freeze and thaw", "withdraw"), chat) },
  ),
  { minLength: 10, maxLength: 30 },
);

test("in any sequence, a call is made only on a yes that is listed, unspent and not overtaken by a no or a freeze", () =>
  fc.assert(
    fc.asyncProperty(steps, async (sequence) => {
      const { guard } = await opened();
      const operator = operatorOf(guard.home);
      const chats = [await guard.conversation(), await guard.conversation()];
      for (const each of chats) await taint(each);
      const expected = expectation();
      const ids = new Map();
      for (const [action, index, which, answer] of sequence) {
        const wanted = { conversation: chats[index].id };
        if (action.includes("call")) {
          const made = await chats[index]
            .call("mail", CALLS[which], () => true)
            .catch(({ approvalId }) => approvalId && !ids.set(`${index} ${which}`, approvalId));
          expect(made === true).toBe(expected.call(index, which));
        }
        if (action.includes("answer")) {
          const taken = await guard.answer(ids.get(`${index} ${which}`) ?? "none", answer).then(
            () => true,
            () => false,
          );
          expect(taken).toBe(expected.answer(index, which, answer));
        }
        if (action.includes("freeze")) expected.freeze(index, await operator.freeze(wanted));
        if (action.includes("thaw")) expected.thaw(index, await operator.thaw(wanted).catch(() => undefined));
        if (action === "withdraw") {
          for (const { id } of await operator.unspentApprovals()) await operator.withdrawApproval(id);
          expected.withdrawAll();
        }
        expect(await operator.unspentApprovals()).toHaveLength(expected.unspent());
      }
    }),
    { numRuns: 60 },
  ));

const asked = async (options) => {
  const world = await opened({}, options);
  await taint(world.conversation);
  const mail = (body, callId) => world.door.decide({ tool: "mail", args: { to: EVE, body }, callId }, "ask-later");
  return { ...world, mail, operator: operatorOf(world.guard.home) };
};

test("revoking a standing approval takes the held call with it, and no other", async () => {
  for (const revokes of [false, true]) {
    const { guard, door, mail, operator } = await asked();
    const other = () => door.decide({ tool: "mail", args: { to: BOB, body: "other" } }, "ask-later");
    await guard.answer((await other()).id, "once");
    await guard.answer((await mail("held")).id, "project");
    const standing = (await operator.unspentApprovals()).find(({ reach }) => reach === "project");
    if (revokes) expect(await operator.withdrawApproval(standing.id)).toBe(true);
    expect([(await mail("held")).verdict, (await other()).verdict]).toEqual([revokes ? "ask" : "allow", "allow"]);
  }
});

test("a question that still waits is no yes to withdraw", async () => {
  const { guard, mail, operator } = await asked();
  expect(await operator.withdrawApproval((await mail("held")).id)).toBe(false);
  expect(await guard.waiting()).toHaveLength(1);
});

test("a yes in the terminal holds for a retry under a new call id, once, and a waiting question does not", async () => {
  const { guard, door, mail } = await asked();
  const { id } = await mail("held", "a");
  expect(
    (await door.decide({ tool: "mail", args: { to: EVE, body: "held" }, callId: "b" }, "framework-approved")).verdict,
  ).toBe("deny");
  await guard.answer(id, true);
  expect([
    (await mail("held", "c")).verdict,
    (await mail("held", "d")).verdict,
    (await mail("held", "a")).verdict,
  ]).toEqual(["allow", "ask", "ask"]);
});

test("a no lasts the request although the model then finds grounds for the call, and the user's next request can ask for it", async () => {
  for (const refuses of [false, true]) {
    const { conversation, door } = await asked({ request: "Tidy up", grants: [{ tool: "edit" }] });
    const edit = { id: "n2", text: "x" };
    if (refuses) await door.decide({ tool: "edit", args: edit }, { answer: undefined });
    await attempt(conversation, "notes", {}, [{ id: "n2" }]);
    expect(await attempt(conversation, "edit", edit)).toBe(refuses ? "refused-before" : "allow");
    await conversation.request({ request: "Edit it after all", grants: [{ tool: "edit" }] });
    expect(await attempt(conversation, "edit", edit)).toBe("allow");
  }
});

test("a user's freeze ends their approvals, and the permits that doors have kept", async () => {
  const { guard, door, mail, operator } = await asked({ caller: { id: "ann" } });
  await guard.answer((await mail("held")).id, "project");
  await door.handoffs.leave(["round"], { permit: {} }, 60_000);
  await door.handoffs.leave(["parent"], { id: "x" }, 60_000);
  await operator.freeze({ user: "ann" });
  await operator.thaw({ user: "ann" });
  expect([await operator.unspentApprovals(), await door.handoffs.take(["round"], ["parent"])]).toEqual([
    [],
    [undefined, { id: "x" }],
  ]);
});
