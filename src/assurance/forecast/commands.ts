import { basename, resolve } from "node:path";
import { type Command, parse, type Redirection, type SyntaxNode, type Word, type WordPart } from "unbash";

// This reads a script to forecast what it needs, and never to allow it. So unlike the hooks' parser it does not give up.

/** Stands in a word for what only running the script would tell. */
export const UNKNOWN = "…";

/** One program that a script may run. */
export interface Run {
  /** Without its folder, and without wrappers such as `timeout`. Empty for a bare redirection. */
  readonly program: string;
  /** As it was written. */
  readonly path: string;
  readonly args: readonly string[];
  readonly cwd: string;
  readonly reads: readonly string[];
  readonly writes: readonly string[];
  /** The text of its here-documents. */
  readonly input: string;
}

/** A request that a program would send through the egress proxy. */
export interface Request {
  readonly method: string;
  readonly url: string;
  /** It is answered only with the user's login, even if it reads what is public. */
  readonly needsLogin?: boolean;
  readonly isPush?: boolean;
  readonly isInstall?: boolean;
}

export interface Script {
  readonly runs: readonly Run[];
  readonly startsBackgroundJob: boolean;
  /** The variables that it uses and does not set. */
  readonly inherits: readonly string[];
  /** The variables that it sets, each with its last value. */
  readonly variables: ReadonlyMap<string, string>;
  readonly isUnderstood: boolean;
}

const MOST_RUNS = 500;

/** Programs that run the rest of their arguments, each with its options that take a value. */
const WRAPPERS = new Map(
  Object.entries({
    env: "-u -C",
    timeout: "-s -k",
    gtimeout: "-s -k",
    nice: "-n",
    xargs: "-I -n -P -L -d",
    watch: "-n",
    ...{ nohup: "", setsid: "", time: "", exec: "", command: "", stdbuf: "", corepack: "", rtk: "", "rtk proxy": "" },
    "uv run": "--with --project --directory --python --extra --group --env-file",
    ...{ "poetry run": "", "bundle exec": "", "pnpm exec": "", "mise exec": "", "mise x": "" },
  }).map(([name, options]) => [name, options.split(" ")]),
);

const unwrapped = (words: readonly string[]): readonly string[] => {
  const [path = "", second = ""] = words;
  const name = [`${basename(path)} ${second}`, basename(path)].find((each) => WRAPPERS.has(each));
  if (name === undefined || (name === "command" && /^-[vV]$/.test(second))) return words;
  let at = name.split(" ").length;
  while (/^(?:-|\w+=|[\d.]+[smh]?$|[\w-]+@)/.test(words[at] ?? ""))
    at += WRAPPERS.get(name)?.includes(words[at] ?? "") ? 2 : 1;
  return at < words.length ? unwrapped(words.slice(at)) : words;
};

const isNode = (value: unknown): value is SyntaxNode => typeof value === "object" && value !== null && "type" in value;

class Walk {
  readonly runs: Run[] = [];
  readonly inherits: string[] = [];
  startsBackgroundJob = false;
  isUnderstood = true;
  readonly variables: Map<string, string>;
  #cwd: string;

  constructor(cwd: string, home: string) {
    this.#cwd = cwd;
    this.variables = new Map(Object.entries({ HOME: home, TMPDIR: "/tmp" }));
  }

  script(text: string): void {
    const { commands, errors = [] } = parse(text);
    if (errors.length > 0) this.isUnderstood = false;
    this.#apart(commands);
  }

  /** In a shell of its own, so that a `cd` there does not last. */
  #apart(nodes: readonly SyntaxNode[]): void {
    const cwd = this.#cwd;
    for (const node of nodes) this.#visit(node);
    this.#cwd = cwd;
  }

  #visit(node: SyntaxNode): void {
    if (this.runs.length > MOST_RUNS) return;
    if (node.type === "Statement" && node.background) this.startsBackgroundJob = true;
    if (node.type === "Command") this.#command(node);
    else if (node.type === "Word") this.#text(node);
    else if (node.type === "Subshell") this.#apart([node.body]);
    else if (node.type === "Redirected") {
      this.#visit(node.command);
      this.#record([], node.redirects);
    } else if (node.type === "For")
      for (const value of node.wordlist?.map((word) => this.#text(word)) ?? [UNKNOWN]) {
        this.variables.set(node.name.value, value);
        this.#visit(node.body);
      }
    else for (const child of Object.values(node).flat().filter(isNode)) this.#visit(child);
  }

  #variable(name: string): string {
    const value = name === "PWD" ? this.#cwd : this.variables.get(name);
    if (value === undefined) this.inherits.push(name);
    return value ?? UNKNOWN;
  }

  #part(part: WordPart): string {
    if (part.type === "DoubleQuoted") return part.parts.map((each) => this.#part(each)).join("");
    if (part.type === "SimpleExpansion") return this.#variable(part.text.slice(1));
    if (part.type === "ParameterExpansion") {
      const value = this.#variable(part.parameter);
      return part.operation || part.prefix ? UNKNOWN : value;
    }
    if (part.type === "CommandExpansion" || part.type === "ProcessSubstitution") {
      this.#apart(part.script?.commands ?? []);
      if (/^\$\(mktemp(?: -\w+)*\)$/.test(part.text)) return "/tmp/made";
      return part.text === "$(pwd)" ? this.#cwd : UNKNOWN;
    }
    return "value" in part ? part.value : part.text;
  }

  #text(word: Word): string {
    const text = word.parts?.map((part) => this.#part(part)).join("") ?? word.value;
    return /^~(?:$|\/)/.test(word.text) ? this.#variable("HOME") + text.slice(1) : text;
  }

  #command({ name, prefix, args, redirects }: Command): void {
    const words = [...prefix, ...(name ? [name] : []), ...args].flatMap((each) => {
      if (each.type === "Assignment")
        this.variables.set(each.name, each.value.type === "Word" ? this.#text(each.value) : UNKNOWN);
      return each.type === "Word" ? [this.#text(each)] : [];
    });
    const [path = "", ...rest] = unwrapped(words);
    if (path === "cd" || path === "pushd") this.#cwd = resolve(this.#cwd, rest.at(-1) ?? this.#variable("HOME"));
    if (path === "read") for (const each of rest) this.variables.set(each, UNKNOWN);
    const inner = /^(?:ba|z|da)?sh$/.test(basename(path)) ? rest.findIndex((word) => /^-\w*c$/.test(word)) : -1;
    if (inner >= 0 || path === "eval") this.script(path === "eval" ? rest.join(" ") : (rest[inner + 1] ?? ""));
    this.#record(inner >= 0 ? [] : [path, ...rest], redirects);
  }

  #record([path = "", ...args]: readonly string[], redirects: readonly Redirection[]): void {
    const targets = (operators: RegExp): string[] =>
      redirects.flatMap((each) =>
        each.type === "Redirect" && each.target && operators.test(each.operator) ? [this.#text(each.target)] : [],
      );
    const input = redirects.map((each) => (each.type === "HereDoc" ? each.body.text : "")).join("");
    const [reads, writes] = [targets(/^<$/), targets(/^&?>[>|]?$/)];
    this.runs.push({ program: basename(path), path, args, cwd: this.#cwd, reads, writes, input });
  }
}

/** Every program that a script may run, in any branch, with the variables that it sets filled in. */
export const readScript = (text: string, cwd: string, home: string): Script => {
  const walk = new Walk(cwd, home);
  try {
    walk.script(text);
  } catch {
    walk.isUnderstood = false; // Such as nesting too deep for the stack.
  }
  const { runs, startsBackgroundJob, inherits, variables, isUnderstood } = walk;
  return { runs, startsBackgroundJob, inherits, variables, isUnderstood: isUnderstood && runs.length <= MOST_RUNS };
};

/** The value of an option, written as `-X POST`, `-XPOST` or `--request=POST`. */
export const valuesOf = (args: readonly string[], ...names: string[]): string[] =>
  args.flatMap((word, at) => {
    if (names.includes(word)) return args.slice(at + 1, at + 2);
    const start = names
      .map((name) => (name.startsWith("--") ? `${name}=` : name))
      .find((each) => word.startsWith(each));
    return start === undefined ? [] : [word.slice(start.length)];
  });

/** The arguments that are no options, nor the values of those in `withValue`. */
export const operandsOf = (args: readonly string[], withValue = ""): string[] =>
  args.filter((word, at) => !word.startsWith("-") && !withValue.split(" ").includes(args[at - 1] || "?"));

/** Git's own options may come before its command. */
export const gitCommandOf = ({ args, cwd }: Run): { name: string; args: readonly string[]; cwd: string } => {
  const [name = ""] = operandsOf(args, "-C -c --git-dir --work-tree");
  const at = args.indexOf(name);
  return { name, args: args.slice(at + 1), cwd: resolve(cwd, ...valuesOf(args.slice(0, at), "-C")) };
};
