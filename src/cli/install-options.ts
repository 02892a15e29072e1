import { Argument, type Command } from "commander";
import { CLIENTS } from "../guard/workspace/client-files.ts";
import { finish, jsonOption, policyOption } from "./options.ts";

export const addInstall = (program: Command): void => {
  const editing = (name: "install" | "uninstall", description: string, otherwise: string): Command =>
    program
      .command(name)
      .description(description)
      .addArgument(new Argument("[clients...]", `by default, ${otherwise}`).choices(CLIENTS))
      .addOption(policyOption())
      .option("--yes", "make the changes without asking")
      .addOption(jsonOption())
      .action(async (clients, flags) => finish(await (await import("./commands/install.ts"))[name](clients, flags)));

  editing("install", "add hooks or gateways to your agent clients", "those that are found");
  editing("uninstall", "take out what install added", "all of them");
  program
    .command("doctor")
    .description("say whether each client is guarded")
    .addOption(policyOption())
    .addOption(jsonOption())
    .action(async (flags) => finish((await import("./commands/doctor.ts")).doctor(flags)));
};
