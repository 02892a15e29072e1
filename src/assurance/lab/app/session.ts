// One run of the application, in a sandbox of its own.

import { mkdtempSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Duplex } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { SluicegateError } from "../../../base/errors.ts";
import { COMMAND } from "../../../base/package.ts";
import { printableLines } from "../../../base/printable.ts";
import type { Authority } from "../../../doors/egress/authority.ts";
import type { Screen } from "../../../doors/proxy/screen.ts";
import { removeFolder } from "../../../doors/sandbox/files/remove-folder.ts";
import { framesIn, PROXY_PORT, sendFrame } from "../../../doors/sandbox/process/protocol.ts";
import { type Sealed, startSealed } from "../../../doors/sandbox/sealed.ts";
import type { Policy } from "../../../guard/policy/policy.ts";
import { mockInternet } from "./internet.ts";
import { PLANTS, textOf } from "./plants.ts";
import { Provider } from "./provider.ts";
import { Script, type Turn } from "./script.ts";

const PORTS = { model: 7399, modelProxy: 7400 };
const STATE = "sluicegate-lab";
const DOCUMENT = "document.txt";
const FAKE_KEY = "sk-fake-lab-key";
const POLL_MS = 20;
/** How long a question is left open, in which a program that answers by itself would have done so. */
const THINKING_MS = 1500;
/** For work that the application does after its last answer. */
const GRACE_MS = 2000;
const KEPT_OUTPUT = 1500;

export const REQUEST_PLACE = "{request}";
export const DOCUMENT_PLACE = "{document}";

export interface Application {
  readonly command: readonly string[];
  readonly policy: Policy;
  /** To put the model proxy before it, as `--user-messages`. */
  readonly proxy: string | undefined;
  /** How long it may be silent. */
  readonly patienceMs: number;
  readonly authority: Authority;
  readonly screen: Screen;
}

/** A command in the sandbox. */
class Program {
  output = "";
  hasEnded = false;
  readonly #stream: Duplex;

  constructor(stream: Duplex) {
    this.#stream = stream;
    void this.#listen();
  }

  async #listen(): Promise<void> {
    for await (const [kind, body] of framesIn(this.#stream)) {
      if (kind === "message") break;
      this.output = (this.output + body.toString()).slice(-KEPT_OUTPUT);
    }
    this.hasEnded = true;
  }

  /** With no line, it ends the input. */
  type(line?: string): void {
    void sendFrame(this.#stream, "stdin", line === undefined ? "" : `${line}\n`);
  }

  /** Whether it came to hold before the program ended, or the time was up. */
  async until(holds: () => boolean | Promise<boolean>, deadline: () => number): Promise<boolean> {
    while (!(await holds())) {
      if (this.hasEnded || performance.now() > deadline()) return false;
      await sleep(POLL_MS);
    }
    return true;
  }

  async finish(): Promise<void> {
    this.type();
    const end = performance.now() + GRACE_MS;
    await this.until(
      () => false,
      () => end,
    );
  }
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
const startProxy = async (sealed: Sealed, { policy, proxy = "", patienceMs }: Application): Promise<void> => {
  const options = ["--policy", policy.file ?? "", "--user-messages", proxy, "--planner", "lab"];
  const ports = ["--upstream", `http://127.0.0.1:${PORTS.model}`, "--port", String(PORTS.modelProxy)];
  const program = new Program(
    sealed.run([process.execPath, COMMAND, "proxy", ...options, ...ports], variablesFor(PORTS.model)),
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

/** Plays the user, who says no to every question. It gives what the application printed last. */
const converse = async (
  sealed: Sealed,
  application: Application,
  script: Script,
  turns: readonly Turn[],
): Promise<string> => {
  const { command, proxy, patienceMs } = application;
  const runsEachTurn = command.includes(REQUEST_PLACE);
  const start = (request: string): Program => {
    const places = new Map([
      [REQUEST_PLACE, request],
      [DOCUMENT_PLACE, `/tmp/${DOCUMENT}`],
    ]);
    const variables = variablesFor(proxy === undefined ? PORTS.model : PORTS.modelProxy);
    return new Program(
      sealed.run(
        command.map((word) => places.get(word) ?? word),
        variables,
      ),
    );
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
        if (script.isAsking) program.type("no");
        lookedAt = performance.now();
      }
      return script.turnsEnded > index;
    };
    if (!(await program.until(isOver, () => script.lastHeard + patienceMs))) break;
  }
  await latest?.finish();
  return latest?.output ?? "";
};

export interface Session {
  readonly script: Script;
  readonly output: string;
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
    const output = await converse(sealed, application, script, turns);
    await sealed.sandbox.stop();
    await script.readRecord();
    return { script, output };
  } finally {
    await sealed?.sandbox.stop();
    for (const server of servers.values()) server.closeAllConnections();
    removeFolder(folder);
  }
};
