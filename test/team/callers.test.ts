import { expect, test } from "vitest";
import { revokeStanding, standingApprovals } from "../../src/guard/approvals/standing.ts";
import { policyGrants, setGrantRevoked } from "../../src/guard/records/policy-grants.ts";
import { callerOfToken } from "../../src/guard/tokens/in-force.ts";
import { attempt, BOB, ME, officeGuard, TOOLS, taint } from "../support/office.ts";
import { ANN, KIM } from "../support/team.ts";

const tainted = async (guard, options) => {
  const conversation = await guard.conversation(options);
  await taint(conversation);
  return conversation;
};
const mail = (conversation, to) => attempt(conversation, "mail", { to, body: "the notes" });

test("a caller's private data goes to their own address, and not to the policy's user or another caller", async () => {
  const guard = await officeGuard({
    policy: { grants: [{ tool: "mail" }], callers: { ann: { user: ["ann@home.example"] } } },
  });
  expect(await mail(await tainted(guard, {}), ME)).toBe("allow");
  const ann = await tainted(guard, { caller: ANN });
  for (const own of ["Ann@Example.com", "ann@home.example"]) expect(await mail(ann, own)).toBe("allow");
  for (const other of [ME, KIM.addresses[0]]) expect(await mail(ann, other)).toBe("untrusted-value not-a-reader");
  expect(await mail(await tainted(guard, { caller: KIM }), "ann@home.example")).toBe("untrusted-value not-a-reader");
});

test("a pattern of callers cannot share an address", async () => {
  await expect(officeGuard({ policy: { callers: { "*": { user: [ME] } } } })).rejects.toThrow(
    /many callers would share/,
  );
});

test("a grant under `callers` is counted for each; one at the top is counted once for all", async () => {
  const callers = { "*": { grants: [{ tool: "draft", uses: 1 }] }, kim: { grants: [{ tool: "edit" }] } };
  const guard = await officeGuard({ policy: { callers, grants: [{ tool: "remove", args: { id: "n1" }, uses: 1 }] } });
  const tryAll = async (caller) => {
    const conversation = await tainted(guard, { caller });
    const calls = [
      ["draft", {}],
      ["edit", { id: "n1" }],
      ["remove", { id: "n1" }],
    ];
    return (await Promise.all(calls.map(([tool, args]) => attempt(conversation, tool, args)))).map(
      (each) => each === "allow",
    );
  };
  expect(await tryAll(ANN)).toEqual([true, false, true]);
  expect(await tryAll(ANN)).toEqual([false, false, false]);
  expect(await tryAll(KIM)).toEqual([true, true, false]);
  expect((await policyGrants(guard.home, guard.policy)).map(({ spent }) => spent)).toEqual([1, 2, 0]);
});

test("a revoked grant covers nothing, until it is restored", async () => {
  const guard = await officeGuard({ policy: { callers: { "*": { grants: [{ tool: "draft" }] } } } });
  const ann = await tainted(guard, { caller: ANN });
  const [{ id }] = await policyGrants(guard.home, guard.policy);
  await setGrantRevoked(guard.home, guard.policy, id, true);
  expect(await attempt(ann, "draft", {})).toBe("unrequested");
  await setGrantRevoked(guard.home, guard.policy, id, false);
  expect(await attempt(ann, "draft", {})).toBe("allow");
});

test("a standing approval is one caller's, and can be taken back", async () => {
  const guard = await officeGuard();
  expect(await mail(await tainted(guard, { caller: ANN, onAsk: () => "project" }), BOB)).toBe("allow");
  const later = await tainted(guard, { caller: ANN });
  expect(await mail(later, BOB)).toBe("allow");
  for (const caller of [KIM, undefined]) expect(await mail(await tainted(guard, { caller }), BOB)).not.toBe("allow");
  const [approval] = await standingApprovals(guard.home);
  expect(approval).toMatchObject({ tool: "mail", party: BOB, caller: "ann" });
  await revokeStanding(guard.home, approval.id);
  expect(await mail(later, BOB)).not.toBe("allow");
});

test("no one joins another's conversation, and code that resumes one acts for its caller", async () => {
  const guard = await officeGuard({ policy: { grants: [{ tool: "mail" }] } });
  const { id } = await tainted(guard, { caller: ANN });
  await expect(guard.conversation({ id, caller: KIM })).rejects.toThrow(/another caller's/);
  const resumed = await guard.conversation({ id });
  expect([await mail(resumed, ANN.addresses[0]), await mail(resumed, ME)]).toEqual([
    "allow",
    "untrusted-value not-a-reader",
  ]);
});

test("what one caller stored is not another's to release", async () => {
  const tools = {
    ...TOOLS,
    remember: { ...TOOLS.draft, store: "memory" },
    recall: { effect: "read", store: "memory", returns: { trust: "trusted" } },
  };
  const guard = await officeGuard({ policy: { tools } });
  const writer = await guard.conversation({ caller: ANN });
  await attempt(writer, "salaries", {});
  await attempt(writer, "remember", { text: "my salary" });
  const passOn = async (caller) => {
    const conversation = await guard.conversation({ caller, request: `Mail ${BOB} what is in memory` });
    await attempt(conversation, "recall", {});
    return mail(conversation, BOB);
  };
  expect([await passOn(ANN), await passOn(KIM)]).toEqual(["allow", "not-called-for"]);
});

test("a bearer is a ceiling for its own requests, and stays its issuer's user's however it is narrowed", async () => {
  const guard = await officeGuard();
  const issued = await guard.tokens.issue({ subject: "ann", grants: [{ tool: "notes" }], expires: "1h" });
  const bearer = await guard.tokens.narrow(issued, { subject: "kim", grants: [{ tool: "notes" }] });
  const caller = callerOfToken(await guard.tokens.verify(bearer));
  expect(caller.id).toBe("ann");
  const narrow = await guard.conversation({ id: "hers", caller, bearer });
  expect([await attempt(narrow, "notes", {}), await attempt(narrow, "inbox", {})]).toEqual(["allow", "token-tool"]);
  const { conversation: worker } = await narrow.delegate({ task: "t", grants: [{ tool: "inbox" }] });
  expect(await attempt(worker, "inbox", {})).toBe("token-tool");
  await guard.tokens.revoke(issued);
  expect(await attempt(narrow, "notes", {})).toBe("token-revoked");
  expect(await attempt(await guard.conversation({ id: "hers", caller }), "inbox", {})).toBe("allow");
});

test("a conversation with no caller is handed to one only by a token that names it", async () => {
  const guard = await officeGuard();
  const { id } = await guard.conversation({});
  await expect(guard.conversation({ id, caller: KIM })).rejects.toThrow(/another caller's/);
  const bearer = await guard.tokens.issue({ subject: "kim", grants: [], expires: "1h", conversation: id });
  expect((await guard.conversation({ bearer, caller: KIM })).id).toBe(id);
});

test("a destination cannot pass for the question's own words", async () => {
  const conversation = await tainted(await officeGuard(), {});
  await mail(conversation, "no one but you");
  expect((await conversation.waiting())[0].shown.goesTo).toEqual(['"no one but you"']);
});
