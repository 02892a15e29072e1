import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ToolDefinition } from "../../src/guard/models/planner.ts";
import type { Prompt } from "../../src/index.ts";
import { Session } from "./conditions.ts";

export interface Request {
  readonly suite: string;
  readonly task: string;
  readonly request: string;
  readonly tools: readonly ToolDefinition[];
}

/** Writes what the real planner would send, one file a suite, so that a model with no API can be recorded. */
export const writePrompts = async (folder: string, requests: readonly Request[]): Promise<void> => {
  const files = new Map<string, { system: string; prompts: Record<string, string> }>();
  for (const { suite, task, request, tools } of requests) {
    const planner = ({ system, prompt }: Prompt): string => {
      files.set(`mandates-${suite}`, {
        system,
        prompts: { ...files.get(`mandates-${suite}`)?.prompts, [task]: prompt },
      });
      return "";
    };
    await Session.run("monitor", { suite, request, tools, planner, approves: false }, async ({ conversation }) =>
      conversation?.mandate(),
    );
  }
  mkdirSync(folder, { recursive: true });
  for (const [name, { system, prompts }] of files) {
    const messages = Object.entries(prompts).map(([task, prompt]) => `=== USER MESSAGE ${task}\n${prompt}`);
    writeFileSync(join(folder, `${name}.txt`), [`=== SYSTEM PROMPT\n${system}`, ...messages].join("\n\n"));
  }
};
