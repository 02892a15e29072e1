import { type Command, Option } from "commander";
import { finish, jsonOption } from "./options.ts";

export const addAudit = (program: Command): void => {
  program
    .command("audit")
    .description("find what a hijacked agent could do in your set-up")
    .argument("[paths...]", "client configs, project folders or policy files (default: every client found)")
    .option("--policy <file>", "the policy whose `accept` list applies (default: ./sluicegate.yaml)")
    .option("--full", "also show every path, every tool and the threat model")
    .option("--live", "ask to start each unknown server, and draft contracts for its tools")
    .option("--paths <file>", "write the paths found under a policy, as conversations for `replay`")
    .addOption(jsonOption())
    .addOption(new Option("--sarif", "print SARIF 2.1.0").conflicts("json"))
    .action(async (paths, flags) => finish(await (await import("./commands/audit.ts")).audit(paths, flags)));
};
