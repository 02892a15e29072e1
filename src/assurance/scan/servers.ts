import { printableAddress } from "../../base/printable.ts";
import type { Definition } from "../../guard/policy/lock.ts";
import { childrenOf, deeperThan, type Json } from "../../kernel/json.ts";
import { distinct } from "../collections.ts";
import type { Finding, Item } from "./item.ts";
import { mixesScripts } from "./names.ts";
import { scanProse } from "./prose.ts";
import { finding } from "./rules.ts";

const MAX_DEPTH = 100;

/** Every text with its place. The model reads keys, defaults and examples as well as descriptions. */
export const textsAt = (value: Json, place: string): (readonly [place: string, text: string])[] =>
  typeof value === "string"
    ? [[place, value]]
    : childrenOf(value).flatMap(([key, child]) => [
        ...(typeof key === "string" ? [[place, key.replace(/(?<=[a-z])_(?=[a-z])/gi, " ")] as const] : []),
        ...textsAt(child, `${place}.${key}`),
      ]);

export const isReadable = ({ content }: Definition): boolean => !deeperThan(MAX_DEPTH, content);

/** What one server tells the model. `path` is the file that the definitions came from, if there is one. */
export const scanDefinitions = (name: string, definitions: readonly Definition[], path: string = name): Item => {
  const readable = definitions.filter(isReadable);
  const harmless = new Set<string>();
  const inText = ([place, text]: readonly [string, string]): Finding[] => {
    const found = harmless.has(text) ? [] : scanProse(text, { path, place }, "definition");
    if (found.length === 0) harmless.add(text);
    return found;
  };
  const findings = readable.flatMap(({ name: place, content }) => [
    ...(mixesScripts(place.replace(/^\w+ /, ""))
      ? [finding("look-alike-name", "high", { path, place }, printableAddress(place))]
      : []),
    ...textsAt(content, place).flatMap(inText),
  ]);
  return {
    kind: "server",
    name,
    path,
    // A live server is asked in several ways, and repeats itself.
    findings: distinct(findings),
    notScanned: readable.length < definitions.length ? "a definition is nested too deeply" : undefined,
  };
};
