import { type Dirent, existsSync, readdirSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { hasCode, messageOf, SluicegateError } from "../../base/errors.ts";
import { runsLaterByName, settingsBeside } from "../../guard/workspace/runs-later.ts";
import { dossierRecordIn } from "../../guard/workspace/workspace.ts";

export interface Survey {
  readonly secrets: string[];
  /** What runs later, or instructs an agent. */
  readonly configuration: string[];
}

/** Narrower than the hooks' list: tests need their own keys, and installs need `.npmrc`. */
const SECRET =
  /^(?:\.env(?:rc|\.(?!(?:.*\.)?(?:example|sample|template|dist)$).+)?|\.(?:netrc|pypirc|pgpass|git-credentials|credentials\.json)|id_(?:rsa|ed25519|ecdsa|dsa))$/i;

/** These run later too, but no package can be installed without writing to them. */
const INSTALLED =
  /^(?:node_modules|\.?venv|\.env|\.yarn|package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|yarn\.lock)$/;

/** The parts of a repository's own folder that can make git run a program. */
const GIT_RUNS = /^(?:hooks|config|config\.worktree|commondir)$/;
const GIT_DATA = /^(?:objects|refs|logs|lfs)$/;

const entriesOf = (folder: string): Dirent[] => {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch (cause) {
    // Its owner could open it again from inside, and then read what was never hidden.
    if (hasCode(cause, "ENOENT") || (hasCode(cause, "EACCES") && statSync(folder).uid !== process.getuid?.()))
      return [];
    const help = "make that folder readable, or list it under `sandbox.hide` in the policy";
    throw new SluicegateError("input/unreadable-file", `cannot look for secret files: ${messageOf(cause)}`, help, {
      cause,
    });
  }
};

const runByGit = (folder: string): string[] =>
  entriesOf(folder).flatMap((entry) => {
    const path = join(folder, entry.name);
    if (GIT_RUNS.test(entry.name)) return [path];
    return entry.isDirectory() && !GIT_DATA.test(entry.name) ? runByGit(path) : [];
  });

const configures = (path: string): boolean =>
  // The hooks ask before a HEAD file is made. One that is there runs nothing.
  basename(path).toLowerCase() !== "head" && runsLaterByName(basename(path));

/** Walks a folder as it is now. Installed packages, and the folders in `skipped`, are not entered. */
export const survey = (root: string, skipped: readonly string[]): Survey => {
  const found: Survey = { secrets: [], configuration: [] };
  const own = [...settingsBeside(root), dossierRecordIn(root)];
  const visit = (folder: string): void => {
    for (const entry of entriesOf(folder)) {
      const path = join(folder, entry.name);
      if (skipped.includes(path) || (entry.isSymbolicLink() && !existsSync(path))) continue;
      if (SECRET.test(entry.name) && !statSync(path).isDirectory()) found.secrets.push(path);
      else if (entry.name === ".git" && entry.isDirectory()) found.configuration.push(...runByGit(path));
      else if (!INSTALLED.test(entry.name)) {
        if (own.includes(path) || configures(path)) found.configuration.push(path);
        if (entry.isDirectory()) visit(path);
      }
    }
  };
  if (existsSync(root) && statSync(root).isDirectory()) visit(root);
  return found;
};
