import { expect, test } from "vitest";
import { programFor } from "../../src/cli/table.ts";
import { examplesIn, helpOf, parse } from "../support/parser.ts";

const program = await programFor();

test("the help lists every command under a purpose, and begins with the demo and the audit", () => {
  const help = helpOf(program);
  expect(help).not.toContain("Commands:");
  expect(help).toMatch(/See it work:\n {2}demo .*\n\nGuard a coding agent:\n {2}audit /);
  for (const command of program.commands) expect(help).toContain(`\n  ${command.name()} `);
});

test("the help of the program and of each command has examples, which the parser accepts", () => {
  for (const command of [program, ...program.commands]) {
    const examples = examplesIn(helpOf(command));
    expect(examples, command.name()).not.toEqual([]);
    for (const example of examples) expect(() => parse(example), example).not.toThrow();
  }
  expect(() => parse("sluicegate log --no-such-option")).toThrow("unknown option");
});

test.each([
  [["--help"], []],
  [["gatewy"], []],
  [["help", "log"], ["log"]],
  [["run", "--", "git", "log"], ["run"]],
])("%j loads only %j", async (words, loaded) => {
  const { commands } = await programFor(words);
  expect(commands.filter((each) => examplesIn(helpOf(each)).length > 0).map((each) => each.name())).toEqual(loaded);
});
