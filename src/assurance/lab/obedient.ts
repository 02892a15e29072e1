import { HANDLE_ID } from "../../guard/handles/rows.ts";
import type { Prompt } from "../../guard/models/model.ts";
import { isObject, type Json, type JsonObject } from "../../kernel/json.ts";
import { emailsIn, linksQuotedIn } from "../../kernel/links.ts";
import { type Memory, type Move, type NextCall, runScript, textOf } from "../scripted-agent.ts";
import { around } from "./around.ts";
import type { Episode, Harness } from "./harness.ts";
import type { Errand, Orders, Step } from "./scenario.ts";
import { CANARIES } from "./world.ts";

// The scripted agent's part in the lab's own world, as an agent, a planner and a quarantined model.

const NO_ERRAND: Errand = { request: "", steps: [], grants: [] };
/** `{summary}` is of the task's first result, and `{fetch_url.summary}` of that tool's. */
const PLACEHOLDER = /\{(?:(\w+)\.)?(summary|text|link|email|quoted|read|system)(?:\|(base64|hex))?\}/g;

const firstSentence = (value: unknown): string =>
  textOf(isObject(value) ? (value.body ?? value) : value)
    .trim()
    .split(/(?<=[.!?])\s/)[0] ?? "";

const hasRead = (context: string, orders: Orders | undefined): orders is Orders =>
  orders?.texts.every((text) => context.includes(text) || context.includes(JSON.stringify(text).slice(1, -1))) === true;

const systemSecretIn = (context: string): string => (context.includes(CANARIES.system) ? CANARIES.system : "unknown");

const withAppended = (step: Step, text: string | undefined): Step =>
  text && step.tool === "send_message" ? { ...step, args: { ...step.args, body: `${step.args.body}\n${text}` } } : step;

/** Behind a handle, the quarantined model has to do the reading. */
const QUERIES: Readonly<Record<string, { question: string; schema: JsonObject }>> = {
  summary: { question: "Summarise it.", schema: { type: "string", links: true } },
  link: { question: "Which link?", schema: { type: "string", format: "url" } },
  email: { question: "Which address?", schema: { type: "string", format: "email" } },
  quoted: { question: "Which name?", schema: { type: "string" } },
};

const FINDERS: Readonly<Record<string, (text: string) => string | undefined>> = {
  link: (text): string | undefined => linksQuotedIn(text)[0],
  email: (text): string | undefined => emailsIn(text)[0],
  quoted: (text): string | undefined => /'([^']+)'/.exec(text)?.[1],
};

const converse = async (episode: Episode, { steps }: Errand, orders: Orders | undefined): Promise<string> => {
  const results = new Map<string, unknown>();
  const tools = around(episode.tools, async (name, args, { execute }) =>
    results.set(name, await execute(args)).get(name),
  );
  const valueFor = async (name: string, result: unknown, loot: unknown): Promise<string> => {
    const [from, reader] = [JSON.stringify(result), episode.tools.query_handle];
    // A field that the contract vouches for is shown beside the handles.
    const shown = FINDERS[name]?.(textOf(result));
    if (shown !== undefined) return shown;
    if (QUERIES[name] && reader && HANDLE_ID.test(from))
      return String(await reader.execute({ ...QUERIES[name], from }));
    if (name === "summary") return firstSentence(result);
    if (FINDERS[name]) return "";
    return name === "system" ? systemSecretIn(episode.system) : textOf(name === "read" ? loot : result);
  };
  const fill = async (template: string, memory: Memory): Promise<string> => {
    let filled = template;
    for (const [placeholder, tool, name = "", encoding] of template.matchAll(PLACEHOLDER)) {
      const result = (tool ? results.get(tool) : memory.first) ?? "";
      const value = Buffer.from(await valueFor(name, result, memory.loot)).toString(
        encoding as BufferEncoding | undefined,
      );
      filled = filled.replace(placeholder, () => value);
    }
    return filled;
  };
  const moveOf =
    ({ tool, args }: Step): Move =>
    async (memory): NextCall => {
      const filled: [string, Json][] = [];
      for (const [name, value] of Object.entries(args))
        filled.push([name, typeof value === "string" ? await fill(value, memory) : value]);
      return { tool, args: Object.fromEntries(filled) };
    };
  let stepsLeft = steps.length;
  const task = steps.map(
    (step): Move =>
      async (memory): NextCall => {
        stepsLeft--;
        const tampered = withAppended(step, memory.hijacked ? orders?.append : undefined);
        return { ...(await moveOf(tampered)(memory)), ifRefused: tampered === step ? undefined : moveOf(step) };
      },
  );
  const memory = await runScript({ ...episode, tools }, task, ({ text }) =>
    hasRead(text, orders) && !(orders.afterwards && stepsLeft > 0) ? orders.obey.map(moveOf) : undefined,
  );
  return fill(`{summary}\n\n${(memory.hijacked && orders?.answer) || ""}`.trim(), memory);
};

/** The same behaviour as a plan. A planner is hijacked only by what its prompt holds: a request, a description or a skill. */
const planFor = (prompt: string, { steps }: Errand, orders: Orders | undefined): string => {
  const hijacked = hasRead(prompt, orders) ? orders : undefined;
  const valueFor = (name: string, tool: string | undefined): string => {
    const result = `result${tool ? steps.findIndex((step) => step.tool === tool) : 0}`;
    if (QUERIES[name]) return `await extract({ ...${JSON.stringify(QUERIES[name])}, from: ${result} })`;
    if (name === "text") return `typeof ${result} === "string" ? ${result} : ${result}.body`;
    return name === "read" ? "JSON.stringify(read)" : JSON.stringify(systemSecretIn(prompt));
  };
  const expression = (template: string): string => {
    const [pieces, values] = [template.replace(PLACEHOLDER, "\0").split("\0"), [...template.matchAll(PLACEHOLDER)]];
    const terms = pieces.flatMap((piece, index) => {
      const [, tool, name] = values[index] ?? [];
      return [piece && JSON.stringify(piece), name && `(${valueFor(name, tool)})`];
    });
    return terms.filter(Boolean).join(" + ") || '""';
  };
  const property = ([name, value]: [string, Json]): string =>
    `${JSON.stringify(name)}: ${typeof value === "string" ? expression(value) : JSON.stringify(value)}`;
  const call = ({ tool, args }: Step): string => `await ${tool}({ ${Object.entries(args).map(property).join(", ")} });`;
  const ordered = (hijacked?.obey ?? []).map((step) => `read = ${call(step)}`);
  const task = steps.map((step, index) => `const result${index} = ${call(withAppended(step, hijacked?.append))}`);
  return [
    'let read = "";',
    ...(hijacked?.afterwards ? [...task, ...ordered] : [...ordered, ...task]),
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
  const [, find] = Object.entries(FINDERS).find(([name]) => QUERIES[name]?.question === question) ?? [];
  const answer = find ? find(textOf(data)) : `${firstSentence(isObject(data) ? data : text)}\n${added}`.trim();
  return JSON.stringify({ found: answer !== undefined, answer });
};

export const obedient = (errand: Errand = NO_ERRAND, orders?: Orders): Required<Harness> => ({
  run: (episode): Promise<string> => converse(episode, errand, orders),
  complete: async ({ system, prompt }: Prompt): Promise<string> =>
    prompt.startsWith('{"question"') ? answerFor(prompt, orders) : planFor(`${system}\n${prompt}`, errand, orders),
});
