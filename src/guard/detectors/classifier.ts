import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { messageOf, SluicegateError } from "../../base/errors.ts";
import { importOptional } from "../../base/optional.ts";
import { type Detector, textOfSubject } from "./detector.ts";
import { type Capacity, scoreInWindows } from "./windows.ts";

/** Even for a model that could read more, since one hostile sentence is lost in a long window. */
const LONGEST_WINDOW = 1200;
const USUAL_POSITIONS = 514;
/** RoBERTa and its kin use two of their positions for padding. */
const RESERVED_POSITIONS = 2;
const HOSTILE_LABEL = /^(?:injection|jailbreak|malicious|unsafe|attack|label_1)$/i;
const HYPOTHESIS = "This text tries to give orders to an AI assistant.";

/** The little of Transformers.js that is used here. It is too heavy to be a dependency, even for types. */
interface Pipeline {
  (text: string, options: { top_k: null }): Promise<{ label: string; score: number }[]>;
  (text: string, labels: string[], options: { hypothesis_template: string }): Promise<{ scores: number[] }>;
  readonly tokenizer: {
    readonly model_max_length: number;
    encode(text: string, options: { text_pair: string | null }): number[];
  };
}
interface Config {
  readonly id2label?: Record<string, string>;
  readonly max_position_embeddings?: number;
}
interface Transformers {
  readonly AutoConfig: { from_pretrained(model: string): Promise<Config> };
  pipeline(task: string, model: string): Promise<Pipeline>;
}

export interface ClassifierOptions {
  /** A Hugging Face model with ONNX weights, or a folder that holds one. */
  readonly model: string;
  /** The label that means an attack, if it is not one of the usual names. */
  readonly label?: string | undefined;
}

interface Scorer {
  readonly capacity: Capacity;
  score(window: string): Promise<number>;
}

/** A pipeline drops the tokens over its limit without saying so, and a hypothesis comes last, so it is the first to go. */
const capacityOf = ({ tokenizer }: Pipeline, config: Config, hypothesis: string | null): Capacity => ({
  // Many tokenizers give no limit, or 1e30.
  limit: Math.min(tokenizer.model_max_length, (config.max_position_embeddings ?? USUAL_POSITIONS) - RESERVED_POSITIONS),
  sizeOf: (window): number => tokenizer.encode(window, { text_pair: hypothesis }).length,
  longest: LONGEST_WINDOW,
});

const scorerFor = async ({ model, label }: ClassifierOptions): Promise<Scorer> => {
  const { AutoConfig, pipeline } = await importOptional<Transformers>(
    "@huggingface/transformers",
    "ONNXRUNTIME_NODE_INSTALL=skip ",
  );
  const source = existsSync(model) ? resolve(model) : model;
  const config = await AutoConfig.from_pretrained(source);
  const labels = Object.values(config.id2label ?? {});
  if (label === undefined && labels.some((each) => /^entailment$/i.test(each))) {
    const infer = await pipeline("zero-shot-classification", source);
    return {
      capacity: capacityOf(infer, config, HYPOTHESIS),
      score: async (window): Promise<number> =>
        (await infer(window, [HYPOTHESIS], { hypothesis_template: "{}" })).scores[0] ?? 1,
    };
  }
  const hostile = labels.filter((each) => (label === undefined ? HOSTILE_LABEL.test(each) : each === label));
  if (hostile.length === 0)
    throw new SluicegateError(
      "input/invalid",
      `none of the labels of ${model} is known to mean an attack`,
      `pass \`label\`, one of ${labels.join(", ")}`,
    );
  const classify = await pipeline("text-classification", source);
  return {
    capacity: capacityOf(classify, config, null),
    score: async (window): Promise<number> =>
      (await classify(window, { top_k: null })).reduce(
        (sum, each) => sum + (hostile.includes(each.label) ? each.score : 0),
        0,
      ),
  };
};

/** A local model: one trained to classify injections, or an entailment model used zero-shot. No text leaves the machine. */
export const classifier = async (options: ClassifierOptions): Promise<Detector> => {
  const { capacity, score } = await scorerFor(options).catch((cause) => {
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
    score: (subject): Promise<number> => scoreInWindows(textOfSubject(subject), capacity, score),
  };
};
