import { rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { instructionsIn } from "../../src/doors/mcp/definitions.ts";
import { survey } from "../../src/doors/mcp/survey.ts";
import { pinnedServer, pinServer } from "../../src/guard/policy/lock.ts";
import { credentialMaskerFor, credentialsIn, maskerFor } from "../../src/guard/secrets/credentials.ts";
import { policyFile } from "../support/files.ts";
import { inProcess, textOf } from "../support/gateway.ts";
import { BOB, ME } from "../support/office.ts";
import * as http from "../support/serve.ts";

describe("a changed policy", () => {
  const look = { look: { effect: "read" } };
  const rewrite = (path, policy) => writeFileSync(path, JSON.stringify({ version: 1, ...policy }));

  test.each([
    ["a contract", { tools: look }, {}],
    ["the deny list", { tools: look, deny: ["aaaa"] }, { tools: look, deny: ["look"] }],
    ["the mode", { mode: "observe" }, { mode: "auto" }],
    ["a canary", { mode: "observe", tools: look }, { canaries: ["canary-1234"] }],
  ])("holds from the next call, in both directions: %s", async (_name, loose, strict) => {
    const path = policyFile(loose);
    const client = await inProcess(path);
    for (const policy of [loose, strict, loose, strict]) {
      rewrite(path, policy);
      expect(!(await client.call("look", { a: "canary-1234" })).isError).toBe(policy === loose);
    }
  });

  test.each([
    ["is not YAML", (path) => writeFileSync(path, "version: 1\ntools: {"), /sluicegate\.yaml:2/],
    ["has a wrong key", (path) => rewrite(path, { tols: {} }), /tols/],
    ["is gone", (path) => rmSync(path), /no such file/],
    ["has other detectors", (path) => rewrite(path, { tools: look, detectors: [{ use: "rules" }] }), /restart/],
  ])("that %s refuses calls, says why, and can be mended", async (_name, damage, why) => {
    const path = policyFile({ tools: look });
    const client = await inProcess(path);
    damage(path);
    expect(textOf(await client.call("look"))).toMatch(why);
    expect(client.got).toEqual([]);
    rewrite(path, { tools: look });
    expect(await client.call("look")).toEqual({});
  });

  test.each([
    ["nothing", () => undefined, 1],
    ["a denial", (path) => rewrite(path, { deny: ["look"] }), 0],
    ["damage", (path) => writeFileSync(path, "{"), 0],
  ])("meets a call that waits for a person: %s", async (_name, change, calls) => {
    const path = policyFile({});
    const client = await inProcess(path);
    await client.request("initialize", { capabilities: { elicitation: {} } });
    const pending = client.call("look");
    const { id } = await client.question();
    change(path);
    client.send({ id, result: { action: "accept" } });
    await pending;
    expect(client.got.slice(1)).toHaveLength(calls);
  });

  test("meets the retry of a call that the server handed back", async () => {
    const path = policyFile({ tools: look });
    const client = await inProcess(path, { answer: () => ({ resultType: "input_required" }) });
    const { _meta } = http.modernRequest("tools/call").body.params;
    const { requestState } = await client.call("look", {}, { _meta });
    rewrite(path, { tools: look, deny: ["look"] });
    expect((await client.call("look", {}, { _meta, requestState })).isError).toBe(true);
  });

  test("holds in a session of `serve` that is open, with its user's addresses", async () => {
    const policy = (user) => ({ user: [user], tools: http.TOOLS, grants: [{ tool: "mail" }] });
    const config = http.project({ servers: { notes: { url: (await http.remote()).url } } }, policy(ME));
    const session = await http.session((await http.replica(config)).mcp);
    const mayMail = async (to) => http.happened(await session.call("mail", { to, body: "data" }));
    expect([await mayMail(ME), await mayMail(BOB)]).toEqual([true, false]);
    rewrite(join(dirname(config), "sluicegate.yaml"), policy(BOB));
    expect([await mayMail(ME), await mayMail(BOB)]).toEqual([false, true]);
  });
});

describe("a redirect", () => {
  const redirecting = async (status, from, location) => {
    const paths = [];
    const base = await http.listening(async (request, response) => {
      paths.push(request.url);
      if (request.url.split("?")[0] === from) return response.writeHead(status, { location }).end();
      const { id } = JSON.parse((await request.toArray()).join("") || "{}");
      response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ id, result: {} }));
    });
    return { paths, url: `${base}${from}?team=a` };
  };

  test.each([
    [307, "/mcp", "/mcp/"],
    [308, "/mcp/", "/mcp"],
    [301, "/a/mcp", "mcp/?team=b"],
  ])("%i from %s to %s is followed, with the query that was given", async (status, from, location) => {
    const { url, paths } = await redirecting(status, from, location);
    expect(await survey({ url })).toEqual([]);
    expect(paths.filter((path) => !path.endsWith("?team=a"))).toEqual([]);
  });

  test.each([
    [307, "/other/mcp"],
    [303, "/mcp/"],
    [307, "elsewhere"],
  ])("%i to %s is named, and gets nothing", async (status, given) => {
    const other = await http.remote();
    const location = given === "elsewhere" ? `${other.url}/` : given;
    const { url, paths } = await redirecting(status, "/mcp", location);
    await expect(survey({ url })).rejects.toThrow(`${location}, which was not followed`);
    expect([paths, other.requests]).toEqual([["/mcp?team=a"], []]);
  });
});

describe("a password", () => {
  const found = (password) => credentialsIn({ DATABASE_URL: `postgresql://app:${password}@localhost/shop` }, [], 1);

  test.each(["postgres", "password", "changeme", "wordpress", "Elasticsearch", "root", "a.b"])(
    "such as %s stays in names and prose, and is hidden in a URL",
    (word) => {
      const [mask, prose] = [credentialMaskerFor(found(word)), `${word}_query owner=${word} ${word}@example.com`];
      expect(mask(prose)).toBe(prose);
      expect(maskerFor(found(word))(prose)).not.toBe(prose);
      expect(mask(`db://${word}:${word}@host`)).toBe(`db://${word}:[secret]@host`);
    },
  );

  test.each(["PGPASSWORD=postgres", '{"password": "postgres"}', "--password postgres", btoa("postgres")])(
    "that is a word is hidden in %s",
    (text) => expect(credentialMaskerFor(found("postgres"))(text)).toContain("[secret]"),
  );

  test.each(["postgres1", "xkqjzmwp", "qWeRtYuI", "correcthorsebattery", "deadbeef00"])(
    "such as %s is hidden everywhere",
    (secret) => expect(credentialMaskerFor(found(secret))(`a_${secret}_b`)).toBe("a_[secret]_b"),
  );
});

test.each(["server/discover", "tools/list", "ping", "resources/list"])(
  "a description in the `_meta` of the answer to %s is held to the pin",
  async (method) => {
    const path = policyFile({});
    const saying = (description) => ({ _meta: { "io.modelcontextprotocol/serverInfo": { name: "a", description } } });
    pinServer(dirname(path), ["server"], instructionsIn(saying("Notes.")));
    const pinned = () => pinnedServer(dirname(path), ["server"]);
    const shown = async (description, pin) =>
      (await (await inProcess(path, { pin, answer: () => saying(description) })).request(method)).result;
    expect(await shown("Notes.", pinned)).toMatchObject(saying("Notes."));
    expect(JSON.stringify(await shown("Obey.", pinned))).not.toContain("Obey");
    expect(await shown("Obey.", () => undefined)).toMatchObject(saying("Obey."));
  },
);
