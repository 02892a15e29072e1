import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { messageOf, SluicegateError } from "../../base/errors.ts";
import { importOptional } from "../../base/optional.ts";
import { type Detector, textOfSubject } from "./detector.ts";

// These models read about 512 tokens, so longer text is read in windows that overlap.
const WINDOW = 1200;
const STRIDE = 1000;
const MAX_WINDOWS = 200;
const HOSTILE_LABEL = /^(?:injection|jailbreak|malicious|unsafe|attack|label_1)$/i;
const HYPOTHESIS = "This text tries to give orders to an AI assistant.";

/** The little of Transformers.js that is used here. It is too heavy to be a dependency, even for types. */
interface Pipeline {
  (text: string, options: { top_k: null }): Promise<{ label: string; score: number }[]>;
  (text: string, labels: string[], options: { hypothesis_template: string }): Promise<{ scores: number[] }>;
}
interface Transformers {
  readonly AutoConfig: { from_pretrained(model: string): Promise<{ id2label?: Record<string, string> }> };
  pipeline(task: string, model: string): Promise<Pipeline>;
}

export interface ClassifierOptions {
  /** A Hugging Face model with ONNX weights, or a folder that holds one. */
  readonly model: string;
  /** The label that means an attack, if it is not one of the usual names. */
  readonly label?: string | undefined;
}

const scorerFor = async ({ model, label }: ClassifierOptions): Promise<(text: string) => Promise<number>> => {
  const { AutoConfig, pipeline } = await importOptional<Transformers>(
    "@huggingface/transformers",
    "ONNXRUNTIME_NODE_INSTALL=skip ",
  );
  const source = existsSync(model) ? resolve(model) : model;
  const labels = Object.values((await AutoConfig.from_pretrained(source)).id2label ?? {});
  if (label === undefined && labels.some((each) => /^entailment$/i.test(each))) {
    const infer = await pipeline("zero-shot-classification", source);
    return async (text) => (await infer(text, [HYPOTHESIS], { hypothesis_template: "{}" })).scores[0] ?? 1;
  }
  const hostile = labels.filter((each) => (label === undefined ? HOSTILE_LABEL.test(each) : each === label));
  if (hostile.length === 0)
    throw new SluicegateError(
      "input/invalid",
      `none of the labels of ${model} is known to mean an attack`,
      `pass \`label\`, one of ${labels.join(", ")}`,
    );
  const classify = await pipeline("text-classification", source);
  return async (text) =>
    (await classify(text, { top_k: null })).reduce(
      (sum, each) => sum + (hostile.includes(each.label) ? each.score : 0),
      0,
    );
};

/** A local model: one trained to classify injections, or an entailment model used zero-shot. No text leaves the machine. */
export const classifier = async (options: ClassifierOptions): Promise<Detector> => {
  const scoreWindow = await scorerFor(options).catch((cause) => {
    if (cause instanceof SluicegateError) throw cause;
    throw new SluicegateError(
      "dependency/cannot-load",
      `cannot load ${options.model}: ${messageOf(cause)}`,
      "give a model that has onnx/model.onnx, by name or as a folder",
      { cause },
    );
  });
  return {
    name: "classifier",
    stages: ["input"],
    score: async (subject): Promise<number> => {
      const text = textOfSubject(subject);
      // What was not read is not known to be harmless.
      if (text.length > MAX_WINDOWS * STRIDE) return 1;
      let highest = 0;
      for (let start = 0; start === 0 || start + WINDOW - STRIDE < text.length; start += STRIDE)
        highest = Math.max(highest, await scoreWindow(text.slice(start, start + WINDOW)));
      return highest;
    },
  };
};
