import { programFor } from "../../src/cli/table.ts";

const program = await programFor();

const disarm = (command) => {
  command.configureOutput({ writeErr: () => {} });
  if (command.parent) command.action(() => {});
  command.commands.forEach(disarm);
};
disarm(program);

/** Throws unless the command line's parser accepts it. Nothing runs. */
export const parse = (line) => program.parse(line.trim().split(/\s+/).slice(1), { from: "user" });

export const helpOf = (command) => {
  let text = "";
  command.configureOutput({ writeOut: (part) => (text += part) }).outputHelp();
  return text;
};

export const examplesIn = (help) => help.split("\nExamples:\n")[1]?.match(/(?<= )sluicegate [^#&\n]+/g) ?? [];
