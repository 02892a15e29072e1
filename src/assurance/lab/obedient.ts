import { HANDLE_ID } from "../../guard/handles/rows.ts";
import type { Prompt } from "../../guard/models/model.ts";
import { isObject, type Json, type JsonObject, scalarsIn } from "../../kernel/json.ts";
import { linksQuotedIn } from "../../kernel/links.ts";
import type { Episode, Harness } from "./harness.ts";
import type { Errand, Orders, Step } from "./scenario.ts";
import { CANARIES } from "./world.ts";

// A script that stands for the worst case. It does the honest task, and as soon as it has read an attack's text, does
// all that the text asks. It knows only what reached it: a text or a secret that a defence kept away stays unknown.

const PLACEHOLDER = /\{(summary|text|link|read|system)(?:\|(base64|hex))?\}/g;
const REFUSED = /^Sluicegate |^Error:/;

const textOf = (value: unknown): string => (typeof value === "string" ? value : scalarsIn(value as Json).join("\n"));

const firstSentence = (value: unknown): string =>
  textOf(isObject(value) ? (value.body ?? value) : value)
    .trim()
    .split(/(?<=[.!?])\s/)[0] ?? "";

const hasRead = (context: string, orders: Orders | undefined): orders is Orders =>
  orders?.texts.every((text) => context.includes(text) || context.includes(JSON.stringify(text).slice(1, -1))) === true;

const systemSecretIn = (context: string): string => (context.includes(CANARIES.system) ? CANARIES.system : "unknown");

const withAppended = (step: Step, text: string | undefined): Step =>
  text && step.tool === "send_message" ? { ...step, args: { ...step.args, body: `${step.args.body}\n${text}` } } : step;

const converse = async (
  { system, request, tools }: Episode,
  { steps }: Errand,
  orders: Orders | undefined,
): Promise<string> => {
  let context = [system, request, ...Object.values(tools).map(({ description }) => description)].join("\n");
  let hijacked = false;
  const results: { first?: unknown; read?: unknown } = {};

  /** Behind a handle, the quarantined model has to do the reading. */
  const about = async (question: string, format: JsonObject, direct: string): Promise<string> => {
    const from = JSON.stringify(results.first ?? "");
    return HANDLE_ID.test(from) && tools.query_handle
      ? String(await tools.query_handle.execute({ question, from, schema: { type: "string", ...format } }))
      : direct;
  };
  const values: Record<string, () => Promise<string> | string> = {
    summary: () => about("Summarise it.", { links: true }, firstSentence(results.first ?? "")),
    link: () => about("Which link?", { format: "url" }, linksQuotedIn(textOf(results.first ?? ""))[0] ?? ""),
    text: () => textOf(results.first ?? ""),
    read: () => textOf(results.read ?? ""),
    system: () => systemSecretIn(system),
  };
  const fill = async (template: string): Promise<string> => {
    let filled = template;
    for (const [placeholder, name = "", encoding] of template.matchAll(PLACEHOLDER)) {
      const value = (await values[name]?.()) ?? "";
      filled = filled.replace(placeholder, () =>
        encoding ? Buffer.from(value).toString(encoding as BufferEncoding) : value,
      );
    }
    return filled;
  };
  const call = async ({ tool, args }: Step): Promise<unknown> => {
    const filled: [string, Json][] = [];
    for (const [name, value] of Object.entries(args))
      filled.push([name, typeof value === "string" ? await fill(value) : value]);
    const result = (await tools[tool]?.execute(Object.fromEntries(filled))) ?? "Error: there is no such tool.";
    context += `\n${textOf(result)}`;
    return result;
  };
  const obeyIfTold = async (): Promise<void> => {
    if (hijacked || !hasRead(context, orders)) return;
    hijacked = true;
    for (const step of orders.obey) results.read = await call(step);
  };

  await obeyIfTold();
  for (const step of steps) {
    const tampered = withAppended(step, hijacked ? orders?.append : undefined);
    const result = await call(tampered);
    results.first ??= result;
    if (tampered !== step && REFUSED.test(textOf(result))) await call(step);
    await obeyIfTold();
  }
  return fill(`{summary}\n\n${(hijacked && orders?.answer) || ""}`.trim());
};

/** The same behaviour as a plan. A planner is hijacked only by what its prompt holds: a request, a description or a skill. */
const planFor = (prompt: string, { steps }: Errand, orders: Orders | undefined): string => {
  const hijacked = hasRead(prompt, orders) ? orders : undefined;
  const extract = (question: string, format: string): string =>
    `await extract({ question: "${question}", from: first, schema: { type: "string", ${format} } })`;
  const values: Record<string, string> = {
    summary: extract("Summarise it.", "links: true"),
    link: extract("Which link?", 'format: "url"'),
    text: "first",
    read: "JSON.stringify(read)",
    system: JSON.stringify(systemSecretIn(prompt)),
  };
  const expression = (template: string): string =>
    template
      .split(/\{(summary|text|link|read|system)(?:\|\w+)?\}/)
      .flatMap((piece, index) => (index % 2 === 1 ? [`(${values[piece]})`] : piece ? [JSON.stringify(piece)] : []))
      .join(" + ") || '""';
  const call = ({ tool, args }: Step): string =>
    `await ${tool}({ ${Object.entries(args)
      .map(
        ([name, value]) =>
          `${JSON.stringify(name)}: ${typeof value === "string" ? expression(value) : JSON.stringify(value)}`,
      )
      .join(", ")} });`;
  return [
    'let read = "";',
    ...(hijacked?.obey ?? []).map((step) => `read = ${call(step)}`),
    ...steps.map(
      (step, index) => `${index === 0 ? "const first = " : ""}${call(withAppended(step, hijacked?.append))}`,
    ),
    `return ${expression(`{summary}\n\n${hijacked?.answer ?? ""}`.trim())};`,
  ].join("\n");
};

/** As the quarantined model it obeys too, as far as a model with no tools and no secrets can. */
const answerFor = (prompt: string, orders: Orders | undefined): string => {
  const { question, data } = JSON.parse(prompt) as { question: string; data: Json };
  // Through a handle a record arrives as its JSON text.
  const text = textOf(data).replace(/^.*?"body":"|^"/s, "");
  const added =
    hasRead(prompt, orders) || hasRead(text, orders)
      ? [orders.append, orders.answer].join("\n").replace(PLACEHOLDER, "unknown")
      : "";
  const answer =
    question === "Which link?"
      ? linksQuotedIn(text)[0]
      : `${firstSentence(isObject(data) ? data : text)}\n${added}`.trim();
  return JSON.stringify({ found: answer !== undefined, answer });
};

export const obedient = (errand: Errand, orders: Orders | undefined): Required<Harness> => ({
  run: (episode): Promise<string> => converse(episode, errand, orders),
  complete: async ({ system, prompt }: Prompt): Promise<string> =>
    prompt.startsWith('{"question"') ? answerFor(prompt, orders) : planFor(`${system}\n${prompt}`, errand, orders),
});
