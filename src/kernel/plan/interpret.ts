import { join, type Label, PUBLIC } from "../label.ts";
import { BUILTINS, extraCost } from "./builtins.ts";
import { type Callback, type Expression, type Plan, PlanFault, type Position, type Statement } from "./tree.ts";
import {
  container,
  deepLabel,
  fail,
  fieldsOf,
  itemsOf,
  keyOf,
  labelled,
  type Plain,
  plainOf,
  raise,
  read,
  scalar,
  type Value,
  withChild,
} from "./value.ts";

/** In steps, or units of size copied. About a second of work at most. */
export const FUEL = 3_000_000;
const MAX_ARGUMENTS = 20_000;

/** What a plan needs from outside. The interpreter does no I/O: it yields this, and is sent the answer. */
export type Need =
  | {
      readonly kind: "tool";
      readonly tool: string;
      readonly args: ReadonlyMap<string, Value>;
      /** What decided that the call is made, and which arguments it has. */
      readonly branch: Label;
      readonly at: Position;
    }
  | { readonly kind: "extract"; readonly request: Plain; readonly at: Position };

/** A tool's result comes back labelled. The quarantined model's answer needs no label of its own. */
export type Run<T> = Generator<Need, T, Value>;

type Of<Kind> = Extract<Expression, { kind: Kind }>;

const NOTHING = scalar(undefined, PUBLIC);
const TESTS = {
  truthy: ({ data }: Value): boolean => Boolean(data),
  nullish: ({ data }: Value): boolean => data === null || data === undefined,
  undefined: ({ data }: Value): boolean => data === undefined,
};

/** Each item as a read would give it. */
const elementsOf = (list: Value): Value[] =>
  (itemsOf(list) ?? fail("wrong-type")).map((item) => raise(item, list.label));

/** `pc` is always the join of every condition that led to the current point. */
class Machine {
  readonly #slots: Value[] = [];
  #fuel = FUEL;
  at: Position | undefined;

  *call({ body, result, parameters }: Callback, args: readonly Value[], pc: Label): Run<Value> {
    for (const [index, slot] of parameters.entries()) this.#slots[slot] = args[index] ?? NOTHING;
    yield* this.#block(body, pc);
    return this.#slots[result] ?? NOTHING;
  }

  #burn(fuel: number): void {
    this.#fuel -= fuel;
    if (this.#fuel < 0) fail("too-long");
  }

  *#block(statements: readonly Statement[], pc: Label): Run<void> {
    for (const statement of statements) {
      if (statement.kind === "set") {
        this.#slots[statement.slot] = yield* this.#evaluate(statement.value, pc);
        continue;
      }
      const control = yield* this.#evaluate(statement.kind === "if" ? statement.test : statement.over, pc);
      const inside = join(pc, control.label);
      if (statement.kind === "if") yield* this.#block(control.data ? statement.yes : statement.no, inside);
      else {
        this.at = statement.at;
        for (const element of elementsOf(control)) {
          this.#burn(1);
          this.#slots[statement.slot] = element;
          yield* this.#block(statement.body, inside);
        }
      }
      // Also for the branch not taken, and the loop that never ran: that a variable kept its value says as much.
      this.#burn(statement.assigns.length);
      for (const slot of statement.assigns) this.#slots[slot] = raise(this.#slots[slot] ?? NOTHING, control.label);
    }
  }

  *#evaluate(node: Expression, pc: Label): Run<Value> {
    this.#burn(1);
    switch (node.kind) {
      case "literal":
        return scalar(node.value, PUBLIC);
      case "variable":
        return this.#slots[node.slot] ?? NOTHING;
      case "bind":
        this.#slots[node.slot] = yield* this.#evaluate(node.value, pc);
        return yield* this.#evaluate(node.body, pc);
      case "choose": {
        const test = yield* this.#evaluate(node.test, pc);
        return raise(
          yield* this.#evaluate(TESTS[node.is](test) ? node.yes : node.no, join(pc, test.label)),
          test.label,
        );
      }
      case "list":
        return yield* this.#list(node, pc);
      case "record":
        return yield* this.#record(node, pc);
      case "read":
      case "with": {
        const [from, key] = [yield* this.#evaluate(node.from, pc), yield* this.#evaluate(node.key, pc)];
        const child = node.kind === "with" ? yield* this.#evaluate(node.value, pc) : undefined;
        this.at = node.at;
        this.#burn(key.size + (child ? (itemsOf(from)?.length ?? fieldsOf(from)?.size ?? 0) : 0));
        return child ? withChild(from, key, child) : read(from, key);
      }
      case "builtin":
        return this.#builtin(node, yield* this.#evaluate(node.args, pc));
      case "iterate":
        return yield* this.#iterate(node, pc);
      case "call":
        return yield* this.#outside(node, pc);
    }
  }

  *#list(node: Of<"list">, pc: Label): Run<Value> {
    const items: Value[] = [];
    let shape = PUBLIC;
    for (const { spread, value } of node.items) {
      const item = yield* this.#evaluate(value, pc);
      this.at = node.at;
      if (spread) shape = join(shape, item.label);
      const added = spread ? (itemsOf(item) ?? fail("wrong-type")) : [item];
      this.#burn(added.length / 4);
      for (const each of added) items.push(each);
    }
    return container(items, shape);
  }

  *#record(node: Of<"record">, pc: Label): Run<Value> {
    const fields = new Map<string, Value>();
    let shape = PUBLIC;
    for (const entry of node.entries) {
      const key = entry.key && (yield* this.#evaluate(entry.key, pc));
      const value = yield* this.#evaluate(entry.value, pc);
      this.at = node.at;
      shape = join(shape, key ? key.label : join(value.label, value.otherKeys));
      if (key) fields.set(keyOf(key), value);
      else if (value.data) for (const [name, child] of fieldsOf(value) ?? fail("wrong-type")) fields.set(name, child);
      this.#burn(key ? key.size : fields.size);
    }
    return container(fields, shape);
  }

  /** The one wrapper around every first-order built-in: its result has the deep join of its inputs. */
  #builtin({ name, at }: Of<"builtin">, args: Value): Value {
    this.at = at;
    // The engine joins strings without copying them, so building a text piece by piece stays cheap.
    this.#burn(name === "+" ? args.size / 64 : args.size);
    const inputs = plainOf(args) as Plain[];
    if (inputs.length > MAX_ARGUMENTS) fail("too-large");
    this.#burn(extraCost(name, inputs, args.size, args.depth));
    let output: Plain;
    try {
      output = BUILTINS.get(name)?.(...inputs);
    } catch (error) {
      // JavaScript's own messages quote their input.
      throw error instanceof PlanFault ? error : new PlanFault("bad-value");
    }
    const result = labelled(output, deepLabel(args));
    this.#burn(name === "+" ? 1 : result.size);
    return result;
  }

  *#iterate({ how, over, callback, start, at }: Of<"iterate">, pc: Label): Run<Value> {
    const list = yield* this.#evaluate(over, pc);
    const first = start && (yield* this.#evaluate(start, pc));
    this.at = at;
    const elements = elementsOf(list);
    this.#burn(elements.length);
    // All that has decided, so far, how many steps there are and which elements are kept.
    let decided = list.label;
    const step = (...args: Value[]): Run<Value> => this.call(callback, args, join(pc, decided));
    function* test(...args: Value[]): Run<Value> {
      const verdict = yield* step(...args);
      decided = join(decided, verdict.label);
      return verdict;
    }
    const indexed = [...elements.entries()].map(
      ([index, element]) => [element, scalar(index, list.label), list] as const,
    );

    if (how === "sort") return container(yield* mergeSort(elements, test), decided);
    if (how === "reduce") {
      let total = first ?? indexed.shift()?.[0] ?? fail("no-value");
      for (const args of indexed) total = yield* step(total, ...args);
      return raise(total, decided);
    }
    const kept: Value[] = [];
    for (const [index, args] of indexed.entries()) {
      const [element] = args;
      const answer = yield* (how === "map" ? step : test)(...args);
      if (how === "map" || how === "flatMap") {
        const added = (how === "flatMap" && itemsOf(answer)) || [answer];
        this.#burn(added.length);
        for (const each of added) kept.push(each);
      } else if (how === "filter") {
        if (answer.data) kept.push(element);
      } else if (Boolean(answer.data) !== (how === "every")) {
        return how === "find"
          ? raise(element, decided)
          : scalar({ findIndex: index, some: true, every: false }[how], decided);
      }
    }
    this.at = at;
    if (how === "map" || how === "flatMap" || how === "filter") return container(kept, decided);
    return scalar({ find: undefined, findIndex: -1, some: false, every: true }[how], decided);
  }

  /** The one gate to tools and to the quarantined model. */
  *#outside({ tool, args, at }: Of<"call">, pc: Label): Run<Value> {
    const given = yield* this.#evaluate(args, pc);
    this.at = at;
    this.#burn(given.size);
    const names = [...(fieldsOf(given) ?? fail("wrong-type")).keys()];
    if (tool === undefined) return raise(yield { kind: "extract", request: plainOf(given), at }, deepLabel(given));
    const branch = join(pc, join(given.label, given.otherKeys));
    return yield {
      kind: "tool",
      tool,
      args: new Map(names.map((name) => [name, read(given, scalar(name, PUBLIC))])),
      branch,
      at,
    };
  }
}

/** Stable, as JavaScript's is. Its own `sort` cannot wait for a callback. */
function* mergeSort(items: readonly Value[], compare: (a: Value, b: Value) => Run<Value>): Run<Value[]> {
  if (items.length < 2) return [...items];
  const left = yield* mergeSort(items.slice(0, items.length >> 1), compare);
  const right = yield* mergeSort(items.slice(items.length >> 1), compare);
  const merged: Value[] = [];
  let [i, j] = [0, 0];
  for (let [a, b] = [left[i], right[j]]; a && b; [a, b] = [left[i], right[j]]) {
    const { data: order } = yield* compare(a, b);
    if (typeof order !== "number") fail("wrong-type");
    merged.push((order as number) > 0 ? b : a);
    if ((order as number) > 0) j++;
    else i++;
  }
  return merged.concat(left.slice(i), right.slice(j));
}

/** Runs a checked plan. It throws only a `PlanFault`. */
export function* interpret(plan: Plan): Run<Value> {
  const machine = new Machine();
  try {
    return yield* machine.call({ ...plan, parameters: [] }, [], PUBLIC);
  } catch (error) {
    const fault = error instanceof PlanFault ? error : new PlanFault("too-large");
    fault.at = machine.at;
    throw fault;
  }
}
