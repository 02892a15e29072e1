import type { LanguageModel } from "ai";
import { SluicegateError } from "../../base/errors.ts";
import { importOptional } from "../../base/optional.ts";
import type { Json } from "../../kernel/json.ts";

const TIMEOUT_MS = 120_000;

export interface Prompt {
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
  const { system, prompt, signal: abortSignal } = given;
  return (await generateText({ model: model as LanguageModel, system, prompt, abortSignal, providerOptions })).text;
};

/** One call with no tools and no history. */
export const complete = (model: Model, system: string, prompt: string): Promise<string> =>
  send(model, { system, prompt, signal: AbortSignal.timeout(TIMEOUT_MS) });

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

export const postJson = async <Reply>(
  baseUrl: string,
  path: string,
  apiKey: string | undefined,
  body: object,
): Promise<Reply> => {
  const response = await fetch(`${baseUrl.replace(/\/$/, "")}/${path}`, {
    method: "POST",
    headers: { "content-type": "application/json", ...(apiKey ? { authorization: `Bearer ${apiKey}` } : {}) },
    body: JSON.stringify(body),
    redirect: "error",
    signal: AbortSignal.timeout(TIMEOUT_MS),
  });
  if (!response.ok) throw new Error(`the provider answered with status ${response.status}`);
  return (await response.json()) as Reply;
};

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
      { role: "system", content: system },
      { role: "user", content: prompt },
    ];
    const { choices } = await postJson<{ choices: { message: { content: string } }[] }>(
      baseUrl,
      "chat/completions",
      apiKey,
      { model: name, messages, user },
    );
    return choices[0]?.message.content ?? "";
  };
};
