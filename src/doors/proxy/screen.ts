import { newSeams, type PartKind, Reply } from "../../guard/answer/reply.ts";
import type { Door } from "../../guard/door.ts";
import type { Change } from "../../guard/history/history.ts";
import { type Fields, textOf } from "./fields.ts";

/** Where a block keeps one of its texts. */
export type Slot = readonly [holder: Fields, key: string, kind: "text" | "reasoning"];

/** Defuses the words of a reply on their way to the agent, and puts them on record. */
export class Screen {
  readonly #door: Door;
  readonly #reply: Reply<Fields>;
  readonly #wantsJson: boolean;
  readonly #ids = new Map<Fields, number>();

  constructor(door: Door, wantsJson: boolean) {
    this.#door = door;
    this.#reply = new Reply(door, newSeams());
    this.#wantsJson = wantsJson;
  }

  /** A text that has come whole. */
  async whole([holder, key, kind]: Slot): Promise<void> {
    if (textOf(holder[key]) !== "") holder[key] = await this.#reply.whole(this.#kindOf(kind), textOf(holder[key]));
  }

  /** More of a text that streams. The slot fills with what is shown of it, which `eventOf` makes into events. */
  push([holder, key, kind]: Slot, chunk: string, eventOf: (text: string) => Fields): Promise<Fields[]> {
    if (!this.#ids.has(holder)) this.#ids.set(holder, this.#ids.size);
    return this.#reply.push(this.#kindOf(kind), `${this.#ids.get(holder)} ${key}`, chunk, (text) => {
      holder[key] = textOf(holder[key]) + text;
      return eventOf(text);
    });
  }

  /** Ends the text that streams, and gives what was held of it. */
  release(): Promise<Fields[]> {
    return this.#reply.release();
  }

  /** Citations, which a client shows as links. */
  sources(sources: readonly Fields[]): Promise<Fields[]> {
    return this.#door.answers.defuseSources(sources);
  }

  /** Of fields that cannot be changed, as a provider may have signed them: those with words that would be defused. */
  async fieldsWithLinks(pieces: readonly Fields[]): Promise<Set<string>> {
    const texts = new Map<string, Map<string, string>>();
    const gather = (field: string, key: string, value: unknown): void => {
      if (typeof value === "object") for (const entry of Object.entries(value ?? {})) gather(field, ...entry);
      // A text that came in pieces has the same key in each.
      else if (typeof value === "string")
        texts.set(field, (texts.get(field) ?? new Map()).set(key, (texts.get(field)?.get(key) ?? "") + value));
    };
    for (const [field, value] of pieces.flatMap(Object.entries)) gather(field, field, value);
    const unsafe = new Set<string>();
    for (const [field, its] of texts)
      for (const text of its.values()) if ((await this.#door.answers.defuse(text)) !== text) unsafe.add(field);
    return unsafe;
  }

  /** Whether words are being changed, so that a copy of them, such as their tokens, has to be left out. */
  changesWords(): Promise<boolean> {
    return this.#door.answers.areDefused();
  }

  get text(): string {
    return this.#reply.text;
  }

  /** Throws if a detector will not have the words shown. */
  async record(more: readonly string[], alongside?: Change): Promise<void> {
    await this.#reply.screen();
    await this.#reply.record(more, alongside);
  }

  #kindOf(kind: Slot[2]): PartKind {
    return kind === "text" && this.#wantsJson ? "json" : kind;
  }
}
