import { spawn } from "node:child_process";
import { appendFileSync, existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { writeAtomically } from "../../../base/files.ts";
import { whenEnded } from "../process/end-process.ts";
import { isRunning, othersWith, registerOf, releasePlaces } from "./placeholders.ts";
import { type Baseline, sweep } from "./quarantine.ts";
import { plainText } from "./repository.ts";
import { Surveyor, surveyAll } from "./survey.ts";

// The process that looks after a sandbox can be killed. Then a janitor tidies up, or failing that the project's next run.

const JANITOR = fileURLToPath(new URL("./janitor.js", import.meta.url));
const ENDS_WITHIN_MS = 5000;

interface Unswept {
  readonly baseline: Baseline;
  readonly firstProcess: number;
}

const recordOf = (project: string, pid: number): string => join(registerOf(project), `unswept-${pid}`);
const noticesOf = (project: string): string => join(registerOf(project), "notices");

/** Call it before the first command of a sandbox starts. */
export const noteUnswept = (unswept: Unswept): void =>
  writeAtomically(recordOf(unswept.baseline.root, process.pid), JSON.stringify(unswept));

export const noteSwept = (project: string): void => rmSync(recordOf(project, process.pid), { force: true });

/** The first process of each sandbox in which another conversation of the project has run a command. */
export const otherSandboxesOf = (project: string): number[] =>
  othersWith(project, "unswept").flatMap(
    (pid) => (JSON.parse(plainText(recordOf(project, pid)) || "{}") as Partial<Unswept>).firstProcess ?? [],
  );

export const tidyUpAfter = async (project: string, pid: number): Promise<void> => {
  const text = plainText(recordOf(project, pid));
  if (text !== "") {
    const { baseline, firstProcess }: Unswept = JSON.parse(text);
    await whenEnded(firstProcess, ENDS_WITHIN_MS);
    const survey = surveyAll(baseline.writable.map((folder) => new Surveyor(folder, baseline.skipped)));
    for (const notice of sweep(baseline, survey).notices) appendFileSync(noticesOf(project), `${notice}\n`);
    rmSync(recordOf(project, pid), { force: true });
  }
  releasePlaces(project, pid);
};

/** Tidies up after runs that died, and gives what no one has been told yet. */
export const recover = async (project: string): Promise<string[]> => {
  const names = existsSync(registerOf(project)) ? readdirSync(registerOf(project)) : [];
  for (const pid of new Set(names.flatMap((name) => /^(?:unswept-)?(\d+)$/.exec(name)?.[1] ?? []).map(Number)))
    if (!isRunning(pid)) await tidyUpAfter(project, pid);
  const notices = plainText(noticesOf(project)).split("\n").filter(Boolean);
  rmSync(noticesOf(project), { force: true });
  return notices;
};

/** A shell waits for this process to go, as that costs less than Node. What this returns sends it away. */
export const postJanitor = (project: string): (() => void) => {
  const words = [process.execPath, JANITOR, project, String(process.pid)];
  const janitor = spawn("/bin/sh", ["-c", 'read -r _ || exec "$@"', "sh", ...words], {
    cwd: "/",
    detached: true,
    stdio: ["pipe", "ignore", "ignore"],
  });
  janitor.stdin.on("error", () => undefined);
  janitor.unref();
  return (): void => void janitor.stdin.end("\n");
};
