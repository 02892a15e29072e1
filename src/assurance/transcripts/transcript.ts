import { isList, isObject, type Json, type JsonObject } from "../../kernel/json.ts";

export type TranscriptClient = "claude-code" | "codex";

/** A call as the client's hooks would have seen it. */
export interface RecordedCall {
  readonly type: "call";
  readonly tool: string;
  readonly input: JsonObject;
  readonly output: string;
  readonly failed?: boolean | undefined;
  readonly cwd?: string | undefined;
}

export interface RecordedPrompt {
  readonly type: "prompt";
  readonly text: string;
  /** No person wrote it: a subagent's task, a summary or a notice. */
  readonly generated?: boolean | undefined;
}

export type RecordedEvent = RecordedCall | RecordedPrompt;

/** One conversation of a coding client, with its subagents. */
export interface Transcript {
  readonly client: TranscriptClient;
  readonly cwd: string;
  readonly events: readonly RecordedEvent[];
}

/** A transcript can be gigabytes, nearly all of it output. */
const LONGEST_OUTPUT = 100_000;

export const textOf = (value: Json | undefined): string => (typeof value === "string" ? value : "");
export const objectOf = (value: Json | undefined): JsonObject => (value !== undefined && isObject(value) ? value : {});
export const listOf = (value: Json | undefined): readonly Json[] => (value !== undefined && isList(value) ? value : []);

/** The text of a message or a result, which is a string or a list of parts. */
export const textsOf = (content: Json | undefined): string[] =>
  (typeof content === "string" ? [content] : listOf(content).map((part) => textOf(objectOf(part).text))).filter(
    Boolean,
  );

/** Gathers the events of a conversation's files, and pairs each result with its call. */
export class Timeline {
  readonly #entries: { readonly time: string; event: RecordedEvent }[] = [];
  readonly #calls = new Map<string, { event: RecordedEvent }>();

  has(id: string): boolean {
    return this.#calls.has(id);
  }

  /** A call that was written twice, as when a subagent starts from a copy of its parent's history, counts once. */
  add(time: string, event: RecordedEvent, id = ""): void {
    if (this.has(id)) return;
    const entry = { time, event };
    this.#entries.push(entry);
    if (id !== "") this.#calls.set(id, entry);
  }

  answer(id: string, output: string, failed: boolean): void {
    const entry = this.#calls.get(id);
    if (entry?.event.type === "call") entry.event = { ...entry.event, output: output.slice(0, LONGEST_OUTPUT), failed };
  }

  get events(): RecordedEvent[] {
    return this.#entries.toSorted((a, b) => a.time.localeCompare(b.time)).map(({ event }) => event);
  }
}

/** Whose a file is, and where it was recorded. A subagent's file has its parent's `session`. */
export interface Heading {
  readonly client: TranscriptClient;
  readonly session: string;
  readonly cwd: string;
  readonly isSubagent: boolean;
}

export interface Format {
  /** Undefined for a line that does not tell. */
  headingIn(line: JsonObject): Heading | undefined;
  /** Gives the function that takes each line of one file. */
  reader(timeline: Timeline, heading: Heading): (line: JsonObject) => void;
}
