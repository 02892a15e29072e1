import { createInterface } from "node:readline";
import picocolors from "picocolors";
import { SluicegateError } from "../base/errors.ts";
import { printableJson, printableLines } from "../base/printable.ts";
import type { Verdict } from "../kernel/decide.ts";

export const EXIT = { fine: 0, findings: 1, failed: 2 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

export const colour = picocolors.createColors(
  process.stdout.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== "dumb",
);

export const print = (...lines: readonly string[]): void => void process.stdout.write(`${lines.join("\n")}\n`);

export const printJson = (value: unknown): void => print(printableJson(value));

/** Prints a command's result: the value under --json, and otherwise the lines. */
export const report = ({ json }: { json?: boolean }, value: unknown, lines: string[], isFine = true): ExitCode => {
  print(...(json ? [printableJson(value)] : lines));
  return isFine ? EXIT.fine : EXIT.findings;
};

export const warn = (text: string): void => void process.stderr.write(`sluicegate: ${printableLines(text)}\n`);

export const DIFF_COLOURS: Record<string, typeof colour.red> = { "+": colour.green, "-": colour.red };

const VERDICT_COLOURS = { allow: colour.green, ask: colour.yellow, deny: colour.red };
export const paintVerdict = (verdict: Verdict): string => VERDICT_COLOURS[verdict](verdict.padEnd(5));

export const requireTerminal = (command: string, help: string): void => {
  if (!process.stdin.isTTY || !process.stdout.isTTY)
    throw new SluicegateError("approval/needs-person", `\`${command}\` needs a terminal`, help);
};

/** One line from the person, in lower case. Ctrl-C and Ctrl-D give an empty one. */
export const prompt = (question: string): Promise<string> =>
  new Promise((resolve) => {
    const lines = createInterface({ input: process.stdin, output: process.stdout });
    lines.on("close", () => resolve(""));
    lines.on("SIGINT", () => lines.close());
    lines.question(question, (answer) => {
      resolve(answer.trim().toLowerCase());
      lines.close();
    });
  });

export const confirm = async (question: string): Promise<boolean> =>
  ["y", "yes"].includes(await prompt(`${question} [y/N] `));
