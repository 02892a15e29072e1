import { existsSync, type FSWatcher, watch } from "node:fs";
import { dirname, relative } from "node:path";
import { printable } from "../../base/printable.ts";
import { holds, isVisible } from "./files/layout.ts";
import { listeningSockets } from "./files/machine.ts";
import type { Plan, ProjectFiles } from "./files/project-files.ts";
import { type Baseline, commandsOfRebase, programsIn, sweep } from "./files/quarantine.ts";
import { Replacements } from "./files/replacements.ts";
import { asBytes, asText } from "./files/survey.ts";

/** Why a sandbox may not go on. */
export interface Breach {
  readonly cause: string;
  /** Commands could read a secret meanwhile. */
  readonly showedSecret: boolean;
}

/** Who made a secret file that has just appeared: a command, someone outside, or too soon to say. */
export type Maker = "command" | "outsider" | "unknown";

/** Compares the disk with what one sandbox was built for. */
export class Watch {
  readonly baseline: Baseline;
  readonly #files: ProjectFiles;
  readonly #plan: Plan;
  readonly #replacements: Replacements;
  readonly #secrets: ReadonlySet<string>;
  #watchers: FSWatcher[] = [];

  constructor(files: ProjectFiles, plan: Plan, searchFolders: readonly string[]) {
    const { root, writable, skipped, own } = files;
    const { layout, survey, unsurveyed } = plan;
    const { readOnly, reopened } = layout;
    const searched = searchFolders.filter((path) => writable.some((folder) => holds(folder, path)));
    const known = [
      ...[...survey.runOutside, ...survey.runByGit].filter((path) => !own.harmless.has(path)),
      ...[
        ...survey.links,
        ...programsIn(searched),
        ...survey.rebasePlans.flatMap((path) => commandsOfRebase(path) ?? []),
      ],
    ];
    this.baseline = { root, writable, skipped, known, searched, unsurveyed, readOnly, reopened };
    this.#files = files;
    this.#plan = plan;
    this.#replacements = new Replacements(root, plan);
    this.#secrets = new Set([...survey.secrets.filter((path) => !own.hasSecretFile(path)), ...plan.secretsInReadable]);
  }

  /** Calls back at once when a folder with a protected file changes. A timer has to cover the rest. */
  listen(onChange: () => void): void {
    const { readOnly, secrets } = this.#plan.layout;
    for (const folder of new Set([this.#files.root, ...[...readOnly, ...secrets].map(dirname)])) {
      try {
        this.#watchers.push(watch(folder, { persistent: false }, onChange).on("error", () => undefined));
      } catch {
        // The system allows only so many watches.
      }
    }
  }

  #named(path: string): string {
    return printable(holds(this.#files.root, path) ? relative(this.#files.root, path) : path);
  }

  /** Quick enough to ask before every request. */
  replacement(): Breach | undefined {
    const [path] = this.#replacements.all();
    if (path === undefined) return undefined;
    const showedSecret = this.#replacements.uncovered().length > 0;
    return { cause: `${this.#named(path)} was replaced from outside, which ends its protection`, showedSecret };
  }

  /** Walks the workspace, and renames what would run outside. */
  inspect(maker: Maker): { readonly notices: readonly string[]; readonly breach: Breach | undefined } {
    const { own } = this.#files;
    const survey = this.#files.survey();
    const { harmless, notices } = sweep(this.baseline, survey, maker === "unknown");
    for (const path of harmless) own.harmless.add(path);

    const socket = listeningSockets().find((path) => isVisible(this.#plan.layout, path) && existsSync(path));
    for (const path of survey.sockets)
      if (path !== asBytes(socket ?? "") && !this.#plan.survey.sockets.includes(path)) own.harmless.add(path);
    const fresh = survey.secrets.filter((path) => !this.#secrets.has(path) && !own.hasSecretFile(path));
    if (maker === "command") for (const path of fresh) own.addSecretFile(path);
    const [secret] = [
      ...(maker === "outsider" ? fresh : []),
      ...this.#files.secretsInReadable().filter((path) => !this.#secrets.has(path)),
    ];
    if (secret !== undefined)
      return { notices, breach: { cause: `${this.#named(asText(secret))} is a new secret file`, showedSecret: true } };
    const cause = `a program outside now listens at ${this.#named(socket ?? "")}`;
    return { notices, breach: socket === undefined ? undefined : { cause, showedSecret: false } };
  }

  /** Call it once the sandbox has stopped. */
  finish(): string[] {
    for (const watcher of this.#watchers.splice(0)) watcher.close();
    return this.#replacements.undo();
  }
}
