import { draftFor } from "../../assurance/audit/draft.ts";
import { printableLines } from "../../base/printable.ts";
import { openGuard } from "../../guard/guard.ts";
import { loadPolicy } from "../../guard/policy/policy.ts";
import { type Flags, type Options, POLICY } from "../options.ts";
import { EXIT, type ExitCode, print, warn } from "../terminal.ts";

export const examples = ["", "--policy support.yaml"];
export const options = { ...POLICY } satisfies Options;

export const action = async (flags: Flags<typeof options>): Promise<ExitCode> => {
  const policy = loadPolicy(flags.policy);
  const guard = await openGuard(policy);
  const offered = await guard.offeredTools.all().finally(() => guard.close());
  const definitions = offered
    .filter(([name]) => !policy.contracts.has(name))
    .map(([name, args]) => ({
      name: `tool ${name}`,
      content: { name, inputSchema: { properties: Object.fromEntries(args.map((each) => [each, {}])) } },
    }));
  if (definitions.length > 0) print(printableLines(draftFor("the proxy's agents", definitions).yaml.trimEnd()));
  else warn("the proxy has seen no tool that lacks a contract; run your agent through it with this policy first");
  return EXIT.fine;
};
