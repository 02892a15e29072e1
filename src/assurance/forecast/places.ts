import { existsSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type { Opening } from "../../doors/sandbox/openings.ts";
import type { Policy } from "../../guard/policy/policy.ts";
import { isSecretFile } from "../../guard/secrets/files.ts";
import type { Machine } from "../../guard/workspace/client-files.ts";
import { within } from "../../guard/workspace/real-place.ts";
import { runsOutsideByName } from "../../guard/workspace/runs-later.ts";
import { Workspace } from "../../guard/workspace/workspace.ts";
import { gitCommandOf, operandsOf, type Run, UNKNOWN, valuesOf } from "./commands.ts";
import { gitSetUpBy } from "./host-needs.ts";
import { broken, type Stop } from "./stop.ts";

export const NEEDS_SECRET_FILE = "a command reads a secret file";

const TEMPORARY = /^(?:\/private)?\/(?:tmp|var\/folders)(?:\/|$)|^\/dev\//;
const HIDDEN = /^\/(?:Users|home|root|run|Volumes|mnt|media|var\/(?:tmp|run))(?:\/|$)/;
/** The usual places. The sandbox's own search for them also makes caches, and a replay writes nothing. */
const TOOLCHAINS = [
  ...".nvm .volta .asdf .pyenv .rbenv .rustup .cargo/bin .bun/bin .deno/bin go/bin .gitconfig".split(" "),
  ...["bin", "lib", "share/mise", "share/fnm", "share/uv"].map((name) => join(".local", name)),
];
const CLIENTS_OWN = [
  ...["skills", "plugins", "commands", "agents", "plans"].map((name) => join(".claude", name)),
  ...[".codex/skills", ".codex/plugins", ".codex/memories", ".agents/skills"],
];
/** Where Claude Code puts an output that is too long to show. */
const LONG_OUTPUTS = /\/\.claude\/projects\/[^/]+\/[^/]+\/tool-results\//;

const ONLY_PRINTS = /^(?:echo|printf|basename|dirname|export|cd|pushd|gh)$/;
const SEES_ONLY_NAMES = /^(?:ls|test|\[|stat|find|git|touch|wc|chmod|mkdir|rm)$/;
const INTERPRETER = /^(?:python[\d.]*|node|bun|deno|tsx|ruby|perl)$/;
const TAKES_A_PATTERN = /^(?:[ef]?grep|rg|sed|awk|jq)$/;
const PATTERN_OPTIONS = "-A -B -C -m -g -t --glob --include --exclude";

const isNamed = (word: string): boolean => word !== "" && !word.startsWith(UNKNOWN) && !/\n|:\/\//.test(word);

/** The arguments that a program changes, as far as its name tells. */
export const changedBy = (run: Run): string[] => {
  const { program, args, writes } = run;
  const operands = operandsOf(args);
  const changed = (): readonly string[] => {
    if (/^(?:rm|rmdir|mv|mkdir|touch|tee|truncate|unlink)$/.test(program)) return operands;
    if (/^(?:chmod|chown)$/.test(program)) return operands.slice(1);
    if (/^(?:cp|ln|install|rsync)$/.test(program)) return operands.slice(-1);
    if (/^(?:sed|perl)$/.test(program) && args.some((word) => /^-p?i/.test(word)))
      return operands.filter(Boolean).slice(1);
    if (/^(?:curl|go|gcc|cc|clang|sort)$/.test(program)) return valuesOf(args, "-o", "--output");
    if (program === "wget") return valuesOf(args, "-O");
    const git = program === "git" ? gitCommandOf(run) : undefined;
    const [first, second] = operandsOf(git?.args ?? [], "-b -B --branch --depth");
    if (git?.name === "clone" || (git?.name === "worktree" && first !== "list"))
      return second ? [resolve(git.cwd, second)] : [];
    return git?.name === "rm" || git?.name === "mv" ? operandsOf(git.args).map((each) => resolve(git.cwd, each)) : [];
  };
  return [...writes, ...changed()].filter(isNamed).map((path) => resolve(run.cwd, path));
};

/** The project that a path belongs to, or else the folder that it is in. Undefined if that is too much to open. */
export const folderToOpen = (path: string, home: string): string | undefined => {
  const above = (folder: string): string[] => (within(folder, home) ? [] : [folder, ...above(dirname(folder))]);
  const folder =
    above(path).find((each) => existsSync(join(each, ".git"))) ?? (/\.\w+$/.test(path) ? dirname(path) : path);
  const holdsLogins =
    isSecretFile(path) || (within(home, folder) && /^\/(?:\.[^/]*|Library)$/.test(folder.slice(home.length)));
  return within(folder, home) || holdsLogins || /[*?…]/.test(folder) ? undefined : folder;
};

export const isTemporary = (path: string, home: string): boolean => TEMPORARY.test(path) && !within(home, path);

export const withTilde = (path: string, home: string): string =>
  within(home, path) ? `~${path.slice(home.length)}` : path;

/** What a command may read and write in the sandbox. */
export class Places {
  readonly #workspace: Workspace;
  readonly #home: string;
  readonly #readable: readonly string[];
  readonly #writable: readonly string[];
  readonly #hidden: readonly string[];

  constructor(policy: Policy, machine: Machine, opened: readonly Opening[]) {
    const { project: root, sandbox } = policy;
    const { home } = machine;
    const listed = (paths: readonly string[] = []): string[] =>
      paths.map((path) => resolve(root, path.replace(/^~(?=\/|$)/, home)));
    this.#workspace = new Workspace({ root, policyFile: policy.file, stateFolder: undefined, machine });
    this.#home = home;
    this.#writable = [root, ...listed(sandbox.write), ...opened.flatMap(({ path, writes }) => (writes ? path : []))];
    this.#readable = [
      ...listed(sandbox.read),
      ...opened.flatMap(({ path, writes }) => (writes ? [] : path)),
      ...[...TOOLCHAINS, ...CLIENTS_OWN].map((each) => join(home, each)),
    ];
    this.#hidden = listed(sandbox.hide);
  }

  stopsAt(run: Run): Stop[] {
    const setUp = gitSetUpBy(run);
    const changesGit = setUp === "~" || (setUp !== undefined && within(this.#workspace.root, setUp));
    return [
      ...(changesGit ? [broken("a command changes git's hooks or config", run.program)] : []),
      ...changedBy(run).flatMap((path) => this.#writing(path)),
      ...this.#namedBy(run).flatMap((path) => this.#reading(path, run)),
    ];
  }

  #namedBy({ program, path, args, reads, input, cwd }: Run): string[] {
    const inCode = INTERPRETER.test(program)
      ? [...`${args.join(" ")} ${input}`.matchAll(/["'](\/[\w./-]+)["']/g)].map(([, each = ""]) => each)
      : [];
    const words = TAKES_A_PATTERN.test(program)
      ? operandsOf(args, PATTERN_OPTIONS).slice(1)
      : args.map((word) => word.replace(/^--[\w-]+=|^\w*=?@/, "")).filter((word) => !word.startsWith("-"));
    const named = [
      ...(path.includes("/") ? [path] : []),
      ...reads,
      ...inCode,
      ...(ONLY_PRINTS.test(program) ? [] : words),
    ];
    return [cwd, ...named.filter(isNamed).map((each) => resolve(cwd, each))];
  }

  #writing(path: string): Stop[] {
    const { root } = this.#workspace;
    const shown = withTilde(path, this.#home);
    if (within(root, path) && path !== root) {
      const name = path.slice(root.length + 1);
      const isGitData = /^\.git\/(?!hooks|config)/.test(name);
      const isReadOnly =
        !isGitData && (this.#workspace.isGuardsOwn(path) || runsOutsideByName(name) || this.#isSecret(path));
      return isReadOnly ? [broken("a command changes a file that is read-only in the sandbox", name)] : [];
    }
    if (isTemporary(path, this.#home) || this.#writable.some((folder) => within(folder, path))) return [];
    const folder = folderToOpen(path, this.#home);
    return [
      broken(
        "a command writes outside the project",
        shown,
        folder === undefined ? undefined : { sandbox: { write: [withTilde(folder, this.#home)] } },
      ),
    ];
  }

  /** Most words are no paths, so only one that names a file is judged. */
  #isSecret(path: string): boolean {
    return (existsSync(path) || /\/\.env[^/]*$/.test(path)) && this.#workspace.isSecret(path);
  }

  #reading(path: string, { program }: Run): Stop[] {
    const shown = withTilde(path, this.#home);
    if (this.#hidden.some((each) => within(each, path)))
      return [broken("a command reads what the policy hides", shown)];
    if (
      this.#readable.some((each) => within(each, path)) ||
      (isTemporary(path, this.#home) && !within(this.#workspace.root, path))
    )
      return [];
    if (this.#writable.some((folder) => within(folder, path)))
      return !SEES_ONLY_NAMES.test(program) && this.#isSecret(path) ? [broken(NEEDS_SECRET_FILE, shown)] : [];
    if ((!within(this.#home, path) && !HIDDEN.test(path)) || LONG_OUTPUTS.test(path)) return [];
    const folder = folderToOpen(path, this.#home);
    const setting = folder === undefined ? undefined : { sandbox: { read: [withTilde(folder, this.#home)] } };
    return [broken("a command reads a hidden place: the home folder or another project", shown, setting)];
  }
}
