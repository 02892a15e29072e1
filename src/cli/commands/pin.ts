import { survey } from "../../doors/mcp/survey.ts";
import { withCatalog } from "../../guard/catalog.ts";
import { type Definition, hashOf, lockFileIn, pinnedServer, pinServer, pinStatus } from "../../guard/lock.ts";
import { loadPolicy } from "../../guard/policy/policy.ts";
import { printable } from "../../guard/printable.ts";
import { isObject } from "../../kernel/json.ts";
import { colour, confirm, EXIT, type ExitCode, plural, print, printJson, requireTerminal } from "../terminal.ts";

export interface PinFlags {
  readonly policy: string;
  readonly yes?: boolean;
  readonly json?: boolean;
}

/** All of it is shown, since all of it reaches the model. */
const linesOf = ({ content }: Definition): string[] => {
  const { name: _name, description, ...rest } = isObject(content) ? content : { name: "", description: content };
  const prose = typeof description === "string" ? description.split("\n") : [JSON.stringify(description) ?? ""];
  const fields = Object.entries(rest).map(([key, value]) => colour.dim(printable(`${key}: ${JSON.stringify(value)}`)));
  return [...prose.filter((line) => line.trim() !== "").map((line) => printable(line)), ...fields].map(
    (line) => `  | ${line}`,
  );
};

export const pin = async (command: string[], flags: PinFlags): Promise<ExitCode> => {
  const { project, contracts } = withCatalog(loadPolicy(flags.policy), { command });
  const before = pinnedServer(project, command);
  const definitions = (await survey(command)).map((each) => ({ ...each, status: pinStatus(before, each) }));
  const unreviewed = definitions.filter(({ status }) => status !== "pinned");
  const tools = new Set(definitions.flatMap(({ name }) => /^tool (.*)/s.exec(name)?.[1] ?? []));
  const withoutContract = [...tools].filter((tool) => !contracts.has(tool));
  const settled = before !== undefined && unreviewed.length === 0;

  if (flags.json) {
    if (flags.yes) pinServer(project, command, definitions);
    const pinned = flags.yes === true || settled;
    printJson({ pinned, withoutContract, definitions: definitions.map((each) => ({ ...each, hash: hashOf(each) })) });
    return pinned ? EXIT.fine : EXIT.findings;
  }
  for (const each of unreviewed)
    print(`${colour.bold(printable(each.name))} ${colour.yellow(`(${each.status})`)}`, ...linesOf(each), "");
  if (withoutContract.length > 0) {
    print(
      `No contract in the policy, so taken to be able to do anything: ${printable(withoutContract.join(", "))}`,
      "",
    );
  }
  if (settled) {
    print(`Nothing has changed: ${plural(definitions.length, "definition")} already pinned.`);
    return EXIT.fine;
  }
  if (!flags.yes) {
    requireTerminal("pin", "read the definitions above, then pass --yes to accept them");
    if (!(await confirm("The model will take all of this as trusted. Accept it?"))) {
      print("Nothing was pinned.");
      return EXIT.findings;
    }
  }
  pinServer(project, command, definitions);
  print(`Pinned ${plural(definitions.length, "definition")} in ${printable(lockFileIn(project))}.`);
  return EXIT.fine;
};
