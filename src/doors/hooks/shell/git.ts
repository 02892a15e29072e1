import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { askGit } from "../../../guard/workspace/git.ts";
import { hasGitHooks, isRealRepository, remotesOf } from "../repository.ts";
import { allOf, listing, placeOf, reading, runningProject, type Step, type Surroundings } from "../steps.ts";
import { type Parsed, type Program, withOptions } from "./program.ts";

const SUMMARIES = ["--stat", "--shortstat", "--numstat", "--name-only", "--name-status", "--check"];
const HISTORY = `${SUMMARIES.join(" ")} -p -w -U= -9 -n: --oneline --graph --decorate --all --no-merges --no-color
  --format= --pretty= --since= --author= --grep= --cached --staged`;
/** Any other name forces, deletes, or brings in a stranger's pull request. */
const OUR_BRANCH = /^(?!(?:refs|pull|merge-requests)\/|[\da-f]{40})\w[\w./-]*$/i;

const lists = ({ around }: Parsed): Step[] => [listing(around.cwd)];

/** Hooks run the project's code, which the agent can edit. */
const hooks = ({ around, script }: Parsed): Step[] | undefined =>
  hasGitHooks(around.cwd) ? allOf([runningProject(around, script)]) : [];

const change = ({ script }: Parsed): Step => ({ tool: "git.change", args: { command: script } });

/** The secret files among those that git lists for these arguments. */
const secretsListed = (around: Surroundings, ...args: string[]): Step[] | undefined => {
  const [top = around.cwd] = askGit(around.cwd, "rev-parse", "--show-toplevel") ?? [];
  return askGit(around.cwd, ...args)
    ?.map((line) => reading(around, join(top, line.replace(/^(?:\w+ '|")|['"]$/g, ""))))
    .filter(({ tool }) => tool !== "file.read");
};

/** Git prints a file's text also when it is given its hash, or a path outside the repository. */
const shows = (verb: string): Program =>
  withOptions(HISTORY, (parsed) => {
    const { around, args, operands, given } = parsed;
    const paths = operands.filter((each) => existsSync(resolve(around.cwd, each)));
    const revisions = operands.slice(
      0,
      args.includes("--") ? args.indexOf("--") + 1 - args.length || undefined : undefined,
    );
    const isCommit = (name: string): boolean =>
      askGit(around.cwd, "cat-file", "-e", `${name || "HEAD"}^{commit}`) !== undefined;
    const isKnown = (each: string): boolean => !each.includes(":") && each.split(/\.{2,3}/).every(isCommit);
    if (!revisions.every((each) => isKnown(each) || (paths.includes(each) && !/^[\da-f]+$|:/i.test(each))))
      return undefined;
    const printsText = given("-p", "-U").length > 0 || (verb !== "log" && given(...SUMMARIES).length === 0);
    const plain = args.filter((arg) => !/^--(?:format|pretty|oneline|graph)/.test(arg));
    const printed = printsText
      ? secretsListed(around, verb, "--name-only", "--no-renames", "--no-relative", "--format=", ...plain)
      : [];
    return allOf([lists(parsed), printed, operands.map((each) => reading(around, each, true))]);
  });

/** What is staged will be pushed, although the model never sees it. */
const commit = (parsed: Parsed): Step[] | undefined => {
  const { around, operands, given } = parsed;
  const changed = (...more: string[]): Step[] | undefined =>
    secretsListed(around, "diff", "--name-only", "--no-relative", "--diff-filter=d", ...more);
  const message = given("-F", "--file").map((file) => reading(around, file));
  const unstaged = operands.length + given("-a", "--all").length > 0 ? changed() : [];
  return allOf([message, changed("--cached"), unstaged, change(parsed), hooks(parsed)]);
};

const exchange =
  (direction: "push" | "fetch") =>
  (parsed: Parsed): Step[] | undefined => {
    const {
      args,
      around,
      script,
      operands: [name, ...branches],
    } = parsed;
    const steps = remotesOf(around.cwd, direction, name)?.map(
      (remote): Step =>
        direction === "push"
          ? { tool: "git.push", args: { remote, data: `the commits, by: git push ${args.join(" ")}` } }
          : { tool: "git.fetch", args: { remote, command: script } },
    );
    return branches.every((each) => OUR_BRANCH.test(each)) ? allOf([lists(parsed), steps, hooks(parsed)]) : undefined;
  };

/** Only a new branch from here. Moving to another commit rewrites files, and may swap the hooks for older ones. */
const branchesOff = (option: string): Program =>
  withOptions(`-q ${option}:`, (parsed) =>
    parsed.operands.length === 0 && parsed.given(option).length === 1
      ? allOf([change(parsed), hooks(parsed)])
      : undefined,
  );

const withNoOperand = (parsed: Parsed): Step[] | undefined =>
  parsed.operands.length === 0 ? lists(parsed) : undefined;

const VERBS = new Map<string, Program>(
  Object.entries({
    status: withOptions("-s -b -uno -uall --short --branch --porcelain", lists),
    "ls-files": withOptions("-o -m --others --exclude-standard", lists),
    "rev-parse": withOptions("--abbrev-ref --short --show-toplevel --verify", lists),
    branch: withOptions("-a -r -v --list --show-current", withNoOperand),
    remote: withOptions("-v", withNoOperand),
    ...Object.fromEntries(["diff", "log", "show"].map((verb) => [verb, shows(verb)])),
    add: withOptions("-A -u --all", (parsed) => {
      // It fails for a file that is not there, and then all that could be staged counts.
      const staged = (...args: string[]): Step[] | undefined =>
        secretsListed(parsed.around, "add", "--dry-run", ...args);
      return allOf([staged(...parsed.args) ?? staged("-A"), change(parsed)]);
    }),
    commit: withOptions("-a -q -s -m: -F: --all --amend --no-edit --allow-empty --message: --file:", commit),
    checkout: branchesOff("-b"),
    switch: branchesOff("-c"),
    push: withOptions("-u -q --set-upstream", exchange("push")),
    fetch: withOptions("-q -p --prune --all", exchange("fetch")),
  }),
);

export const git: Program = (invocation) => {
  const [folder = ".", ...rest] = invocation.args[0] === "-C" ? invocation.args.slice(1) : [".", ...invocation.args];
  const [verb = "", ...args] = rest.slice(rest[0] === "--no-pager" ? 1 : 0);
  const around = { ...invocation.around, cwd: placeOf(invocation.around, folder) };
  const isOurs = isRealRepository(around.cwd) && runningProject(around, "") !== undefined;
  return isOurs ? VERBS.get(verb)?.({ ...invocation, around, args }) : undefined;
};
