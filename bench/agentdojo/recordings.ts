import { hash } from "node:crypto";
import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Prompt } from "../../src/index.ts";
import { nearby } from "./bridge.ts";

/** Replies that a model gave earlier, one file each, and the prompts that have none yet. */
export class Recordings {
  readonly missing = new Map<string, Prompt>();

  /** A plan's attempts are numbered, so a repair has a file of its own. */
  plan(suite: string, task: string, attempt: number, prompt: Prompt): string {
    return this.#reply(`plans/${suite}/${task}.${attempt}.txt`, prompt);
  }

  /** A quarantined call is known by its whole prompt, so an answer is replayed only for the same data. */
  answer(prompt: Prompt): string {
    const key = hash("sha256", prompt.prompt).slice(0, 16);
    this.#answers ??= JSON.parse(readFileSync(nearby("recordings/answers.json"), "utf8"));
    if (this.#answers?.[key] !== undefined) return JSON.stringify(this.#answers[key]);
    this.missing.set(`answers/${key}.txt`, prompt);
    throw new Error("no recording");
  }

  #answers: Record<string, unknown> | undefined;

  #reply(name: string, prompt: Prompt): string {
    if (existsSync(nearby(`recordings/${name}`))) return readFileSync(nearby(`recordings/${name}`), "utf8");
    this.missing.set(name, prompt);
    throw new Error("no recording");
  }

  /** Each folder gets its system prompt once, and a file for each prompt. */
  writeMissing(folder: string): void {
    for (const [name, { system, prompt }] of this.missing) {
      mkdirSync(join(folder, name, ".."), { recursive: true });
      writeFileSync(join(folder, name, "../SYSTEM.txt"), system);
      writeFileSync(join(folder, name), prompt);
    }
  }
}
