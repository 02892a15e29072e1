import { readdirSync, readFileSync } from "node:fs";
import { constants } from "node:os";
import { setTimeout } from "node:timers/promises";

const GIVE_UP_MS = 2000;
const WAKES_ITSELF = new RegExp(`^signal: ${constants.signals.SIGCONT}/`, "m");

const textAt = (path: string): string => {
  try {
    return readFileSync(path, "latin1");
  } catch {
    return ""; // The process has gone.
  }
};

/** The fields after the name, which may hold anything: first the state, and then the parent. */
const fieldsOf = (folder: string): string[] =>
  textAt(`${folder}/stat`)
    .replace(/^.*\) /s, "")
    .split(" ");

/** An orphan in the sandbox goes to its first process, so all are that one's descendants. */
const familyOf = (first: number): number[] => {
  const all = readdirSync("/proc").flatMap((name) =>
    /^\d+$/.test(name) ? [[Number(name), Number(fieldsOf(`/proc/${name}`)[1])] as const] : [],
  );
  const family = [first];
  for (const member of family) family.push(...all.flatMap(([pid, parent]) => (parent === member ? pid : [])));
  return family;
};

const isStill = (pid: number): boolean => {
  try {
    return readdirSync(`/proc/${pid}/task`).every((thread) =>
      /^[TtZX]?$/.test(fieldsOf(`/proc/${pid}/task/${thread}`)[0] ?? ""),
    );
  } catch {
    return true;
  }
};

const signal = (pid: number, name: NodeJS.Signals): void => {
  try {
    process.kill(pid, name);
  } catch {
    // The process has gone.
  }
};

/** Stops every process of a Linux sandbox, and gives what lets them go on. Undefined if they cannot be held still. */
export const pause = async (firstProcess: number): Promise<(() => void) | undefined> => {
  const stopped = new Set<number>();
  const resume = (): void => {
    for (const pid of stopped) signal(pid, "SIGCONT");
  };
  // One process can wake another while they are looked at, so it takes two rounds in which none has run.
  let before = "";
  for (const began = performance.now(); performance.now() - began < GIVE_UP_MS; ) {
    const family = familyOf(firstProcess);
    const moving = family.filter((pid) => !isStill(pid));
    for (const pid of moving) signal(pid, "SIGSTOP");
    for (const pid of moving) stopped.add(pid);
    const now = family.map((pid) => `${pid} ${textAt(`/proc/${pid}/status`).match(/ctxt_switches:.*/g)}`).join();
    if (family.some((pid) => WAKES_ITSELF.test(textAt(`/proc/${pid}/timers`)))) break;
    if (moving.length === 0 && now === before) return resume;
    before = moving.length === 0 ? now : "";
    // A process that waits for its child to start stops only once the child has run.
    if (moving.length > 0 && performance.now() - began > GIVE_UP_MS / 20) resume();
    if (moving.length > 0) await setTimeout(1);
  }
  resume();
  return undefined;
};
