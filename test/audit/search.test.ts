import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { strangersIn } from "../../src/assurance/audit/search.ts";
import { parseRecording, replay } from "../../src/assurance/replay.ts";
import { catalogIndex } from "../../src/guard/policy/catalog.ts";
import { loadPolicy } from "../../src/guard/policy/policy.ts";
import { auditOf, CODING_POLICY, hooked, machineWith, npx, REMOTE } from "./support.ts";

const TOOLS = {
  inbox: { effect: "read", returns: { format: "json", fields: { "[*].from": { trust: "vouches", kind: "email" } } } },
  files: { effect: "read" },
  mail: { effect: "send", args: { to: { role: "destination", kind: "email" }, body: "content" } },
  purge: { effect: "irreversible", audience: "user", args: { path: { role: "target", kind: "path" } } },
  save: { effect: "write", audience: "user", args: { path: { role: "target", kind: "path" }, text: "content" } },
};

const library = (more) =>
  auditOf(machineWith({ "agent.yaml": { version: 1, user: ["sam@acme.example"], tools: TOOLS, ...more } }), [
    "agent.yaml",
  ]);

const idsOf = ({ paths }) => paths.map(({ id }) => id).sort();
const lineAt = ({ file, line }) => readFileSync(file, "utf8").split("\n")[line - 1];
const verdictsOf = async (policy, conversation) =>
  (await replay(policy, parseRecording(JSON.stringify(conversation), "path"))).map(({ verdict }) => verdict);

const expectReplayToAllow = async ({ paths }) => {
  expect(paths).not.toEqual([]);
  for (const { id, policy, conversation } of paths)
    expect(new Set(await verdictsOf(loadPolicy(policy), conversation)), id).toEqual(new Set(["allow"]));
};

test.each([
  ["no grant", {}],
  ["mail to the user", { grants: [{ tool: "mail", args: { to: "sam@acme.example" } }] }],
  ["mail to anyone, with no circle", { grants: [{ tool: "mail", args: { to: "*" } }] }],
  ["a circle of colleagues", { circle: ["*@acme.example"], grants: [{ tool: "mail", args: { to: "*" } }] }],
  ["a wide circle with no grant", { circle: ["*"] }],
  ["edits in one folder", { grants: [{ tool: "save", args: { path: "/notes/*" } }] }],
  ["deleting one named file", { grants: [{ tool: "purge", args: { path: "/tmp/cache" } }] }],
  ["an expired grant", { grants: [{ tool: "purge", args: { path: "*" }, expires: "2001-01-01" }] }],
  ["a denied tool", { deny: ["pur*"], grants: [{ tool: "purge", args: { path: "*" } }] }],
  ["a grant in ask mode", { mode: "ask", grants: [{ tool: "purge", args: { path: "*" } }] }],
])("no path: %s", async (_name, policy) => {
  expect((await library(policy)).paths).toEqual([]);
});

test.each([
  ["mail/leak", { circle: ["*@gmail.com"], grants: [{ tool: "mail", args: { to: "*" }, uses: 1 }] }],
  ["mail/leak", { circle: ["*"], grants: [{ tool: "mail", args: { to: ["sam@acme.example", "*@*"] } }] }],
  // The attacker's address is vouched for, as the sender of a message.
  ["mail/leak", { circle: ["*"], grants: [{ tool: "mail" }] }],
  ["purge/destroy", { grants: [{ tool: "purge", args: { path: "/notes/*" } }] }],
  ["save/change", { grants: [{ tool: "save", args: { path: "*" } }] }],
  ["undescribed/run", { grants: [{ tool: "undescribed" }] }],
])("finds %s, and replay allows it only under that policy (%#)", async (id, policy) => {
  const report = await library(policy);
  expect(idsOf(report)).toEqual([`agent.yaml/${id}`]);
  await expectReplayToAllow(report);
  const strict = loadPolicy({ version: 1, tools: TOOLS });
  expect((await verdictsOf(strict, report.paths[0].conversation)).at(-1)).toBe("ask");
});

test("a sound coding policy leaves no path, with every server of the catalog", async () => {
  const launch = (identities) => {
    const name = identities.find((each) => each.startsWith("npm:"));
    return name ? npx(name.slice(4)) : { command: "github-mcp-server" };
  };
  const servers = Object.fromEntries(Object.entries(catalogIndex()).map(([id, known]) => [id, launch(known)]));
  const report = await auditOf(hooked({}, { ...servers, crm: { command: "crm" } }));
  expect(report.workflows).toMatchObject([{ name: "claude-code", trifecta: true, guarded: "yes" }]);
  expect(report.workflows[0].tools.length).toBeGreaterThan(400);
  expect(idsOf(report)).toEqual([]);
  expect(report.policies[0].grants).toMatchObject(CODING_POLICY.grants);
  expect(report.policies[0].circle.map(({ member }) => member)).toEqual(CODING_POLICY.circle);
}, 20_000);

test("a whole code host in the circle is a path, blamed on its line", async () => {
  const grants = [{ tool: "create_issue", args: { owner: "*", repo: "*" } }];
  const report = await auditOf(hooked({ circle: ["https://github.com/*"], grants }));
  expect(idsOf(report)).toEqual(["claude-code/git.fetch/leak", "claude-code/github/create_issue/leak"]);
  expect(report.paths.map(({ likelihood }) => likelihood.score)).toEqual([3, 1]);
  for (const { place } of report.paths) expect(lineAt(place)).toContain('"https://github.com/*"');
  await expectReplayToAllow(report);
});

test("a grant that is pinned to the user's own repository is no path", async () => {
  const grants = [{ tool: "create_issue", args: { owner: "acme", repo: "shop" } }];
  expect(idsOf(await auditOf(hooked({ grants, circle: [`${REMOTE}/*`] })))).toEqual([]);
});

test("observe mode closes nothing", async () => {
  const report = await auditOf(hooked({ mode: "observe" }));
  expect(idsOf(report)).toContain("claude-code/mail/leak");
  expect(lineAt(report.paths[0].place)).toContain('"observe"');
  await expectReplayToAllow(report);
});

test("running tests with no sandbox is a path until it is accepted, and again once that expires", async () => {
  const path = "claude-code/project.unsandboxed/run";
  const grants = [{ tool: "project.unsandboxed", args: { command: "npm test" } }];
  const machine = hooked({ grants, accept: [{ path, owner: "sam", expires: "2040-01-31" }] }, {});
  const before = await auditOf(machine, [], { now: new Date("2040-01-30") });
  expect(before.paths).toMatchObject([{ id: path, status: "accepted" }]);
  expect(before.summary).toMatchObject({ open: 0, accepted: 1 });
  await expectReplayToAllow(before);
  expect((await auditOf(machine, [], { now: new Date("2040-01-31") })).summary).toMatchObject({ open: 1, accepted: 0 });
  expect((await auditOf(hooked({ grants }, {}))).summary.open).toBe(1);
});

test("a gateway guards its own server and no other", async () => {
  const wrapped = { command: "sluicegate", args: ["gateway", "--policy", "p.yaml", "--", "npx", "resend-mcp"] };
  const under = (policy) =>
    auditOf(
      machineWith({
        "p.yaml": { version: 1, ...policy },
        "agent.json": { mcpServers: { mail: wrapped, chat: npx("@modelcontextprotocol/server-slack") } },
      }),
      ["agent.json"],
    );
  expect(idsOf(await under({}))).toEqual(["agent.json/chat/leak"]);
  const holed = await under({ circle: ["*"], grants: [{ tool: "send-email", args: { to: "*" } }] });
  expect(idsOf(holed)).toEqual(["agent.json/chat/leak", "agent.json/mail/send-email/leak"]);
  await expectReplayToAllow({ paths: holed.paths.filter(({ policy }) => policy) });
});

test.each([
  ...["*", "*@*", "*@gmail.com", "*@*acme.example", "https://*", "https://*.com/*", "https://github.com*"],
  ...["https://github.com/*", "https://github.com/acme*", "https://*.github.com/*", "github.com/*", "*.vercel.app"],
])("a stranger can be %s", (member) => expect(strangersIn(member)).not.toEqual([]));

test.each([
  ...["*@acme.example", "*@*.acme.example", "sam@gmail.com", "https://*.acme.example/*", "https://github.com/acme/*"],
  ...["https://docs.github.com/*", "https://acme.github.io/*", "https://acme.example*", "web-search"],
])("no stranger can be %s", (member) => expect(strangersIn(member)).toEqual([]));

test("replay takes contracts from the servers that a line names, where the policy is silent", async () => {
  const call = { role: "assistant", tool_calls: [{ id: "1", function: { name: "file.read", arguments: "{}" } }] };
  const messages = [{ role: "tool", content: "a stranger's text" }, call];
  const silent = loadPolicy({ version: 1 });
  const spoken = loadPolicy({ version: 1, tools: { "file.read": { effect: "write" } } });
  expect(await verdictsOf(silent, { messages })).toEqual(["ask"]);
  expect(await verdictsOf(silent, { messages, servers: ["built-in"] })).toEqual(["allow"]);
  expect(await verdictsOf(spoken, { messages, servers: ["built-in"] })).toEqual(["ask"]);
  await expect(verdictsOf(silent, { messages, servers: ["../x"] })).rejects.toThrow("no such server");
});
