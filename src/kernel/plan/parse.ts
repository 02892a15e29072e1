import { tsPlugin } from "@sveltejs/acorn-typescript";
import { type Options, Parser, type Program } from "acorn";
import { PlanRejected } from "./tree.ts";

export const MAX_PLAN_LENGTH = 50_000;
const TOKENS_PER_CHARACTER = 4;
const START = { line: 1, column: 1 };

const OPTIONS: Options = {
  ecmaVersion: 2023,
  sourceType: "module",
  locations: true,
  allowReturnOutsideFunction: true,
  allowAwaitOutsideFunction: true,
};

interface Tokeniser {
  nextToken(): void;
}

/** TypeScript's grammar makes the parser try a bracket more than one way, which nesting turns exponential. */
class BudgetedParser extends (Parser.extend(tsPlugin()) as unknown as new (
  options: Options,
  input: string,
) => Tokeniser & { input: string; parse(): Program }) {
  #tokens = 0;

  override nextToken(): void {
    if (++this.#tokens > 1000 + this.input.length * TOKENS_PER_CHARACTER) throw new RangeError("too complex");
    super.nextToken();
  }
}

/** Parses, and evaluates nothing. */
export const parse = (code: string): Program => {
  if (code.length > MAX_PLAN_LENGTH)
    throw new PlanRejected(START, `a plan may have at most ${MAX_PLAN_LENGTH} characters`);
  try {
    return new BudgetedParser(OPTIONS, code).parse();
  } catch (error) {
    const { loc, message } = error as { loc?: { line: number; column: number }; message: string };
    if (loc === undefined)
      throw new PlanRejected(START, "this is nested too deeply, or is not TypeScript; use more variables");
    throw new PlanRejected({ line: loc.line, column: loc.column + 1 }, message.replace(/ \(\d+:\d+\)$/, ""));
  }
};
