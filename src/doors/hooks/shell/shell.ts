import { resolve } from "node:path";
import { realPlace } from "../places.ts";
import { allOf, reading, runningAnything, type Scene, type Step, writing } from "../steps.ts";
import { gh } from "./forge.ts";
import { git } from "./git.ts";
import { parseScript, type Simple } from "./parse.ts";
import type { Program } from "./program.ts";
import { npx, packageManager, projectTool } from "./project.ts";
import { TAKES_ANY_NAME, UTILITIES } from "./utilities.ts";

const MAX_FOLDERS = 8;

const PROGRAMS = new Map<string, Program>([
  ...UTILITIES,
  ["git", git],
  ["gh", gh],
  ["npx", npx],
  ...["npm", "pnpm", "yarn"].map((name) => [name, packageManager] as const),
]);

const stepsOf = (command: Simple, scene: Scene, script: string): Step[] | undefined => {
  const [name = "", ...args] = command.words;
  // The agent can name a file "--pre=sh", and "*" would make an option of it.
  const mayBecomeAnOption = [...command.globs].some((glob) => /^[-*?[]/.test(glob));
  if (command.globs.has(name) || (mayBecomeAnOption && !TAKES_ANY_NAME.has(name))) return undefined;
  return allOf([
    ...command.reads.map((path) => reading(scene, path)),
    name === "cd" ? [] : (PROGRAMS.get(name) ?? projectTool)({ ...command, scene, args, script }),
    ...command.writes.map((path) => writing(scene, path, script)),
  ]);
};

/** A `cd` may fail, or sit in a subshell, so a later command is judged in every folder that it could run in. */
const foldersAfter = (
  folders: readonly string[],
  { words: [name, to, ...rest], globs }: Simple,
): string[] | undefined => {
  if (name !== "cd") return [...folders];
  if (to === undefined || /^[-~]|.\/\.\./.test(to.replace(/^(?:\.\.\/)+/, "")) || rest.length + globs.size > 0)
    return undefined;
  const reached = folders.flatMap((folder) => [folder, realPlace(resolve(folder, to))]);
  const distinct = [...new Set(reached)];
  return distinct.length > MAX_FOLDERS ? undefined : distinct;
};

const MOVES_FILES = /^(?:mv|git (?:checkout|switch|merge|rebase|pull|stash))\b/;

/** What a script does. Its understood parts keep their own steps, so that `cat .env | anything` still reads a secret. */
export const shellSteps = (scene: Scene, script: string): Step[] => {
  const commands = parseScript(script);
  const steps: Step[] = [];
  let understood = commands !== undefined;
  let folders = [scene.cwd];
  for (const command of commands ?? []) {
    for (const cwd of folders) {
      const own = stepsOf(command, { ...scene, cwd }, script);
      understood &&= own !== undefined;
      steps.push(...(own ?? []));
    }
    const next = foldersAfter(folders, command);
    understood &&= next !== undefined;
    folders = next ?? folders;
  }
  if (understood && !changesItsOwnGround(commands ?? [], steps)) return steps;
  const anything = runningAnything(scene, script);
  return [...steps, scene.contained ? { ...anything, tool: "project.sandboxed" } : anything];
};

/** Paths, manifests and repositories are looked at before the script runs, so one that changes them first is not understood. */
const changesItsOwnGround = (commands: readonly Simple[], steps: readonly Step[]): boolean => {
  const lines = commands.map(({ words }) => words.join(" "));
  const written = steps.filter(({ tool }) => tool === "file.write").map(({ args }) => String(args.path));
  const moved = lines.findIndex((line) => MOVES_FILES.test(line));
  const writesAfterMoving =
    moved >= 0 &&
    commands
      .slice(moved + 1)
      .some(({ words: [name = ""], writes }) => writes.length > 0 || /^(?:cp|mv|tee|sed|rm|touch|curl)$/.test(name));
  return (
    writesAfterMoving ||
    (steps.some(({ tool }) => tool === "package.install") && written.some((path) => /package\.json$/i.test(path))) ||
    (written.some((path) => /[/\\]HEAD$/i.test(path)) && commands.length > 1)
  );
};
