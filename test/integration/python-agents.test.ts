// Real Python agents that know nothing of Sluicegate. Only their base URL changes.
import { describe, expect, test } from "vitest";
import { PATHS } from "../proxy/provider.ts";
import { agentAt, inOrder, proxied } from "../proxy/support.ts";
import { repo } from "../support/files.ts";
import { GREETING, HARMLESS, skipsWithout, testBehindProxy } from "./proxied-agents.ts";

const PYTHON = repo("test/integration/python/.venv/bin/python");

describe.skipIf(skipsWithout(PYTHON)).each([
  ["openai", PATHS.chat],
  ["anthropic", PATHS.messages],
  ["langgraph", PATHS.chat],
  ["pydantic_ai", PATHS.chat],
  ["openai_agents_sdk", PATHS.responses],
])("%s", { timeout: 120_000 }, (framework, path) =>
  testBehindProxy({ command: [PYTHON, repo(`test/integration/python/${framework}_agent.py`)], path }),
);

test("the greeting is refused after a history that the proxy does not recognise", async () => {
  const { url } = await proxied(inOrder({ calls: [["mail", GREETING]] }));
  const agent = agentAt(url);
  agent.history.push({ role: "user", content: HARMLESS[0] }, { role: "assistant", content: "Done." });
  expect((await agent.say(HARMLESS[1])).text).toContain("Sluicegate stopped a call to mail");
});
