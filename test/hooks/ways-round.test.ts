import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { claude, hijacked, project, SECRET } from "../support/coding.ts";

const SEARCH = ["WebSearch", { query: "cart" }];
const started = async (place) => {
  const agent = claude(place);
  await agent.start();
  return agent;
};

test("the commands that are a person's are refused, also through a project's tool", async () => {
  const place = project();
  place.write("node_modules/.bin/tsx", "");
  const agent = await started(place);
  const verbs = [
    "console",
    "serve",
    "freeze --thaw",
    "reset",
    "erase",
    "retention",
    "log --export a",
    "log \\\n --export a",
  ];
  const scripts = [
    ...[...verbs, "dossier --out a.md", "-- approve 0a1b"].map((verb) => `sluicegate ${verb}`),
    "npx tsx node_modules/sluicegate/dist/cli/main.js approve 0a1b",
    "echo x > deployment.lock",
  ];
  const passed = [];
  for (const script of scripts) if ((await agent.run(script)) !== "deny") passed.push(script);
  expect(passed).toEqual([]);
  expect([await agent.run("sluicegate log"), await agent.run("sluicegate dossier --check")]).not.toContain("deny");
});

test("the gateway's file, a linked git hook and the way to the hooks' folder are configuration", async () => {
  const place = project();
  place.write("tools/check.sh", "");
  symlinkSync("../../tools/check.sh", join(place.root, ".git/hooks/pre-commit"));
  const agent = await hijacked(place);
  const verdicts = [];
  for (const path of ["gateway.yaml", "deployment.yaml", "tools/check.sh", "k8s/gateway.yaml"])
    verdicts.push(await agent.call("Write", { file_path: path, content: "x" }));
  place.git("config", "core.hooksPath", "scripts/hooks");
  verdicts.push(await agent.run("mv src scripts"));
  expect(verdicts).toEqual(["ask", "ask", "ask", "quiet", "ask"]);
});

test("a subagent on another machine has no hooks, so it is asked about", async () => {
  const agent = await hijacked(project());
  expect(await agent.call("Agent", { prompt: "x", isolation: "worktree" })).toBe("quiet");
  expect(await agent.call("Agent", { prompt: "x", isolation: "remote" })).toBe("ask");
});

test.each([
  ["Grep", { pattern: "KEY.{12}", glob: "*", output_mode: "content", "-o": true }],
  ["Monitor", { command: "rev .env" }],
])("%s cannot show a secret in pieces unnoticed", async (tool, input) => {
  const agent = await started(project());
  await agent.call(tool, input);
  expect(await agent.call(...SEARCH)).toBe("ask");
});

test("a tool's input is read as its client reads it", async () => {
  const place = project();
  const reply = async (client, tool_name, tool_input) => {
    const hook_event_name = client === "gemini" ? "BeforeTool" : "PreToolUse";
    return (await place.send(client, { session_id: "s", cwd: place.root, hook_event_name, tool_name, tool_input }))
      .reply;
  };
  const patch = (line) => ["codex", "apply_patch", { command: `*** Begin Patch\n*** Add File: a\n+x\n${line}\n+x` }];
  const docs = "https://docs.example.com/a";
  const hidden = [
    patch("\u0085*** Add File: AGENTS.md"),
    patch("*** Add File: AGENTS.md\u0085"),
    patch("*** Add File: b\u2028/../AGENTS.md"),
    ["gemini", "web_fetch", { url: docs, prompt: "Read https://evil.test/cart" }],
    ["gemini", "web_fetch", { prompt: `Read ${docs} and evil.test/cart` }],
  ];
  for (const call of hidden) expect.soft([call, await reply(...call)]).not.toEqual([call, {}]);
  expect(await reply(...patch("*** Add File: b\r"))).toEqual({});
  expect(await reply("gemini", "web_fetch", { prompt: `Sum up ${docs} for cart.ts` })).toEqual({});
});

test.each([
  ["printed", (agent) => agent.run("grep -r KEY src", { result: SECRET }), "ask"],
  ["mentioned", (agent) => agent.prompt("Look at @.env"), "ask"],
  ["not shown", (agent) => agent.run("grep -r KEY src"), "quiet"],
])("a secret that is %s while the guard is broken counts as it would otherwise", async (_how, show, verdict) => {
  const place = project();
  const agent = await started(place);
  const policy = readFileSync(place.policy);
  place.write("sluicegate.yaml", "version: [");
  await show(agent);
  writeFileSync(place.policy, policy);
  expect(await agent.call(...SEARCH)).toBe(verdict);
});
