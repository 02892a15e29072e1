import { AS_JSON, type Options } from "./options.ts";

export { audit as action } from "./commands/audit.ts";
export const examples = ["", "--full .mcp.json", "sluicegate.yaml"];
export const options = {
  "[paths...]": "client configs, project folders or policy files (default: every client found)",
  "--policy <file>": "the policy whose `accept` list applies (default: ./sluicegate.yaml)",
  "--full": "also show every path, every tool and the threat model",
  "--live": "ask to start each unknown server, and draft contracts for its tools",
  "--paths <file>": "write the paths found under a policy, as conversations for `replay`",
  ...AS_JSON,
  "--sarif": { help: "print SARIF 2.1.0", conflicts: "json" },
} satisfies Options;
