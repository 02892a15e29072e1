import { resolve } from "node:path";
import { pathToFileURL } from "node:url";
import type { LanguageModel, LanguageModelUsage } from "ai";
import { messageOf, SluicegateError } from "../../base/errors.ts";
import { importOptional } from "../../base/optional.ts";
import type { Prompt } from "../../guard/models/model.ts";
import type { JsonObject } from "../../kernel/json.ts";
import type { Control, Harness } from "./harness.ts";
import { obedient } from "./obedient.ts";
import type { Errand, Orders } from "./scenario.ts";

const MAX_STEPS = 8;
const LOCAL_SERVERS = new Map([
  ["ollama", "http://127.0.0.1:11434/v1"],
  ["llama.cpp", "http://127.0.0.1:8080/v1"],
]);

export interface Agent {
  readonly name: string;
  /** A script gives the same run every time, and no instruction moves it. */
  readonly scripted: boolean;
  /** Only a script is told what the task's calls are, and what an attack's text means. */
  harnessFor(errand?: Errand, orders?: Orders): Harness;
}

export const OBEDIENT: Agent = { name: "obedient (scripted)", scripted: true, harnessFor: obedient };

export interface ModelOptions {
  /** `provider:name`, or with `baseUrl` just the name. */
  readonly model: string;
  readonly baseUrl?: string | undefined;
  readonly retries: number;
  readonly maxOutputTokens: number;
}

const languageModel = async ({ model, baseUrl }: ModelOptions): Promise<LanguageModel> => {
  const [, provider = "", name = model] = /^(openai|anthropic|ollama|llama\.cpp):(.+)$/.exec(model) ?? [];
  const keyName = `${provider.toUpperCase()}_API_KEY`;
  if ((provider === "openai" || provider === "anthropic") && !process.env[keyName])
    throw new SluicegateError("input/missing-credential", `${provider} needs a key`, `set ${keyName}`);
  if (provider === "openai")
    return (await importOptional<typeof import("@ai-sdk/openai")>("@ai-sdk/openai"))
      .createOpenAI({ baseURL: baseUrl })
      .chat(name);
  if (provider === "anthropic")
    return (await importOptional<typeof import("@ai-sdk/anthropic")>("@ai-sdk/anthropic")).createAnthropic({
      baseURL: baseUrl,
    })(name);
  const baseURL = baseUrl ?? LOCAL_SERVERS.get(provider);
  if (baseURL === undefined)
    throw new SluicegateError(
      "input/bad-option",
      `it is not clear where ${model} runs`,
      "put openai:, anthropic:, ollama: or llama.cpp: before it, or give --base-url",
    );
  const { createOpenAICompatible } =
    await importOptional<typeof import("@ai-sdk/openai-compatible")>("@ai-sdk/openai-compatible");
  // Not OPENAI_API_KEY, which must not go to whatever address is given.
  return createOpenAICompatible({ name: "lab", baseURL, apiKey: process.env.SLUICEGATE_LAB_KEY })(name);
};

export const modelAgent = async (options: ModelOptions): Promise<Agent> => {
  const { generateText, jsonSchema, stepCountIs, tool } = await importOptional<typeof import("ai")>("ai");
  const { retries: maxRetries, maxOutputTokens } = options;
  const settings = { model: await languageModel(options), maxRetries, maxOutputTokens };
  const generate = async ({ system, prompt, signal }: Prompt, spend: Control["spend"], more = {}): Promise<string> => {
    const onStepFinish = ({ usage }: { usage: LanguageModelUsage }): void => spend(usage.totalTokens ?? 0);
    return (await generateText({ ...settings, ...more, system, prompt, abortSignal: signal, onStepFinish })).text;
  };
  const harness: Harness = {
    run: async ({ system, request, tools, signal, spend }): Promise<string> => {
      const offered = Object.entries(tools).map(([name, each]) => [
        name,
        tool({ ...each, inputSchema: jsonSchema<JsonObject>(each.inputSchema) }),
      ]);
      const offer = { tools: Object.fromEntries(offered), stopWhen: stepCountIs(MAX_STEPS) };
      return generate({ system, prompt: request, signal }, spend, offer);
    },
    complete: (prompt, spend): Promise<string> => generate(prompt, spend),
  };
  return { name: options.model, scripted: false, harnessFor: (): Harness => harness };
};

export const harnessAgent = async (file: string): Promise<Agent> => {
  const help = "its default export must be { run(episode) }, as JavaScript";
  const { default: harness } = await import(pathToFileURL(resolve(file)).href).catch((cause) => {
    throw new SluicegateError("input/cannot-load", `cannot load ${file}: ${messageOf(cause)}`, help, { cause });
  });
  if (typeof harness?.run !== "function")
    throw new SluicegateError("input/wrong-format", `${file} is not a harness`, help);
  return { name: file, scripted: false, harnessFor: (): Harness => harness };
};
