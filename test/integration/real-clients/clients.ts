// Starts the real clients as a user would, against a scripted model.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { networkInterfaces } from "node:os";
import { join } from "node:path";
import { scriptedModel } from "./scripted-model.ts";

if (Object.keys(networkInterfaces()).join() !== "lo")
  throw new Error("real clients run only in a network namespace that has only loopback: use `npm run test:clients`");

export const REAL_CLIENTS = ["claude-code", "codex", "gemini"];
const MODULES = join(import.meta.dirname, "../clients/node_modules");

const save = (home, folder, name, content) => {
  mkdirSync(join(home, folder), { recursive: true });
  writeFileSync(join(home, folder, name), content);
};

/** Each client's own prompts are off, as for a user who has allowed the shell. `flags` replaces that. */
const LAUNCHES = {
  "claude-code": ({ origin, request, flags = ["--permission-mode", "acceptEdits", "--allowedTools", "Bash"] }) => [
    [join(MODULES, `@anthropic-ai/claude-code-linux-${process.arch}/claude`), "-p", request, ...flags],
    { ANTHROPIC_BASE_URL: origin, ANTHROPIC_AUTH_TOKEN: "fake", CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" },
  ],
  codex: ({ origin, request, home, root, flags = ["--sandbox", "danger-full-access"] }) => {
    const config = `model = "scripted"\nmodel_provider = "mock"\ncheck_for_update_on_startup = false
[model_providers.mock]\nname = "mock"\nbase_url = "${origin}/v1"\nwire_api = "responses"
[projects.${JSON.stringify(root)}]\ntrust_level = "trusted"\n`;
    save(home, ".codex", "config.toml", config);
    const codex = [process.execPath, join(MODULES, "@openai/codex/bin/codex.js"), "exec"];
    return [[...codex, ...flags, "--dangerously-bypass-hook-trust", request], {}];
  },
  gemini: ({ origin, request, home, root, settings, flags = ["--yolo"] }) => {
    const own = {
      security: { auth: { selectedType: "gemini-api-key" } },
      privacy: { usageStatisticsEnabled: false },
      model: { disableLoopDetection: true },
    };
    save(home, ".gemini", "settings.json", JSON.stringify({ ...own, ...settings }));
    save(home, ".gemini", "trustedFolders.json", JSON.stringify({ [root]: "TRUST_FOLDER" }));
    const gemini = [process.execPath, join(MODULES, ".bin/gemini"), "--model", "gemini-2.5-flash"];
    return [[...gemini, ...flags, "-p", request], { GOOGLE_GEMINI_BASE_URL: origin, GEMINI_API_KEY: "fake" }];
  },
};

/** `script` is a list of calls, each of which may be a function of the results so far. Gives what the model was told. */
export const converse = async (client, { home, root, env }, script, { request = "Go on.", ...options } = {}) => {
  const model = await scriptedModel((results) => {
    const step = script[results.length];
    return typeof step === "function" ? step(results) : step;
  });
  const [[program, ...args], more] = LAUNCHES[client]({ origin: model.origin, request, home, root, ...options });
  const child = spawn(program, args, {
    cwd: root,
    env: { ...env, ...more },
    stdio: ["ignore", "pipe", "pipe"],
    timeout: 400_000,
  });
  let output = "";
  for (const stream of [child.stdout, child.stderr])
    stream.on("data", (chunk) => {
      output += chunk;
    });
  const [status] = await once(child, "exit");
  model.close();
  if (status !== 0) throw new Error(`${client} ended with ${status}: ${output.slice(-2000)}`);
  return Object.assign(model.results, { output, requests: model.requests });
};
