import { readSync, writeSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { hasCode, messageOf } from "../../base/errors.ts";
import { printableJson, printableLines } from "../../base/printable.ts";
import { Gap } from "../../doors/hooks/gap.ts";
import type { HookAnswer } from "../../doors/hooks/hook.ts";
import { terminalOf } from "../../doors/hooks/terminal.ts";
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

const CHUNK_BYTES = 65_536;

/** Empty at the end of the input. */
const readChunk = (): Buffer => {
  const chunk = Buffer.allocUnsafe(CHUNK_BYTES);
  const length = whenReady(() => readSync(STDIN, chunk));
  return chunk.subarray(0, length);
};

const readEvent = (first: Buffer): Json => {
  const chunks = [first];
  while (chunks.at(-1)?.length) chunks.push(readChunk());
  return JSON.parse(new TextDecoder().decode(Buffer.concat(chunks)));
};

/** A large result can kill this process, so it is noted from the event's first bytes. Gives the way to take that back. */
const noteResult = (client: HookClient, start: string): (() => void) | undefined => {
  const field = (name: string): string | undefined => new RegExp(`"${name}":\\s*"([^"]+)"`).exec(start)?.[1];
  const session = field(client === "cursor" ? "conversation_id" : "session_id");
  const isResult = /^(?:post|after)/i.test(field("hook_event_name") ?? "post");
  return session !== undefined && isResult ? new Gap(client, session).startReading() : undefined;
};

const writeLine = (descriptor: number, text: string): void => {
  const bytes = Buffer.from(`${text}\n`);
  for (let done = 0; done < bytes.length; ) done += whenReady(() => writeSync(descriptor, bytes, done));
};

export const answer = async (client: HookClient, policy: string, payload: Json): Promise<HookAnswer> => {
  const relay = process.env[RELAY_VARIABLE];
  if (relay) return (await import("../../doors/sandbox/relay-client.ts")).relayHook(relay, client, payload);
  const { answerAndRoute } = await import("../../doors/hooks/routing/answer.ts");
  const machine = { ...thisMachine(), cwd: dirname(resolve(policy)) };
  return answerAndRoute({ client, policy, machine, terminal: () => terminalOf(client, machine) }, payload);
};

/**
 * An event that cannot be read or relayed ends in exit code 2, which every client takes as a block. It exits at once,
 * as work that has outrun the deadline may still be going on.
 */
export const hook = async (client: HookClient, { policy }: { policy: string }): Promise<never> => {
  let code = BLOCKED;
  try {
    const first = readChunk();
    const finished = noteResult(client, first.toString());
    const { reply, failure, notices = [] } = await answer(client, policy, readEvent(first));
    finished?.();
    if (failure) writeLine(STDERR, `sluicegate: ${printableLines(failure)}`);
    // Codex takes any field that it does not know for a failed hook.
    const told = [...(failure ? [failure] : []), ...notices.map((line) => `Sluicegate: ${line}`)];
    const canTell = told.length > 0 && (client === "claude-code" || client === "gemini");
    writeLine(
      STDOUT,
      printableJson(canTell ? { ...reply, systemMessage: [reply.systemMessage ?? [], told].flat().join("\n") } : reply),
    );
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
