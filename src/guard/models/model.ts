import type { LanguageModel } from "ai";
import { SluicegateError } from "../../base/errors.ts";
import { postJson } from "../../base/http.ts";
import { importOptional } from "../../base/optional.ts";
import type { Json } from "../../kernel/json.ts";

const PROVIDER = {
  name: "the provider",
  help: "check the model's address, name and key",
  maxBytes: 10_000_000,
  timeoutMs: 120_000,
  allowsInsecureUrl: true,
};

export interface Prompt {
  /** If it is empty, send no system message: some models reject one. */
  readonly system: string;
  readonly prompt: string;
  readonly signal: AbortSignal;
  /** A pseudonym of the user, for the provider's abuse reports, if one was asked for. */
  readonly user?: string | undefined;
}

/** An AI SDK language model or its name, or a function that sends one prompt to any model and returns its text. */
export type Model =
  | string
  | { readonly specificationVersion: string; readonly modelId: string }
  | ((prompt: Prompt) => Promise<string> | string);

const send = async (model: Model, { user, ...given }: Prompt): Promise<string> => {
  if (typeof model === "function") return model(user === undefined ? given : { ...given, user });
  const { generateText } = await importOptional<typeof import("ai")>("ai");
  const providerOptions =
    user === undefined
      ? undefined
      : { openai: { user }, openaiCompatible: { user }, anthropic: { metadata: { userId: user } } };
  const { prompt, signal: abortSignal } = given;
  const system = given.system || undefined;
  return (await generateText({ model: model as LanguageModel, system, prompt, abortSignal, providerOptions })).text;
};

/** One call with no tools and no history. */
export const complete = (model: Model, system: string, prompt: string): Promise<string> =>
  send(model, { system, prompt, signal: AbortSignal.timeout(PROVIDER.timeoutMs) });

export const onBehalfOf =
  (user: string, model: Model): Model =>
  (prompt): Promise<string> =>
    send(model, { ...prompt, user });

/** What a reply holds once reasoning and a Markdown fence are taken off. */
export const bodyOf = (reply: string): string => {
  const answer = reply.replace(/^\s*<think>[\s\S]*?<\/think>/, "").trim();
  const lines = answer.split(/\r?\n/);
  const [first, last] = [
    lines.findIndex((line) => line.startsWith("```")),
    lines.findLastIndex((line) => line.trimEnd() === "```"),
  ];
  return first >= 0 && last > first ? lines.slice(first + 1, last).join("\n") : answer;
};

export const jsonIn = (reply: string): Json | undefined => {
  try {
    return JSON.parse(bodyOf(reply));
  } catch {
    return undefined;
  }
};

/** Posts to a path of an OpenAI-compatible API. */
export const askProvider = async <Reply>(baseUrl: string, path: string, body: object, key?: string): Promise<Reply> =>
  (await postJson(PROVIDER, `${baseUrl.replace(/\/$/, "")}/${path}`, body, key)).json() as Promise<Reply>;

type Chat = { choices: { message: { content: string } }[] };

/** A model at an OpenAI-compatible address, such as Ollama's or llama.cpp's, with no further package. */
export const chatModel = (baseUrl: string, name: string, apiKey: string | undefined): Model => {
  if (!URL.canParse(baseUrl))
    throw new SluicegateError(
      "input/bad-address",
      "the model's address is not a URL",
      "give one such as http://127.0.0.1:11434/v1",
    );
  return async ({ system, prompt, user }): Promise<string> => {
    const messages = [
      ...(system === "" ? [] : [{ role: "system", content: system }]),
      { role: "user", content: prompt },
    ];
    const { choices } = await askProvider<Chat>(baseUrl, "chat/completions", { model: name, messages, user }, apiKey);
    return choices[0]?.message.content ?? "";
  };
};
