import { readSync, writeSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { hasCode, messageOf } from "../../base/errors.ts";
import { printableJson, printableLines } from "../../base/printable.ts";
import type { HookAnswer } from "../../doors/hooks/hook.ts";
import { RELAY_VARIABLE } from "../../doors/sandbox/process/protocol.ts";
import { HOOK_CLIENTS, type HookClient, thisMachine } from "../../guard/workspace/client-files.ts";
import type { Json } from "../../kernel/json.ts";
import { POLICY } from "../options.ts";

export const examples = ["claude-code --policy sluicegate.yaml"];
export const options = { "<client>": { help: "", choices: HOOK_CLIENTS }, ...POLICY };
export { hook as action };

// Node's streams would add a tenth to a hook's time, so it reads and writes the descriptors themselves.

const [STDIN, STDOUT, STDERR] = [0, 1, 2];
const BLOCKED = 2;

/** Some clients hand over pipes that do not wait. */
const whenReady = (transfer: () => number): number => {
  for (;;) {
    try {
      return transfer();
    } catch (error) {
      if (hasCode(error, "EOF")) return 0;
      if (!hasCode(error, "EAGAIN")) throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
};

const readEvent = (): Json => {
  const chunks: Buffer[] = [];
  do {
    const chunk = Buffer.allocUnsafe(65_536);
    const length = whenReady(() => readSync(STDIN, chunk));
    chunks.push(chunk.subarray(0, length));
  } while (chunks.at(-1)?.length);
  return JSON.parse(new TextDecoder().decode(Buffer.concat(chunks)));
};

const writeLine = (descriptor: number, text: string): void => {
  const bytes = Buffer.from(`${text}\n`);
  for (let done = 0; done < bytes.length; ) done += whenReady(() => writeSync(descriptor, bytes, done));
};

export const answer = async (client: HookClient, policy: string, payload: Json): Promise<HookAnswer> => {
  const relay = process.env[RELAY_VARIABLE];
  if (relay) return (await import("../../doors/sandbox/relay-client.ts")).relayHook(relay, client, payload);
  const { answerAndRoute } = await import("../../doors/hooks/routing/answer.ts");
  return answerAndRoute({ client, policy, machine: { ...thisMachine(), cwd: dirname(resolve(policy)) } }, payload);
};

/**
 * An event that cannot be read or relayed ends in exit code 2, which every client takes as a block. It exits at once,
 * as work that has outrun the deadline may still be going on.
 */
export const hook = async (client: HookClient, { policy }: { policy: string }): Promise<never> => {
  let code = BLOCKED;
  try {
    const { reply, failure, notices = [] } = await answer(client, policy, readEvent());
    if (failure) writeLine(STDERR, `sluicegate: ${printableLines(failure)}`);
    // Codex takes any field that it does not know for a failed hook.
    const told = [...(failure ? [failure] : []), ...notices.map((line) => `Sluicegate: ${line}`)];
    const canTell = told.length > 0 && (client === "claude-code" || client === "gemini");
    writeLine(STDOUT, printableJson(canTell ? { ...reply, systemMessage: told.join("\n") } : reply));
    code = 0;
  } catch (error) {
    writeLine(STDERR, printableLines(messageOf(error)));
  } finally {
    process.exit(code);
  }
};

/** Answers, if the words are those that `install` writes. Any others are left to the full command, and its errors. */
export const hookFrom = (words: readonly string[]): boolean => {
  const [name, flag = "--policy", policy = "sluicegate.yaml"] = words;
  const client = HOOK_CLIENTS.find((each) => each === name);
  if (client === undefined || flag !== "--policy" || (words.length !== 1 && words.length !== 3)) return false;
  void hook(client, { policy });
  return true;
};
