import { Transform } from "node:stream";
import { type Mask, maskerFor } from "../../guard/secrets/credentials.ts";

// What the encodings that a mask knows can add to a secret's own characters.
const IN_ENCODINGS = /[\w+/=%\\-]/;
const MOST_GROWTH = 3;

/** Finds secrets in texts and in streams of bytes, plain or in a common encoding. */
export class CredentialFilter {
  readonly mask: Mask;
  readonly #characters: ReadonlySet<string>;
  readonly #longest: number;

  constructor(secrets: readonly string[]) {
    this.mask = maskerFor(secrets);
    this.#characters = new Set(secrets.join(""));
    this.#longest = MOST_GROWTH * Math.max(0, ...secrets.map(({ length }) => length));
  }

  finds(text: string): boolean {
    return this.mask(text) !== text;
  }

  /** Passes every other byte on unchanged. Given `instead`, it fails with that error where it would have masked. */
  stream(instead?: () => Error): Transform {
    let held = "";
    return new Transform({
      transform: (chunk: Buffer, _encoding, done): void => {
        const text = held + chunk.toString("latin1");
        const masked = this.mask(text);
        const cut = this.#startOfOpenWord(masked);
        held = masked.slice(cut);
        if (instead && masked !== text) done(instead());
        else done(null, Buffer.from(masked.slice(0, cut), "latin1"));
      },
      flush: (done): void => done(null, Buffer.from(held, "latin1")),
    });
  }

  /** Only an unfinished word can be the start of a secret, so a line of an event stream never waits for the next. */
  #startOfOpenWord(text: string): number {
    const earliest = Math.max(0, text.length - this.#longest);
    let start = text.length;
    for (; start > earliest; start--) {
      const character = text.charAt(start - 1);
      if (!this.#characters.has(character) && !IN_ENCODINGS.test(character)) break;
    }
    return start;
  }
}
