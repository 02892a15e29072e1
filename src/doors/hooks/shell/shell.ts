import { existsSync } from "node:fs";
import { join } from "node:path";
import {
  allOf,
  callsTheGuard,
  isFolder,
  placeOf,
  reading,
  runningProject,
  type Step,
  type Surroundings,
  writing,
} from "../steps.ts";
import { gh } from "./forge.ts";
import { git } from "./git.ts";
import { parseScript, type Simple } from "./parse.ts";
import type { Program } from "./program.ts";
import { UTILITIES } from "./utilities.ts";

const PROGRAMS = new Map<string, Program>([...UTILITIES, ["git", git], ["gh", gh]]);

/** Tests, builds and linters run code that the agent can edit, so no option could make them do more. */
const PROJECT_TOOL =
  /^(?:(?:npm|pnpm|yarn|bun) (?:test|run|build|lint|typecheck)|(?:uv run )?(?:pytest|ruff|mypy|python3? -m (?:pytest|unittest))|make|node --test|cargo (?:test|build|check|clippy|fmt)|go (?:test|build|vet)|gofmt|(?:mvn|gradle|\.\/gradlew|dotnet) (?:test|build|check|verify))(?: |$)/;
const NODE_TOOL = /^(?:npx )?(tsc|vitest|jest|mocha|eslint|prettier|biome|vite|playwright)(?: |$)/;
const PUBLISHING = /\b(?:publish|deploy|release|upload)\b(?<!--release)/i;

const runsProject = ({ cwd }: Surroundings, line: string): boolean => {
  const tool = NODE_TOOL.exec(line)?.[1];
  // `npx` downloads a tool that is not installed.
  const isKnown = tool === undefined ? PROJECT_TOOL.test(line) : existsSync(join(cwd, "node_modules/.bin", tool));
  return isKnown && !PUBLISHING.test(line) && !callsTheGuard(line);
};

const stepsOf = (around: Surroundings, { words, reads, writes, input }: Simple, script: string): Step[] | undefined => {
  const [name = "", ...args] = words;
  const invocation = { around, args, script, input: input !== "" && reads.length === 0 ? input : undefined };
  return allOf([
    reads.map((path) => reading(around, path)),
    !name.includes(" ") && runsProject(around, words.join(" "))
      ? runningProject(around, script)
      : PROGRAMS.get(name)?.(invocation),
    writes.map((path) => writing(around, path, script)),
  ]);
};

/** The folder that a script starts by entering. Any other `cd` is not understood. */
const entered = (around: Surroundings, first: Simple | undefined): string | undefined => {
  const [name, to = "", ...more] =
    first && !first.isPiped && first.writes.length + first.reads.length === 0 ? first.words : [];
  // Only a folder that can be entered has a "." that can be looked at.
  const isSure = name === "cd" && more.length === 0 && /^[^-]/.test(to) && !to.includes("..") && isFolder(around, to);
  return isSure && existsSync(`${placeOf(around, to)}/.`) ? placeOf(around, to) : undefined;
};

/** What a script does when no sandbox holds it. Undefined if any part of it is not understood. */
export const shellSteps = (given: Surroundings, script: string): Step[] | undefined => {
  const all = parseScript(script);
  const folder = entered(given, all?.[0]);
  const around = { ...given, cwd: folder ?? given.cwd };
  const commands = all?.slice(folder === undefined ? 0 : 1);
  const steps = commands?.map((command, at) => {
    const own = stepsOf(around, command, script);
    // Files are looked at before the script runs, so only its last command may change any. An empty folder is no change.
    const onlyMakesFolders = command.words[0] === "mkdir" && command.writes.length === 0;
    const changesFiles =
      !onlyMakesFolders && own?.some(({ tool }) => tool === "file.write" || tool === "file.configure");
    return changesFiles && at < commands.length - 1 ? undefined : own;
  });
  return steps && allOf(steps);
};
