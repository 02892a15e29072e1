import { existsSync, lstatSync, readlinkSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, relative } from "node:path";
import { printable } from "../../../base/printable.ts";
import { holds } from "./layout.ts";
import type { Plan } from "./project-files.ts";
import { setAside } from "./quarantine.ts";
import { plainBytes, plainText } from "./repository.ts";
import { asBytes, asText } from "./survey.ts";

// Replacing a file from outside, as many editors and git do, lifts the mount that protects it.

const MAX_KEPT_BYTES = 2e6;
/** What git and editors note about a branch. */
const ABOUT_A_BRANCH =
  /^(?:\[branch "[\w./@+-]+"\]|\t(?:remote = [\w.-]+|(?:merge|[\w-]+-base(?:-branch)?) = [\w./@+#-]+))$/;

interface Original {
  /** A new file can get an old one's number, but not its time of birth. */
  readonly identity: string | undefined;
  readonly text?: Buffer | undefined;
  readonly mode?: number;
  readonly target?: string;
}

export const identityOf = (path: string): string | undefined => {
  const stats = lstatSync(path, { bigint: true, throwIfNoEntry: false });
  return stats && `${stats.ino} ${stats.birthtimeNs}`;
};

const originalAt = (path: string): Original => {
  const [stats, identity] = [lstatSync(path, { throwIfNoEntry: false }), identityOf(path)];
  if (stats?.isSymbolicLink()) return { identity, target: readlinkSync(path) };
  return stats?.isFile() && stats.size <= MAX_KEPT_BYTES
    ? { identity, text: plainBytes(path), mode: stats.mode }
    : { identity };
};

const addsNothing = (path: string, { text }: Original): boolean => {
  if (text === undefined || !lstatSync(path).isFile()) return false;
  const [before, now] = [text.toString(), plainText(path)];
  if (basename(path) !== "config") return before === now;
  const others = (config: string): string =>
    config
      .split("\n")
      .filter((line) => line !== "" && !ABOUT_A_BRANCH.test(line))
      .join();
  return others(before) === others(now);
};

/** The protected files of one sandbox, as they were when it started. */
export class Replacements {
  readonly #root: string;
  readonly #guarded: Map<string, Original>;
  readonly #hidden: ReadonlyMap<string, string | undefined>;

  constructor(root: string, { layout, links }: Plan) {
    const shown = [...layout.writable, ...layout.readable];
    const hidden = [...layout.secrets, ...layout.hidden.filter((path) => shown.some((each) => holds(each, path)))];
    this.#root = root;
    this.#guarded = new Map([...layout.readOnly, ...links].map((path) => [path, originalAt(path)]));
    this.#hidden = new Map(hidden.map((path) => [path, identityOf(path)]));
  }

  #unguarded(): string[] {
    return [...this.#guarded].flatMap(([path, { identity }]) => (identityOf(path) === identity ? [] : path));
  }

  #unhidden(): string[] {
    return [...this.#hidden].flatMap(([path, identity]) => (identityOf(path) === identity ? [] : path));
  }

  /** Hidden files that commands can now read. */
  uncovered(): string[] {
    return this.#unhidden().filter((path) => lstatSync(path, { throwIfNoEntry: false })?.isSocket() === false);
  }

  all(): string[] {
    return [...new Set([...this.#unhidden(), ...this.#unguarded()])];
  }

  /** Call it once the sandbox has stopped. A command may have changed a new file first, so the old one is put back. */
  undo(): string[] {
    return this.#unguarded().flatMap((path) => {
      const original = this.#guarded.get(path) ?? { identity: undefined };
      const isGone = identityOf(path) === undefined;
      // Unlike a mounted file, a link can be removed from inside.
      if (isGone && original.target !== undefined && existsSync(dirname(path))) symlinkSync(original.target, path);
      if (isGone || addsNothing(path, original)) return [];
      const aside = setAside(asBytes(path));
      const name = printable(relative(this.#root, path));
      if (aside === undefined) return [`a command may have changed ${name}. Check it before you go on`];
      if (original.target !== undefined) symlinkSync(original.target, path);
      if (original.text !== undefined) writeFileSync(path, original.text, { mode: original.mode, flag: "wx" });
      const kept = printable(relative(this.#root, asText(aside)));
      return [`a command may have changed the new ${name}, so that is now ${kept}. Check it, and rename it back`];
    });
  }
}
