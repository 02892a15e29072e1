import { Argument, Command } from "commander";
import { packageVersion } from "../base/package.ts";
import { HOOK_CLIENTS } from "../guard/workspace/client-files.ts";
import { addA2a } from "./a2a-options.ts";
import { addAudit } from "./audit-options.ts";
import { addDossier } from "./dossier-options.ts";
import { addGateway } from "./gateway-options.ts";
import { arrangeHelp } from "./help.ts";
import { addInstall } from "./install-options.ts";
import { addLab } from "./lab-options.ts";
import { finish, jsonOption, policyOption } from "./options.ts";
import { addRecord } from "./record-options.ts";
import { addRun } from "./run-options.ts";
import { addScan } from "./scan-options.ts";
import { print } from "./terminal.ts";
import { addTokens } from "./token-options.ts";

// Each command is imported when it runs, so that none pays for another's dependencies.

export const program = new Command("sluicegate")
  .description("Contain a hijacked AI agent.")
  .version(packageVersion())
  .enablePositionalOptions()
  .showHelpAfterError("(add --help to see the options)")
  .exitOverride();

program
  .command("demo")
  .description("run one attack without the guard and with it")
  .option("--note <file>", "the clipped note that the scripted model will read")
  .addOption(jsonOption())
  .action(async (flags) => finish(await (await import("./demo/demo.ts")).demo(flags)));

program
  .command("init")
  .description("write a policy for a coding agent in this project")
  .addOption(policyOption())
  .option("--yes", "ask nothing, and take the safe answer to whatever no option answers")
  .option("--private-remote", "the git remote is private, so it may see the project")
  .option("--hosts <origins...>", "docs hosts and dev servers that the agent may fetch from")
  .option("--accept-unsandboxed", "let tests and builds run with no sandbox, and no question")
  .addOption(jsonOption())
  .action(async (flags) => finish(await (await import("./commands/init.ts")).init(flags)));
addInstall(program);
addRun(program);
program
  .command("hook")
  .description("what a client's hooks call; `install` sets them up")
  .addArgument(new Argument("<client>").choices(HOOK_CLIENTS))
  .addOption(policyOption())
  .action(async (client, flags) => (await import("./commands/hook.ts")).hook(client, flags));

addGateway(program);
program
  .command("sign")
  .description("sign a skill's or a model's folder, or verify one")
  .argument("[folder]")
  .option("--key <file>", "the private key to sign with")
  .option("--new-key <file>", "make a private key, and print its public half")
  .option("--verify", "check the folder against the policy's publishers")
  .addOption(policyOption())
  .addOption(jsonOption())
  .action(async (folder, flags) => finish(await (await import("./commands/sign.ts")).sign(folder, flags)));

addA2a(program);

addTokens(program);

addRecord(program);

program
  .command("replay")
  .description("decide recorded conversations again")
  .argument("<file>", "JSON Lines, one conversation a line")
  .addOption(policyOption())
  .option("--check", "exit 1 if any call is not allowed")
  .addOption(jsonOption())
  .action(async (file, flags) => finish(await (await import("./commands/replay.ts")).replay(file, flags)));
program
  .command("schema")
  .description("print the policy's JSON Schema")
  .action(async () => print(JSON.stringify((await import("../guard/policy/schema.ts")).policyJsonSchema(), null, 2)));

addAudit(program);
addScan(program);
addLab(program);
addDossier(program);

arrangeHelp(program);
