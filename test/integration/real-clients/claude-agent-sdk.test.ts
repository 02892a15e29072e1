// The SDK starts Claude Code, so it runs with the real clients. Importing them checks that there is no network.
import "./clients.ts";
import { describe } from "vitest";
import { PATHS } from "../../proxy/provider.ts";
import { folder, repo } from "../../support/files.ts";
import { testBehindProxy } from "../proxied-agents.ts";

describe("the Claude Agent SDK behind the proxy", () =>
  testBehindProxy({
    command: [process.execPath, repo("test/integration/frameworks/claude-agent.js")],
    path: PATHS.messages,
    toolPrefix: "mcp__office__",
    env: { CLAUDE_CONFIG_DIR: folder(), CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
  }));
