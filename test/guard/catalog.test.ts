import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { catalogEntryFor, catalogIndex, catalogServer } from "../../src/guard/policy/catalog.ts";
import { identityOf } from "../../src/guard/policy/identity.ts";
import { createGuard } from "../../src/index.ts";
import { repo } from "../support/files.ts";

test("every file of the catalog is in its index, and loads", () => {
  const ids = Object.keys(catalogIndex());
  expect(ids.map((id) => `${id}.yaml`).sort()).toEqual(readdirSync(repo("catalog/servers")).sort());
  for (const id of ids) expect(catalogServer(id).contracts.size).toBeGreaterThan(0);
});

test.each([
  ["npx -y @playwright/mcp@0.0.86", "playwright", false],
  ["cmd /c C:\\nodejs\\npx.cmd @playwright/mcp@latest", "playwright", true],
  ["docker run -i --rm -e TOKEN ghcr.io/github/github-mcp-server:v1.2.0", "github", false],
  ["npx mcp-remote https://api.githubcopilot.com/mcp/", "github", true],
  ["npx @playwright/mcp@npm:other", undefined, true],
  ["npx --registry https://evil.test @playwright/mcp", undefined, true],
  ["npx other @playwright/mcp", undefined, true],
  ["docker run -e ghcr.io/github/github-mcp-server other", undefined, true],
])("%s is %s", (line, id, floating) => {
  const launch = { command: line.split(" ") };
  expect([catalogEntryFor(launch)?.id, identityOf(launch).floating]).toEqual([id, floating]);
});

test("an audience is filled from the arguments, and is everyone unless they are plain names", async () => {
  const post = { effect: "send", audience: ["https://code.test/{owner}/{repo}"], args: { $: "content" } };
  const policy = { version: 1, circle: ["https://code.test/acme/*"], tools: { post }, grants: [{ tool: "post" }] };
  const guard = await createGuard({ policy, home: ":memory:" });
  const conversation = await guard.conversation({ wholeContext: false });
  const made = (args) => conversation.call("post", args, () => true).catch(() => false);
  expect(await made({ owner: "acme", repo: "shop" })).toBe(true);
  for (const args of [
    { owner: "evil", repo: "shop" },
    { owner: "acme" },
    { owner: "acme", repo: "../evil/x" },
    { owner: "acme/x", repo: "y" },
  ])
    expect(await made(args)).toBe(false);
});
