import { mkdtempSync, realpathSync, writeSync } from "node:fs";
import type { Server } from "node:net";
import { basename, dirname, join, resolve } from "node:path";
import { SluicegateError } from "../../base/errors.ts";
import { realPlace } from "../../guard/workspace/real-place.ts";
import { Enclosure } from "./enclosure.ts";
import { programFiles, settingsWithOurHooks } from "./files/needs.ts";
import { OwnFiles } from "./files/own-files.ts";
import { removeFolder } from "./files/remove-folder.ts";
import { endingIn, PASSED_ON } from "./process/ending.ts";
import { type Ending, framesIn, type Launch, RELAY_PORT, RELAY_VARIABLE, sendFrame } from "./process/protocol.ts";
import { createRelay } from "./relay.ts";
import type { Maker } from "./watch.ts";

export interface RunOptions {
  readonly command: readonly string[];
  readonly policy: string;
  readonly conversation?: string | undefined;
  readonly warn: (text: string) => void;
}

const runIn = async (enclosure: Enclosure, command: readonly string[], env: NodeJS.ProcessEnv): Promise<Ending> => {
  const { machine } = enclosure;
  const readable = [...programFiles(command[0] ?? "", machine), ...settingsWithOurHooks(machine)];
  const { sandbox, environment } = await enclosure.enter({ env, readable });
  const inside = { ...environment(env), [RELAY_VARIABLE]: String(RELAY_PORT) };
  const stream = sandbox.request("/run", {
    command,
    cwd: process.cwd(),
    env: inside,
    stdio: "inherited",
  } satisfies Launch);
  const pass = (signal: string): void => void sendFrame(stream, "signal", signal);
  const suspend = (): void =>
    void sendFrame(stream, "signal", "SIGSTOP").then(() => process.kill(process.pid, "SIGSTOP"));
  for (const signal of PASSED_ON) process.on(signal, pass);
  process.on("SIGTSTP", suspend);
  try {
    for await (const [kind, body] of framesIn(stream)) {
      if (kind === "message") return endingIn(body);
      if (kind === "stderr") writeSync(2, body);
    }
    await enclosure.leave();
    if (enclosure.lastBreach === undefined) return { signal: "SIGKILL" };
    throw new SluicegateError("policy/unsafe-setup", "the command was stopped before it had finished", "run it again");
  } finally {
    for (const signal of PASSED_ON) process.off(signal, pass);
    process.off("SIGTSTP", suspend);
  }
};

/** Runs a command in the sandbox, on this process's stdio. It changes this process's environment, so call it once. */
export const runSandboxed = async ({ command, policy, conversation, warn }: RunOptions): Promise<Ending> => {
  const env = { ...process.env };
  // Not under TMPDIR, which may be writable from inside.
  const folder = realpathSync(mkdtempSync("/tmp/sluicegate-"));
  try {
    const enclosure = await Enclosure.open({
      ...{ policy, conversation, env, folder, notify: warn },
      // With no terminal there is no one to answer, so a question is kept and its request is refused at once.
      holdMs: process.stderr.isTTY && !env.CI ? undefined : 0,
      own: new OwnFiles(realPlace(dirname(resolve(policy)))),
      maker: (): Maker => "command",
      single: ({ id }, machine): Map<number, Server> =>
        new Map([
          [RELAY_PORT, createRelay({ policy: join(machine.cwd, basename(policy)), machine, containedIn: id, warn })],
        ]),
    });
    try {
      const ending = await runIn(enclosure, command, env);
      await enclosure.leave();
      return ending;
    } finally {
      await enclosure.close();
    }
  } finally {
    removeFolder(folder);
  }
};
