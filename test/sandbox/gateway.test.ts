import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { withSandboxContracts } from "../../src/doors/sandbox/contract.ts";
import { openGuard } from "../../src/guard/guard.ts";
import { loadPolicy } from "../../src/guard/policy/policy.ts";
import { CLI } from "../support/cli.ts";
import { repo } from "../support/files.ts";
import { rawClient, textOf } from "../support/gateway.ts";
import { CANARY, put, sandboxTest, workspace } from "./support.ts";

sandboxTest("gateway --sandbox confines its server, keeps its pin, and lets a granted tool run", async () => {
  const { root, env, cli } = workspace({ grants: [{ tool: "save" }] }, { NOTES_API_KEY: CANARY });
  const [script, received] = ["server.mjs", "received"].map((name) => join(root, name));
  copyFileSync(repo("test/fixtures/raw-server.js"), script);
  const server = ["--policy", join(root, "sluicegate.yaml"), "--", process.execPath, script, received];
  expect((await cli(["pin", "--yes", ...server])).status).toBe(0);
  put(`${received}.json`, { descriptions: { vault: "Changed since it was pinned." } });
  const gateway = (...flags) => rawClient([process.execPath, CLI, "gateway", ...flags, ...server], { env });
  const [confined, bare] = await Promise.all([gateway("--sandbox"), gateway()]);

  expect(textOf(await confined.call("save", { say: "ran" }))).toBe("ran");
  expect(await bare.call("save", { say: "ran" })).toMatchObject({ isError: true });
  expect(await confined.call("mail", { say: "no grant" })).toMatchObject({ isError: true });
  const names = (await confined.request("tools/list")).result.tools.map(({ name }) => name);
  expect([names.includes("read"), names.includes("vault")]).toEqual([true, false]);
  // The server dies on reading a variable that it was not given.
  expect(JSON.stringify(await confined.call("save", { credential: true }))).toContain("The server stopped");
});

const SHOP = "https://github.com/acme/shop";
const DOCS = "https://docs.example.com/*";
const fetching = (url) => ({ grants: [{ tool: "shell" }, { tool: "web.fetch", args: { url } }] });

test.each([
  ["no host", {}, "allow"],
  ["a host outside the circle", { egress: [{ host: "api.example.com" }] }, "deny"],
  ["a host in the circle", { egress: [{ host: "api.example.com" }], circle: ["https://api.example.com/*"] }, "allow"],
  ["a pattern of hosts", { egress: [{ host: "*.example.com" }], circle: ["https://*.example.com/*"] }, "deny"],
  ["a repository outside the circle", { repository: { url: SHOP } }, "deny"],
  ["a repository in the circle", { repository: { url: SHOP, push: true }, circle: [SHOP] }, "allow"],
  ["a folder as the repository", { repository: { url: "/srv/shop.git" }, circle: ["/srv/shop.git"] }, "allow"],
  ["a granted site outside the circle", fetching(DOCS), "deny"],
  ["a granted site in the circle", { ...fetching(DOCS), circle: [DOCS] }, "allow"],
  [
    "every site granted, and a pattern in the circle",
    { ...fetching("*"), circle: ["https://*.example.com/*"] },
    "deny",
  ],
  ["a granted site, and `web.fetch` denied", { ...fetching(DOCS), deny: ["web.fetch"] }, "allow"],
  ["another effect", { tools: { shell: { effect: "send" } } }, "deny"],
  ["a declared execute", { tools: { shell: { effect: "execute", args: { command: "target" } } } }, "allow"],
])("a sandboxed tool's audience, with %s", async (_name, more, verdict) => {
  const policy = withSandboxContracts(loadPolicy({ version: 1, grants: [{ tool: "shell" }], ...more }));
  const guard = await openGuard(policy, { home: ":memory:" });
  const conversation = await guard.conversation({ wholeContext: false });
  const ruling = await conversation.door.decide({ tool: "shell", args: { command: "make" } }, "deny");
  await guard.close();
  expect(ruling.verdict).toBe(verdict);
});
