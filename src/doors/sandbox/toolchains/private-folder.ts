import { createHash, randomUUID } from "node:crypto";
import { lstatSync, mkdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { messageOf, SluicegateError } from "../../../base/errors.ts";
import type { Machine } from "../../../guard/workspace/client-files.ts";
import { realPlace, within } from "../../../guard/workspace/real-place.ts";
import { cacheHome } from "./config-files.ts";

/** Holds one folder for each project. */
export const privateFoldersOn = (machine: Machine): string => realPlace(join(cacheHome(machine), "sluicegate"));

/**
 * A project's caches and copied settings. Commands can write in each part, but not in the folder that holds the parts,
 * so they cannot swap a part for a link. We write only at the top of a part, and only by renaming.
 */
export class PrivateFolder {
  readonly path: string;
  readonly #parts = new Set<string>();

  constructor(project: string, machine: Machine, writable: readonly string[]) {
    const digest = createHash("sha256").update(project).digest("hex").slice(0, 16);
    this.path = join(
      privateFoldersOn(machine),
      `${basename(project)
        .replace(/[^\w-]/g, "_")
        .slice(0, 24)}-${digest}`,
    );
    const open = writable.find((each) => within(each, this.path) || within(each, cacheHome(machine)));
    if (open === undefined) return;
    throw new SluicegateError(
      "policy/unsafe-setup",
      `the sandbox could write to every project's caches, through ${open}`,
      "list a narrower folder under `sandbox.write`, or set XDG_CACHE_HOME to a folder outside it",
    );
  }

  get parts(): string[] {
    return [...this.#parts];
  }

  part(name: string): string {
    const path = join(this.path, name);
    try {
      mkdirSync(path, { recursive: true, mode: 0o700 });
    } catch (cause) {
      const help = "set XDG_CACHE_HOME to a folder that you can write to";
      throw new SluicegateError("input/cannot-write", `cannot make a cache: ${messageOf(cause)}`, help, { cause });
    }
    this.#parts.add(path);
    return path;
  }

  /** Replaces whatever a command has left under that name, and never follows it. */
  put(part: string, name: string, text: string): string {
    const file = join(this.part(part), name);
    const draft = join(this.path, randomUUID());
    writeFileSync(draft, text, { flag: "wx" });
    if (lstatSync(file, { throwIfNoEntry: false })?.isDirectory()) {
      renameSync(file, `${draft}.old`);
      rmSync(`${draft}.old`, { recursive: true, force: true });
    }
    renameSync(draft, file);
    return file;
  }
}
