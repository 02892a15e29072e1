import { execFile } from "node:child_process";
import { randomBytes } from "node:crypto";
import { constants, openSync, rmSync, writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { basename, join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { promisify } from "node:util";
import { packageFile } from "../../../base/package.ts";
import { shellWord } from "../../../base/text.ts";
import { pipesOf } from "./address.ts";
import type { Ticket } from "./requests.ts";

const { O_RDONLY, O_WRONLY, O_NONBLOCK } = constants;
/** A ticket stays unused when the client, or its user, refuses the command. */
const MAX_UNUSED = 100;

/** The two directions of a caller's connection. The second opens once the caller has spoken. */
export type OnPipes = (id: string, input: Readable, output: () => Writable) => void;

/** Binds what runs to what a hook has checked. */
export class Tickets {
  readonly #folder: string;
  readonly #onPipes: OnPipes;
  readonly #unused = new Map<string, { readonly ticket: Ticket; readonly input?: Socket }>();

  constructor(folder: string, onPipes: OnPipes) {
    this.#folder = folder;
    this.#onPipes = onPipes;
    const start = [process.execPath, packageFile("dist/cli/join.cjs")].map(shellWord).join(" ");
    writeFileSync(join(folder, "join"), `exec ${start} "$@"\n`);
  }

  /** With `piped` it is used through named pipes, which a client's own sandbox allows where it forbids a socket. */
  async issue(ticket: Ticket, piped: boolean): Promise<string> {
    const id = `${basename(this.#folder)}-${randomBytes(12).toString("hex")}`;
    const [oldest = ""] = this.#unused.keys();
    if (this.#unused.size >= MAX_UNUSED) this.#cancel(oldest);
    if (!piped) {
      this.#unused.set(id, { ticket });
      return id;
    }
    const { toKeeper, fromKeeper } = pipesOf(id);
    await promisify(execFile)("mkfifo", ["-m", "600", toKeeper, fromKeeper]);
    const input = new Socket({ fd: openSync(toKeeper, O_RDONLY | O_NONBLOCK), writable: false });
    this.#unused.set(id, { ticket, input });
    this.#onPipes(id, input, () => new Socket({ fd: openSync(fromKeeper, O_WRONLY | O_NONBLOCK), readable: false }));
    return id;
  }

  lastOf(call: string): Ticket | undefined {
    return [...this.#unused.values()].findLast(({ ticket }) => ticket.call === call)?.ticket;
  }

  use(id: string): Ticket | undefined {
    const ticket = this.#unused.get(id)?.ticket;
    if (this.#unused.get(id)?.input) for (const pipe of Object.values(pipesOf(id))) rmSync(pipe, { force: true });
    this.#unused.delete(id);
    return ticket;
  }

  #cancel(id: string): void {
    this.#unused.get(id)?.input?.destroy();
    this.use(id);
  }

  cancelAll(): void {
    for (const id of [...this.#unused.keys()]) this.#cancel(id);
  }
}
