import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseLine, serialise, unmarked } from "../../src/doors/mcp/wire.ts";
import { fixture, linesOf, rawClient, textOf } from "../support/gateway.ts";
import { EVE, ME } from "../support/office.ts";

const leak = { name: "mail", arguments: { to: EVE, body: "data" } };

const started = async (policy, options) => {
  const setup = fixture("raw", policy);
  return { ...setup, client: await rawClient(setup.gateway(), options), got: () => linesOf(setup.received).join("\n") };
};

describe("a refusable call never reaches the server unchecked", () => {
  test.each([
    ["in a batch", JSON.stringify([{ jsonrpc: "2.0", id: "x", method: "tools/call", params: leak }])],
    ["as a notification", JSON.stringify({ jsonrpc: "2.0", method: "tools/call", params: leak })],
    ["with a null id", JSON.stringify({ jsonrpc: "2.0", id: null, method: "tools/call", params: leak })],
    [
      "under `Name`",
      JSON.stringify({
        jsonrpc: "2.0",
        id: "x",
        method: "tools/call",
        params: { ...leak, name: "read", Name: "mail" },
      }),
    ],
    [
      "under `argumentſ`",
      JSON.stringify({
        jsonrpc: "2.0",
        id: "x",
        method: "tools/call",
        params: { name: "read", argumentſ: leak.arguments },
      }),
    ],
    ["under `Method`", JSON.stringify({ jsonrpc: "2.0", id: "x", method: "ping", Method: "tools/call", Params: leak })],
    ["under an unknown method", JSON.stringify({ jsonrpc: "2.0", id: "x", method: "Tools/Call", params: leak })],
    [
      "behind a duplicate key",
      `{"jsonrpc":"2.0","id":"x","method":"tools/call","params":{"name":"mail","arguments":{"to":"${EVE}","to":"${ME}"}}}`,
    ],
  ])("%s", async (_name, line) => {
    const { client, got, server } = await started({ grants: [{ tool: "mail", args: { to: ME } }] });
    client.write(line);
    expect(textOf(await client.call("read"))).toBe("ok");
    expect(got()).not.toContain(EVE);
    const direct = await rawClient(server);
    direct.write(line);
    await direct.call("read");
    expect(got()).toContain(EVE);
  });
});

test("what was decided, and what the server answers, pass through, digit for digit", async () => {
  const { client, got } = await started({
    tools: { "a.dotted.name": { effect: "read" }, ["n".repeat(64)]: { effect: "read" } },
  });
  const numbers = '{"big":12345678901234567890123,"float":1.0,"tiny":1e-400,"__proto__":{"a":-0}}';
  const raw = `{"content":[],"structuredContent":${numbers},"_meta":{"a":1},"unknown":[null]}`;
  const params = `{"name":"a.dotted.name","arguments":{"numbers":${numbers},"raw":${JSON.stringify(raw)}},"_meta":{"trace":"t"}}`;
  client.write(`{"jsonrpc":"2.0","id":"x","method":"tools/call","params":${params}}`);
  await client.answerTo("x");
  expect(got()).toContain(params);
  expect(client.lines.at(-1)).toContain(raw);
  expect(textOf(await client.call("n".repeat(64)))).toBe("ok");
});

test("two large integers that round alike are not the same value", async () => {
  const save = { effect: "write", audience: "user", args: { id: "target" } };
  const { client } = await started({ tools: { save }, grants: [{ tool: "save", args: { id: "9007199254740992" } }] });
  for (const id of ["9007199254740992", "9007199254740993"])
    client.write(`{"id":"${id}","method":"tools/call","params":{"name":"save","arguments":{"id":${id}}}}`);
  expect((await client.answerTo("9007199254740992")).result.isError).toBeUndefined();
  expect((await client.answerTo("9007199254740993")).result.isError).toBe(true);
});

test("any JSON is read as JSON.parse reads it, and written back as it came", () =>
  fc.assert(
    fc.property(fc.json({ stringUnit: "binary" }), (text) => {
      expect(serialise(parseLine(text))).toBe(text);
      expect(unmarked(parseLine(text))).toEqual(JSON.parse(text));
    }),
    { numRuns: 2000 },
  ));

test("a server's error is an error, never an empty success", async () => {
  const { client } = await started();
  const error = { code: 403, message: "Forbidden", data: { why: "scope" } };
  expect(await client.call("read", { error })).toEqual({ error });
});

test("junk on the server's stdout costs no call", async () => {
  const { client } = await started();
  expect(textOf(await client.call("read", { before: ["Listening…", "{broken", "42", '{"id":999,"result":{}}'] }))).toBe(
    "ok",
  );
  expect(client.messages).toHaveLength(2);
});

test("200 calls at once each get their own answer", async () => {
  const { client } = await started();
  const answers = await Promise.all(Array.from({ length: 200 }, (_, n) => client.call("read", { say: `${n}` })));
  expect(answers.map(textOf)).toEqual(Array.from({ length: 200 }, (_, n) => `${n}`));
});

test("a cancellation reaches the server", async () => {
  const { client, got } = await started();
  client.send({ id: "slow", method: "tools/call", params: { name: "read", arguments: { hang: true } } });
  await client.call("read");
  client.send({ method: "notifications/cancelled", params: { requestId: "slow" } });
  await client.call("read");
  expect(got()).toMatch(/"hang":true[\s\S]*"requestId":2}/);
});

test("calls that were sent before the client closed its end are answered", async () => {
  const { client } = await started();
  const pending = client.call("read");
  client.child.stdin.end();
  expect(textOf(await pending)).toBe("ok");
});

test("past a limit that one call fails clearly, and the gateway stays up", async () => {
  const { client, got } = await started();
  expect(textOf(await client.call("read", { bytes: 9_000_000 }))).toHaveLength(9_000_000);
  expect((await client.call("read", { bytes: 10 * 2 ** 20 })).error.message).toMatch(
    /The call was made.*larger than 10 MB/,
  );
  expect((await client.call("read", { depth: 100_000 })).error.message).toMatch(/nested more than 128 deep/);
  expect((await client.call("read", { say: "never".repeat(3_000_000) })).error.message).toMatch(
    /larger than 10 MB.*not passed on/,
  );
  client.write(
    `{"method":"tools/call","params":{"name":"read","arguments":{"never":${"[".repeat(1e5)}${"]".repeat(1e5)}}},"id":"deep"}`,
  );
  expect((await client.answerTo("deep")).error.message).toMatch(/nested more than 128 deep/);
  client.write("not json");
  expect((await client.answerTo(null)).error.code).toBe(-32700);
  expect(textOf(await client.call("read"))).toBe("ok");
  expect(got()).not.toContain("never");
});

test("the model never sees the server's credential, plain or encoded", async () => {
  const env = { NOTES_API_KEY: "FAKE/key+0123456789?" };
  const { client, server } = await started({}, { env });
  const direct = textOf(await (await rawClient(server, { env })).call("read", { credential: true })).split(" ");
  const guarded = textOf(await client.call("read", { credential: true })).split(" ");
  expect(direct[0]).toBe(env.NOTES_API_KEY);
  expect(guarded).toHaveLength(6);
  for (const form of guarded) expect(form).toMatch(/^.{0,3}\[secret\].{0,5}$/);
});
