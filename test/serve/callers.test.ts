import { dirname } from "node:path";
import { describe, expect, test, vi } from "vitest";
import { survey } from "../../src/doors/mcp/survey.ts";
import { pinServer } from "../../src/guard/policy/lock.ts";
import { freeze } from "../../src/guard/records/freeze.ts";
import {
  AUTH,
  approvalIn,
  call,
  event,
  happened,
  jwtOf,
  LEAK,
  modernRequest,
  project,
  remote,
  replica,
  said,
  send,
  session,
  TOOLS,
  textOf,
  YES,
} from "../support/serve.ts";

const [ann, bob] = await Promise.all([jwtOf("ann"), jwtOf("bob")]);

const pair = async (config = {}, policy = {}, onCall = undefined) => {
  const server = await remote(onCall);
  const file = project({ auth: AUTH, servers: { notes: { url: server.url } }, ...config }, policy);
  return { server, file, a: await replica(file), b: await replica(file) };
};

describe("each caller", () => {
  test("has one conversation, which no new session, credential or replica sheds", async () => {
    const server = await remote();
    const file = project({ auth: AUTH, wholeContext: true, servers: { notes: { url: server.url } } });
    pinServer(dirname(file), { url: server.url }, await survey({ url: server.url }));
    const [a, b] = [await replica(file), await replica(file)];
    expect(happened(await call(a.mcp, ann, "mail", LEAK))).toBe(true);
    await call(a.mcp, ann, "read");
    const renewed = await jwtOf("ann", { jti: "2" });
    expect(happened(await call(b.mcp, renewed, "mail", LEAK))).toBe(false);
    expect(happened(await (await session(b.mcp, renewed)).call("mail", LEAK))).toBe(false);
    expect(happened(await call(b.mcp, bob, "mail", LEAK))).toBe(true);
  });

  test("may be sent their own data only at an address that is verified", async () => {
    const { a } = await pair({}, { grants: [{ tool: "mail" }] });
    const toSelf = async (name, verified) =>
      happened(await call(a.mcp, await jwtOf(name, { email: LEAK.to, email_verified: verified }), "mail", LEAK));
    expect([await toSelf("x", true), await toSelf("y", false), await toSelf("z", "true")]).toEqual([
      true,
      false,
      false,
    ]);
  });

  test("under a token is held to it, without narrowing their other credentials", async () => {
    const { a } = await pair({ auth: AUTH });
    const issue = (more) =>
      a.guard.tokens.issue({ subject: "ann", grants: [{ tool: "read" }], expires: "1h", ...more });
    const token = await issue();
    const outcomes = [
      await call(a.mcp, token, "read"),
      await call(a.mcp, token, "think"),
      await call(a.mcp, ann, "think"),
    ];
    expect(outcomes.map(happened)).toEqual([true, false, true]);
    expect((await call(a.mcp, await issue({ subject: "bob", conversation: "caller:ann" }), "read")).status).toBe(403);
  });
});

describe("a session", () => {
  test("works on any replica until it is ended, and only for its caller", async () => {
    const { server, file, a, b } = await pair();
    const mine = await session(a.mcp, ann, { roots: {} });
    const ping = (url, bearer) => send(url, { bearer, headers: mine.headers, body: { id: 99, method: "ping" } });
    expect([(await ping(a.mcp, bob)).status, (await ping(b.mcp, bob)).status]).toEqual([404, 404]);
    await a.close();
    expect(happened(await mine.call("read", {}, b.mcp))).toBe(true);
    expect(server.named("initialize").map(({ params }) => params.capabilities)).toEqual([{ roots: {} }, { roots: {} }]);
    expect((await send(b.mcp, { method: "DELETE", bearer: ann, headers: mine.headers })).status).toBe(200);
    expect([(await ping(b.mcp, ann)).status, (await ping((await replica(file)).mcp, ann)).status]).toEqual([404, 404]);
  });

  test("has the answer to a server's question relayed from another replica", async () => {
    let finish;
    const { server, a, b } = await pair({}, {}, ({ id, response }) => {
      response.writeHead(200, { "content-type": "text/event-stream" }).write(event({ id: "q", method: "roots/list" }));
      finish = () => response.end(event({ id, result: said("ok") }));
      return true;
    });
    const mine = await session(a.mcp, ann);
    const stream = await mine.begin("read");
    const { id } = await stream.next(({ method }) => method === "roots/list");
    await mine.post({ id, result: { roots: [] } }, b.mcp);
    const answer = await vi.waitUntil(() => server.requests.find((each) => each.id === "q"), { timeout: 30_000 });
    finish();
    expect([answer.result, textOf(await stream.done)]).toEqual([{ roots: [] }, "ok"]);
  });
});

describe("who may approve", () => {
  const yes = (requestState) => ({ requestState, inputResponses: { sluicegate: YES } });

  test("by default not the client: the call waits for a person, and then runs once", async () => {
    const { a, b } = await pair();
    const refused = await call(a.mcp, ann, "mail", LEAK, yes("made up"));
    expect(approvalIn(await (await session(a.mcp, ann, { elicitation: {} })).call("mail", LEAK))).toBe(
      approvalIn(refused),
    );
    await a.guard.answer(approvalIn(refused), true);
    const outcomes = [];
    for (const bearer of [bob, ann, ann]) outcomes.push(happened(await call(b.mcp, bearer, "mail", LEAK)));
    expect(outcomes).toEqual([false, true, false]);
  });

  test("with `ask: client`, a yes is good once, on any replica, for its caller, and never from a token", async () => {
    const { server, a, b } = await pair({ ask: "client" });
    const { requestState } = (await call(a.mcp, ann, "mail", LEAK)).result;
    expect(happened(await call(b.mcp, bob, "mail", LEAK, yes(requestState)))).toBe(false);
    await Promise.all([a, b, a, b].map(({ mcp }) => call(mcp, ann, "mail", LEAK, yes(requestState))));
    expect(server.calls()).toHaveLength(1);
    const token = await a.guard.tokens.issue({ subject: "ann", grants: [{ tool: "mail" }], expires: "1h" });
    expect(approvalIn(await call(a.mcp, token, "mail", LEAK))).toBeDefined();
  });

  test("a yes comes to nothing if the call was cancelled at another replica, or its client left", async () => {
    const { server, a, b } = await pair({ ask: "client" });
    const mine = await session(a.mcp, ann, { elicitation: {} });
    const meanwhile = [
      () => mine.post({ method: "notifications/cancelled", params: { requestId: 1 } }, b.mcp),
      (stream) => stream.leave() && stream.done,
      () => undefined,
    ];
    for (const [index, interrupt] of meanwhile.entries()) {
      const stream = await mine.begin("mail", { ...LEAK, body: String(index) });
      const { id } = await stream.next(({ method }) => method === "elicitation/create");
      await interrupt(stream);
      await mine.post({ id, result: YES });
      await stream.done;
    }
    expect(server.calls().map(({ params }) => params.arguments.body)).toEqual(["2"]);
  });

  test("a server's own round goes on at another replica, spends nothing more, and ends with a freeze", async () => {
    const { server, a, b } = await pair({}, { grants: [{ tool: "save", uses: 2 }] }, ({ params, answer }) =>
      params.requestState ? false : answer({ resultType: "input_required", requestState: "theirs" }),
    );
    const begin = async () => ({ requestState: (await call(a.mcp, ann, "save")).result.requestState });
    const [first, second] = [await begin(), await begin()];
    expect(happened(await call(b.mcp, ann, "save", {}, first))).toBe(true);
    expect(happened(await call(b.mcp, ann, "save", {}, first))).toBe(false);
    await freeze(a.guard.home, { conversation: "caller:ann" });
    expect(happened(await call(b.mcp, ann, "save", {}, second))).toBe(false);
    expect(server.calls().map(({ params }) => params.requestState)).toEqual([undefined, undefined, "theirs"]);
  });
});

describe("several servers", () => {
  const two = async (policy) => {
    const [good, other] = [await remote(), await remote()];
    const gateway = await replica(
      project({ auth: AUTH, servers: { good: { url: good.url }, other: { url: other.url } } }, policy),
    );
    return { good, other, gateway, at: (name) => `${gateway.url}/${name}/mcp` };
  };

  test("keep their tools' names, but not each other's contracts, grants, approvals or sessions", async () => {
    const tools = { "good/read": TOOLS.read, "good/save": TOOLS.save, "other/save": TOOLS.save };
    const { good, other, gateway, at } = await two({ tools, grants: [{ tool: "good/save" }] });
    await gateway.guard.answer(approvalIn(await call(at("good"), ann, "mail", LEAK)), true);
    for (const name of ["other", "good"])
      for (const [tool, args] of [["read"], ["save"], ["mail", LEAK]]) await call(at(name), ann, tool, args);
    await call(at("other"), ann, "good/read");
    expect([good.calls().map(({ params }) => params.name), other.calls()]).toEqual([["read", "save", "mail"], []]);
    expect((await send(at("good"), { bearer: ann, ...modernRequest("tools/list") })).result.tools).toEqual(good.tools);
    expect((await (await session(at("good"), ann)).call("read", {}, at("other"))).status).toBe(404);
    expect((await call(gateway.mcp, ann, "read")).status).toBe(404);
  });

  test("share the caller's labels, and a name in `deny`", async () => {
    const vault = { effect: "read", returns: { readers: "secret" } };
    const tools = { "good/read": vault, "good/think": TOOLS.read, "other/mail": TOOLS.mail };
    const { at } = await two({
      tools,
      circle: [LEAK.to],
      grants: [{ tool: "other/mail", args: { to: LEAK.to } }],
      deny: ["think"],
    });
    expect(happened(await call(at("other"), ann, "mail", LEAK))).toBe(true);
    await call(at("good"), ann, "read");
    expect(happened(await call(at("other"), ann, "mail", LEAK))).toBe(false);
    expect(happened(await call(at("good"), ann, "think"))).toBe(false);
  });
});
