import { resolve } from "node:path";
import { realPlace } from "../../../guard/workspace/real-place.ts";
import { allOf, listing, reading, runningAnything, type Step, type Surroundings, writing } from "../steps.ts";
import { gh } from "./forge.ts";
import { git, gitArguments } from "./git.ts";
import { expand } from "./globs.ts";
import { parseScript, type Simple } from "./parse.ts";
import type { Invocation, Program } from "./program.ts";
import { npx, packageManager, projectTool } from "./project.ts";
import { UTILITIES } from "./utilities.ts";

const MAX_FOLDERS = 8;
const MAX_WORDS_SEARCHED = 2000;

const PROGRAMS = new Map<string, Program>([
  ...UTILITIES,
  ["cd", (): Step[] => []],
  ["git", git],
  ["gh", gh],
  ["npx", npx],
  ...["npm", "pnpm", "yarn"].map((name) => [name, packageManager] as const),
]);

type Context = Pick<Invocation, "around" | "script" | "isShownAsItIs">;

const wordsOf = ({ words, globs }: Simple, cwd: string): Pick<Invocation, "words" | "unordered"> | undefined => {
  const [name = "", ...args] = words;
  if (/^(?:ls|echo)$/.test(name)) return { words: [name], unordered: new Set() };
  // What git is asked to do is read from the words as they were written.
  if (
    name === "git" &&
    words.slice(0, words.length - gitArguments(args).rest.length + 1).some((word) => globs.has(word))
  )
    return undefined;
  const expanded = words.map((word) => (globs.has(word) ? expand(cwd, word) : [word]));
  if (expanded.includes(undefined)) return undefined;
  const unordered = new Set(expanded.flatMap((each = []) => (each.length > 1 ? each : [])));
  return { words: expanded.flatMap((each) => each ?? []), unordered };
};

const stepsOf = (command: Simple, context: Context): Step[] | undefined => {
  const { around, script } = context;
  const expanded = wordsOf(command, around.cwd);
  if (expanded === undefined) return undefined;
  const [name = "", ...args] = expanded.words;
  const invocation = { ...context, ...expanded, args };
  return allOf([
    ...command.reads.map((path) => reading(around, path)),
    command.globs.size > 0 ? listing(around.cwd) : [],
    (PROGRAMS.get(name) ?? projectTool)(invocation),
    ...command.writes.map((path) => writing(around, path, script)),
  ]);
};

/** A `cd` may fail, or sit in a subshell, so a later command is judged in every folder that it could run in. */
const foldersAfter = (folders: readonly string[], { words, globs, gatesTheRest }: Simple): string[] | undefined => {
  const [name, to, ...rest] = words;
  if (name !== "cd") return [...folders];
  if (to === undefined || rest.length + globs.size > 0 || /^[-~]|.\/\.\./.test(to.replace(/^(?:\.\.\/)+/, "")))
    return undefined;
  // The shell keeps the path as it was written, which is where a later ".." leads.
  const reached = [...new Set(folders.flatMap((folder) => [...(gatesTheRest ? [] : [folder]), resolve(folder, to)]))];
  return reached.length > MAX_FOLDERS ? undefined : reached;
};

const gitVerb = ({ words: [name, ...args] }: Simple): string =>
  name === "git" ? gitArguments(args).rest.join(" ") : "";

/** Moves files or branches in ways that its steps do not spell out. */
const reshapes = (command: Simple): boolean =>
  command.words.includes("mv") ||
  /^(?:checkout|switch|merge|rebase|pull|fetch|stash|restore|branch \S)(?! -[bc] \S+$)/.test(gitVerb(command));

/** Files, branches and manifests are looked at before the script runs. So nothing may depend on what it changes first. */
const dependsOnEarlier = (
  command: Simple,
  own: readonly Step[],
  earlier: readonly Simple[],
  steps: readonly Step[],
): boolean => {
  const written = steps
    .filter(({ tool }) => /^file\.(?:write|configure)$/.test(tool))
    .map(({ args }) => String(args.path));
  const has = (pattern: RegExp): boolean => own.some(({ tool }) => pattern.test(tool));
  const verb = gitVerb(command);
  if (earlier.some(reshapes)) {
    const looksAtRefs = /^(?:checkout|switch|merge|rebase|stash|restore)(?! -[bc] \S+$)/.test(verb);
    if (
      looksAtRefs ||
      command.globs.size > 0 ||
      command.words[0] === "cd" ||
      has(/^file\.(?:write|configure)$|^package/)
    )
      return true;
  }
  // Once a link is gone, ".." after its name leads elsewhere.
  const climbs = [...command.words, ...command.reads, ...command.writes].some((word) =>
    /\/\.\.(?:\/|$)/.test(word.replace(/^(?:\.\.\/)+/, "")),
  );
  if (climbs && earlier.some(({ words: [name] }) => name === "rm" || name === "mv")) return true;
  const wrote = (name: RegExp): boolean => written.some((path) => name.test(path));
  return (
    (command.globs.size > 0 && written.length > 0 && !/^(?:ls|echo)$/.test(command.words[0] ?? "")) ||
    (has(/^package/) && wrote(/package\.json$/i)) ||
    (verb.startsWith("add") && wrote(/\.gitignore$/i))
  );
};

/** Options that show part of a line, or put colours inside it. */
const GREP_CUTS = /^-\w*o|^--(?:on|colou?r=(?!never|auto))/;
const CUTS = new Map([
  ["grep", GREP_CUTS],
  ["egrep", GREP_CUTS],
  ["rg", /^-\w*[orpME]|^--(?:on|repl|pretty|max-col|enc|json|color(?!=never|=auto))/],
]);

/** Whether what a search finds reaches the model whole, so that a credential in it will be recognised. */
const showsAsItIs = ({ words: [name = "", ...args], writes }: Simple): boolean => {
  const cuts = /^(?:head|tail)$/.test(name) ? /^[-+]\w*[cb]|^--b/ : (CUTS.get(name) ?? /^-\w*o|^--on/);
  const passesLines = /^(?:cd|echo|ls|cat|wc|sort|uniq|find|git|head|tail|e?grep|rg)$/.test(name);
  return passesLines && writes.length === 0 && !args.some((arg) => cuts.test(arg));
};

/** A script that is not understood may still name the secret files that it reads. */
export const secretsNamedIn = (around: Surroundings, script: string): Step[] =>
  [...new Set(script.match(/[\w.~/-]*[./][\w.~/-]+/g))]
    .slice(0, MAX_WORDS_SEARCHED)
    .map((word) => reading(around, word))
    .filter(({ tool }) => tool === "file.read-secret");

/** What a script does. Its understood parts keep their own steps, so that `cat .env | anything` still reads a secret. */
export const shellSteps = (around: Surroundings, script: string): Step[] => {
  const commands = parseScript(script);
  const isShownAsItIs = commands?.every(showsAsItIs) === true;
  const steps: Step[] = [];
  let understood = commands !== undefined;
  let folders = [around.cwd];
  for (const [index, command] of commands?.entries() ?? []) {
    const found = folders.map((cwd) =>
      stepsOf(command, { around: { ...around, cwd: realPlace(cwd) }, script, isShownAsItIs }),
    );
    const own = found.flatMap((each) => each ?? []);
    const next = foldersAfter(folders, command);
    understood &&=
      !found.includes(undefined) &&
      next !== undefined &&
      !dependsOnEarlier(command, own, commands?.slice(0, index) ?? [], steps);
    steps.push(...own);
    folders = next ?? folders;
  }
  if (understood) return steps;
  const anything = runningAnything(around, script);
  return [...steps, ...secretsNamedIn(around, script), anything];
};
