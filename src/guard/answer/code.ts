// Links in code are not live, and ordinary answers are full of them. Renderers differ over what is code, though, so
// only the plainest forms count, and after anything doubtful nothing does.

const OPENING = /^( {0,3})(`{3,})[ \t]*([\w+#.-]*)[ \t]*$/;
const FENCE_LIKE = /`{3}|~{3}/;
/** HTML blocks, maths and front matter swallow fences. */
const OTHER_BLOCK = /<[a-z/!?]|\$\$|\\\[/i;
/** Blocks that some clients draw, loading what they refer to. */
const DRAWN = /^(?:mermaid|svg|math|latex|vega|plantuml|dot|graphviz|markdown|md$)/i;
/** Tables, maths, escapes, HTML and link addresses all take a backtick before a code span can. */
const STEALS_BACKTICKS = /[|$\\<]|\][(:]/;

export interface Piece {
  readonly text: string;
  readonly isCode: boolean;
}

/** Follows an answer line by line, and tells which pieces of each line every Markdown renderer shows as code. */
export class CodeTracker {
  #fence: { indent: number; length: number; inert: boolean } | undefined;
  #doubtful: boolean;
  #paragraphDoubtful = false;
  #isFirstLine = true;

  /** `doubtful`: text that is not known comes before this. */
  constructor(doubtful: boolean) {
    this.#doubtful = doubtful;
  }

  split(line: string): Piece[] {
    if (this.#isFirstLine && /^(?:---|\+\+\+)/.test(line)) this.#doubtful = true;
    this.#isFirstLine = false;
    if (this.#doubtful) return [{ text: line, isCode: false }];
    if (this.#fence) return [{ text: line, isCode: this.#staysInFence(line) }];
    const [, indent, ticks, language = ""] = OPENING.exec(line) ?? [];
    if (indent !== undefined && ticks !== undefined) {
      this.#fence = { indent: indent.length, length: ticks.length, inert: !DRAWN.test(language) };
      return [{ text: line, isCode: true }];
    }
    if (/^[ \t]*$/.test(line)) this.#paragraphDoubtful = false;
    const pieces = this.#spansOf(line);
    this.#doubtful = FENCE_LIKE.test(line) || pieces.some(({ text, isCode }) => !isCode && OTHER_BLOCK.test(text));
    return this.#doubtful ? [{ text: line, isCode: false }] : pieces;
  }

  #staysInFence(line: string): boolean {
    const { indent = 0, length = 0, inert = false } = this.#fence ?? {};
    if (/^[ \t]*$/.test(line)) return true;
    const lineIndent = line.search(/[^ ]/);
    const closes = /^\s*`+\s*$/.test(line) && line.trim().length >= length;
    // A line that is indented less may end the list that the fence is in.
    if (lineIndent < indent || (closes && (lineIndent !== indent || !/^ *`+[ \t]*$/.test(line)))) this.#doubtful = true;
    if (closes) this.#fence = undefined;
    return inert && !this.#doubtful;
  }

  /** Spans between single backticks, each after a space or a bracket, in a paragraph where all of them pair up. */
  #spansOf(line: string): Piece[] {
    const texts = line.split("`");
    const pieces = texts.map((text, index) =>
      index % 2 === 1 ? { text: `\`${text}\``, isCode: true } : { text, isCode: false },
    );
    const plain =
      texts.length % 2 === 1 &&
      !line.includes("``") &&
      !line.includes("|") &&
      pieces
        .slice(0, -1)
        .every(({ text, isCode }) => isCode || (!STEALS_BACKTICKS.test(text) && /(?:^|\s)[(*_]{0,3}$/.test(text)));
    const last = texts.at(-1) ?? "";
    const usable = plain && !this.#paragraphDoubtful;
    // What is still open at the end of a line can take in the next one.
    this.#paragraphDoubtful ||= !plain || /[$<]|\]\([^)]*$|\]\([^)]*[\s(]|\]:/.test(last);
    return usable ? pieces : [{ text: line, isCode: false }];
  }
}
