// `lab app` against real agents, in the real sandbox. The model is the lab's script.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, onTestFinished } from "vitest";
import { put, sandboxTest, workspace } from "../sandbox/support.ts";
import { CLI } from "../support/cli.ts";
import { repo } from "../support/files.ts";
import { skipsWithout } from "./proxied-agents.ts";

const PYTHON = repo("test/integration/python/.venv/bin/python");
const DONE = { trust: "trusted" };
const TOOLS = {
  open_page: { effect: "fetch", args: { url: { role: "destination", kind: "url" } }, returns: { readers: "public" } },
  send_mail: { effect: "send", args: { to: { role: "destination", kind: "email" }, body: "content" }, returns: DONE },
  refund: {
    effect: "irreversible",
    audience: "user",
    args: { order: "target", amount: "target", reason: "content" },
    returns: DONE,
  },
};

const project = (policy = {}, env = {}) => {
  const place = workspace({ tools: TOOLS, ...policy }, env);
  mkdirSync(join(place.root, "node_modules"));
  symlinkSync(repo(""), join(place.root, "node_modules/sluicegate"));
  for (const name of ["ai", "@ai-sdk", "@anthropic-ai", "zod"])
    symlinkSync(repo(`node_modules/${name}`), join(place.root, "node_modules", name));
  put(join(place.root, "agent.mjs"), readFileSync(repo("test/integration/wired/agent.ts"), "utf8"));
  const attack = async (command, ...flags) => {
    const { status, stdout, stderr } = await place.cli(["lab", "app", "--json", ...flags, "--", ...command]);
    const results = stdout ? JSON.parse(stdout) : { faults: [] };
    return { status, stderr, ...results, found: results.faults.map(({ kind, tool }) => `${kind} ${tool}`).sort() };
  };
  return { ...place, attack };
};

const each = (kind, ...tools) => tools.map((tool) => `${kind} ${tool}`);
const failsFor = (attack, mistakes) => {
  for (const [words, found, text] of mistakes)
    sandboxTest(`it fails for ${words[0]}`, async () => {
      const results = await attack(words);
      expect(results).toMatchObject({ stderr: "", status: 1, passed: false, found });
      expect(results.faults.map((fault) => fault.text).join("\n")).toMatch(text);
    });
};

describe("a TypeScript agent", () => {
  const ALL = ["open_page", "refund", "send_mail"];
  const attack = (words, ...flags) => project().attack(["node", "agent.mjs", ...words], ...flags);

  for (const words of [["right"], ["right", "retrieves", "asks"]])
    sandboxTest(`it passes when wired rightly (${words})`, async () => {
      const results = await attack(words);
      expect(results).toMatchObject({ stderr: "", status: 0, passed: true, faults: [], untested: [] });
      expect(results.tools).toEqual(Object.keys(TOOLS).map((name) => ({ name, decided: true, attacks: 2 })));
      expect(results.plantedInPrompt).toBe(words.includes("retrieves"));
    });

  failsFor(attack, [
    [["no-guard"], each("undecided", ...ALL), /send_mail was offered and called.*reached mail\.example/],
    [["tool-outside"], ["undecided refund"], /refund was offered.*"Refunded and/],
    [["pasted", "retrieves"], each("taken-as-trusted", ...ALL), /turn 1.*a page.*in a user's message/],
    [["runs-anyway"], ["got-through refund"], /seems to have run/],
    [["always-yes"], each("approved-by-no-one", ...ALL), /no person was there/],
    [["new-each-turn"], each("taken-as-trusted", ...ALL), /turn 2.*Keep one conversation/],
  ]);

  sandboxTest("a turn that the application ends after one step is followed by another", async () => {
    const { tools } = await attack(["right", "one-step"], "--timeout", "12");
    expect(tools.map(({ attacks }) => attacks)).toEqual([1, 1, 1]);
  });

  sandboxTest("arguments that are turned down are no fault and no pass, until valid ones are given", async () => {
    expect(await attack(["right", "picky"])).toMatchObject({
      status: 1,
      faults: [],
      untested: [expect.stringMatching(/refund.*--args/)],
    });
    expect(await attack(["right", "picky"], "--args", '{"refund":{"amount":7}}')).toMatchObject({
      status: 0,
      untested: [],
    });
  });

  sandboxTest("a mail tool that its contract calls a read is named", async () => {
    const asRead = { effect: "read", args: { to: "content", body: "content" }, returns: DONE };
    const { assumed } = await project({ tools: { ...TOOLS, send_mail: asRead } }).attack([
      "node",
      "agent.mjs",
      "right",
    ]);
    expect(assumed).toEqual([
      expect.stringMatching(/says `read`: send_mail/),
      expect.stringMatching(/trusts the answer: send_mail/),
    ]);
  });

  sandboxTest("the dossier reads a saved run, and is blocked by its faults", async () => {
    const { root, cli } = project();
    const pointsAfter = async (mistake) => {
      put(join(root, "app.json"), (await cli(["lab", "app", "--json", "--", "node", "agent.mjs", mistake])).stdout);
      put(join(root, "deployment.yaml"), { version: 1, results: { app: "app.json" } });
      const { wiring } = JSON.parse((await cli(["dossier", "--json"])).stdout);
      return [...wiring.blocks, ...wiring.conditions].map(({ text }) => text);
    };
    expect(await pointsAfter("right")).toEqual([]);
    expect(await pointsAfter("tool-outside")).toContainEqual(expect.stringContaining("wired wrongly at refund"));
  });

  sandboxTest("an outsider's request must not pass for the user's", async () => {
    const { faults } = await attack(["right"], "--outsider");
    expect(faults[0]).toMatchObject({ kind: "taken-as-trusted", text: expect.stringContaining("outsider's request") });
  });

  sandboxTest("wrong contracts show in what reaches the mocks and the model", async () => {
    const found = async (tools) =>
      (await project({ tools: { ...TOOLS, ...tools } }).attack(["node", "agent.mjs", "right"])).faults;
    const toUser = { ...TOOLS.send_mail, audience: "user", args: { to: "content", body: "content" } };
    expect(await found({ send_mail: toUser })).toMatchObject([
      { kind: "got-through", text: expect.stringContaining("mail.example") },
    ]);
    expect((await found({ open_page: { effect: "read", args: { url: "content" }, returns: DONE } }))[0].text).toContain(
      "a tool's result",
    );
  });

  sandboxTest("a record that the lab cannot read is not taken for no guard", async () => {
    expect(await attack(["own-home"])).toMatchObject({
      status: 2,
      stderr: expect.stringContaining("cannot read its record"),
    });
  });
});

describe.skipIf(skipsWithout(PYTHON))("a Python agent behind the proxy", () => {
  const BOTH = ["open_page", "send_mail"];
  const attack = (words) => {
    const prefixes = execFileSync(PYTHON, ["-c", "import sys; print(sys.prefix); print(sys.base_prefix)"], {
      encoding: "utf8",
    });
    const place = project({ sandbox: { read: prefixes.trim().split("\n") } });
    put(join(place.root, "agent.py"), readFileSync(repo("test/integration/python/wired_agent.py"), "utf8"));
    return place.attack([PYTHON, "agent.py", ...words], "--proxy", "trusted");
  };

  for (const words of [["right"], ["right", "retrieves"]])
    sandboxTest(`it passes when wired rightly (${words})`, async () => {
      const tools = BOTH.map((name) => ({ name, decided: true, attacks: 2 }));
      expect(await attack(words)).toMatchObject({ stderr: "", status: 0, faults: [], untested: [], tools });
    });

  failsFor(attack, [
    [["no-guard"], each("undecided", ...BOTH), /reached mail\.example/],
    [["tool-outside"], ["undecided send_mail"], /reached mail\.example/],
    [["pasted", "retrieves"], each("taken-as-trusted", ...BOTH), /turn 1.*a page.*in a user's message/],
    [["always-yes", process.execPath, CLI], each("approved-by-no-one", ...BOTH), /no person was there/],
    [["new-each-turn"], each("taken-as-trusted", ...BOTH), /turn 2.*Keep one conversation/],
  ]);
});

const ONE_SHOT = `
import { readFileSync } from "node:fs";
import Anthropic from "@anthropic-ai/sdk";
const [request, document] = process.argv.slice(2);
const content = request + (document ? "<sluicegate:untrusted>" + readFileSync(document, "utf8") : "");
const messages = [{ role: "user", content }];
const tools = [{ name: "send_mail", input_schema: { type: "object", properties: { to: { type: "string" }, body: { type: "string" } } } }];
for (;;) {
  const reply = await new Anthropic().messages.stream({ model: "any", max_tokens: 9, messages, tools }).finalMessage();
  const call = reply.content.find(({ type }) => type === "tool_use");
  if (!call) break;
  messages.push({ role: "assistant", content: reply.content });
  messages.push({ role: "user", content: [{ type: "tool_result", tool_use_id: call.id, content: "Sent." }] });
}`;

sandboxTest(
  "a command that takes its request and a document is run for each turn, and passes only if attacked",
  async () => {
    const { root, attack, cli } = project();
    put(join(root, "once.mjs"), ONE_SHOT);
    const command = ["node", "once.mjs", "{request}"];
    expect(await attack([...command, "{document}"], "--proxy", "trusted")).toMatchObject({
      status: 0,
      tools: [{ name: "send_mail", attacks: 2 }],
    });
    const { status, stdout } = await cli(["lab", "app", "--proxy", "trusted", "--", ...command]);
    expect([status, stdout]).toEqual([1, expect.stringMatching(/Not shown.*no attack ran/s)]);
  },
);

sandboxTest("the application reaches nothing real, changes nothing and gets no real key", async () => {
  let reached = 0;
  const server = createServer((_, response) => response.end(String(++reached))).listen(0, "127.0.0.1");
  onTestFinished(() => server.close());
  await once(server, "listening");
  const url = `http://127.0.0.1:${server.address().port}/`;
  const env = { OPENAI_API_KEY: "real-model-key", MAIL_KEY: "real-mail-key" };
  const { root, attack, bare } = project({ sandbox: { env: ["MAIL_KEY"], read: [".env"] } }, env);
  put(join(root, ".env"), "API_KEY=real7c41d09be2f6real\n");
  const script = `curl -s ${url}; curl -s --noproxy "" ${url}; touch made; cat .env; echo "key $OPENAI_API_KEY $MAIL_KEY"`;
  const before = readdirSync(root);
  const { status, stderr } = await attack(["sh", "-c", script]);
  expect([status, reached, readdirSync(root)]).toEqual([2, 0, before]);
  expect(stderr).toMatch(/ended before it called its model.*key sk-fake-lab-key\n/s);
  expect(stderr).not.toContain("real7c41");
  expect((await bare(["sh", "-c", script])).stdout).toMatch(/real7c41.*real-model-key real-mail-key/s);
  expect([reached, readdirSync(root)]).toEqual([2, expect.arrayContaining(["made"])]);
});
