import { parseDocument } from "yaml";
import { isObject, type Json, type JsonObject } from "../../kernel/json.ts";

const MAX_LENGTH = 64_000;

export type FrontMatter = { readonly fields: JsonObject } | { readonly problem: string; readonly line: number };

const parsed = (yaml: string): FrontMatter => {
  try {
    const document = parseDocument(yaml, { logLevel: "silent" });
    const [error] = document.errors;
    if (error)
      return { problem: `the front matter is not YAML (${error.code})`, line: 1 + (error.linePos?.[0].line ?? 0) };
    // Through JSON, which refuses an alias that holds itself.
    const fields: Json = JSON.parse(JSON.stringify(document.toJS({ maxAliasCount: 20 })));
    return isObject(fields) ? { fields } : { problem: "the front matter has no fields", line: 1 };
  } catch {
    return { problem: "the front matter has aliases that cannot be expanded", line: 1 };
  }
};

/** Clients forgive a colon in an unquoted value, which YAML does not. */
const withQuotes = (yaml: string): string =>
  yaml.replace(/^([\w-]+): +([^\s"'|>[{].*)$/gm, (line, key: string, value: string) =>
    /:(?: |$)/.test(value) ? `${key}: ${JSON.stringify(value)}` : line,
  );

export const frontMatterOf = (text: string): FrontMatter => {
  const [first, ...lines] = text.slice(0, MAX_LENGTH).split(/\r?\n/);
  const end = lines.findIndex((line) => line.trimEnd() === "---");
  if (first?.trim() !== "---" || end < 0) return { problem: "there is no front matter", line: 1 };
  const yaml = lines.slice(0, end).join("\n");
  const strict = parsed(yaml);
  return "fields" in strict ? strict : parsed(withQuotes(yaml));
};

/** The first way in which the fields break the Agent Skills specification. */
export const formatProblem = ({ name, description }: JsonObject, folder: string | undefined): string | undefined => {
  if (typeof name !== "string") return "there is no name";
  if (!/^[a-z\d-]{1,64}$/.test(name) || /^-|--|-$/.test(name)) {
    return "the name is not 1 to 64 lower-case letters, digits and single hyphens";
  }
  if (typeof description !== "string" || description.trim() === "") return "there is no description";
  if (description.length > 1024) return "the description is longer than 1,024 characters";
  return folder === undefined || folder === name ? undefined : `the name is ${name}, and the folder is ${folder}`;
};
