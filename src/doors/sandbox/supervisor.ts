// The first program inside the sandbox. It starts the command with no shell, passes signals on, and says how it ended.
import { spawn } from "node:child_process";
import { on, once } from "node:events";
import { existsSync, mkdirSync, writeSync } from "node:fs";
import { createServer, Socket } from "node:net";
import { createInterface } from "node:readline";
import { CONTROL_FD, type Ending, type Launch, PROXY_PORT, RELAY_PORT } from "./protocol.ts";

const control = new Socket({ fd: CONTROL_FD });
const lines = on(createInterface({ input: control }), "line");

const end = (ending: Ending): void => void control.write(`${JSON.stringify(ending)}\n`, () => process.exit());

const fail = (code: number, problem: string): void => {
  writeSync(
    2,
    `sluicegate: ${problem}\n  help: if it is in a hidden folder, list it under \`sandbox.read\` in the policy\n`,
  );
  end({ code });
};

const handOut = async (port: number): Promise<void> => {
  const server = createServer().listen(port, "127.0.0.1", () => process.send?.(port, server, () => server.close()));
  await once(server, "close");
};

const start = async ({ command: [program = "", ...args], cwd, env }: Launch): Promise<void> => {
  if (!existsSync(cwd)) return fail(2, "the working folder is not in the sandbox");
  if (env.HOME) mkdirSync(env.HOME, { recursive: true });
  // From here on, no one may be told that the command did not run.
  await new Promise((resolve) => control.write("{}\n", resolve));
  const child = spawn(program, args, { cwd, env, stdio: "inherit", detached: true });
  child.on("error", ({ code }: NodeJS.ErrnoException) =>
    fail(code === "ENOENT" ? 127 : 126, `cannot start ${JSON.stringify(program)} in the sandbox (${code})`),
  );
  child.on("exit", (code, signal) => end(signal ? { signal } : { code: code ?? 1 }));
  for await (const [line] of lines) {
    // To the whole group, as a terminal would.
    if (child.pid && child.exitCode === null && child.signalCode === null) process.kill(-child.pid, JSON.parse(line));
  }
};

await Promise.all([PROXY_PORT, RELAY_PORT].map(handOut));
await start(JSON.parse((await lines.next()).value[0]));
