import type { Node } from "acorn";
import type { Scalar } from "../json.ts";
import { type Expression, PlanRejected, type Position, type Statement } from "./tree.ts";

const MAX_NESTING = 100;

/** A tool's argument names. Without them, any are accepted. */
export interface Signature {
  readonly names?: readonly string[] | undefined;
  readonly required?: readonly string[] | undefined;
}

export interface Vocabulary {
  readonly tools: ReadonlyMap<string, Signature>;
  /** Whether there is a quarantined model. */
  readonly canExtract: boolean;
  /** The time at which the plan is checked, since the kernel has no clock. */
  readonly now: string;
}

export interface Variable {
  readonly slot: number;
  readonly constant: boolean;
  /** It names part of another value, which JavaScript would change along with it. */
  readonly alias: boolean;
  readonly owner: object;
}

export const positionOf = ({ loc }: Node): Position => ({
  line: loc?.start.line ?? 1,
  column: (loc?.start.column ?? 0) + 1,
});

export const reject = (node: Node, problem: string): never => {
  throw new PlanRejected(positionOf(node), problem);
};

export const literal = (value: Scalar | undefined): Expression => ({ kind: "literal", value });
export const variable = (slot: number): Expression => ({ kind: "variable", slot });
export const set = (slot: number, value: Expression): Statement => ({ kind: "set", slot, value });
export const choose = (
  test: Expression,
  is: "truthy" | "nullish" | "undefined",
  yes: Expression,
  no: Expression,
): Expression => ({ kind: "choose", test, is, yes, no });
export const not = (test: Expression): Expression => choose(test, "truthy", literal(false), literal(true));

export const builtin = (name: string, args: readonly Expression[], at: Position): Expression => ({
  kind: "builtin",
  name,
  args: { kind: "list", items: args.map((value) => ({ spread: false, value })), at },
  at,
});

/** The variables in view while a plan is lowered. */
export class Scope {
  readonly vocabulary: Vocabulary;
  /** The plan, or the arrow function, that is being lowered. It may assign only its own variables. */
  owner: object = {};
  readonly #blocks: Map<string, Variable>[] = [];
  #slots = 0;
  #nesting = 0;

  constructor(vocabulary: Vocabulary) {
    this.vocabulary = vocabulary;
  }

  fresh(): number {
    return this.#slots++;
  }

  declare(name: string, constant: boolean, alias: boolean): number {
    const slot = this.fresh();
    this.#blocks.at(-1)?.set(name, { slot, constant, alias, owner: this.owner });
    return slot;
  }

  find(name: string): Variable | undefined {
    return this.#blocks.findLast((block) => block.has(name))?.get(name);
  }

  inBlock<T>(lower: () => T): T {
    this.#blocks.push(new Map());
    const lowered = lower();
    this.#blocks.pop();
    return lowered;
  }

  /** Bounds the depth of the tree, and so the interpreter's stack. */
  nested<T>(node: Node, lower: () => T): T {
    if (++this.#nesting > MAX_NESTING)
      reject(node, "this is nested too deeply; use more variables, and fewer early returns");
    const lowered = lower();
    this.#nesting--;
    return lowered;
  }
}
