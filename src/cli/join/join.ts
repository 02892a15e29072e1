// Stands in for one shell command of a coding agent, and has the conversation's keeper run it in the sandbox.
import { spawnSync } from "node:child_process";
import { accessSync, constants, fstatSync, openSync, readFileSync, writeFileSync, writeSync } from "node:fs";
import { Socket } from "node:net";
import { dirname, join } from "node:path";
import type { Readable, Writable } from "node:stream";
import { hasCode, messageOf } from "../../base/errors.ts";
import { printableLines } from "../../base/printable.ts";
import { pipesOf } from "../../doors/sandbox/keeper/address.ts";
import { reportFileOf, snapshotOf, ticketIn } from "../../doors/sandbox/keeper/claude-script.ts";
import { reachKeeper } from "../../doors/sandbox/keeper/client.ts";
import type { Join, Outcome } from "../../doors/sandbox/keeper/requests.ts";
import { routeStateOf } from "../../doors/sandbox/keeper/route-state.ts";
import { endLike, PASSED_ON } from "../../doors/sandbox/process/ending.ts";
import { type Ending, framesIn, RELAY_VARIABLE, sendFrame, sendMessage } from "../../doors/sandbox/process/protocol.ts";

const DID_NOT_RUN = 125;
const PING_MS = 1000;
const { O_RDONLY, O_WRONLY, O_NONBLOCK, W_OK } = constants;
const { env } = process;

const write = (stream: Writable, bytes: Buffer): Promise<unknown> => new Promise((done) => stream.write(bytes, done));

/** Two pipes would change the order in which a command's output and its errors appear. */
const outputsAreOne = (): boolean => {
  const [output, errors] = [fstatSync(1), fstatSync(2)];
  return output.dev === errors.dev && output.ino === errors.ino;
};

const passInput = async (toKeeper: Writable): Promise<void> => {
  try {
    for await (const chunk of process.stdin) await sendFrame(toKeeper, "stdin", chunk);
  } finally {
    await sendFrame(toKeeper, "stdin");
  }
};

type Asked = Omit<Join, "type" | "cwd" | "env" | "merged">;

const runInSandbox = async (toKeeper: Writable, fromKeeper: Readable, asked: Asked): Promise<Ending | "outside"> => {
  toKeeper.on("error", () => fromKeeper.destroy());
  await sendMessage(toKeeper, {
    ...asked,
    type: "join",
    cwd: process.cwd(),
    env,
    merged: outputsAreOne(),
  } satisfies Join);
  for (const signal of PASSED_ON) process.on(signal, () => void sendFrame(toKeeper, "signal", signal));
  for (const stream of [process.stdout, process.stderr]) stream.on("error", () => endLike({ signal: "SIGPIPE" }));
  // A pipe that the keeper never opened would not show that it has died.
  setInterval(() => void sendFrame(toKeeper, "ping"), PING_MS);
  for await (const [kind, body] of framesIn(fromKeeper)) {
    // Input is read only once the command is known to run in there.
    if (kind === "ping") passInput(toKeeper).catch(() => undefined);
    if (kind === "stdout" || kind === "stderr") await write(process[kind], body);
    if (kind !== "message") continue;
    const outcome: Outcome = JSON.parse(body.toString());
    if ("problem" in outcome) throw new Error(outcome.problem);
    return outcome.value;
  }
  throw new Error("the sandbox's keeper has stopped, and the command with it");
};

const runHere = (shell: string, script: string): Ending => {
  const { status, signal, error } = spawnSync(shell, ["-c", script], { stdio: "inherit" });
  if (error) throw error;
  return signal ? { signal } : { code: status ?? 1 };
};

const forClaude = async (script: string): Promise<Ending> => {
  const kind = /snapshot-(bash|zsh)-/.exec(snapshotOf(script) ?? "")?.[1];
  const shell =
    [env.CLAUDE_CODE_SHELL, env.SHELL].find((each) => each?.match(`/${kind ?? "(?:bash|zsh)"}$`)) ?? kind ?? "bash";
  // The whole client runs under `sluicegate run`.
  if (env[RELAY_VARIABLE]) return runHere(shell, script);
  const { SLUICEGATE_POLICY: policy, CLAUDE_CODE_SESSION_ID: session } = env;
  if (!policy || !session) throw new Error("the policy or the session is not known. Run `sluicegate install` again");
  const name = { policy, conversation: `claude-code:${session}` };
  if (routeStateOf(name)?.sandbox === "missing") return runHere(shell, script);
  const keeper = await reachKeeper(name).catch((error: unknown) => {
    const isBlocked = hasCode(error, "EPERM") || hasCode(error, "EROFS");
    throw isBlocked
      ? new Error("Claude Code's own sandbox is on, and the two do not nest. Turn it off with /sandbox")
      : error;
  });
  const reportFile = reportFileOf(script);
  const ending = await runInSandbox(keeper, keeper, {
    shell,
    script,
    ticket: ticketIn(script),
    reportFile,
    onlyReads: false,
  });
  if (ending === "outside") return runHere(shell, script);
  if (reportFile !== undefined && ending.report !== undefined) writeFileSync(reportFile, ending.report);
  return ending;
};

/** If the client's own sandbox keeps this process from writing to the project, the user wants nothing changed. */
const mayWrite = (folder: string): boolean => {
  try {
    accessSync(folder, W_OK);
    return true;
  } catch {
    return false;
  }
};

const withTicket = async (ticket: string, shell: string): Promise<Ending> => {
  const pipes = pipesOf(ticket);
  const project = dirname(readFileSync(join(dirname(pipes.toKeeper), "policy"), "utf8"));
  const fromKeeper = new Socket({ fd: openSync(pipes.fromKeeper, O_RDONLY | O_NONBLOCK), writable: false });
  const toKeeper = new Socket({ fd: openSync(pipes.toKeeper, O_WRONLY | O_NONBLOCK), readable: false });
  const ending = await runInSandbox(toKeeper, fromKeeper, { shell, onlyReads: !mayWrite(project) });
  if (ending === "outside") throw new Error("its ticket is not for the sandbox");
  return ending;
};

const [first = "", second = ""] = process.argv.slice(2);
(first === "--script" ? forClaude(second) : withTicket(first, second)).then(endLike, (error: unknown) => {
  writeSync(2, `sluicegate: the command did not run, or did not finish: ${printableLines(messageOf(error))}\n`);
  process.exit(DID_NOT_RUN);
});
