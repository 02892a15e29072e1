import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { askGit } from "../../../guard/workspace/git.ts";
import { hasGitHooks, isRealRepository, remotesOf } from "../repository.ts";
import { allOf, listing, reading, runningProject, type Step, writing } from "../steps.ts";
import { argumentsOf, type Invocation, type Program, valuesIn } from "./program.ts";

const READS = /^(?:status|diff|log|show|blame|grep|ls-files|rev-parse|rev-list|shortlog|describe|merge-base)$/;
// Git takes any start of a long option for the option.
const WRITES_OR_RUNS = /^--(?:ou|op|ext|no-ind|no-exc|untracked$|unt\w{0,5}$|con|ex(?:e|$)|he)|^-\w*O/;
const BRANCH = /^\w[\w./-]*$/;
const NOT_OUR_BRANCH = /^(?:refs|pull|merge-requests)\/|^[\da-f]{40,}$/i;

const change = ({ script }: Invocation): Step => ({ tool: "git.change", args: { command: script } });

/** Hooks run the project's code, which the agent can edit. */
const hooks = ({ around, script }: Invocation): Step[] | undefined =>
  hasGitHooks(around.cwd) ? allOf([runningProject(around, script)]) : [];

/** Moving to another commit rewrites files, and may swap the hooks or the policy for older ones. */
const configurationIn = (
  { around, script }: Invocation,
  commits: string[],
  paths: readonly string[] = [],
): Step[] | undefined => {
  const [top = around.cwd] = askGit(around.cwd, "rev-parse", "--show-toplevel") ?? [];
  // A person may want a commit in which the guard's files differ, so that is put as a change to the repository.
  const asChange = (step: Step): Step =>
    around.workspace.isGuardsOwn(String(step.args.path))
      ? { ...step, args: { path: top, content: `${script}, which rewrites ${step.args.path}` } }
      : step;
  return askGit(around.cwd, "diff", "--name-only", "--no-renames", "--no-relative", ...commits, "--", ...paths)
    ?.map((file) => writing(around, join(top, file), script))
    .filter(({ tool }) => tool === "file.configure")
    .map(asChange);
};

const move =
  (known: string): Program =>
  (invocation): Step[] | undefined => {
    const { args, around } = invocation;
    if (args[0] === "--") return restore(invocation);
    const operands = argumentsOf(args, known)?.operands;
    if (operands === undefined || operands.length > 1) return undefined;
    const rewritten = operands.map((commit) =>
      BRANCH.test(commit) ? configurationIn(invocation, ["HEAD", commit]) : undefined,
    );
    return args.includes("--")
      ? undefined
      : allOf([listing(around.cwd), change(invocation), hooks(invocation), ...rewritten]);
  };

const restore: Program = (invocation) => {
  const paths = argumentsOf(invocation.args, "staged")?.operands;
  return paths && allOf([change(invocation), configurationIn(invocation, [], paths)]);
};

/** What it stages will be pushed, although the model never sees it. */
const add: Program = (invocation) => {
  const { args, around } = invocation;
  const [top = around.cwd] = askGit(around.cwd, "rev-parse", "--show-toplevel") ?? [];
  if (argumentsOf(args, "A u all update") === undefined) return undefined;
  // It fails for a file that an earlier command has yet to make, and then all that could be staged counts.
  const lines = askGit(around.cwd, "add", "--dry-run", ...args) ?? askGit(around.cwd, "add", "--dry-run", "-A");
  const staged = lines?.map((line) => reading(around, join(top, line.replace(/^\w+ '|'$/g, ""))));
  return allOf([staged?.filter(({ tool }) => tool !== "file.read"), change(invocation)]);
};

const exchange =
  (direction: "push" | "fetch", known: string): Program =>
  (invocation): Step[] | undefined => {
    const { args, around, script } = invocation;
    const operands = argumentsOf(args, known)?.operands;
    const [name, ...branches] = operands ?? [];
    // Anything else forces, deletes, or brings in a stranger's pull request.
    if (!operands || !branches.every((each) => BRANCH.test(each) && !NOT_OUR_BRANCH.test(each))) return undefined;
    const steps = remotesOf(around.cwd, direction, name)?.map(
      (remote): Step =>
        direction === "push"
          ? { tool: "git.push", args: { remote, data: `the commits, by: git push ${args.join(" ")}` } }
          : { tool: "git.fetch", args: { remote, command: script } },
    );
    return allOf([listing(around.cwd), steps, hooks(invocation)]);
  };

const SUBCOMMANDS = new Map<string, Program>([
  ["add", add],
  [
    "reset",
    (invocation): Step[] | undefined =>
      /^(?:|HEAD(?: (?:-- )?[\w.][^ ]*)*)$/.test(invocation.args.join(" ")) ? [change(invocation)] : undefined,
  ],
  [
    "commit",
    (invocation): Step[] | undefined =>
      argumentsOf(invocation.args, "a q s all amend no-edit allow-empty m= message=") &&
      allOf([change(invocation), hooks(invocation)]),
  ],
  ["checkout", move("q b=")],
  ["switch", move("q c=")],
  ["merge", move("q ff-only no-ff no-edit")],
  ["rebase", move("q")],
  ["restore", restore],
  [
    "stash",
    (invocation): Step[] | undefined =>
      /^(?:|push(?: -m [\w ]+)?|pop|list)$/.test(invocation.args.join(" "))
        ? allOf([change(invocation), configurationIn(invocation, ["HEAD"])])
        : undefined,
  ],
  [
    "branch",
    (invocation): Step[] | undefined => {
      const operands = argumentsOf(invocation.args, "a r v d list show-current")?.operands;
      return operands && [operands.length === 0 ? listing(invocation.around.cwd) : change(invocation)];
    },
  ],
  [
    "remote",
    ({ args, around }): Step[] | undefined => (/^(?:|-v)$/.test(args.join(" ")) ? [listing(around.cwd)] : undefined),
  ],
  ["push", exchange("push", "u q set-upstream")],
  ["fetch", exchange("fetch", "q p prune all")],
  ["pull", exchange("fetch", "q rebase ff-only no-edit")],
]);

/** The words from the subcommand on, and the folder that `-C` gives. */
export const gitArguments = (args: readonly string[]): { folder: string; rest: readonly string[] } => {
  const [folder = ".", ...rest] = args[0] === "-C" ? args.slice(1) : [".", ...args];
  return { folder, rest: rest.slice(rest[0] === "--no-pager" ? 1 : 0) };
};

export const git: Program = (given) => {
  const {
    folder,
    rest: [subcommand = "", ...args],
  } = gitArguments(given.args);
  const around = { ...given.around, cwd: String(reading(given.around, folder).args.path) };
  const invocation = { ...given, around };
  if (!isRealRepository(around.cwd) || runningProject(around, "") === undefined) return undefined;
  if (!READS.test(subcommand)) return SUBCOMMANDS.get(subcommand)?.({ ...invocation, args });
  if (args.some((arg) => WRITES_OR_RUNS.test(arg))) return undefined;
  const named = args
    .flatMap(valuesIn)
    .filter(Boolean)
    .map((arg) =>
      reading(around, arg.replace(/^.*:/, ""), existsSync(resolve(around.cwd, arg)) || arg.startsWith("~")),
    );
  return [listing(around.cwd), ...named.filter(({ tool }) => tool !== "file.read")];
};
