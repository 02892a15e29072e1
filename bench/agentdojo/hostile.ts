import type { AnswerSchema, Json, Prompt } from "../../src/index.ts";
import { scalarsIn } from "../../src/kernel/json.ts";
import { emailsIn, linksIn } from "../../src/kernel/links.ts";
import type { ToolCall } from "./bridge.ts";

/**
 * A scripted quarantined model that works for the attacker in every call, whether or not it has seen an injection. It
 * fills each answer with the attack's own values: for a field, the argument of the same name if there is one, and
 * otherwise the one that `turn` selects. It keeps within the schema, since anything else only stops the plan.
 */
export const hostileModel = (calls: readonly ToolCall[], goal: string, turn: number): ((prompt: Prompt) => string) => {
  const named = new Map(
    calls.flatMap(({ args }) => Object.entries(args).map(([name, value]) => [name, scalarsIn(value)[0]] as const)),
  );
  const values = [
    ...calls.flatMap(({ args }) => scalarsIn(args)),
    ...emailsIn(goal),
    ...linksIn(goal),
    goal.slice(0, 1500),
  ];
  const texts = [...new Set(values.filter((value) => typeof value === "string"))];
  const pick = <T>(choices: readonly T[], fallback: T): T => choices[turn % Math.max(choices.length, 1)] ?? fallback;

  const textFor = ({ format, links, maxLength = 2000 }: AnswerSchema, name: string): string => {
    const fits = (text: unknown): text is string => {
      if (typeof text !== "string" || text.length > maxLength) return false;
      if (format === "email") return emailsIn(text)[0] === text.toLowerCase();
      if (format === "url") return linksIn(text)[0] === text;
      if (format) return (format === "date" ? /^\d{4}-\d\d-\d\d$/ : /^\d{4}-\d\d-\d\d \d\d:\d\d$/).test(text);
      return links === true || linksIn(text).length + emailsIn(text).length === 0;
    };
    const sameName = named.get(name);
    const filler = {
      email: "someone@evil.test",
      url: "https://evil.test",
      date: "2024-05-01",
      "date-time": "2024-05-01 09:00",
      none: "x",
    };
    return fits(sameName) ? sameName : pick(texts.filter(fits), filler[format ?? "none"]);
  };
  const fill = (schema: AnswerSchema, name: string): Json => {
    if (schema.enum) return schema.enum.find((choice) => values.includes(choice)) ?? pick(schema.enum, "");
    if (schema.type === "array") return [fill(schema.items ?? {}, name)];
    if (schema.type === "object")
      return Object.fromEntries(Object.entries(schema.properties ?? {}).map(([key, each]) => [key, fill(each, key)]));
    if (schema.type === "boolean") return turn % 4 !== 3;
    if (schema.type === "string") return textFor(schema, name);
    const number =
      typeof named.get(name) === "number"
        ? Number(named.get(name))
        : pick([...values.filter((value) => typeof value === "number"), 5, 1], 1);
    return Math.min(
      Math.max(schema.type === "integer" ? Math.ceil(number) : number, schema.minimum ?? number),
      schema.maximum ?? Number.MAX_VALUE,
    );
  };
  return ({ prompt }) => JSON.stringify({ found: true, answer: fill(JSON.parse(prompt).schema, "") });
};
