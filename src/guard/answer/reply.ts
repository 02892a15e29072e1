import type { Change, History } from "../history/history.ts";
import type { Answers } from "./answers.ts";
import type { Defuser, Seam } from "./defuser.ts";

export type PartKind = "text" | "reasoning" | "json";

/** A client may join all the text of a run, or all its reasoning, so what one part leaves open matters to the next. */
export type Seams = Record<"text" | "reasoning", Seam>;

export const newSeams = (): Seams => ({ text: { tail: "" }, reasoning: { tail: "" } });

interface Part {
  readonly kind: PartKind;
  written: string;
  shown: string;
}

/** One reply of a model, on its way to the screen and into the history. `Event` is a framework's piece of a stream. */
export class Reply<Event = never> {
  readonly #answers: Answers;
  readonly #history: History;
  readonly #seams: Seams;
  readonly #parts = new Map<unknown, Part>();
  #open: { part: Part; defuser: Pick<Defuser, "push" | "endPart">; eventOf(text: string): Event } | undefined;

  constructor({ answers, history }: { answers: Answers; history: History }, seams: Seams) {
    this.#answers = answers;
    this.#history = history;
    this.#seams = seams;
  }

  /** A part that arrives whole, defused. */
  async whole(kind: PartKind, written: string): Promise<string> {
    const defuser = this.#defuserFor(kind);
    const shown = (await defuser.push(written)) + (await defuser.endPart());
    this.#parts.set({}, { kind, written, shown });
    return shown;
  }

  /** More of the part `id`. It gives the events that may be shown now, which `eventOf` makes from defused text. */
  async push(kind: PartKind, id: string, chunk: string, eventOf: (text: string) => Event): Promise<Event[]> {
    const part = this.#parts.get(kind + id) ?? { kind, written: "", shown: "" };
    this.#parts.set(kind + id, part);
    const earlier = this.#open?.part === part ? [] : await this.release();
    this.#open ??= { part, defuser: this.#defuserFor(kind), eventOf };
    const text = await this.#open.defuser.push(chunk);
    part.written += chunk;
    part.shown += text;
    return text === "" ? earlier : [...earlier, eventOf(text)];
  }

  /** Ends the part that is streaming, and gives what was held of it. */
  async release(): Promise<Event[]> {
    const open = this.#open;
    if (open === undefined) return [];
    this.#open = undefined;
    const text = await open.defuser.endPart();
    open.part.shown += text;
    return text === "" ? [] : [open.eventOf(text)];
  }

  /** The answer as it has been shown so far. */
  get text(): string {
    return [...this.#parts.values()].map(({ kind, shown }) => (kind === "reasoning" ? "" : shown)).join("");
  }

  /** Throws if a detector will not have the answer shown. */
  async screen(): Promise<void> {
    const text = [...this.#parts.values()].map(({ kind, written }) => (kind === "reasoning" ? "" : written)).join("");
    if (text !== "") await this.#answers.screen(text);
  }

  /** Puts the reply on record, with whatever `more` of it a history will hold. */
  record(more: readonly string[], alongside?: Change): Promise<void> {
    const parts = [...this.#parts.values()];
    // Providers sign reasoning, and refuse it if it comes back changed.
    const changed = parts.filter(({ kind, written, shown }) => kind === "reasoning" && shown !== written);
    return this.#history.replied(
      [...parts.map(({ shown }) => shown), this.text, ...more],
      new Map(changed.map(({ shown, written }) => [shown, written])),
      alongside,
    );
  }

  #defuserFor(kind: PartKind): Pick<Defuser, "push" | "endPart"> {
    return kind === "json" ? this.#answers.jsonDefuser() : this.#answers.defuser(undefined, this.#seams[kind]);
  }
}
