import { setImmediate } from "node:timers/promises";
import type { Answer, Question } from "./questions.ts";

/** The calls of one step that need a person. */
export interface Questions {
  readonly calls: readonly Question[];
  /** All of them, safe to show as plain text. */
  readonly text: string;
}

/** One answer is for all the calls. A list has one for each, in order. */
export type OnAskAll = (questions: Questions) => Answer | readonly Answer[] | Promise<Answer | readonly Answer[]>;

/** No one reads more than this before they answer. */
const MOST_AT_ONCE = 10;

const textOfAll = (calls: readonly Question[]): string =>
  calls.length === 1
    ? (calls[0]?.text ?? "")
    : [
        `${calls.length} calls need your approval.`,
        ...calls.map(({ text }, index) => `Call ${index + 1}: ${text}`),
      ].join("\n\n");

interface Held {
  readonly question: Question;
  readonly answer: (answer: Answer) => void;
}

/** Gathers the questions of calls that are decided side by side, and asks them as one. */
export class Gathering {
  readonly #held: Held[] = [];
  #deciding = 0;
  #decided = (): void => undefined;

  /** No question goes out while such work is under way, as it may add another. */
  async whileDeciding<T>(work: Promise<T>): Promise<T> {
    this.#deciding++;
    try {
      return await work;
    } finally {
      this.#deciding--;
      this.#decided();
    }
  }

  ask(question: Question, onAskAll: OnAskAll): Promise<Answer> {
    return new Promise((answer) => {
      if (this.#held.push({ question, answer }) === 1) void this.#askSoon(onAskAll);
    });
  }

  async #askSoon(onAskAll: OnAskAll): Promise<void> {
    await setImmediate();
    while (this.#deciding > 0 && this.#held.length < MOST_AT_ONCE) {
      await new Promise<void>((resolve) => {
        this.#decided = resolve;
      });
      await setImmediate();
    }
    for (const all = this.#held.splice(0); all.length > 0; ) {
      const held = all.splice(0, MOST_AT_ONCE);
      const calls = held.map(({ question }) => question);
      // The handler's failure is a no.
      const given = await Promise.resolve({ calls, text: textOfAll(calls) })
        .then(onAskAll)
        .catch(() => false);
      for (const [index, { answer }] of held.entries()) answer((Array.isArray(given) ? given[index] : given) ?? false);
    }
  }
}
