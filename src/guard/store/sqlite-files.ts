import { closeSync, constants, openSync, readFileSync, statSync, writeSync } from "node:fs";
import { basename } from "node:path";
import { SluicegateError } from "../../base/errors.ts";

/** What is committed this soon after a deletion is lost with all that came just before it. Looking is not free. */
const LOOK_EVERY_S = 0.005;
const DIGITS = 16;

const inodeOf = (file: string): number | undefined => statSync(file, { throwIfNoEntry: false })?.ino;

/** The number is there twice, so that a damaged mark counts as none. */
const markText = (seq: number): string => `${String(seq).padStart(DIGITS, "0")}\n`.repeat(2);

/**
 * Watches a database's files for two losses that SQLite takes in silence: it goes on writing to a file that has been
 * deleted, and it drops all that follows a damaged part of its journal. So a mark beside them says how far the log got.
 */
export class DatabaseFiles {
  readonly #inodes: ReadonlyMap<string, number | undefined>;
  #mark: number | undefined;
  #looked = 0;
  #marked = 0;

  /** The database must be open. */
  constructor(file: string, lastSeq: () => number) {
    this.#inodes = new Map([file, `${file}-wal`, `${file}-shm`].map((each) => [each, inodeOf(each)]));
    this.#mark = openSync(`${file}-mark`, constants.O_RDWR | constants.O_CREAT, 0o600);
    try {
      // The mark is read first and written last, so another process's commit cannot put it ahead.
      const text = readFileSync(this.#mark, "latin1");
      const marked = Number(text.slice(0, DIGITS));
      const last = lastSeq();
      if (text !== markText(marked)) writeSync(this.#mark, markText(last), 0);
      else if (last < marked)
        throw new SluicegateError(
          "store/damaged",
          `the record at ${file} has lost its entries after ${last} of ${marked}, and the labels and uses that went with them`,
          `it was damaged, restored or cut off by a power failure: to go on with what is left, delete ${basename(file)}-mark, and start new conversations`,
        );
    } catch (error) {
      this.close();
      throw error;
    }
  }

  requireInPlace(): void {
    const now = process.uptime();
    if (now - this.#looked < LOOK_EVERY_S) return;
    for (const [file, inode] of this.#inodes) {
      if (inodeOf(file) === inode) continue;
      const help = "stop every process that uses the state folder, and start them again";
      throw new SluicegateError("store/damaged", `${file} was deleted or replaced while it was in use`, help);
    }
    this.#looked = now;
  }

  /** In a burst of routine commits, only some move the mark. */
  reached(seq: number, routine: boolean): void {
    if (routine && this.#marked === this.#looked) return;
    this.#marked = this.#looked;
    if (this.#mark !== undefined) writeSync(this.#mark, markText(seq), 0);
  }

  close(): void {
    if (this.#mark !== undefined) closeSync(this.#mark);
    this.#mark = undefined;
  }
}
