// The first program inside the sandbox. It starts the command with no shell, passes signals on, and says how it ended.
import { spawn } from "node:child_process";
import { on, once } from "node:events";
import { existsSync, mkdirSync, writeSync } from "node:fs";
import { connect, Socket } from "node:net";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { CONTROL_FD, type Ending, type Launch, PROXY_PORT, RELAY_PORT } from "./protocol.ts";

const BRIDGE_WAIT_MS = 10_000;
const HIDDEN = "help: if it is in a hidden folder, list it under `sandbox.read` in the policy";

const control = new Socket({ fd: CONTROL_FD });
const lines = on(createInterface({ input: control }), "line");

const end = (ending: Ending): void => void control.write(`${JSON.stringify(ending)}\n`, () => process.exit());

const fail = (code: number, problem: string): void => {
  writeSync(2, `sluicegate: ${problem}\n  ${HIDDEN}\n`);
  end({ code });
};

/** The runtime starts its bridges without waiting for them, and a quick command would find them closed. */
const listening = async (port: number, deadline = Date.now() + BRIDGE_WAIT_MS): Promise<void> => {
  const socket = connect(port, "127.0.0.1");
  try {
    await once(socket, "connect");
    socket.destroy();
  } catch (error) {
    if (Date.now() > deadline) throw error;
    await sleep(5);
    await listening(port, deadline);
  }
};

const start = async ({ command: [program = "", ...args], cwd, env }: Launch): Promise<void> => {
  if (!existsSync(cwd)) return fail(2, "the working folder is not in the sandbox");
  if (env.HOME) mkdirSync(env.HOME, { recursive: true });
  await Promise.all([listening(PROXY_PORT), listening(RELAY_PORT)]);
  // From here on, no one may be told that the command did not run.
  await new Promise((resolve) => control.write("{}\n", resolve));
  const child = spawn(program, args, { cwd, env, stdio: "inherit", detached: true });
  child.on("error", ({ code }: NodeJS.ErrnoException) =>
    fail(code === "ENOENT" ? 127 : 126, `cannot start ${JSON.stringify(program)} in the sandbox (${code})`),
  );
  child.on("exit", (code, signal) => end(signal ? { signal } : { code: code ?? 1 }));
  for await (const [line] of lines) {
    // To the whole group, as a terminal would.
    if (child.pid !== undefined && child.exitCode === null && child.signalCode === null)
      process.kill(-child.pid, JSON.parse(line));
  }
};

await start(JSON.parse((await lines.next()).value[0]));
