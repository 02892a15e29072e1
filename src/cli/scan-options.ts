import { scan } from "./commands/scan.ts";
import { AS_JSON, type Flags, type Options } from "./options.ts";
import type { ExitCode } from "./terminal.ts";

export const examples = ["skills/ .mcp.json model.gguf", "--live -- node server.js"];
export const options = {
  "[paths...]": "files or folders; with --live, a server's command follows --",
  "--live": "start the server whose command follows --, and scan what it lists",
  "--policy <file>": "the policy whose lock and publishers apply (default: ./sluicegate.yaml)",
  "--baseline <file>": "leave out the findings that this file accepts",
  "--write-baseline <file>": { help: "accept every finding of this scan", conflicts: "baseline" },
  ...AS_JSON,
  "--sarif": { help: "print SARIF 2.1.0", conflicts: "json" },
  "--cyclonedx": { help: "print an inventory as CycloneDX 1.6", conflicts: ["json", "sarif"] },
} satisfies Options;

export const action = (words: string[], flags: Flags<typeof options>): Promise<ExitCode> => {
  // Commander drops the `--`, so what followed it is counted from the end.
  const dashes = process.argv.indexOf("--");
  const command = flags.live && dashes >= 0 ? process.argv.slice(dashes + 1) : [];
  return scan(words.slice(0, words.length - command.length), command, flags);
};
