import type { Command } from "commander";
import type { Action } from "./commands/token.ts";
import { finish, jsonOption } from "./options.ts";

const GRANTS = `a list in YAML or JSON, or @FILE: '[{ tool: read_file, args: { path: "/srv/*" } }]'`;
const EXPIRES = "a span such as 15m, 2h or 7d, or a time such as 2030-01-31T18:00:00Z";

export const addTokens = (program: Command): void => {
  const token = program.command("token").description("issue, narrow, check and revoke capability tokens");
  const action = (name: Action, description: string): Command =>
    token
      .command(name)
      .description(description)
      .addOption(jsonOption())
      .action(async (...given) => {
        const command = given.at(-1) as Command;
        finish(await (await import("./commands/token.ts")).token(name, { ...command.opts(), given: command.args[0] }));
      });
  const onToken = (name: Action, description: string): Command =>
    action(name, description).argument("[token]", "@FILE, or the token, which other users can see (default: stdin)");

  action("issue", "sign grants, and print the token")
    .requiredOption("--subject <name>", "the user whose request it serves")
    .requiredOption("--grants <grants>", GRANTS)
    .option("--expires <when>", EXPIRES, "1h")
    .option("--conversation <name>", "the only conversation in which it may be used");
  onToken("narrow", "print a token that covers less; needs no key")
    .requiredOption("--subject <name>", "who it is for")
    .requiredOption("--grants <grants>", GRANTS)
    .option("--expires <when>", EXPIRES);
  onToken("inspect", "show who delegated what to whom, without verifying it");
  onToken("check", "exit 1, with every reason, unless the token covers a call")
    .requiredOption("--tool <name>", "the tool")
    .option("--args <json>", "its arguments, or @FILE", "{}")
    .option("--keys <file>", "use only this output of `token keys --json`, and no state folder");
  onToken("revoke", "end a token, given whole or by its id, and all narrowed from it");
  action("keys", "list the public keys").option("--retire <id>", "first end all that an old key signed");
  action("rotate", "sign with a new key; old ones verify until retired");
};
