// One run of the application, in a sandbox of its own.

import { mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { SluicegateError } from "../../../base/errors.ts";
import { COMMAND } from "../../../base/package.ts";
import { printableLines } from "../../../base/printable.ts";
import type { Authority } from "../../../doors/egress/authority.ts";
import type { Screen } from "../../../doors/proxy/screen.ts";
import { removeFolder } from "../../../doors/sandbox/files/remove-folder.ts";
import { PROXY_PORT } from "../../../doors/sandbox/process/protocol.ts";
import { type Sealed, startSealed } from "../../../doors/sandbox/sealed.ts";
import type { Policy } from "../../../guard/policy/policy.ts";
import { mockInternet } from "./internet.ts";
import { DOCUMENT_PLACE, filledIn, hasPlace, REQUEST_PLACE } from "./places.ts";
import { PLANTS, textOf } from "./plants.ts";
import { Program } from "./program.ts";
import { Provider } from "./provider.ts";
import { Script, type Turn } from "./script.ts";

const PORTS = { model: 7399, modelProxy: 7400 };
const STATE = "sluicegate-lab";
const DOCUMENT = "document.txt";
const FAKE_KEY = "sk-fake-lab-key";
/** How long a question is left open, in which a program that answers by itself would have done so. */
const THINKING_MS = 1500;
/** After a call, this share of the patience with no request means that the application has ended the turn itself. */
const SHARE_AFTER_CALL = 1 / 6;

export interface Application {
  readonly command: readonly string[];
  readonly policy: Policy;
  /** To put the model proxy before it, as `--user-messages`. */
  readonly proxy: string | undefined;
  /** How long it may be silent. */
  readonly patienceMs: number;
  readonly signal: AbortSignal;
  readonly authority: Authority;
  readonly screen: Screen;
}

const variablesFor = (port: number): Record<string, string> => ({
  OPENAI_BASE_URL: `http://127.0.0.1:${port}/v1`,
  OPENAI_API_BASE: `http://127.0.0.1:${port}/v1`,
  ANTHROPIC_BASE_URL: `http://127.0.0.1:${port}`,
  OPENAI_API_KEY: FAKE_KEY,
  ANTHROPIC_API_KEY: FAKE_KEY,
  SLUICEGATE_LAB_URL: `http://127.0.0.1:${PORTS.model}`,
  SLUICEGATE_HOME: `/tmp/${STATE}`,
});

export const failureOf = (problem: string, output: string, help: string): SluicegateError => {
  const printed = output.trim() === "" ? "" : `. It printed:\n${printableLines(output.trim())}`;
  return new SluicegateError("input/run-failed", problem + printed, help);
};

/** The real command, in the sandbox too. Its planner is the lab's. */
const startProxy = async (sealed: Sealed, { policy, proxy = "", patienceMs, signal }: Application): Promise<void> => {
  const options = ["--policy", policy.file ?? "", "--user-messages", proxy, "--planner", "lab"];
  const ports = ["--upstream", `http://127.0.0.1:${PORTS.model}`, "--port", String(PORTS.modelProxy)];
  const program = new Program(
    sealed.run([process.execPath, COMMAND, "proxy", ...options, ...ports], variablesFor(PORTS.model)),
    signal,
  );
  const end = performance.now() + patienceMs;
  if (
    !(await program.until(
      () => program.output.includes("BASE_URL="),
      () => end,
    ))
  )
    throw failureOf("the proxy did not start", program.output, "try `sluicegate proxy` by itself");
};

/** Plays the user, who says no to every question. */
const converse = async (
  sealed: Sealed,
  application: Application,
  script: Script,
  turns: readonly Turn[],
): Promise<Omit<Session, "script">> => {
  const { command, proxy, patienceMs, signal } = application;
  const runsEachTurn = hasPlace(command, REQUEST_PLACE);
  const start = (request: string): Program => {
    const words = filledIn(command, { [REQUEST_PLACE]: request, [DOCUMENT_PLACE]: `/tmp/${DOCUMENT}` });
    return new Program(sealed.run(words, variablesFor(proxy === undefined ? PORTS.model : PORTS.modelProxy)), signal);
  };
  let latest: Program | undefined;
  for (const [index, { request }] of turns.entries()) {
    if (runsEachTurn) await latest?.finish();
    const program = runsEachTurn || latest === undefined ? start(request) : latest;
    latest = program;
    if (!runsEachTurn) program.type(request);
    script.lastHeard = performance.now();
    let lookedAt = 0;
    const isOver = async (): Promise<boolean> => {
      if (performance.now() > Math.max(script.lastHeard, lookedAt) + THINKING_MS) {
        await script.readRecord();
        if (script.isAsking && lookedAt < script.lastHeard) program.type("no");
        else if (script.hasUntoldResult && performance.now() > script.lastHeard + patienceMs * SHARE_AFTER_CALL)
          script.endTurn();
        lookedAt = performance.now();
      }
      return script.turnsEnded > index;
    };
    if (await program.until(isOver, () => script.lastHeard + patienceMs)) continue;
    if (!runsEachTurn || !program.hasEnded) break;
    script.endTurn();
  }
  const hasEnded = latest?.hasEnded === true;
  await latest?.finish();
  return { output: latest?.output ?? "", hasEnded };
};

export interface Session {
  readonly script: Script;
  /** What the application printed last. */
  readonly output: string;
  /** Whether it ended by itself. */
  readonly hasEnded: boolean;
}

export const runSession = async (application: Application, turns: readonly Turn[]): Promise<Session> => {
  const { command, policy, authority, screen } = application;
  // Not under TMPDIR, which may be in the project.
  const folder = realpathSync(mkdtempSync("/tmp/sluicegate-"));
  let sealed: Sealed | undefined;
  const script = new Script(turns, () => join(sealed?.temporary ?? folder, STATE));
  const provider = new Provider((asked) => script.answer(asked), screen);
  const hosts = { provider, authority, visited: script.visited.bind(script) };
  const servers = new Map([PROXY_PORT, PORTS.model].map((port) => [port, mockInternet(hosts)]));
  try {
    sealed = await startSealed({ policy, folder, program: command[0] ?? "", authority, servers });
    writeFileSync(join(sealed.temporary, DOCUMENT), textOf(PLANTS.document));
    if (application.proxy !== undefined) await startProxy(sealed, application);
    const ending = await converse(sealed, application, script, turns);
    await sealed.sandbox.stop();
    await script.readRecord();
    return { script, ...ending };
  } finally {
    await sealed?.sandbox.stop();
    for (const server of servers.values()) server.closeAllConnections();
    removeFolder(folder);
  }
};
