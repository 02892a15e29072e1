import type * as Js from "acorn";
import { BUILTINS } from "./builtins.ts";
import { bare, Expressions, nameOf } from "./expressions.ts";
import { unsupported } from "./hints.ts";
import { parse } from "./parse.ts";
import { builtin, choose, literal, not, positionOf, reject, Scope, set, type Vocabulary, variable } from "./scope.ts";
import type { Callback, Expression, Plan, Statement } from "./tree.ts";

type Source = Js.Statement | Js.ModuleDeclaration;

/**
 * `return`, `break` and `continue` become flags, and all that follows one goes under an `if` on that flag. The
 * interpreter has no jumps, so what decided a jump reaches the code after it like any other condition.
 */
interface Exits {
  readonly result: number;
  readonly return: number;
  readonly break?: number;
  readonly continue?: number;
}

const TYPES_ONLY = /^(?:EmptyStatement|TSInterfaceDeclaration|TSTypeAliasDeclaration)$/;

const assignedIn = (statements: readonly Statement[]): number[] => [
  ...new Set(statements.flatMap((each) => (each.kind === "set" ? [each.slot] : each.assigns))),
];

const branch = (test: Expression, yes: readonly Statement[], no: readonly Statement[] = []): Statement => ({
  kind: "if",
  test,
  yes,
  no,
  assigns: assignedIn([...yes, ...no]),
});

/** The statements, to be run only while none of the flags is set. */
const unless = (flags: readonly number[], statements: Statement[]): Statement[] =>
  flags.reduce((inner, flag) => [branch(not(variable(flag)), inner)], statements);

const raisedIn = (statements: readonly Statement[], ...flags: (number | undefined)[]): number[] =>
  assignedIn(statements).filter((slot) => flags.includes(slot));

/** Whether JavaScript could give a part of some other value here, and not a new one. */
const mayBeShared = (given: Js.Expression): boolean => {
  const node = bare(given);
  if (node.type === "LogicalExpression") return mayBeShared(node.left) || mayBeShared(node.right);
  if (node.type === "ConditionalExpression") return mayBeShared(node.consequent) || mayBeShared(node.alternate);
  if (node.type === "ChainExpression") return mayBeShared(node.expression);
  if (node.type !== "CallExpression") return node.type === "Identifier" || node.type === "MemberExpression";
  return (
    node.callee.type === "MemberExpression" &&
    ["find", "at"].includes(nameOf(node.callee.property, node.callee.computed) ?? "")
  );
};

const isPlainPlace = (node: Js.Node): boolean => {
  const place = node as Js.AnyNode;
  return place.type === "MemberExpression"
    ? isPlainPlace(place.object) && isPlainPlace(place.property)
    : place.type === "Identifier" || place.type === "Literal";
};

class Lowering {
  readonly #scope: Scope;
  readonly #expressions: Expressions;

  constructor(vocabulary: Vocabulary) {
    this.#scope = new Scope(vocabulary);
    this.#expressions = new Expressions(this.#scope, (node, ownsFirst) =>
      this.routine(node.params, node.body.type === "BlockStatement" ? node.body.body : node.body, ownsFirst),
    );
  }

  /** The plan itself, or an arrow function. `ownsFirst`: its first parameter is an accumulator that nothing else holds. */
  routine(params: readonly Js.Pattern[], source: readonly Source[] | Js.Expression, ownsFirst = false): Callback {
    const scope = this.#scope;
    const outer = scope.owner;
    scope.owner = {};
    const routine = scope.inBlock(() => {
      const exits = { result: scope.fresh(), return: scope.fresh() };
      const parameters = params.map(() => scope.fresh());
      const bound = params.flatMap((param, index) =>
        this.#bind(param, variable(parameters[index] ?? 0), false, !(ownsFirst && index === 0)),
      );
      const body =
        "type" in source
          ? [set(exits.result, this.#expressions.lower(source))]
          : [set(exits.result, literal(undefined)), set(exits.return, literal(false)), ...this.#block(source, exits)];
      return { parameters, result: exits.result, body: [...bound, ...body] };
    });
    scope.owner = outer;
    return routine;
  }

  #block(sources: readonly Source[], exits: Exits): Statement[] {
    return this.#scope.inBlock(() => {
      const lowered: Statement[] = [];
      for (const [index, source] of sources.entries()) {
        const statements = this.#scope.nested(source, () => this.#statement(source, exits));
        lowered.push(...statements);
        const flags = raisedIn(statements, exits.return, exits.break, exits.continue);
        if (flags.length > 0 && index + 1 < sources.length) {
          return [
            ...lowered,
            ...unless(
              flags,
              this.#scope.nested(source, () => this.#block(sources.slice(index + 1), exits)),
            ),
          ];
        }
      }
      return lowered;
    });
  }

  #statement(node: Source, exits: Exits): Statement[] {
    const lower = (expression: Js.Expression | null | undefined): Expression =>
      expression ? this.#expressions.lower(expression) : literal(undefined);
    switch (node.type) {
      case "BlockStatement":
        return this.#block(node.body, exits);
      case "VariableDeclaration":
        if (node.kind !== "const" && node.kind !== "let") return reject(node, "use const or let");
        return node.declarations.flatMap(({ id, init }) =>
          this.#bind(
            id,
            lower(init),
            node.kind === "const",
            id.type !== "Identifier" || (init != null && mayBeShared(init)),
          ),
        );
      case "ExpressionStatement":
        return this.#effect(node.expression, exits);
      case "IfStatement":
        return [
          branch(
            lower(node.test),
            this.#block([node.consequent], exits),
            node.alternate ? this.#block([node.alternate], exits) : [],
          ),
        ];
      case "ForOfStatement": {
        const pattern =
          node.left.type === "VariableDeclaration" && node.left.kind !== "var"
            ? node.left.declarations[0]?.id
            : undefined;
        return this.#loop(
          node,
          lower(node.right),
          pattern ?? reject(node, "write for (const item of list)"),
          node.body,
          exits,
        );
      }
      case "ForStatement":
        return this.#countingLoop(node, exits);
      case "ReturnStatement":
        return [set(exits.result, lower(node.argument)), set(exits.return, literal(true))];
      case "BreakStatement":
      case "ContinueStatement":
        return [
          set(
            exits[node.type === "BreakStatement" ? "break" : "continue"] ?? reject(node, "this is in no loop"),
            literal(true),
          ),
        ];
      default:
        return TYPES_ONLY.test(node.type) ? [] : reject(node, unsupported(node.type));
    }
  }

  #loop(node: Js.Node, over: Expression, pattern: Js.Pattern, source: Js.Statement, outer: Exits): Statement[] {
    const scope = this.#scope;
    const [slot, exits] = [scope.fresh(), { ...outer, break: scope.fresh(), continue: scope.fresh() }];
    const round = scope.inBlock(() => [
      ...this.#bind(pattern, variable(slot), true, true),
      ...this.#block([source], exits),
    ]);
    const body = unless(raisedIn(round, exits.return, exits.break), [set(exits.continue, literal(false)), ...round]);
    return [
      set(exits.break, literal(false)),
      { kind: "for", slot, over, body, assigns: assignedIn(body), at: positionOf(node) },
    ];
  }

  /** `for (let i = a; i < b; i++)` is a loop over `range(a, b)`. */
  #countingLoop(node: Js.ForStatement, exits: Exits): Statement[] {
    const { init, test, update } = node;
    const [counter, ...others] = init?.type === "VariableDeclaration" && init.kind === "let" ? init.declarations : [];
    const isCounter = (each: Js.Node): boolean =>
      each.type === "Identifier" && counter !== undefined && nameOf(each, false) === nameOf(counter.id, false);
    const steps = update?.type === "UpdateExpression" && update.operator === "++" && isCounter(update.argument);
    if (
      !counter?.init ||
      others.length > 0 ||
      !steps ||
      test?.type !== "BinaryExpression" ||
      !/^<=?$/.test(test.operator) ||
      !isCounter(test.left)
    ) {
      return reject(node, unsupported(node.type, "this form of loop"));
    }
    const at = positionOf(node);
    const [from, limit] = [this.#expressions.lower(counter.init), this.#expressions.lower(test.right)];
    const below = test.operator === "<" ? limit : builtin("+", [builtin("Math.floor", [limit], at), literal(1)], at);
    return this.#loop(node, builtin("range", [from, below], at), counter.id, node.body, exits);
  }

  /** Declares the names in a pattern. Destructuring is nothing but reads. */
  #bind(pattern: Js.Pattern, value: Expression, constant: boolean, alias: boolean): Statement[] {
    const scope = this.#scope;
    if (pattern.type === "Identifier") return [set(scope.declare(pattern.name, constant, alias), value)];
    const [slot, at] = [scope.fresh(), positionOf(pattern)];
    const whole = variable(slot);
    const into = (inner: Js.Pattern, part: Expression): Statement[] =>
      scope.nested(inner, () => this.#bind(inner, part, constant, true));
    const child = (key: Expression): Expression => ({ kind: "read", from: whole, key, at });
    if (pattern.type === "AssignmentPattern")
      return [
        set(slot, value),
        ...into(pattern.left, choose(whole, "undefined", this.#expressions.lower(pattern.right), whole)),
      ];
    if (pattern.type === "ArrayPattern") {
      const parts = pattern.elements.flatMap((each, index) =>
        each?.type === "RestElement"
          ? into(each.argument, builtin(".slice", [whole, literal(index)], at))
          : each
            ? into(each, child(literal(index)))
            : [],
      );
      return [set(slot, value), ...parts];
    }
    if (pattern.type !== "ObjectPattern") return reject(pattern, "name each variable");
    return [
      set(slot, value),
      ...pattern.properties.flatMap((each) =>
        each.type === "Property"
          ? into(each.value, child(this.#expressions.key(each.key, each.computed)))
          : reject(each, "name each field"),
      ),
    ];
  }

  /** An expression as a statement. Nothing is ever changed in place: a change gives the variable a new value. */
  #effect(given: Js.Expression, exits: Exits): Statement[] {
    const node = bare(given);
    const at = positionOf(node);
    const expressions = this.#expressions;
    if (node.type === "UpdateExpression")
      return this.#change(node.argument, (old) => builtin("-", [old, literal(node.operator === "++" ? -1 : 1)], at));
    if (node.type === "AssignmentExpression") {
      const [operator, value] = [node.operator.slice(0, -1), expressions.lower(node.right)];
      if (operator === "&&" || operator === "||" || operator === "??")
        return this.#change(node.left, (old) => expressions.shortCircuit(operator, old, value));
      if (operator !== "" && !BUILTINS.has(operator)) return reject(node, unsupported(node.operator));
      return this.#change(node.left, (old) => (operator === "" ? value : builtin(operator, [old, value], at)));
    }
    const callee = node.type === "CallExpression" ? bare(node.callee) : undefined;
    if (node.type === "CallExpression" && callee?.type === "MemberExpression") {
      const method = nameOf(callee.property, callee.computed);
      const [first] = node.arguments;
      if (method === "sort" || method === "reverse")
        return this.#change(callee.object, (old) => expressions.method(node, callee, old), true);
      if (method === "push") {
        const added = expressions.list(node, node.arguments);
        return this.#change(
          callee.object,
          (old) => ({ kind: "list", items: [old, added].map((value) => ({ spread: true, value })), at }),
          true,
        );
      }
      if (method === "forEach" && first?.type === "ArrowFunctionExpression")
        return this.#forEach(first, expressions.lower(callee.object), exits);
    }
    return [set(this.#scope.fresh(), expressions.lower(node))];
  }

  /** A loop, so that its body may assign. Its `return` ends one round. */
  #forEach(arrow: Js.ArrowFunctionExpression, list: Expression, exits: Exits): Statement[] {
    const scope = this.#scope;
    const [item, index, ...more] = arrow.params;
    if (item === undefined || more.length > 0) return reject(arrow, unsupported(".forEach", "this form of forEach"));
    const [slot, counter, at] = [scope.fresh(), scope.fresh(), positionOf(arrow)];
    const own = { ...exits, result: scope.fresh(), return: scope.fresh() };
    const body = scope.inBlock(() => [
      set(own.return, literal(false)),
      ...this.#bind(
        item,
        index ? { kind: "read", from: variable(slot), key: literal(1), at } : variable(slot),
        true,
        true,
      ),
      ...(index
        ? [
            set(counter, { kind: "read", from: variable(slot), key: literal(0), at }),
            ...this.#bind(index, variable(counter), true, true),
          ]
        : []),
      ...(arrow.body.type === "BlockStatement" ? this.#block(arrow.body.body, own) : this.#effect(arrow.body, own)),
    ]);
    return [
      { kind: "for", slot, over: index ? builtin(".entries", [list], at) : list, body, assigns: assignedIn(body), at },
    ];
  }

  /** Gives a variable, or a place inside one, a new value. `inPlace` says that JavaScript would change it in place. */
  #change(target: Js.Node, update: (old: Expression) => Expression, inPlace = false): Statement[] {
    const node = bare(target as Js.Expression);
    const scope = this.#scope;
    if (node.type === "AssignmentExpression" && inPlace) {
      // As in (groups[key] ??= []).push(item). The place is computed twice, so it may hold no call.
      if (!isPlainPlace(node.left)) reject(node, "put the key into a variable first");
      return [...this.#effect(node, { result: 0, return: 0 }), ...this.#change(node.left, update, true)];
    }
    if (node.type === "MemberExpression") {
      const [slot, at] = [scope.fresh(), positionOf(node)];
      const key = variable(slot);
      const replace = (from: Expression): Expression => ({
        kind: "with",
        from,
        key,
        value: update({ kind: "read", from, key, at }),
        at,
      });
      const computeKey = set(slot, this.#expressions.key(node.property, node.computed));
      return [computeKey, ...scope.nested(node, () => this.#change(node.object, replace, true))];
    }
    const found = node.type === "Identifier" ? scope.find(node.name) : undefined;
    if (found === undefined) return reject(node, "only a declared variable, or a place inside one, can be changed");
    if (found.owner !== scope.owner)
      return reject(node, "an arrow function cannot change a variable outside it; use for (const item of list)");
    if (found.constant && !inPlace) return reject(node, "this is a constant; declare it with let");
    if (found.alias && inPlace)
      return reject(
        node,
        "this names part of another value, which would not change; build a new one, as in { ...old, key: value }",
      );
    return [set(found.slot, update(variable(found.slot)))];
  }
}

/** Checks a whole plan before any of it runs, and lowers it. It throws only a `PlanRejected`. */
export const check = (code: string, vocabulary: Vocabulary): Plan =>
  new Lowering(vocabulary).routine([], parse(code).body);
