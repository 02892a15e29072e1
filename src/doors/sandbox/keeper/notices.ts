import type { Writable } from "node:stream";
import { printableLines } from "../../../base/printable.ts";
import { sendFrame } from "../process/protocol.ts";

const MOST_KEPT = 20;

const keep = (lines: Set<string>, line: string): void => {
  if (lines.size < MOST_KEPT) lines.add(line);
};

const take = (lines: Set<string>): string[] => {
  const all = [...lines];
  lines.clear();
  return all;
};

const show = (output: Writable, line: string): void =>
  void sendFrame(output, "stderr", `sluicegate: ${printableLines(line)}\n`);

/** Lines about what the sandbox blocked. The model reads them in a command's output, and a hook shows them to the user. */
export class Notices {
  readonly #forModel = new Set<string>();
  readonly #forUser = new Set<string>();

  /** Unless `isRead`, the outputs are those of commands in the background, and the next command shows the line too. */
  tell(line: string, outputs: readonly Writable[], isRead: boolean): void {
    keep(this.#forUser, line);
    if (!isRead) keep(this.#forModel, line);
    for (const output of outputs) show(output, line);
  }

  catchUp(output: Writable): void {
    for (const line of take(this.#forModel)) show(output, line);
  }

  takeForUser(): string[] {
    return take(this.#forUser);
  }
}
