import type * as Js from "acorn";
import { BUILTINS } from "./builtins.ts";
import { unsupported } from "./hints.ts";
import { builtin, choose, literal, not, positionOf, reject, type Scope, variable } from "./scope.ts";
import { type Callback, type Expression, ITERATIONS } from "./tree.ts";

type Operand = Js.Expression | Js.Super | Js.PrivateIdentifier | Js.SpreadElement;
type Link = Js.MemberExpression | Js.CallExpression;

const CONSTANTS = new Map([
  ["undefined", undefined],
  ["NaN", Number.NaN],
  ["Infinity", Number.POSITIVE_INFINITY],
]);
const SYNONYMS = new Map([
  [".toSorted", ".sort"],
  [".toReversed", ".reverse"],
  ["Number.parseFloat", "parseFloat"],
  ["Number.parseInt", "parseInt"],
]);
/** `await` and types are only syntax. */
const TRANSPARENT = /^(?:AwaitExpression|TS(?:As|NonNull|Satisfies)Expression|TSTypeAssertion)$/;
export const EXTRACT = "extract";
const RESERVED = ["now", EXTRACT, "tools"];

/** Whether a plan can call the tool by its bare name. Any tool can be called as `tools["name"]`. */
export const hasPlainName = (tool: string): boolean =>
  /^[a-z_$][\w$]*$/i.test(tool) && !BUILTINS.has(tool) && !RESERVED.includes(tool) && !KEYWORDS.has(tool);
const KEYWORDS = new Set(
  "await break case catch class const continue default delete do else enum export extends false finally for function if import in let new null return super switch this throw true try typeof var void while with yield".split(
    " ",
  ),
);

export const bare = (node: Operand): Operand => {
  let inner = node;
  while (TRANSPARENT.test(inner.type))
    inner =
      inner.type === "AwaitExpression" ? inner.argument : (inner as unknown as Js.ParenthesizedExpression).expression;
  return inner;
};

/** The name in `a.name`, `a["name"]` or `{ name: … }`. */
export const nameOf = (key: Js.Node, computed: boolean): string | undefined => {
  const node = key as Js.AnyNode;
  if (node.type === "Identifier" && !computed) return node.name;
  return node.type === "Literal" && (typeof node.value === "string" || typeof node.value === "number")
    ? String(node.value)
    : undefined;
};

/** Lowers expressions. Whatever is not listed here is rejected. */
export class Expressions {
  readonly #scope: Scope;
  readonly #arrow: (node: Js.ArrowFunctionExpression, ownsFirst: boolean) => Callback;

  constructor(scope: Scope, arrow: (node: Js.ArrowFunctionExpression, ownsFirst: boolean) => Callback) {
    this.#scope = scope;
    this.#arrow = arrow;
  }

  lower(node: Operand): Expression {
    return this.#scope.nested(node, () => this.#lower(bare(node)));
  }

  key(key: Js.Node, computed: boolean): Expression {
    const name = computed ? undefined : nameOf(key, false);
    return name === undefined ? this.lower(key as Operand) : literal(name);
  }

  list(node: Js.Node, elements: readonly (Operand | null)[], first?: Expression): Expression {
    const items = elements.map((element) => {
      if (element === null) return reject(node, "a list may not have holes");
      return element.type === "SpreadElement"
        ? { spread: true, value: this.#setAsList(element.argument) ?? this.lower(element.argument) }
        : { spread: false, value: this.lower(element) };
    });
    return { kind: "list", items: first ? [{ spread: false, value: first }, ...items] : items, at: positionOf(node) };
  }

  /** Every short circuit is the one conditional, on a value that is computed once. */
  shortCircuit(operator: Js.LogicalOperator, left: Expression, right: Expression): Expression {
    const slot = this.#scope.fresh();
    const kept = variable(slot);
    const body =
      operator === "||"
        ? choose(kept, "truthy", kept, right)
        : choose(kept, operator === "&&" ? "truthy" : "nullish", right, kept);
    return { kind: "bind", slot, value: left, body };
  }

  #lower(node: Operand): Expression {
    const at = positionOf(node);
    switch (node.type) {
      case "Literal":
        if (node.regex) return reject(node, unsupported("RegExp", "a regular expression"));
        return node.bigint === undefined ? literal(node.value as string) : reject(node, unsupported("BigInt"));
      case "Identifier": {
        const found = this.#scope.find(node.name);
        if (found) return variable(found.slot);
        return CONSTANTS.has(node.name)
          ? literal(CONSTANTS.get(node.name))
          : reject(node, unsupported(node.name, `the name ${node.name}`));
      }
      case "TemplateLiteral":
        return builtin(
          "`",
          node.quasis.flatMap(({ value }, index) => [
            literal(value.cooked ?? ""),
            ...node.expressions.slice(index, index + 1).map((each) => this.lower(each)),
          ]),
          at,
        );
      case "ArrayExpression":
        return this.list(node, node.elements);
      case "ObjectExpression":
        return {
          kind: "record",
          at,
          entries: node.properties.map((each) =>
            each.type === "SpreadElement"
              ? { value: this.lower(each.argument) }
              : { key: this.key(each.key, each.computed), value: this.lower(each.value) },
          ),
        };
      case "ConditionalExpression":
        return choose(this.lower(node.test), "truthy", this.lower(node.consequent), this.lower(node.alternate));
      case "LogicalExpression":
        return this.shortCircuit(node.operator, this.lower(node.left), this.lower(node.right));
      case "UnaryExpression": {
        const operand = this.lower(node.argument);
        if (node.operator === "!") return not(operand);
        if (node.operator === "typeof") return builtin("typeof", [operand], at);
        return node.operator === "-" || node.operator === "+"
          ? builtin("*", [operand, literal(Number(`${node.operator}1`))], at)
          : reject(node, unsupported(node.operator));
      }
      case "BinaryExpression":
        return this.#binary(node);
      case "ChainExpression":
        return this.#chain(node.expression, (value) => value);
      case "MemberExpression":
      case "CallExpression":
        return this.#chain(node, (value) => value);
      case "NewExpression":
        return reject(
          node,
          unsupported(nameOf(node.callee, false) ?? "new", `new ${nameOf(node.callee, false) ?? ""}`),
        );
      default:
        return reject(node, unsupported(node.type));
    }
  }

  #binary(node: Js.BinaryExpression): Expression {
    const [left, right] = [this.lower(node.left), this.lower(node.right)];
    const operator = node.operator.replace("!", "=");
    if (!BUILTINS.has(operator)) return reject(node, unsupported(node.operator));
    const isNull = (side: Expression): boolean => side.kind === "literal" && side.value == null;
    const result =
      operator === "==" && (isNull(left) || isNull(right))
        ? choose(isNull(left) ? right : left, "nullish", literal(true), literal(false))
        : builtin(operator, [left, right], positionOf(node));
    return operator === node.operator ? result : not(result);
  }

  #isGlobal(node: Operand): node is Js.Identifier {
    return node.type === "Identifier" && this.#scope.find(node.name) === undefined;
  }

  /** `[...new Set(list)]` is how planners say `unique(list)`. */
  #setAsList(given: Operand): Expression | undefined {
    const node = bare(given);
    const isSet =
      node.type === "NewExpression" &&
      this.#isGlobal(node.callee) &&
      node.callee.name === "Set" &&
      node.arguments.length === 1;
    return isSet
      ? { kind: "builtin", name: "unique", args: this.list(node, node.arguments), at: positionOf(node) }
      : undefined;
  }

  /** `rest` builds what follows in the chain, so that a `?.` which finds nothing skips all of it. */
  #chain(node: Link, rest: (value: Expression) => Expression): Expression {
    const member = node.type === "CallExpression" ? bare(node.callee) : node;
    if (node.type === "CallExpression") {
      const global = this.#globalCall(node, member);
      if (global) return rest(global);
    }
    if (member.type !== "MemberExpression") return reject(node, unsupported("FunctionExpression", "this call"));
    const apply = (from: Expression): Expression =>
      rest(
        node.type === "CallExpression"
          ? this.method(node, member, from)
          : { kind: "read", from, key: this.key(member.property, member.computed), at: positionOf(member.property) },
      );
    const guarded = (from: Expression): Expression => {
      if (!member.optional) return apply(from);
      const slot = this.#scope.fresh();
      return {
        kind: "bind",
        slot,
        value: from,
        body: choose(variable(slot), "nullish", literal(undefined), apply(variable(slot))),
      };
    };
    const object = bare(member.object);
    return object.type === "MemberExpression" || object.type === "CallExpression"
      ? this.#scope.nested(object, () => this.#chain(object, guarded))
      : guarded(this.lower(object));
  }

  #globalCall(node: Js.CallExpression, callee: Operand): Expression | undefined {
    const { tools, canExtract, now } = this.#scope.vocabulary;
    const root = callee.type === "MemberExpression" ? bare(callee.object) : callee;
    if (!this.#isGlobal(root)) return undefined;
    const member =
      callee.type === "MemberExpression"
        ? (nameOf(callee.property, callee.computed) ?? reject(callee, "call it by its literal name"))
        : undefined;
    const name = member === undefined ? root.name : `${root.name}.${member}`;
    const [first] = node.arguments;
    const tool = root.name === "tools" ? member : hasPlainName(name) ? name : undefined;
    if (tool !== undefined && tools.has(tool)) return this.#toolCall(node, tool);
    if (name === EXTRACT && canExtract) return this.#toolCall(node, undefined);
    if (name === "now") return literal(now);
    // Calls run in order anyway.
    if (name === "Promise.all" && first) return this.lower(first);
    const fromSet = name === "Array.from" && first && node.arguments.length === 1 && this.#setAsList(first);
    if (fromSet) return fromSet;
    const known = SYNONYMS.get(name) ?? name;
    if (!BUILTINS.has(known))
      return reject(node, unsupported(["Date", "console"].includes(root.name) ? root.name : name, name));
    return { kind: "builtin", name: known, args: this.list(node, node.arguments), at: positionOf(node) };
  }

  #toolCall(node: Js.CallExpression, tool: string | undefined): Expression {
    const { names, required = [] } =
      tool === undefined
        ? { names: ["question", "from", "schema", "optional"], required: ["question", "from", "schema"] }
        : (this.#scope.vocabulary.tools.get(tool) ?? {});
    const usage = `call it as ${tool ?? EXTRACT}({ ${names?.join(", ") ?? "…"} })`;
    const [given, ...more] = node.arguments;
    const at = positionOf(node);
    const args: Expression = given ? this.lower(given) : { kind: "record", entries: [], at };
    if (more.length > 0 || args.kind === "literal" || args.kind === "list")
      reject(node, `the arguments go in one record: ${usage}`);
    const keys =
      args.kind === "record"
        ? args.entries.map(({ key }) => (key?.kind === "literal" ? String(key.value) : undefined))
        : [undefined];
    const unknown = keys.find((key) => key !== undefined && names !== undefined && !names.includes(key));
    const missing = keys.includes(undefined) ? undefined : required.find((name) => !keys.includes(name));
    if (unknown !== undefined) reject(node, `there is no argument "${unknown}": ${usage}`);
    if (missing !== undefined) reject(node, `the argument "${missing}" is required: ${usage}`);
    return { kind: "call", tool, args, at };
  }

  method(node: Js.CallExpression, member: Js.MemberExpression, receiver: Expression): Expression {
    const written = `.${nameOf(member.property, member.computed) ?? reject(member, "call a method by its literal name")}`;
    const name = SYNONYMS.get(written) ?? written;
    const at = positionOf(member.property);
    const how = ITERATIONS.find((each) => `.${each}` === name);
    const [callback, start] = node.arguments.map(bare);
    if (how && callback)
      return {
        kind: "iterate",
        how,
        over: receiver,
        callback: this.#callback(callback, how === "reduce" && /^(?:Array|Object)Expression$/.test(start?.type ?? "")),
        start: start && this.lower(start),
        at,
      };
    return BUILTINS.has(name)
      ? { kind: "builtin", name, args: this.list(node, node.arguments, receiver), at }
      : reject(member.property, unsupported(name, `${name}()`));
  }

  #callback(node: Operand, ownsFirst: boolean): Callback {
    if (node.type === "ArrowFunctionExpression") return this.#arrow(node, ownsFirst);
    if (!this.#isGlobal(node) || !["Boolean", "Number", "String", "parseFloat"].includes(node.name))
      return reject(node, "write the callback here, as an arrow function");
    const [item, result] = [this.#scope.fresh(), this.#scope.fresh()];
    return {
      parameters: [item],
      result,
      body: [{ kind: "set", slot: result, value: builtin(node.name, [variable(item)], positionOf(node)) }],
    };
  }
}
