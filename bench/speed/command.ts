import { execFileSync } from "node:child_process";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { CLI, type Comparison, compare, newPlace, timed } from "./measure.ts";

/** Longer than a sandbox in which nothing runs is kept. */
const PAUSE_MS = 1700;

/** `true` through Claude Code's shell prefix. With `paused`, each one comes after a pause, as a model's commands do. */
export const commandVsNode = async (paused: boolean): Promise<Comparison> => {
  const { folder, policy, env: bare } = newPlace({});
  let env = bare;
  const run = (program: string, args: string[], input = ""): string =>
    execFileSync(program, args, { cwd: folder, env, input, encoding: "utf8" });
  rmSync(policy);
  run("git", ["init", "--quiet"]);
  writeFileSync(join(folder, "empty.cjs"), "");
  for (const words of [["init"], ["install", "claude-code"]]) run(process.execPath, [CLI, ...words, "--yes"]);
  const settings = JSON.parse(readFileSync(join(folder, ".claude/settings.local.json"), "utf8"));
  env = { ...bare, ...settings.env, CLAUDE_CODE_SESSION_ID: "benchmark" };
  try {
    return await compare(
      paused ? { warmUp: 1, samples: 8 } : { warmUp: 5, samples: 40 },
      async () => {
        if (paused) await setTimeout(PAUSE_MS);
        return timed(() => run(settings.env.CLAUDE_CODE_SHELL_PREFIX, ["true"]));
      },
      () => timed(() => run(process.execPath, ["empty.cjs"])),
    );
  } finally {
    const end = JSON.stringify({ session_id: "benchmark", hook_event_name: "SessionEnd" });
    run(process.execPath, [CLI, "hook", "claude-code", "--policy", policy], end);
  }
};
