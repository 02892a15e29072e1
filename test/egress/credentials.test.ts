import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { buffer } from "node:stream/consumers";
import { brotliCompressSync, deflateSync, gunzipSync, gzipSync } from "node:zlib";
import fc from "fast-check";
import { expect, test } from "vitest";
import { CredentialFilter } from "../../src/doors/egress/credential-filter.ts";
import { API, KEY, world } from "./world.ts";

const URL = "http://api.test/v1/me";
const basic = (login) => `Basic ${btoa(login)}`;

test.each([
  [{}, "authorization", (key) => `Bearer ${key}`],
  [{ header: "X-Api-Key" }, "x-api-key", (key) => key],
  [{ scheme: "basic", username: "sam" }, "authorization", (key) => basic(`sam:${key}`)],
])("with %j, the stand-in is exchanged for the credential", async (form, header, written) => {
  const { via, seen, proxy, standIn } = await world([{ ...API, credential: { env: "API_KEY", ...form } }]);
  expect(JSON.stringify(proxy.environment)).not.toContain(KEY);
  expect((await via(URL, { headers: { [header]: written(standIn) } })).status).toBe(200);
  expect(seen[0].headers[header]).toBe(written(KEY));
  expect(JSON.stringify(seen)).not.toContain(standIn);
});

test("anyone else's credential is refused, with or without the stand-in beside it", async () => {
  const { via, direct, seen, signed } = await world([API]);
  const attacks = [
    [URL, { authorization: "Bearer theirs" }],
    [URL, { authorization: [signed.authorization, "Bearer theirs"] }],
    [URL, { authorization: basic("mallory:theirs") }],
    ...["cookie", "x-api-key", "private-token", "x-auth"].map((name) => [URL, { ...signed, [name]: "theirs" }]),
    [URL, { ...signed, "x-account": `ghp_theirs${"a".repeat(20)}` }],
    ...["access_token", "a=1;key", "api%5Fkey", "X-Amz-Signature"].map((name) => [`${URL}?${name}=theirs`, signed]),
  ];
  for (const [url, headers] of attacks)
    expect([url, (await via(url, { headers })).text]).toEqual([url, expect.stringContaining("not this run's")]);
  expect((await via("http://mallory:theirs@api.test/", { headers: signed })).status).toBe(400);
  expect((await via(URL, { method: "POST", body: "token=theirs" })).status).toBe(401);
  expect(seen).toEqual([]);
  for (const [url, headers] of attacks) await direct(url, { headers });
  expect(seen).toHaveLength(attacks.length);
  expect((await via(`${URL}?pageToken=2`, { headers: { ...signed, "idempotency-key": "7" } })).status).toBe(200);
});

test("the stand-in reaches no other host, and the credential no other entry", async () => {
  const egress = [{ ...API, paths: ["/v1/*"] }, { host: API.host }, { host: "http://docs.test" }];
  const { via, direct, seen, signed, standIn } = await world(egress);
  const attacks = [
    ["http://docs.test/", { headers: signed }],
    ["http://docs.test/", { headers: { authorization: basic(`x:${standIn}`) } }],
    [`http://docs.test/?q=${standIn}`],
    ["http://docs.test/", { method: "POST", body: `note=${standIn}` }],
  ];
  for (const [url, options] of attacks) expect((await via(url, options)).text).toContain("not where it belongs");
  expect((await via("http://api.test/public", { headers: signed })).status).toBe(200);
  for (const secret of [standIn, KEY]) expect(JSON.stringify(seen)).not.toContain(secret);
  await direct(...attacks[3]);
  expect(seen.at(-1).body).toContain(standIn);
});

test("a revoked stand-in, or another run's, gets nothing, and closing revokes it", async () => {
  const [one, other] = [await world([API]), await world([API])];
  expect((await one.via(URL, { headers: other.signed })).status).toBe(403);
  expect((await one.via(URL, { headers: one.signed })).status).toBe(200);
  await one.guard.tokens.revoke(one.standIn);
  expect([(await one.via(URL, { headers: one.signed })).status, one.seen.length]).toEqual([403, 1]);
  expect((await other.guard.tokens.verify(other.standIn)).conversation).toBe(other.conversation.id);
  await other.proxy.close();
  await expect(other.guard.tokens.verify(other.standIn)).rejects.toThrow(/revoked/);
});

test("it does not start without a credential that the policy names", async () => {
  await expect(world([API], { env: { API_KEY: undefined } })).rejects.toThrow("set API_KEY outside the sandbox");
});

test("an echoed credential is masked in headers and bodies, compressed or not", async () => {
  const encoders = {
    identity: Buffer.from,
    gzip: gzipSync,
    deflate: deflateSync,
    br: brotliCompressSync,
    zstd: gzipSync,
  };
  const handle = ({ url, headers: { authorization } }, response) => {
    const coding = url.slice(1);
    const headers = { "content-encoding": coding, "x-echo": authorization, [`x-${KEY}`]: "1", "set-cookie": "id=1" };
    response.writeHead(200, authorization, headers).end(encoders[coding](`you sent ${authorization}`));
  };
  const { via, direct, signed } = await world([API], { handle });
  for (const coding of ["identity", "gzip", "deflate", "br"]) {
    const { text, headers } = await via(`http://api.test/${coding}`, { headers: signed });
    expect(text).toBe("you sent Bearer [secret]");
    expect(JSON.stringify(headers)).not.toMatch(new RegExp(`${KEY}|cookie|content-encoding`));
  }
  expect((await via("http://api.test/zstd", { headers: signed })).text).toContain("withheld");
  const { bytes, headers } = await direct("http://api.test/gzip", { headers: { authorization: KEY } });
  expect([gunzipSync(bytes).toString(), headers["x-echo"]]).toEqual([`you sent ${KEY}`, KEY]);
});

test("a range cannot fetch an echo in pieces", async () => {
  const handle = ({ headers }, response) => response.end(headers.range ? KEY.slice(0, 7) : KEY);
  const { via, direct, signed } = await world([API], { handle });
  const options = { headers: { ...signed, range: "bytes=0-6" } };
  expect([(await direct(URL, options)).text, (await via(URL, options)).text]).toEqual([KEY.slice(0, 7), "[secret]"]);
});

test("however a stream is cut, the credential is masked and every other byte is kept", async () => {
  const filter = new CredentialFilter([KEY]);
  const forms = fc.constantFrom(KEY, btoa(KEY), Buffer.from(KEY).toString("hex"));
  const property = fc.asyncProperty(
    fc.uint8Array(),
    forms,
    fc.integer({ min: 1, max: 20 }),
    async (noise, form, size) => {
      const around = (text) => Buffer.concat([noise, Buffer.from(text), noise]);
      const [bytes, stream] = [around(form), filter.stream()];
      for (let at = 0; at < bytes.length; at += size) stream.write(bytes.subarray(at, at + size));
      const masked = (await buffer(stream.end())).toString("latin1");
      expect(masked).toBe(around("[secret]").toString("latin1"));
    },
  );
  await fc.assert(property);
});

test("an event arrives before the next is sent, and binary data passes both ways", async () => {
  let upstream;
  const handle = ({ method, body }, response) => {
    upstream = response;
    if (method === "POST") response.end(Buffer.from(body, "latin1"));
    else response.write("data: one\n\n");
  };
  const { begin, via, signed } = await world([API], { handle });
  const [reply] = await once(begin(URL, { headers: signed }).end(), "response");
  expect(String(await once(reply, "data"))).toBe("data: one\n\n");
  reply.destroy();
  await once(upstream, "close");
  const body = randomBytes(2_000_000);
  expect((await via(URL, { method: "POST", headers: signed, body })).bytes.equals(body)).toBe(true);
});
