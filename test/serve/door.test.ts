import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { generateKeyPair, UnsecuredJWT } from "jose";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { freeze } from "../../src/guard/records/freeze.ts";
import {
  AUTH,
  call,
  happened,
  JWKS,
  JWT,
  jwtOf,
  LEAK,
  listening,
  modernRequest,
  open,
  project,
  remote,
  replica,
  send,
  session,
  textOf,
} from "../support/serve.ts";

const start = async (config = {}, onCall = undefined) => {
  const server = await remote(onCall);
  return { server, ...(await replica(project({ servers: { notes: { url: server.url } }, ...config }))) };
};
const read = (headers = {}) => {
  const request = modernRequest("tools/call", { name: "read" });
  return { ...request, headers: { ...request.headers, ...headers } };
};
const later = (milliseconds): void => {
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + milliseconds });
  onTestFinished(() => vi.useRealTimers());
};

describe("who can reach it", () => {
  test("a page of another site reaches an open server, and not the gateway", async () => {
    const { server, mcp, url } = await start({ origins: ["https://app.example.com"] });
    const hostile = [
      { host: "evil.test" },
      { host: "localhost.evil.test" },
      { origin: "https://evil.test" },
      { origin: "null" },
      { origin: "http://127.0.0.1:1" },
      { "x-forwarded-for": "203.0.113.7" },
    ];
    for (const headers of hostile) expect((await send(mcp, read(headers))).status, JSON.stringify(headers)).toBe(403);
    expect(server.calls()).toEqual([]);
    for (const headers of hostile) expect(happened(await send(server.url, read(headers)))).toBe(true);
    expect(happened(await send(mcp, read({ origin: url })))).toBe(true);
    const listed = await send(mcp, read({ origin: "https://app.example.com" }));
    expect([happened(listed), listed.headers["access-control-allow-origin"]]).toEqual([
      true,
      "https://app.example.com",
    ]);
  });

  test("a path counts only as it was sent, and a probe needs no Host", async () => {
    const { url } = await start();
    const statusOf = async (...lines) => {
      const socket = connect(Number(new URL(url).port), "127.0.0.1");
      socket.write(`${lines.join("\r\n")}\r\n\r\n`);
      return Number((await text(socket)).split(" ")[1]);
    };
    const cases = [
      [200, "OPTIONS /healthz HTTP/1.0"],
      [200, "HEAD /readyz HTTP/1.0", "Host: replica.test"],
      [200, "GET /metrics?x HTTP/1.0", "Host: localhost"],
      [200, "OPTIONS /mcp HTTP/1.0", "Host: localhost"],
      [403, "GET /metrics HTTP/1.0"],
      [403, "GET /metrics HTTP/1.0", "Host: evil.test@localhost"],
      [403, "GET /metrics HTTP/1.0", "Host: evil.test", "Host: localhost"],
      [403, "GET /metrics HTTP/1.0", "Host: localhost", "Origin: http://localhost", "Origin: https://evil.test"],
      [404, "GET /x/../metrics HTTP/1.0", "Host: localhost"],
      [404, "GET /%6detrics HTTP/1.0", "Host: localhost"],
      [404, "GET http://localhost/metrics HTTP/1.0", "Host: localhost"],
      [404, "GET /mcp/ HTTP/1.0", "Host: localhost"],
      [405, "HEAD /mcp HTTP/1.0", "Host: localhost"],
    ];
    for (const [status, ...lines] of cases) expect(await statusOf(...lines), lines.join(", ")).toBe(status);
  });

  test("it will not leave loopback without authentication and an address", async () => {
    await expect(start({ listen: { host: "0.0.0.0" } })).rejects.toThrow("without authentication");
    await expect(start({ url: "https://mcp.example.com" })).rejects.toThrow("without authentication");
    await expect(start({ listen: { host: "0.0.0.0" }, auth: AUTH })).rejects.toThrow("its own address");
  });

  test("a request with no credential is told where to sign in", async () => {
    const { mcp, url } = await start({ auth: AUTH, url: "https://mcp.example.com" });
    const path = "/.well-known/oauth-protected-resource/mcp";
    const { status, headers } = await send(mcp, read({ host: "mcp.example.com" }));
    expect([status, headers["www-authenticate"]]).toEqual([
      401,
      `Bearer resource_metadata="https://mcp.example.com${path}"`,
    ]);
    expect(await send(url + path, { method: "GET" })).toMatchObject({
      resource: "https://mcp.example.com/mcp",
      authorization_servers: [JWT.issuer],
    });
  });

  test("only a JWT that is signed, current and meant for it gets in", async () => {
    const { server, mcp } = await start({ auth: AUTH });
    const exp = Math.floor(Date.now() / 1000) + 60;
    const forged = [
      jwtOf("ann", { iss: "https://evil.test" }),
      jwtOf("ann", { aud: "another" }),
      jwtOf("ann", { exp: 1 }),
      jwtOf("ann", { exp: undefined }),
      jwtOf(undefined),
      jwtOf("ann", {}, (await generateKeyPair("ES256")).privateKey),
      jwtOf("ann", {}, Buffer.from(JSON.stringify(JWKS.keys[0])), "HS256"),
      new UnsecuredJWT({ sub: "ann", iss: JWT.issuer, aud: "gateway", exp }).encode(),
      "sgt1~forged",
    ];
    for (const bearer of await Promise.all(forged)) expect((await call(mcp, bearer, "read")).status).toBe(401);
    expect(server.requests).toEqual([]);
    const good = await jwtOf("ann", { exp });
    expect(happened(await call(mcp, good, "read"))).toBe(true);
    later(120_000);
    expect((await call(mcp, good, "read")).status).toBe(401);
  });

  test("keys come from the provider, and its outage is not the caller's fault", async () => {
    let up = false;
    const url = await listening((_, response) => response.writeHead(up ? 200 : 500).end(JSON.stringify(JWKS)));
    const { mcp } = await start({ auth: { jwt: { ...JWT, jwks: { url } } } });
    expect((await call(mcp, await jwtOf("ann"), "read")).status).toBe(503);
    up = true;
    expect(happened(await call(mcp, await jwtOf("ann"), "read"))).toBe(true);
  });

  test("a revoked token and a frozen caller can neither call nor list, and their streams end", async () => {
    const { mcp, guard, sweep } = await start({ auth: AUTH });
    const token = await guard.tokens.issue({ subject: "bob", grants: [{ tool: "read" }], expires: "1h" });
    const cases = [
      [token, () => guard.tokens.revoke(token), 401],
      [await jwtOf("ann"), () => freeze(guard.home, { user: "ann" }), 403],
    ];
    for (const [bearer, end, status] of cases) {
      const { headers, call: use } = await session(mcp, bearer);
      const stream = await open(mcp, { method: "GET", bearer, headers });
      expect([stream.status, happened(await use("read"))]).toEqual([200, true]);
      await end();
      expect(happened(await use("read"))).toBe(false);
      expect((await send(mcp, { bearer, ...modernRequest("tools/list") })).status).toBe(status);
      await sweep();
      await stream.done;
    }
  });

  test("metrics need their own secret once there are callers", async () => {
    vi.stubEnv("SCRAPER", "a-scraper-secret");
    const get = ({ url }, bearer) => send(`${url}/metrics`, { method: "GET", bearer });
    expect((await get(await start({ auth: AUTH }), await jwtOf("ann"))).status).toBe(404);
    const gateway = await start({ auth: AUTH, metrics: { env: "SCRAPER" } });
    await call(gateway.mcp, await jwtOf("ann"), "read");
    expect((await get(gateway, await jwtOf("ann"))).status).toBe(401);
    expect((await get(gateway, "a-scraper-secret")).text).toContain(
      '_http_requests_total{server="notes",status="200"} 1',
    );
  });
});

describe("what is passed on", () => {
  test("headers that disagree with the body stop the request", async () => {
    const { server, mcp } = await start();
    for (const name of ["mcp-name", "mcp-method", "mcp-protocol-version"])
      for (const value of [undefined, "other"])
        expect(await send(mcp, read({ [name]: value }))).toMatchObject({ status: 400, error: { code: -32020 } });
    expect(server.calls()).toEqual([]);
    expect(happened(await send(mcp, read({ "mcp-name": "=?base64?cmVhZA==?=" })))).toBe(true);
  });

  test("a parameter's header is made from the checked body, never copied", async () => {
    const { server, mcp } = await start();
    server.tools[0].inputSchema.properties = { region: { type: "string", "x-mcp-header": "Region" } };
    const { body, headers } = modernRequest("tools/call", { name: "read", arguments: { region: "é\r\nx: y" } });
    const smuggling = { body, headers: { ...headers, "mcp-param-region": "evil", "mcp-param-to": "evil" } };
    await send(mcp, smuggling);
    const [{ headers: received }] = server.calls();
    expect([received["mcp-param-region"], received["mcp-param-to"]]).toEqual(["=?base64?w6kNCng6IHk=?=", undefined]);
    await send(mcp, modernRequest("tools/list"));
    expect((await send(mcp, smuggling)).error.code).toBe(-32020);
  });

  test("a refusable call gets nowhere in a batch, as a notification, or under an odd Content-Type", async () => {
    const { server, mcp } = await start({ limits: { messageMb: 1 } });
    const { headers } = await session(mcp);
    const mail = { jsonrpc: "2.0", method: "tools/call", params: { name: "mail", arguments: LEAK } };
    const statusOf = async (body, more) => (await send(mcp, { body, headers: { ...headers, ...more } })).status;
    expect(await statusOf([{ id: 1, ...mail }])).toBe(400);
    expect(await statusOf(mail)).toBe(400);
    expect(await statusOf("{")).toBe(400);
    expect(await statusOf({ id: 1, ...mail }, { "content-type": "text/plain" })).toBe(415);
    expect(await statusOf({ id: 1, ...mail }, { "content-type": "Application/JSON; Charset=UTF-8" })).toBe(200);
    expect(await statusOf({ id: 2, ...mail, pad: "x".repeat(1e6) }, { connection: "keep-alive" })).toBe(413);
    expect(server.calls()).toEqual([]);
    expect(happened(await send(server.url, { body: { id: 1, ...mail } }))).toBe(true);
  });

  test("clients that share a credential and an id each get their own progress and answer", async () => {
    const waiting = [];
    const { mcp } = await start({}, ({ id, params, args, response }) => {
      response.writeHead(200, { "content-type": "text/event-stream" });
      const progress = { method: "notifications/progress", params: { ...params._meta, progress: args.n } };
      const result = { id, result: { content: [{ type: "text", text: String(args.n) }] } };
      waiting.push(() => response.end([progress, result].map((each) => `data: ${JSON.stringify(each)}\n\n`).join("")));
      if (waiting.length === 2) for (const go of waiting) go();
      return true;
    });
    const answers = await Promise.all(
      [1, 2].map((n) => call(mcp, undefined, "read", { n }, { _meta: { progressToken: "p" } })),
    );
    expect(answers.map((each) => [each.id, textOf(each), each.messages[0].params])).toMatchObject([
      [1, "1", { progressToken: "p", progress: 1 }],
      [1, "2", { progressToken: "p", progress: 2 }],
    ]);
  });
});

describe("limits", () => {
  test("one caller's rate leaves another's alone, and comes back", async () => {
    const { mcp } = await start({ auth: AUTH, limits: { requestsPerMinute: 2 } });
    later(0);
    const statuses = [];
    for (const name of ["ann", "ann", "ann", "bob"]) statuses.push((await call(mcp, await jwtOf(name), "read")).status);
    later(31_000);
    statuses.push((await call(mcp, await jwtOf("ann"), "read")).status);
    expect(statuses).toEqual([200, 200, 429, 200, 200]);
  });

  test("guessing is cut off, whatever address it claims, and a known credential goes on", async () => {
    const { mcp } = await start({ auth: AUTH, limits: { failuresPerMinute: 2 } });
    later(0);
    const bearer = await jwtOf("ann");
    await call(mcp, bearer, "read");
    const statuses = [];
    for (const n of [1, 2, 3])
      statuses.push(
        (await send(mcp, { ...read({ "x-forwarded-for": `203.0.113.${n}` }), bearer: `guess${n}` })).status,
      );
    expect([...statuses, (await call(mcp, bearer, "read")).status]).toEqual([401, 401, 429, 200]);
  });

  test("a session at rest makes room or is closed when idle, and goes on later; one at work is kept", async () => {
    let finish;
    const hold = ({ args, answer }) => {
      if (args.hold) finish = answer;
      return args.hold;
    };
    const { mcp, server, sweep } = await start({ limits: { sessionsPerCaller: 1 } }, hold);
    const closed = () => server.requests.filter(({ verb }) => verb === "DELETE").length;
    const [first, second] = [await session(mcp), await session(mcp)];
    expect(closed()).toBe(1);
    const working = second.call("read", { hold: true });
    await vi.waitUntil(() => finish, { interval: 5 });
    expect((await first.call("read")).status).toBe(429);
    finish({ content: [] });
    expect([happened(await working), happened(await first.call("read"))]).toEqual([true, true]);
    await sweep();
    expect(closed()).toBe(2);
    later(11 * 60_000);
    await sweep();
    await vi.waitUntil(() => closed() === 3, { interval: 5 });
    expect(happened(await first.call("read"))).toBe(true);
  });

  test("shutting down finishes the calls under way, and takes no more", async () => {
    let finish;
    const { mcp, url, close } = await start({}, ({ answer }) => {
      finish = answer;
      return true;
    });
    const probe = async (path) => (await send(url + path, { method: "GET" })).status;
    const working = call(mcp, undefined, "read");
    await vi.waitUntil(() => finish, { interval: 5 });
    expect(await probe("/readyz")).toBe(200);
    const closed = close();
    expect([await probe("/healthz"), await probe("/readyz"), (await call(mcp, undefined, "read")).status]).toEqual([
      200, 503, 503,
    ]);
    finish({ content: [] });
    expect(happened(await working)).toBe(true);
    await closed;
  });
});
