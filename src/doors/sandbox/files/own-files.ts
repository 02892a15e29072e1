import { statsOf } from "./survey.ts";

/** What a conversation has made itself, and so needs no protection from it. Paths are byte strings. */
export class OwnFiles {
  /** Plain repositories, worktrees and sockets. Each sweep looks at them again. */
  readonly harmless = new Set<string>();
  /** With the time of their last change. A key that the user pastes in afterwards is not the conversation's. */
  readonly #secrets = new Map<string, number | undefined>();
  readonly #beingWritten = new Set<string>();

  hasSecretFile(path: string): boolean {
    return (
      this.#beingWritten.has(path) || (this.#secrets.has(path) && this.#secrets.get(path) === statsOf(path)?.ctimeMs)
    );
  }

  addSecretFile(path: string): void {
    this.#secrets.set(path, statsOf(path)?.ctimeMs);
  }

  /** One of the client's tools may now write it, with the model's own text. */
  expect(path: string): void {
    this.#beingWritten.add(path);
  }

  /** `wasWritten` is false if the tool may not have run. */
  stopExpecting(wasWritten: boolean): void {
    for (const path of wasWritten ? this.#beingWritten : []) if (statsOf(path)) this.addSecretFile(path);
    this.#beingWritten.clear();
  }
}
