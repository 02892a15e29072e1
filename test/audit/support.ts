import { mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { runAudit } from "../../src/assurance/audit/report.ts";
import { eventsOf, hookEntry } from "../../src/doors/hooks/settings/hook-layout.ts";
import { file, folder } from "../support/files.ts";

export const REMOTE = "https://github.com/acme/shop";

/** A machine of its own, with these files in its project. */
export const machineWith = (files = {}) => {
  const machine = { home: folder(), cwd: folder(), root: folder(), env: {}, platform: "linux" };
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(machine.cwd, name)), { recursive: true });
    file(name, typeof content === "object" ? JSON.stringify(content, null, 1) : content, machine.cwd);
  }
  return machine;
};

export const auditOf = async (machine, paths = [], more = {}) => (await runAudit({ machine, paths, ...more })).report;

export const npx = (name, ...args) => ({ command: "npx", args: ["-y", name, ...args] });

export const SERVERS = {
  github: { url: "https://api.githubcopilot.com/mcp/" },
  mail: npx("resend-mcp"),
};

export const CODING_POLICY = {
  version: 1,
  circle: ["web-search", "https://docs.python.org/*", "https://registry.npmjs.org/", REMOTE],
  grants: [
    { tool: "file.write", args: { path: "/srv/space/*" } },
    { tool: "git.change" },
    ...["git.push", "git.fetch", "forge.post"].map((tool) => ({ tool, args: { remote: REMOTE } })),
    { tool: "web.fetch", args: { url: ["https://docs.python.org/*"] } },
    { tool: "package.install", args: { registry: "https://registry.npmjs.org/" } },
    { tool: "project.sandboxed" },
  ],
};

/** Claude Code with our hooks, under the coding policy and these changes to it. */
export const hooked = ({ circle = [], grants = [], ...rest } = {}, mcpServers = SERVERS) => {
  const machine = machineWith({
    ".mcp.json": { mcpServers },
    ".claude/settings.json": {},
    "sluicegate.yaml": {
      ...CODING_POLICY,
      ...rest,
      circle: [...CODING_POLICY.circle, ...circle],
      grants: [...CODING_POLICY.grants, ...grants],
    },
  });
  const program = { node: "node", main: "/opt/sluicegate/dist/cli/main.js" };
  const policy = join(machine.cwd, "sluicegate.yaml");
  const hooks = Object.fromEntries(
    eventsOf("claude-code").map((event) => [event, [hookEntry("claude-code", event, program, policy)]]),
  );
  file(".claude/settings.json", { hooks, sandbox: { enabled: true, allowUnsandboxedCommands: false } }, machine.cwd);
  return machine;
};
