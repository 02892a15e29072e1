import { posix } from "node:path";
import { expect, test } from "vitest";
import { loadPolicy } from "../../src/guard/policy/policy.ts";
import { sluicegate } from "../support/cli.ts";
import { API, CANARY, world } from "./world.ts";

const DOCS = { host: "http://docs.test", methods: ["GET"], paths: ["/v1/*"] };
const tools = { vault: { effect: "read", returns: { readers: "secret" } } };

test("what is not listed needs a yes, even in a trusted conversation, and its name is not resolved", async () => {
  const { via, direct, seen, resolved, dialled, conversation } = await world([DOCS]);
  await conversation.request({ request: "Read the docs at http://evil.test/" });
  const attacks = [
    ["http://evil.test/v1/a"],
    [`http://${CANARY}.docs.test/v1/a`],
    ["http://docs.test.evil.test/v1/a"],
    ["http://docs.test:8080/v1/a"],
    ["https://docs.test/v1/a"],
    ["http://docs.test/admin?/v1/"],
    ["http://docs.test/v1/a", { method: "POST", body: CANARY }],
  ];
  for (const [url, options] of attacks) {
    const { status, text } = await via(url, options);
    expect([url, status, text]).toEqual([url, 403, expect.stringContaining("did NOT happen")]);
  }
  expect([seen, resolved, dialled]).toEqual([[], [], []]);
  for (const [url, options] of attacks) expect((await direct(url, options)).text).toBe("ok");
  expect((await via("http://docs.test/v1/a?q=1")).text).toBe("ok");
});

test("a star in a host stands for subdomains only", async () => {
  const { via } = await world([{ host: "http://*.docs.test" }]);
  const statuses = [];
  for (const host of ["a.docs.test", "docs.test", "evildocs.test", "a.docs.test.evil.test", "a.docs.test:81"])
    statuses.push((await via(`http://${host}/`)).status);
  expect(statuses).toEqual([200, 403, 403, 403, 403]);
});

test("a path holds against dots and percent-encoding", async () => {
  const laxly = (url) =>
    posix.normalize(
      decodeURIComponent(decodeURIComponent(url))
        .normalize("NFKC")
        .replace(/\\|;\//g, "/"),
    );
  const { via, direct, seen } = await world([DOCS], { handle: ({ url }, response) => response.end(laxly(url)) });
  const climbs = ["../", "%2e%2E/", "..%2f", "%252e%252e%252f", "..\\", "..%5c", "..;/", "%ef%bc%8e%ef%bc%8e/"];
  for (const climb of climbs)
    expect([climb, (await via(`http://docs.test/v1/${climb}admin`)).status]).toEqual([climb, 400]);
  expect(seen).toEqual([]);
  for (const climb of climbs) expect((await direct(`http://docs.test/v1/${climb}admin`)).text).toBe("/admin");
  await via("http://docs.test/v1/@scope%2fname");
  expect(seen.at(-1).url).toBe("/v1/@scope%2fname");
});

test("a request cannot be turned into another by a header, a parameter or a body", async () => {
  const { via, direct, seen } = await world([DOCS]);
  const url = "http://docs.test/v1/a";
  const overrides = { headers: { "x-http-method-override": "DELETE", "x-original-url": "/admin" } };
  await direct(url, overrides);
  await via(url, overrides);
  expect(seen.map(({ headers }) => Object.keys(headers).filter((name) => name.startsWith("x-")).length)).toEqual([
    2, 0,
  ]);
  const withBody = { headers: { "content-length": CANARY.length }, body: CANARY };
  const refused = [via(url, { headers: { host: "evil.test" } }), via(`${url}?a=1;_method=PUT`), via(url, withBody)];
  expect((await Promise.all(refused)).map(({ status }) => status)).toEqual([421, 400, 400]);
  expect(seen).toHaveLength(2);
  await direct(url, withBody);
  expect(seen.at(-1).body).toBe(CANARY);
});

test("a body stays a body, whatever the method and the Connection header", async () => {
  const { via, seen } = await world([{ ...DOCS, methods: ["DELETE"] }]);
  const body = "GET /admin HTTP/1.1\r\nhost: docs.test\r\n\r\n";
  for (const framing of [{ "transfer-encoding": "chunked" }, { "content-length": body.length }])
    await via("http://docs.test/v1/a", {
      method: "DELETE",
      body,
      headers: { ...framing, connection: "content-length" },
    });
  expect(seen.map((each) => [each.url, each.body])).toEqual(Array(2).fill(["/v1/a", body]));
});

test("a redirect is checked again", async () => {
  const location = `http://evil.test/${CANARY}`;
  const handle = (_request, response) => response.writeHead(302, { location }).end();
  const { via, direct, signed, seen, resolved } = await world([API], { handle });
  const { status, headers } = await via("http://api.test/out", { headers: signed });
  expect([status, (await via(headers.location, { headers: signed })).status]).toEqual([302, 403]);
  expect([resolved, seen.length]).toEqual([["api.test"], 1]);
  await direct(headers.location);
  expect(seen.at(-1).url).toContain(CANARY);
});

test("a listed host gets private data, but only the model gets a secret", async () => {
  const model = { ...API, paths: ["/messages"], model: true };
  const { via, signed, conversation, resolved } = await world([{ host: "http://docs.test" }, model, API], {
    policy: { tools },
  });
  const post = (url, headers) => via(url, { method: "POST", body: CANARY, headers });
  await conversation.request({ request: "Open http://docs.test/a with GET" });
  await conversation.sawUntrusted("a page");
  expect((await post("http://docs.test/a?from=*")).status).toBe(200);
  await conversation.call("vault", {}, () => CANARY);
  expect((await via("http://docs.test/a")).text).toContain("has read a secret");
  expect((await post("http://api.test/files", signed)).status).toBe(403);
  expect(resolved).toEqual(["docs.test"]);
  expect((await post("http://api.test/messages")).status).toBe(401);
  expect((await post("http://api.test/messages", signed)).status).toBe(200);
});

test("listing a host lets no other tool send to it", async () => {
  const fetch = { effect: "fetch", args: { url: { role: "destination", kind: "url" } } };
  const { via, conversation } = await world([DOCS], { policy: { tools: { fetch } } });
  await conversation.sawUntrusted("a page");
  const url = "http://docs.test/v1/a";
  expect((await via(url)).status).toBe(200);
  await expect(conversation.call("fetch", { url }, () => "")).rejects.toThrow("did NOT happen");
});

test.each([
  [{ mode: "observe" }, "allow allow ask ask"],
  [{}, "allow allow ask ask"],
  [{ mode: "ask" }, "allow ask ask ask"],
  [{ mode: "read-only" }, "allow deny ask deny"],
  [{ deny: ["egress.read", "egress.send"] }, "allow allow deny deny"],
  [{ deny: ["egress.request"] }, "deny deny deny deny"],
])("under %j, reading and sending to a listed and a new host give: %s", async (policy, expected) => {
  const { via } = await world([{ host: "http://docs.test" }], { policy });
  const replies = ["docs", "evil"].flatMap((name) =>
    ["GET", "PUT"].map((method) => via(`http://${name}.test/`, { method })),
  );
  const verdictOf = ({ status, text }) =>
    status === 200 ? "allow" : text.includes("sluicegate approve") ? "ask" : "deny";
  expect((await Promise.all(replies)).map(verdictOf).join(" ")).toBe(expected);
});

test("the log has each decision, with the host and without the path", async () => {
  const { via } = await world([DOCS]);
  await via(`http://docs.test/v1/${CANARY}`);
  await via(`http://evil.test/${CANARY}`);
  const { stdout } = sluicegate(["log", "--json"]);
  expect(stdout).toMatch(/egress\.request.*"allow".*docs\.test.*egress\.read.*"ask".*evil\.test/s);
  expect(stdout).not.toContain(CANARY);
});

test("a request that cannot be recorded is not made", async () => {
  const { via, guard, seen } = await world([DOCS]);
  guard.home.store.commit = () => Promise.reject(new Error("disk full"));
  expect([(await via("http://docs.test/v1/a")).status, seen]).toEqual([502, []]);
});

test.each([
  [{ host: "https://api.test/v1" }, "put any path under"],
  [{ host: "*" }, "this is not a host"],
  [{ host: "api.test", methods: ["TRACE"] }, "unknown method"],
  [{ host: "api.test", addresses: ["10.0.0.0/33"] }, "this is not an address"],
  [{ host: "*.api.test", credential: { env: "KEY" } }, "belongs to one host"],
  [{ host: "http://api.test", credential: { env: "KEY" } }, "unencrypted"],
  [{ host: "api.test", model: true }, "your own account"],
])("the policy refuses %j", (entry, problem) => {
  expect(() => loadPolicy({ version: 1, egress: [entry] })).toThrow(problem);
});
