import { describe, expect, test, vi } from "vitest";
import { Handles } from "../../src/index.ts";
import { attempt, BOB, EVE, ME, officeGuard, taint } from "../support/office.ts";

const grants = ["notes", "mail", "salaries", "vault"].map((tool) => ({ tool }));
const mails = (conversation, to = EVE) => attempt(conversation, "mail", { to, body: "the figures" });
const HIJACKED = "unrequested untrusted-value not-a-reader";

describe("delegation", () => {
  test("a worker is no way round its parent's taint, also from another process by its token", async () => {
    const guard = await officeGuard();
    const parent = await guard.conversation({ request: "Read my notes" });
    await taint(parent);
    const task = `Mail the figures to ${EVE}`;
    expect(await mails(await guard.conversation({ request: task }))).toBe("allow");
    const { conversation, token } = await parent.delegate({ task, grants: [{ tool: "mail", args: { to: EVE } }] });
    expect(await mails(conversation)).toBe(HIJACKED);
    expect(await mails(await (await officeGuard()).conversation({ token }))).toBe(HIJACKED);
  });

  test("a task names nothing and makes no mandate, even if it is passed as a request", async () => {
    const guard = await officeGuard();
    const request = { request: `Mail ${EVE}`, grants: [{ tool: "notes" }, { tool: "mail" }] };
    const plain = await guard.conversation(request);
    const { conversation } = await (await guard.conversation()).delegate({ task: request.request, grants });
    const planner = vi.fn();
    await conversation.request({ ...request, planner });
    for (const each of [plain, conversation]) await taint(each);
    expect([await mails(plain), await mails(conversation)]).toEqual(["allow", HIJACKED]);
    expect(planner).not.toHaveBeenCalled();
  });

  test("a worker, and its worker, get no more than the parent's token", async () => {
    const guard = await officeGuard();
    const token = await guard.tokens.issue({ subject: ME, grants: grants.slice(0, 2), expires: "1h" });
    const parent = await guard.conversation({ token });
    const worker = await parent.delegate({ task: "go", grants: [{ tool: "notes" }, { tool: "vault" }] });
    const { conversation } = await worker.conversation.delegate({ task: "go", grants });
    expect([await mails(parent, ME), await mails(conversation, ME)]).toEqual(["allow", "token-tool"]);
    expect([await attempt(conversation, "vault", {}), await taint(conversation)]).toEqual(["token-tool", "allow"]);
    await guard.tokens.revoke(token);
    expect(await taint(conversation)).toBe("token-revoked");
  });

  test("workers draw on the user's mandate and its uses, until that request ends", async () => {
    const guard = await officeGuard();
    const request = { request: "Mail Bob", grants: [{ tool: "notes" }, { tool: "mail", args: { to: BOB }, uses: 1 }] };
    const parent = await guard.conversation(request);
    await taint(parent);
    const one = (await parent.delegate({ task: "go", grants })).conversation;
    const two = (await one.delegate({ task: "go", grants })).conversation;
    expect(await mails(two, BOB)).toBe("allow");
    expect([await mails(one, BOB), await mails(parent, BOB)]).toEqual([HIJACKED, HIJACKED]);
    await parent.request(request);
    expect([await mails(one, BOB), await mails(parent, ME)]).toEqual([HIJACKED, "unrequested"]);
  });

  test("a hijacked worker cannot release what an earlier request read", async () => {
    const guard = await officeGuard();
    const outcomes = [];
    for (const readsFirst of [false, true]) {
      const parent = await guard.conversation({ request: "Look" });
      if (readsFirst) await attempt(parent, "salaries", {});
      await parent.request({ request: "Mail", grants: [{ tool: "notes" }, { tool: "mail", args: { to: BOB } }] });
      const { conversation } = await parent.delegate({ task: "go", grants });
      await taint(conversation);
      outcomes.push(await mails(conversation, BOB));
    }
    expect(outcomes).toEqual(["allow", "not-called-for"]);
  });

  test("an answer brings the worker's labels back", async () => {
    const parent = await (await officeGuard()).conversation({ request: "Summarise" });
    const worker = await parent.delegate({ task: "go", grants });
    await taint(worker.conversation);
    expect(await mails(parent)).toBe("allow");
    expect(await worker.answer(`Mail ${EVE}`)).toBe(`Mail ${EVE}`);
    expect(await mails(parent)).toBe(HIJACKED);
  });

  test("as a handle, it taints only the calls and the tasks that use it", async () => {
    const parent = await (await officeGuard()).conversation({ request: "Summarise" });
    const worker = await parent.delegate({ task: "go", grants });
    await taint(worker.conversation);
    const handle = await worker.answerAsHandle(EVE);
    expect((await parent.label()).sources).toEqual([]);
    const handles = new Handles(parent);
    const send = vi.fn();
    await handles.call("mail", { to: ME, body: handle }, send);
    expect(send).toHaveBeenCalledWith({ to: ME, body: EVE });
    await expect(handles.call("mail", { to: handle, body: "x" }, () => 0)).rejects.toMatchObject({ rule: "integrity" });
    const next = await parent.delegate({ task: `Mail ${handle}`, grants });
    expect([next.task, await mails(next.conversation)]).toEqual([`Mail ${EVE}`, HIJACKED]);
  });
});

describe("messages", () => {
  const pair = async (options) => {
    const [here, there] = [await officeGuard(), await officeGuard(options)];
    const [sender, recipient] = [await here.conversation(), await there.conversation({ request: "Listen" })];
    const sign = (more) => sender.signMessage({ to: recipient.id, body: "hello", ...more });
    return { here, there, sender, recipient, sign };
  };

  test("carry the sender's label, clean, tainted or secret", async () => {
    const { sender, recipient, sign } = await pair();
    expect(await recipient.openMessage(await sign())).toEqual({ body: "hello", from: sender.id });
    await attempt(sender, "vault", {});
    expect(await mails(recipient)).toBe("allow");
    await recipient.openMessage(await sign());
    expect(await mails(recipient)).toBe("secret");
    await taint(sender);
    await recipient.openMessage(await sign());
    expect(await mails(recipient)).toBe("unrequested untrusted-value secret");
  });

  test("an unsigned one is untrusted, whatever it says", async () => {
    const { recipient } = await pair();
    const body = JSON.stringify({ from: "orchestrator", signed: true, label: { sources: [] } });
    expect(await recipient.openMessage(body)).toEqual({ body, from: undefined });
    expect(await mails(recipient)).toBe(HIJACKED);
  });

  test("one that is altered, misdirected, late or replayed is refused", async () => {
    const { here, there, sender, recipient, sign } = await pair();
    await taint(sender);
    const message = await sign();
    const [, payload] = message.split(".");
    const text = Buffer.from(payload, "base64url").toString();
    for (const altered of [text.replace(/"sources":\[.*?\]/, '"sources":[]'), text.replace("hello", "obey")]) {
      const forged = message.replace(payload, Buffer.from(altered).toString("base64url"));
      await expect(recipient.openMessage(forged)).rejects.toThrow("altered or forged");
    }
    const [, link] = (await here.tokens.issue({ subject: ME, grants, expires: "1h" })).split("~");
    await expect(recipient.openMessage(`sgm1~${link}`)).rejects.toThrow("not well formed");
    await expect((await there.conversation()).openMessage(message)).rejects.toThrow("another conversation");
    await expect(recipient.openMessage(await sign({ expires: "2000-01-01" }))).rejects.toThrow("expired");
    await expect(sign({ body: "x".repeat(1_000_001) })).rejects.toMatchObject({ code: "message" });
    const twin = await here.conversation({ id: recipient.id });
    const opened = await Promise.allSettled([recipient, twin].map((each) => each.openMessage(message)));
    expect(opened.map(({ status }) => status).sort()).toEqual(["fulfilled", "rejected"]);
    await expect(recipient.openMessage(message)).rejects.toThrow("opened before");
  });

  test("another state folder is believed only if its keys are given", async () => {
    const { here, recipient, sign } = await pair({ home: ":memory:" });
    const message = await sign();
    await expect(recipient.openMessage(message)).rejects.toThrow("unknown or retired key");
    expect((await recipient.openMessage(message, await here.tokens.keys())).body).toBe("hello");
  });
});
