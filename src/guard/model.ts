import type { LanguageModel } from "ai";
import type { Json } from "../kernel/json.ts";
import { SluicegateError } from "./errors.ts";

const TIMEOUT_MS = 120_000;

export interface Prompt {
  readonly system: string;
  readonly prompt: string;
  readonly signal: AbortSignal;
}

/** An AI SDK language model or its name, or a function that sends one prompt to any model and returns its text. */
export type Model =
  | string
  | { readonly specificationVersion: string; readonly modelId: string }
  | ((prompt: Prompt) => Promise<string> | string);

/** One call with no tools and no history. */
export const complete = async (model: Model, system: string, prompt: string): Promise<string> => {
  const signal = AbortSignal.timeout(TIMEOUT_MS);
  if (typeof model === "function") return model({ system, prompt, signal });
  const { generateText } = await import("ai").catch((cause) => {
    throw new SluicegateError("dependency", "an AI SDK model needs the package `ai`", "run `npm install ai`", {
      cause,
    });
  });
  return (await generateText({ model: model as LanguageModel, system, prompt, abortSignal: signal })).text;
};

/** What a reply holds once reasoning and a Markdown fence are taken off. */
export const bodyOf = (reply: string): string => {
  const answer = (reply.split("</think>").at(-1) ?? "").trim();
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

/** A model at an OpenAI-compatible address, such as Ollama's or llama.cpp's, with no further package. */
export const chatModel = (baseUrl: string, name: string, apiKey: string | undefined): Model => {
  if (!URL.canParse(baseUrl))
    throw new SluicegateError(
      "input",
      "the model's address is not a URL",
      "give one such as http://127.0.0.1:11434/v1",
    );
  return async ({ system, prompt, signal }): Promise<string> => {
    const response = await fetch(`${baseUrl.replace(/\/$/, "")}/chat/completions`, {
      method: "POST",
      headers: { "content-type": "application/json", ...(apiKey ? { authorization: `Bearer ${apiKey}` } : {}) },
      body: JSON.stringify({
        model: name,
        messages: [
          { role: "system", content: system },
          { role: "user", content: prompt },
        ],
      }),
      redirect: "error",
      signal,
    });
    if (!response.ok) throw new Error(`the model answered with status ${response.status}`);
    return (
      ((await response.json()) as { choices: { message: { content: string } }[] }).choices[0]?.message.content ?? ""
    );
  };
};
