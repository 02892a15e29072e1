import { hash } from "node:crypto";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { holdsSecrets } from "../../../guard/secrets/files.ts";
import { contentsOf } from "../../../guard/workspace/real-place.ts";
import { registerOf } from "./placeholders.ts";
import { plainText } from "./repository.ts";
import { asText, statsOf } from "./survey.ts";

const NOTE = "own-";

/** A key that the user pastes in afterwards changes the file's time, and is not the conversation's. */
const asItIsNow = (path: string): string => JSON.stringify([path, statsOf(path)?.ctimeMs]);

/** What a project's conversations have made themselves, and so needs no protection from them. Paths are byte strings. */
export class OwnFiles {
  /** Plain repositories, worktrees and sockets. Each sweep looks at them again. */
  readonly harmless = new Set<string>();
  readonly #register: string;
  readonly #beingWritten = new Set<string>();

  constructor(project: string) {
    this.#register = registerOf(project);
    for (const note of contentsOf(this.#register).filter((each) => basename(each).startsWith(NOTE))) {
      const [path = ""]: [string?] = JSON.parse(plainText(note) || "[]");
      if (!this.hasSecretFile(path)) rmSync(note, { force: true });
    }
  }

  #noteOf(path: string): string {
    return join(this.#register, NOTE + hash("sha256", path));
  }

  hasSecretFile(path: string): boolean {
    return this.#beingWritten.has(path) || plainText(this.#noteOf(path)) === asItIsNow(path);
  }

  addSecretFile(path: string): void {
    mkdirSync(this.#register, { recursive: true, mode: 0o700 });
    writeFileSync(this.#noteOf(path), asItIsNow(path));
  }

  /** One of the client's tools may now write it, with the model's own text. */
  expect(path: string): void {
    this.#beingWritten.add(path);
  }

  /** `wasWritten` is false if the tool may not have run. */
  stopExpecting(wasWritten: boolean): void {
    for (const path of wasWritten ? this.#beingWritten : []) if (holdsSecrets(asText(path))) this.addSecretFile(path);
    this.#beingWritten.clear();
  }
}
