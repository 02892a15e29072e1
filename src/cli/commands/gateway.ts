import { Gateway } from "../../doors/mcp/gateway.ts";
import { DEFAULT_MAX_MESSAGE_BYTES } from "../../doors/mcp/lines.ts";
import { createGuard } from "../../guard/guard.ts";
import { EXIT, type ExitCode, warn } from "../terminal.ts";

export interface GatewayFlags {
  readonly policy: string;
  readonly conversation?: string;
  readonly wholeContext?: boolean;
  readonly maxMessageMb?: number;
}

export const gateway = async (command: string[], flags: GatewayFlags): Promise<ExitCode> => {
  const guard = await createGuard({ policy: flags.policy });
  try {
    const server = new Gateway({
      conversation: await guard.conversation({ id: flags.conversation, wholeContext: flags.wholeContext === true }),
      project: guard.policy.project,
      command,
      maxMessageBytes: flags.maxMessageMb ? flags.maxMessageMb * 1e6 : DEFAULT_MAX_MESSAGE_BYTES,
      input: process.stdin,
      output: process.stdout,
      warn,
    });
    if (guard.policy.settings.mode === "observe") warn("the policy's mode is observe: calls are recorded, not stopped");
    if (!server.pinned)
      warn("this server is not pinned, so its definitions count as untrusted content; see `sluicegate pin`");
    for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, () => process.exit(EXIT.fine));
    process.once("exit", () => server.stop());
    await server.run();
    return EXIT.fine;
  } finally {
    await guard.close();
  }
};
