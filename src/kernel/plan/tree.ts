import type { Scalar } from "../json.ts";

// The whole language, after lowering. A variable is a numbered slot.

export interface Position {
  readonly line: number;
  readonly column: number;
}

export const ITERATIONS = ["map", "flatMap", "filter", "find", "findIndex", "some", "every", "reduce", "sort"] as const;
export type Iteration = (typeof ITERATIONS)[number];

export interface Callback {
  readonly parameters: readonly number[];
  readonly body: readonly Statement[];
  readonly result: number;
}

export type Expression =
  | { readonly kind: "literal"; readonly value: Scalar | undefined }
  | { readonly kind: "variable"; readonly slot: number }
  | { readonly kind: "bind"; readonly slot: number; readonly value: Expression; readonly body: Expression }
  | {
      readonly kind: "choose";
      readonly test: Expression;
      readonly is: "truthy" | "nullish" | "undefined";
      readonly yes: Expression;
      readonly no: Expression;
    }
  | {
      readonly kind: "list";
      readonly items: readonly { readonly spread: boolean; readonly value: Expression }[];
      readonly at: Position;
    }
  /** An entry with no key is a spread. */
  | {
      readonly kind: "record";
      readonly entries: readonly { readonly key?: Expression; readonly value: Expression }[];
      readonly at: Position;
    }
  | { readonly kind: "read"; readonly from: Expression; readonly key: Expression; readonly at: Position }
  /** A copy of `from` with one child replaced. */
  | {
      readonly kind: "with";
      readonly from: Expression;
      readonly key: Expression;
      readonly value: Expression;
      readonly at: Position;
    }
  /** `args` is a list, with a method's receiver first. */
  | { readonly kind: "builtin"; readonly name: string; readonly args: Expression; readonly at: Position }
  | {
      readonly kind: "iterate";
      readonly how: Iteration;
      readonly over: Expression;
      readonly callback: Callback;
      readonly start?: Expression | undefined;
      readonly at: Position;
    }
  /** With no tool, it is a question to the quarantined model. */
  | { readonly kind: "call"; readonly tool: string | undefined; readonly args: Expression; readonly at: Position };

/** `assigns` lists every variable that the statement can assign, whether or not that line runs. */
export type Statement =
  | { readonly kind: "set"; readonly slot: number; readonly value: Expression }
  | {
      readonly kind: "if";
      readonly test: Expression;
      readonly yes: readonly Statement[];
      readonly no: readonly Statement[];
      readonly assigns: readonly number[];
    }
  | {
      readonly kind: "for";
      readonly slot: number;
      readonly over: Expression;
      readonly body: readonly Statement[];
      readonly assigns: readonly number[];
      readonly at: Position;
    };

export type Plan = Omit<Callback, "parameters">;

/** A fault in the plan's text. It quotes only that text, so the planner may see it in full. */
export class PlanRejected extends Error {
  readonly at: Position;

  constructor(at: Position, problem: string) {
    super(`line ${at.line}, column ${at.column}: ${problem}`);
    this.at = at;
  }
}

export type FaultCode = "wrong-type" | "no-value" | "bad-value" | "too-large" | "too-long";

/** A failure while running. It has a fixed code and no text, since any text could come from a result. */
export class PlanFault extends Error {
  readonly code: FaultCode;
  at: Position | undefined;

  constructor(code: FaultCode) {
    super(code);
    this.code = code;
  }
}
