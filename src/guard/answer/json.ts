import type { Defuser } from "./defuser.ts";

const PUNCTUATION = /^(?:[\s{}[\],:]|true|false|null|-?\d+(?:\.\d+)?(?:e[+-]?\d+)?(?![\d.]))*$/i;
/** A run of plain characters, or one escape. */
const IN_STRING = /[^"\\]+|\\u[\s\S]{4}|\\[^u]/y;

const encoded = (text: string): string => JSON.stringify(text).slice(1, -1);

const decoded = (piece: string): string => {
  try {
    return piece.startsWith("\\") ? JSON.parse(`"${piece}"`) : piece;
  } catch {
    return piece;
  }
};

/** Defuses JSON as it streams, and keeps it JSON: each string is decoded, and defused as an answer of its own. */
export class JsonDefuser {
  readonly #defuser: () => Defuser;
  /** Of the string that is open. */
  #string: Defuser | undefined;
  #held = "";

  constructor(defuser: () => Defuser) {
    this.#defuser = defuser;
  }

  async push(chunk: string): Promise<string> {
    const text = this.#held + chunk;
    let [output, at] = ["", 0];
    while (at < text.length) {
      if (this.#string === undefined) {
        const quote = text.indexOf('"', at);
        if (quote < 0) break;
        output += `${await this.#between(text.slice(at, quote))}"`;
        [this.#string, at] = [this.#defuser(), quote + 1];
      } else if (text[at] === '"') {
        output += `${encoded(await this.#string.end())}"`;
        [this.#string, at] = [undefined, at + 1];
      } else {
        IN_STRING.lastIndex = at;
        const [piece] = IN_STRING.exec(text) ?? [];
        if (piece === undefined) break;
        output += encoded(await this.#string.push(decoded(piece)));
        at += piece.length;
      }
    }
    this.#held = text.slice(at);
    return output;
  }

  async endPart(): Promise<string> {
    return this.#string
      ? encoded((await this.#string.push(this.#held)) + (await this.#string.end()))
      : this.#between(this.#held);
  }

  /** A model that was asked for JSON can still write anything. */
  async #between(text: string): Promise<string> {
    if (PUNCTUATION.test(text)) return text;
    const defuser = this.#defuser();
    return (await defuser.push(text)) + (await defuser.end());
  }
}
