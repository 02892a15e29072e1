import { Argument, type Command, InvalidArgumentError, Option } from "commander";
import type { Details, Options } from "./options.ts";
import type { ExitCode } from "./terminal.ts";

/** What a command's file exports. */
export interface Definition {
  /** The words after the command's name. */
  readonly examples?: readonly string[];
  readonly options?: Options;
  /** Gets the argument, if there is one, then the flags, then the parser's own command. */
  readonly action?: (...given: never[]) => ExitCode | Promise<ExitCode>;
  readonly subcommands?: Readonly<Record<string, Subcommand>>;
  readonly defaultSubcommand?: string;
}

export type Subcommand = Definition & { readonly description: string };

const wholeNumber = (text: string, min: number, max: number): number => {
  if (/^\d+$/.test(text) && Number(text) >= min && Number(text) <= max) return Number(text);
  throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
};

const add = (command: Command, spelling: string, { help, min = 1, max, ...details }: Details): Command => {
  if (details.passThrough) command.passThroughOptions();
  if (!spelling.startsWith("--")) {
    const argument = new Argument(spelling, help);
    return command.addArgument(details.choices ? argument.choices(details.choices) : argument);
  }
  const option = new Option(spelling, help).default(details.default).conflicts(details.conflicts ?? []);
  if (max !== undefined) option.argParser((text) => wholeNumber(text, min, max));
  if (details.repeats) option.argParser((text, earlier: string[] = []) => [...earlier, text]);
  return command.addOption(option.makeOptionMandatory(details.required === true));
};

export const define = (command: Command, definition: Definition): void => {
  const { examples, options = {}, action, subcommands = {}, defaultSubcommand } = definition;
  for (const [spelling, each] of Object.entries(options))
    add(command, spelling, typeof each === "string" ? { help: each } : each);
  for (const [name, each] of Object.entries(subcommands))
    define(command.command(name, { isDefault: name === defaultSubcommand }).description(each.description), each);
  const lines = examples?.map((words) => `  sluicegate ${command.name()} ${words}`.trimEnd());
  if (lines) command.addHelpText("after", ["", "Examples:", ...lines].join("\n"));
  if (action)
    command.action(async (...given) => {
      process.exitCode = await action(...(given as never[]));
    });
};
