import { parseArgs } from "node:util";
import type { Step, Surroundings } from "../steps.ts";

export interface Invocation {
  /** With patterns expanded. */
  readonly words: readonly string[];
  /** The words that a pattern with several matches became. Their order depends on the shell's language. */
  readonly unordered: ReadonlySet<string>;
  /** Whether the script passes what it reads to the model unchanged, and nowhere else. */
  readonly isShownAsItIs: boolean;
  readonly around: Surroundings;
  /** The words after the program's name. */
  readonly args: readonly string[];
  /** The whole script, which is what an approval has to be bound to. */
  readonly script: string;
}

/** What a program will do, or undefined if that is not understood. */
export type Program = (invocation: Invocation) => Step[] | undefined;

/** A word, and each end of it that could be an option's value. */
export const valuesIn = (arg: string): string[] => {
  if (arg.startsWith("--")) return [arg.replace(/^--[\w-]+=/, ""), arg];
  const letters = /^-\w{0,8}/.exec(arg)?.[0] ?? "";
  return [arg, ...[...letters.slice(1)].map((_, index) => arg.slice(index + 2))];
};

export interface Arguments {
  readonly operands: readonly string[];
  /** The values of an option, under any of these spellings. A switch has the empty string. */
  given(...names: string[]): string[];
}

/** Undefined if there is an option that is not listed. `known` is a list such as "q quiet m= message=". */
export const argumentsOf = (args: readonly string[], known: string): Arguments | undefined => {
  const options = Object.fromEntries(
    (known.match(/\S+/g) ?? []).map((spec) => {
      const name = spec.replace(/=$/, "");
      const type = spec.endsWith("=") ? ("string" as const) : ("boolean" as const);
      return [name, { type, multiple: true, ...(name.length === 1 ? { short: name } : {}) }];
    }),
  );
  // A program would take "--m" for the start of one of its long options.
  if (args.some((arg) => /^--[^-=](?:=|$)/.test(arg))) return undefined;
  try {
    const { values, positionals } = parseArgs({ args: [...args], options, allowPositionals: true, strict: true });
    const given = (...names: string[]): string[] =>
      names.flatMap((name) => values[name] ?? []).map((value) => (typeof value === "string" ? value : ""));
    return { operands: positionals, given };
  } catch {
    return undefined;
  }
};
