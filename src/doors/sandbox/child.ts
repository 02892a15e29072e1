import { spawn } from "node:child_process";
import { once } from "node:events";
import type { Server, Socket } from "node:net";
import { constants } from "node:os";
import { CONTROL_FD, type Ending, type Launch } from "./protocol.ts";
import { cannotStart } from "./runtime.ts";

const PASSED_ON = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT", "SIGUSR1", "SIGUSR2", "SIGWINCH", "SIGCONT"] as const;
const MAX_REPORT_LENGTH = 200;

/** The report comes from inside, so it is only matched, never trusted. */
const endingIn = (report: string): Ending | undefined => {
  const [, code, signal] = /^\{"(?:code":(\d{1,3})|signal":"(SIG\w+)")\}$/m.exec(report) ?? [];
  if (code !== undefined) return { code: Number(code) };
  return signal !== undefined && signal in constants.signals ? { signal: signal as NodeJS.Signals } : undefined;
};

/** Runs the wrapped supervisor on this process's stdio, until the command ends or `stop` is aborted. */
export const runWrapped = async (
  line: string,
  launch: Launch,
  servers: Record<number, Server>,
  stop: AbortSignal,
): Promise<Ending> => {
  const child = spawn("/bin/sh", ["-c", `exec ${line}`], {
    cwd: "/",
    env: { PATH: process.env.PATH },
    stdio: ["inherit", "inherit", "inherit", "pipe", "ipc"],
    // Ctrl-C would otherwise reach bubblewrap, which dies without letting the command handle it.
    detached: true,
  });
  const control = child.stdio[CONTROL_FD] as Socket;
  const send = (message: Launch | NodeJS.Signals): void => void control.write(`${JSON.stringify(message)}\n`);
  const suspend = (): void => void control.write('"SIGSTOP"\n', () => process.kill(process.pid, "SIGSTOP"));
  let report = "";
  control.on("data", (chunk) => {
    report = `${report}${chunk}`.slice(-MAX_REPORT_LENGTH);
  });
  // A write to a sandbox that has gone fails; its exit is what gets reported.
  control.on("error", () => undefined);
  // Node trusts what comes over its own channel, so the command starts only once that is closed.
  control.cork();
  child.on("message", (port: number, listener) => {
    servers[port]?.listen(listener).unref();
    if (!child.connected || Object.values(servers).some(({ listening }) => !listening)) return;
    child.disconnect();
    control.uncork();
  });
  send(launch);
  stop.addEventListener("abort", () => child.kill("SIGKILL"));
  for (const signal of PASSED_ON) process.on(signal, send);
  process.on("SIGTSTP", suspend);
  try {
    const [[code, signal]] = await Promise.all([once(child, "exit"), new Promise((end) => control.on("close", end))]);
    stop.throwIfAborted();
    const ending = endingIn(report);
    if (ending) return ending;
    if (report === "") throw cannotStart(`bubblewrap ended with ${signal ?? `code ${code}`}`);
    return { signal: signal ?? "SIGKILL" };
  } finally {
    for (const signal of PASSED_ON) process.off(signal, send);
    process.off("SIGTSTP", suspend);
  }
};
