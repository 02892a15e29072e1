import { once } from "node:events";
import { createServer, request } from "node:http";
import { connect } from "node:net";
import { Duplex, PassThrough, pipeline } from "node:stream";
import { expect, onTestFinished, test, vi } from "vitest";
import { file, folder } from "../support/files.ts";
import { API, answerTo, KEY, passwordFor, serve, verdictOf, withTls, world } from "./world.ts";

const DOCS = { host: "http://docs.test" };
const UPGRADE = { connection: "Upgrade", upgrade: "websocket" };

const tunnel = async (proxy, path, headers = passwordFor(proxy)) =>
  once(request({ host: "127.0.0.1", port: proxy.port, method: "CONNECT", path, headers }).end(), "connect");

test("a port is opened only on request, and needs the run's password", async () => {
  expect((await world([DOCS], { listen: false })).proxy.port).toBeUndefined();
  const { via, proxy, seen } = await world([DOCS]);
  const headers = { "proxy-authorization": `Basic ${btoa("sluicegate:guess")}` };
  expect((await via("http://docs.test/", { headers })).status).toBe(407);
  expect([(await tunnel(proxy, "docs.test:80", {}))[0].statusCode, seen]).toEqual([407, []]);
  expect((await via("http://docs.test/")).status).toBe(200);
  expect(seen[0].headers["proxy-authorization"]).toBeUndefined();
});

test("any stream from the sandbox can be served", async () => {
  const { proxy } = await world([DOCS], { listen: false });
  const [up, down] = [new PassThrough(), new PassThrough()];
  proxy.accept(Duplex.from({ readable: up, writable: down }));
  const socket = Duplex.from({ readable: down, writable: up }).on("error", () => undefined);
  const sent = request({ createConnection: () => socket, path: "http://docs.test/", headers: { host: "docs.test" } });
  expect((await answerTo(sent.end())).text).toBe("ok");
});

test("the sandbox's own server comes first, also if it starts while the request is held", async () => {
  const own = await serve((_request, response) => response.end("inside"));
  const ports = new Set([3000]);
  const connectInside = async (port) => (ports.has(port) ? connect(own.port, "127.0.0.1") : undefined);
  const { via, proxy, question, guard, seen } = await world([], { connectInside, holdMs: 20_000 });
  expect((await via("http://localhost:3000/", { method: "POST", body: "a" })).text).toBe("inside");
  const [, socket] = await tunnel(proxy, "127.0.0.1:3000");
  expect((await answerTo(request({ createConnection: () => socket }).end())).text).toBe("inside");
  expect(await guard.waiting()).toEqual([]);
  const early = via("http://localhost:4000/");
  await question();
  ports.add(4000);
  expect([(await early).text, seen]).toEqual(["inside", []]);
});

test("one connection to the host serves many requests, and an offer of HTTP/2 is ignored", async () => {
  const { via, dialled, seen } = await world([DOCS]);
  const headers = { connection: "Upgrade, HTTP2-Settings", upgrade: "h2c" };
  for (const body of "abc") await via("http://docs.test/", { method: "POST", body, headers });
  expect([dialled.length, seen.map(({ body }) => body).join("")]).toEqual([1, "abc"]);
});

test("a WebSocket counts as sending, and ends when the conversation reads a secret", async () => {
  const egress = [DOCS, { host: "http://read.test", methods: ["GET"] }, API];
  const tools = { vault: { effect: "read", returns: { readers: "secret" } } };
  const { begin, via, server, signed, conversation } = await world(egress, { policy: { tools } });
  server.on("upgrade", (_request, socket) => {
    socket.write("HTTP/1.1 101 Switching Protocols\r\nconnection: Upgrade\r\nupgrade: websocket\r\n\r\n");
    pipeline(socket, socket, () => undefined);
  });
  expect(verdictOf(await via("http://read.test/", { headers: UPGRADE }))).toBe("ask");
  expect(verdictOf(await via("http://api.test/", { headers: { ...UPGRADE, ...signed } }))).toBe("deny");
  const [, socket] = await once(begin("http://docs.test/", { headers: UPGRADE }).end(), "upgrade");
  socket.write("ping");
  expect(String(await once(socket, "data"))).toBe("ping");
  await conversation.call("vault", {}, () => "a secret");
  await once(socket, "close");
});

test("an upload that has begun ends when the conversation reads a secret", async () => {
  const tools = { vault: { effect: "read", returns: { readers: "secret" } } };
  const { begin, seen, conversation } = await world([DOCS], { policy: { tools } });
  const upload = begin("http://docs.test/", { method: "POST" });
  upload.write("before");
  await vi.waitUntil(() => seen[0]?.body === "before");
  await conversation.call("vault", {}, () => "a secret");
  expect((await once(upload, "error"))[0].code).toBe("ECONNRESET");
});

test("the user's own proxy carries what is allowed, though the name does not resolve here", async () => {
  const asked = [];
  const outer = createServer((incoming, response) => response.end(`whole ${incoming.url}`));
  await once(outer.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => outer.close().closeAllConnections());
  const address = `http://sam:fake-password@127.0.0.1:${outer.address().port}`;
  const { via, port } = await world([DOCS, { host: "docs.test" }, { host: "wiki.corp.test" }], {
    ...(await withTls({ HTTPS_PROXY: address, http_proxy: address, NO_PROXY: "a.test, .corp.test" })),
    answers: () => Promise.reject(new Error("no such name")),
    dial: undefined,
  });
  outer.on("connect", ({ url, headers }, socket) => {
    asked.push([url, headers["proxy-authorization"]]);
    socket.write("HTTP/1.1 200 OK\r\n\r\n");
    pipeline(socket, connect(port, "127.0.0.1"), socket, () => undefined);
  });
  expect((await via("https://docs.test/")).text).toBe("ok");
  expect((await via("http://docs.test/a")).text).toBe("whole http://docs.test/a");
  expect([verdictOf(await via("https://evil.test/")), verdictOf(await via("https://wiki.corp.test/"))]).toEqual([
    "ask",
    502,
  ]);
  expect(asked).toEqual([["docs.test:443", `Basic ${btoa("sam:fake-password")}`]]);
});

const basic = (password) => `Basic ${btoa(`sam:${password}`)}`;

test.each([
  ["npmrc", `//reg.test/:_authToken=wider-token\r\n//reg.test/npm/:_authToken = "${KEY}"\r\n`, `Bearer ${KEY}`],
  ["npmrc", "//reg.test/npm/:_authToken=$" + "{API_KEY}", `Bearer ${KEY}`],
  ["npmrc", `//reg.test/:username=sam\n//reg.test/:_password=${btoa(KEY)}`, basic(KEY)],
  [
    "npmrc",
    `; //reg.test/:_authToken=${KEY}\n//reg.test/npm2/:_authToken=${KEY}\n//reg.tes/:_authToken=${KEY}`,
    undefined,
  ],
  [
    "netrc",
    `machine a.test login x password other\n# a note\nmachine reg.test\n\tlogin sam\n\tpassword "${KEY}"`,
    basic(KEY),
  ],
  ["netrc", `machine reg.test.evil.test login sam password ${KEY}\ndefault login sam password ${KEY}`, undefined],
  ["netrc", undefined, undefined],
])("a registry gets the login from %s (%#), and cannot echo it", async (from, content, expected) => {
  const HOME = folder();
  if (content) file(`.${from}`, content, HOME);
  const handle = ({ headers }, response) => response.end(headers.authorization);
  const { via, seen } = await world([{ host: "reg.test", credential: { from } }], {
    ...(await withTls({ HOME })),
    handle,
  });
  const { status, text } = await via("https://reg.test/npm/zod");
  expect([status, seen[0].headers.authorization]).toEqual([200, expected]);
  expect(text).toMatch(expected ? /^\w+ \[secret\]$/ : /^$/);
});
