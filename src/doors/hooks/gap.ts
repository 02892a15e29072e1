import { hash } from "node:crypto";
import { existsSync, mkdirSync, rmdirSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { hasCode } from "../../base/errors.ts";
import { contentsOf } from "../../guard/workspace/real-place.ts";

/** Marks a session that went on while the guard was broken. It is outside the state folder, which may be what broke. */
export class Gap {
  readonly #marker: string;
  readonly #secretMarker: string;
  /** A folder, with a file for each hook process that has a result in hand. */
  readonly #readers: string;

  constructor(client: string, session: string) {
    this.#marker = join(tmpdir(), `sluicegate-gap-${hash("sha256", `${client}:${session}`).slice(0, 32)}`);
    this.#secretMarker = `${this.#marker}-secret`;
    this.#readers = `${this.#marker}-readers`;
  }

  get isOpen(): boolean {
    return existsSync(this.#marker) || this.#deadReaders().length > 0;
  }

  /** A result whose hook died may have shown anything. */
  get showedSecret(): boolean {
    return existsSync(this.#secretMarker) || this.#deadReaders().length > 0;
  }

  open(): void {
    touch(this.#marker);
  }

  noteSecret(): void {
    touch(this.#secretMarker);
  }

  close(): void {
    for (const path of [this.#secretMarker, this.#marker, ...this.#deadReaders()]) rmSync(path, { force: true });
  }

  /** Marks that this process has a result in hand, until the function that it gives is called. */
  startReading(): () => void {
    const file = join(this.#readers, String(process.pid));
    try {
      mkdirSync(this.#readers, { recursive: true, mode: 0o700 });
      touch(file);
    } catch {
      // The result can be labelled all the same.
    }
    return (): void => {
      try {
        rmSync(file);
        rmdirSync(this.#readers);
      } catch {
        // Another hook is still reading.
      }
    };
  }

  #deadReaders(): string[] {
    // A hook that ends well takes its file away first.
    return contentsOf(this.#readers).filter((file) => !isRunning(Number(basename(file))) && existsSync(file));
  }
}

const isRunning = (id: number): boolean => {
  try {
    return process.kill(id, 0);
  } catch (error) {
    return hasCode(error, "EPERM");
  }
};

// The folder is shared, so a link that someone has left there must not make or empty a file.
const touch = (path: string): void => writeFileSync(path, "", { flag: existsSync(path) ? "r+" : "wx" });
