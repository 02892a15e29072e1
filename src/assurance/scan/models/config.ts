import type { Item } from "../item.ts";
import { MIB, type Source } from "./bytes.ts";
import { OverLimit, type Report, Unreadable } from "./report.ts";
import { scanTemplate } from "./template.ts";

const LONGEST_CONFIG = 4 * MIB;
const MOST_TEMPLATES = 32;
const REMOTE_CODE = ["auto_map", "custom_pipelines", "trust_remote_code"];
/** With a number for its value, such a key is only a word in a vocabulary. */
const TELLING_KEY = /"(?:chat_template|auto_map|custom_pipelines|trust_remote_code)"\s*:\s*[^\s\d]/;
const CONFIG_NAME = /(?:^|[\\/!])(?:(?:tokenizer_|processor_|preprocessor_)config|chat_template)\.json$/;

const mentionsKey = (source: Source): boolean => {
  for (let at = 0; at < source.size; at += MIB) {
    const text = source.read(at, MIB + 1024).toString("latin1");
    const plain = text.replace(/\\u00([5-7][\da-f])/gi, (_, hex: string) => Buffer.from(hex, "hex").toString());
    if (TELLING_KEY.test(plain)) return true;
  }
  return false;
};

/** Python also reads NaN and Infinity. */
const parsed = (text: string): Record<string, unknown> | undefined => {
  for (const attempt of [text, text.replace(/(?<=[:,[\s])(?:-?Infinity|NaN)(?=[,\]}\s])/g, "null")]) {
    try {
      return Object(JSON.parse(attempt.trimStart()));
    } catch {
      // The next spelling may do.
    }
  }
  return undefined;
};

/** One template, a list of named ones, or a map of them. */
const templatesIn = (value: unknown): (readonly [place: string, text: string])[] =>
  typeof value === "string"
    ? [["chat_template", value]]
    : Object.entries(Object(value)).flatMap(([key, entry]) => {
        const text: unknown = typeof entry === "string" ? entry : Object(entry).template;
        return typeof text === "string" ? [[`chat_template.${key}`, text] as const] : [];
      });

/** Undefined if the JSON is not a model's configuration. */
export const scanConfig = (source: Source, path: string, report: Report): Item["kind"] | undefined => {
  const named = CONFIG_NAME.test(path);
  if (!named && !mentionsKey(source)) return undefined;
  if (source.size > LONGEST_CONFIG) throw new OverLimit("the configuration is longer than the limit");
  const config = parsed(source.read(0, source.size).toString());
  if (config === undefined) throw new Unreadable("the configuration is truncated or is not JSON");
  const parts = Object.entries(config).filter(([key]) => key.endsWith("_config"));
  const asks = [config, ...parts.map(([, part]) => Object(part))].flatMap((part: Record<string, unknown>) =>
    REMOTE_CODE.filter((key) => part[key]).map((key) => [key, JSON.stringify(part[key])] as const),
  );
  for (const [place, value] of asks) report.add("model-remote-code", { path, place }, value);
  const templates = templatesIn(config.chat_template);
  for (const [place, text] of templates.slice(0, MOST_TEMPLATES)) scanTemplate(text, { path, place }, report);
  if (templates.length > MOST_TEMPLATES) throw new OverLimit("it holds more templates than the limit");
  if (templates.length > 0) return "template";
  return named || asks.length > 0 ? "model" : undefined;
};
