import { printable } from "../../base/printable.ts";
import { openGuard } from "../../guard/guard.ts";
import { loadPolicy } from "../../guard/policy/policy.ts";
import { type Flags, type Options, POLICY } from "../options.ts";
import { confirm, EXIT, type ExitCode, print, requireTerminal } from "../terminal.ts";

export const examples = ["", "--conversation research"];
export const options = {
  ...POLICY,
  "--conversation <name>": "a --conversation that you gave the gateways; under `serve`, caller:ID",
} satisfies Options;

export const action = async ({ policy, conversation }: Flags<typeof options>): Promise<ExitCode> => {
  requireTerminal("reset", "only a person may lower a label, so run it yourself");
  const guard = await openGuard({ ...loadPolicy(policy), detectors: [] });
  try {
    const whose = conversation === undefined ? `The gateways of ${guard.policy.project}` : conversation;
    print(
      `${printable(whose)} will forget what the model has read, secrets included.`,
      "A chat that is still open could then send those secrets on.",
    );
    if (!(await confirm("Have you closed the old chats?"))) return EXIT.findings;
    await guard.resetLabel(conversation);
    print("Done. Gateways that are running need no restart.");
    return EXIT.fine;
  } finally {
    await guard.close();
  }
};
