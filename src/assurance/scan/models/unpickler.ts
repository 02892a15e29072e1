import type { Cursor } from "./bytes.ts";
import { type Standing, standingOf, widthOf } from "./imports.ts";
import { OPCODES, type Opcode, type Operand } from "./opcodes.ts";
import { OverLimit, type Report, type Rule, Unreadable } from "./report.ts";

/** Only literal text, counts and imports matter. Everything else is null, and takes no memory of its own. */
type Value = string | number | { readonly name: string; readonly standing: Standing } | null;

const LONGEST_NAME = 128;
const LIMITS = { held: 500_000, text: 16_000_000, imports: 100_000, steps: 20_000_000 };
const [STRING, FRAME] = [0x53, 0x95];

/** Follows Python's unpickler on its stack and memo, and builds nothing. */
export class Unpickler {
  imports = 0;
  calls = 0;
  /** Bytes in each tensor that the pickle refers to, by its key. */
  readonly storages = new Map<string, number>();
  readonly #cursor: Cursor;
  readonly #path: string;
  readonly #report: Report;
  readonly #memo = new Map<number, Value>();
  #stack: Value[] = [];
  #marks: number[] = [];
  #steps = 0;
  #text = 0;
  #at = 0;

  constructor(cursor: Cursor, path: string, report: Report) {
    this.#cursor = cursor;
    this.#path = path;
    this.#report = report;
  }

  /** Walks one pickle. It starts with an empty memo, as each call of `pickle.load` does. */
  walk(): void {
    [this.#stack, this.#marks] = [[], []];
    this.#memo.clear();
    for (let frameEnd = 0; ; ) {
      this.#at = this.#cursor.at;
      const code = this.#cursor.unsigned(1);
      const opcode = OPCODES.get(code) ?? this.#broken("an unknown opcode");
      const operand = this.#operand(opcode[1], opcode[0] === "text");
      this.#act(opcode, code === STRING ? String(operand).slice(1, -1) : operand);
      // Python's two unpicklers disagree about what an opcode means that straddles the end of a frame.
      if (this.#at < frameEnd && this.#cursor.at > frameEnd) this.#report.giveUp("an opcode straddles two frames");
      if (code === FRAME) frameEnd = this.#cursor.at + Number(operand);
      if (opcode[0] === "stop") return;
      const held = this.#stack.length + this.#marks.length + this.#memo.size + this.storages.size;
      if (held > LIMITS.held || this.#text > LIMITS.text || this.imports > LIMITS.imports)
        throw new OverLimit("the pickle holds more objects than the limit");
      if (++this.#steps > LIMITS.steps) throw new OverLimit("the pickle has more opcodes than the limit");
    }
  }

  #operand(operand: Operand, wanted: boolean): string | number | null {
    if (operand === "line") return this.#cursor.line(LONGEST_NAME);
    if (typeof operand === "number") return operand === 0 ? null : this.#cursor.unsigned(operand);
    const length = this.#cursor.unsigned(operand.counted);
    if (wanted && length <= LONGEST_NAME) return this.#cursor.take(length).toString("latin1");
    this.#cursor.skip(length);
    return null;
  }

  #act([action, , pops]: Opcode, operand: string | number | null): void {
    const popped = pops === 0 ? [] : this.#pop(pops);
    const [first = null, second = null] = popped;
    switch (action) {
      case "data":
        this.#stack.push(null);
        break;
      case "number":
        this.#stack.push(operand);
        break;
      case "tuple":
        if (first === "storage") this.#noteStorage(popped);
        this.#stack.push(null);
        break;
      case "text":
        this.#text += String(operand).length;
        // Escapes are left undecoded: a name that needs them counts as computed.
        this.#stack.push(typeof operand === "string" && /^[\w.]+$/.test(operand) ? operand : null);
        break;
      case "import":
        this.#stack.push(this.#import(String(operand), this.#cursor.line(LONGEST_NAME)));
        break;
      case "stackImport":
        this.#stack.push(this.#import(first, second));
        break;
      case "extension":
        this.#stack.push(this.#import(null, `extension ${operand}`));
        break;
      case "instance":
        this.#call(this.#import(String(operand), this.#cursor.line(LONGEST_NAME)));
        break;
      case "call":
        this.#call(first);
        break;
      case "change": {
        const target = this.#top();
        if (target !== null && typeof target === "object") this.#flag("pickle-misuse", `changes ${target.name}`);
        break;
      }
      case "get": {
        const value = this.#memo.get(this.#index(operand));
        this.#stack.push(value === undefined ? this.#broken("an empty place in its memo") : value);
        break;
      }
      case "put":
      case "memoize": {
        const value = this.#top();
        this.#memo.set(action === "put" ? this.#index(operand) : this.#memo.size, value);
        break;
      }
      case "mark":
        this.#marks.push(this.#stack.length);
        break;
      case "pop":
        this.#pop(this.#marks.at(-1) === this.#stack.length ? "toMark" : 1);
        break;
      case "copy":
        this.#stack.push(this.#top());
        break;
    }
  }

  #noteStorage([, type, key, , count]: readonly Value[]): void {
    if (typeof type === "object" && type !== null && typeof key === "string" && typeof count === "number")
      this.storages.set(key, count * widthOf(type.name));
  }

  #import(module: Value, name: Value): Value {
    this.imports += 1;
    if (typeof module !== "string" || typeof name !== "string") {
      const shown = [module, name].map((part) => (typeof part === "string" ? part : "?")).join(".");
      this.#flag("pickle-computed-import", shown);
      return { name: shown, standing: "dangerous" };
    }
    const [whole, standing] = [`${module}.${name}`, standingOf(module, name)];
    if (standing === "dangerous") this.#flag("pickle-dangerous-import", whole);
    if (standing === "unknown") this.#flag("pickle-unknown-import", whole);
    return { name: whole, standing };
  }

  #call(callee: Value): void {
    this.calls += 1;
    if (callee === null || typeof callee !== "object") this.#flag("pickle-misuse", "calls a computed value");
    else if (callee.standing === "mentioned") this.#flag("pickle-misuse", `calls ${callee.name}`);
    this.#stack.push(null);
  }

  /** Python reads odd numerals, such as "1_0", in ways of its own. Guessing could track the wrong value. */
  #index(operand: string | number | null): number {
    if (typeof operand === "number") return operand;
    if (/^\d{1,15}$/.test(String(operand))) return Number(operand);
    if (/^[\s+-]*\d[\d_\s]*(?:\0|$)/.test(String(operand))) throw new OverLimit("the pickle has an odd memo index");
    return this.#broken("a memo index that is no number");
  }

  #pop(count: number | "toMark"): Value[] {
    if (count === "toMark") return this.#stack.splice(this.#marks.pop() ?? this.#broken("no mark"));
    return this.#stack.length < count ? this.#broken("too little on its stack") : this.#stack.splice(-count);
  }

  #top(): Value {
    const value = this.#stack.at(-1);
    return value === undefined ? this.#broken("an empty stack") : value;
  }

  #flag(rule: Rule, evidence: string): void {
    this.#report.add(rule, { path: this.#path, place: `byte ${this.#at}` }, evidence);
  }

  #broken(what: string): never {
    throw new Unreadable(`the pickle has ${what} at byte ${this.#at}`);
  }
}
