import { hash } from "node:crypto";
import { existsSync, mkdirSync, readdirSync, rmdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { hasCode } from "../../../base/errors.ts";
import { stateFolder } from "../../../base/state-folder.ts";
import { plainText } from "./repository.ts";

/** Places that must exist, or they could be made from inside: a file with a text that says nothing, or a folder. */
export type Reserved = readonly (readonly [path: string, text?: string])[];

export const isRunning = (pid: number): boolean => {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return !hasCode(error, "ESRCH");
  }
};

/** Where the sandboxes of one project keep what has to outlast a crash. */
export const registerOf = (project: string): string => join(stateFolder(), "runs", hash("sha256", project));

/** The project's other processes that are running, and have a file called `KIND-PID` in its register. */
export const othersWith = (project: string, kind: string): number[] =>
  (existsSync(registerOf(project)) ? readdirSync(registerOf(project)) : [])
    .flatMap((name) => (name.startsWith(`${kind}-`) ? Number(name.slice(kind.length + 1)) : []))
    .filter((pid) => pid !== process.pid && isRunning(pid));

const noteOf = (project: string, path: string): string => join(registerOf(project), `made-${hash("sha256", path)}`);

/** Only what exists can be mounted read-only, so what is missing is made. Gives all that any run has made. */
export const holdPlaces = (project: string, reserved: Reserved): string[] => {
  mkdirSync(registerOf(project), { recursive: true, mode: 0o700 });
  writeFileSync(join(registerOf(project), String(process.pid)), "");
  for (const [path, text] of reserved.filter(([each]) => !existsSync(each))) {
    writeFileSync(noteOf(project, path), JSON.stringify([path, text]));
    if (text === undefined) mkdirSync(path, { recursive: true });
    else writeFileSync(path, text);
  }
  return reserved.map(([path]) => path).filter((path) => existsSync(noteOf(project, path)));
};

/** Removing a place would lift its mount in every other sandbox, so the last one in the project does that. */
export const releasePlaces = (project: string, holder = process.pid): void => {
  const register = registerOf(project);
  rmSync(join(register, String(holder)), { force: true });
  const names = existsSync(register) ? readdirSync(register) : [];
  if (names.some((name) => /^\d+$/.test(name) && isRunning(Number(name)))) return;
  for (const note of names.filter((name) => name.startsWith("made-")).map((name) => join(register, name))) {
    const [path = "", text]: [string?, string?] = JSON.parse(plainText(note) || "[]");
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory() && readdirSync(path).length === 0) rmdirSync(path);
    if (stats?.isFile() && plainText(path) === text) rmSync(path, { force: true });
    rmSync(note, { force: true });
  }
};
