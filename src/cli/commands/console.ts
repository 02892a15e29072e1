import { once } from "node:events";
import { existsSync } from "node:fs";
import { createInterface } from "node:readline";
import type { Command } from "commander";
import { LINK_MINUTES } from "../../console/access.ts";
import { startConsole } from "../../console/server.ts";
import { asOperator } from "../../guard/operator.ts";
import { loadPolicy } from "../../guard/policy/policy.ts";
import { type Flags, POLICY } from "../options.ts";
import { colour, EXIT, type ExitCode, print, requireTerminal } from "../terminal.ts";

export const examples = ["", "--policy team.yaml --port 7300"];
export const options = {
  ...POLICY,
  "--port <n>": { help: "the port on 127.0.0.1 (default: any free one)", max: 65_535 },
};

export const action = (flags: Flags<typeof options>, command: Command): Promise<ExitCode> => {
  requireTerminal("console", "its link can approve any call, so run it yourself, in a terminal of your own");
  const wasGiven = command.getOptionValueSource("policy") !== "default";
  const policy = wasGiven || existsSync(flags.policy) ? flags.policy : undefined;
  if (policy !== undefined) loadPolicy(policy);
  return asOperator(async (operator) => {
    const running = await startConsole(operator, { policy, port: flags.port });
    // It opens no browser, as that would put the link in a command line, which every process can read.
    const offer = (): void =>
      print(
        `Open this link in your browser. It works once, within ${LINK_MINUTES} minutes. Never show it to an agent.`,
        "",
        `  ${colour.bold(running.newLink())}`,
        "",
        colour.dim("Enter gives a new link. Ctrl-C stops the console and signs every tab out."),
      );
    const lines = createInterface({ input: process.stdin, output: process.stdout });
    lines.on("line", offer).on("SIGINT", () => lines.close());
    offer();
    await once(lines, "close");
    await running.close();
    return EXIT.fine;
  });
};
