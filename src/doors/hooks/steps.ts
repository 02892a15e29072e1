import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, resolve } from "node:path";
import type { Attempt } from "../../guard/door.ts";
import { contentsOf, kindOfPlace, realPlace, type Workspace, within } from "../../guard/workspace/places.ts";

/** One thing that a tool or a command does, under a contract from `catalog/built-in.yaml`. */
export type Step = Pick<Attempt, "tool" | "args" | "barred">;

export interface Surroundings {
  readonly workspace: Workspace;
  readonly cwd: string;
  readonly sandboxed: () => boolean;
  /** The sandbox is our own, so any command is held to it, and its only way out is the egress proxy. */
  readonly contained: boolean;
}

const placeOf = ({ cwd }: Surroundings, path: string): string => {
  const expanded = path.replace(/^~(?=$|[/\\])/, homedir());
  // Joined, not resolved: ".." after a link leads to the parent of the link's target.
  return realPlace(isAbsolute(expanded) ? expanded : `${cwd}/${expanded}`);
};

const isPlainNpmrc = (path: string): boolean =>
  path.endsWith(".npmrc") && existsSync(path) && !/_auth|_password|\/\/[^/\s]*@/i.test(readFileSync(path, "utf8"));

/** Sees names and sizes, or text that was labelled where it was first read. */
export const listing = (path: string): Step => ({ tool: "file.read", args: { path } });

/** `wide` is a search or a pattern. Outside the workspace that can reach any key on the machine. */
export const reading = (around: Surroundings, given: string, wide = false): Step => {
  const path = placeOf(around, given);
  const kinds = [path, given].map((each) => kindOfPlace(around.workspace, each));
  if (within(around.workspace.state, path)) return { tool: "file.read-secret", args: { path }, barred: "guards-own" };
  const mayBeSecret =
    (kinds.some(({ secret }) => secret) && !isPlainNpmrc(path)) || (wide && !within(around.workspace.root, path));
  return { tool: mayBeSecret ? "file.read-secret" : "file.read", args: { path } };
};

export const writing = (around: Surroundings, given: string, content: string): Step => {
  const path = placeOf(around, given);
  const kinds = [path, resolve(around.cwd, given)].map((each) => kindOfPlace(around.workspace, each));
  const isConfiguration = (each: string): boolean => kindOfPlace(around.workspace, each).configures;
  const configures =
    kinds.some((kind) => kind.configures || kind.guards) ||
    (within(around.workspace.root, path) && contentsOf(path, true).some(isConfiguration));
  return {
    tool: configures ? "file.configure" : "file.write",
    args: { path, content },
    barred: kinds.some(({ guards }) => guards) ? "guards-own" : undefined,
  };
};

export const fetching = (url: string): Step | undefined =>
  /^https?:\/\//i.test(url) ? { tool: "web.fetch", args: { url } } : undefined;

export const runningProject = (around: Surroundings, command: string): Step | undefined =>
  within(around.workspace.root, placeOf(around, "."))
    ? { tool: around.sandboxed() ? "project.sandboxed" : "project.unsandboxed", args: { command } }
    : undefined;

const PERSONS_COMMAND =
  /(?:sluicegate\S*|cli\/(?:start\.c[jt]s|main\.[jt]s))\s+(?:--\s+)?(?:approve|pin|token|sign|init|install|uninstall|hook|console|serve|freeze|erase|retention|log\b[^\n]*--export|dossier\b[^\n]*(?:--out|--sign|\sinit))\b/i;
const GUARDS_FILE =
  /sluicegate(?:\.(?:ya?ml|lock|db)|_home|_store)|\.claude\/settings|hooks\.json|\.codex\/config|\.gemini\/settings/i;

export const callsTheGuard = (command: string): boolean => PERSONS_COMMAND.test(command);

/** What it does is unknown, so it is only refused outright if it names the guard. A disguised attempt still has to pass the rules. */
export const runningAnything = ({ workspace }: Surroundings, command: string): Step => {
  const bare = command.replace(/\\\n|["'\\]/g, "");
  const namesTheGuard =
    callsTheGuard(bare) || GUARDS_FILE.test(bare) || workspace.guarded().some((path) => bare.includes(path));
  return { tool: "shell.run", args: { command }, barred: namesTheGuard ? "guards-own" : undefined };
};

/** All of the steps, or undefined if any is not understood. */
export const allOf = (steps: readonly (Step | readonly Step[] | undefined)[]): Step[] | undefined =>
  steps.includes(undefined) ? undefined : steps.flatMap((each) => each ?? []);
