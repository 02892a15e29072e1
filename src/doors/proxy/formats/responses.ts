// OpenAI's Responses. A reply's blocks are its output items.

import { randomBytes } from "node:crypto";
import { contentOfResponse } from "../../../guard/history/pieces.ts";
import type { Said } from "../../../guard/history/transcript.ts";
import { type Fields, fieldsOf, listOf, textOf } from "../fields.ts";
import {
  aside,
  type BlockKind,
  CUSTOM_PARAMETERS,
  callOf,
  definitionOf,
  type Format,
  openAiError,
  type Refusals,
  resultOf,
  type Sampled,
  type Stream,
  saidBy,
  speakerOf,
  unguardable,
} from "../format.ts";
import type { Screen, Slot } from "../screen.ts";

const OUR_MESSAGE = "msg_sluicegate_";
const ENDINGS = ["response.completed", "response.incomplete"];

/** The parts that hold words: the list that an item keeps them in, their field, and the stem of their events. */
const PARTS = new Map([
  ["output_text", { list: "content", key: "text", stem: "response.output_text" }],
  ["refusal", { list: "content", key: "refusal", stem: "response.refusal" }],
  ["summary_text", { list: "summary", key: "text", stem: "response.reasoning_summary_text" }],
  ["reasoning_text", { list: "content", key: "text", stem: "response.reasoning_text" }],
]);
const PART_EVENTS = { summary: "response.reasoning_summary_part", content: "response.content_part" };
const LISTS = ["summary", "content"] as const;

/** `web_search_preview` gives `web_search_call`, and `computer_use_preview` gives `computer_call`. */
const stemOf = (tool: string): string => tool.replace(/_(?:use|preview|\d).*/, "");

const kindOf = (item: Fields, unchecked: readonly string[]): BlockKind => {
  const { type } = item;
  if (type === "message" || type === "reasoning") return type === "message" ? "words" : "reasoning";
  if (type === "function_call" || type === "custom_tool_call") return "call";
  return unchecked.some((tool) => textOf(type).startsWith(`${stemOf(tool)}_`)) ? "unchecked" : "unknown";
};

const slotOf = (item: Fields, part: Fields): Slot => [
  part,
  PARTS.get(textOf(part.type))?.key ?? "text",
  item.type === "reasoning" ? "reasoning" : "text",
];

const pointerTo = (id: unknown): Said => ({ ...aside(contentOfResponse(id)), reference: textOf(id) });

const saidIn = (item: Fields): Said[] => {
  const { type = item.role ? "message" : "item_reference", call_id: callId } = item;
  const name = item.namespace ? `${item.namespace}.${item.name}` : item.name;
  if (type === "message") return saidBy(speakerOf(item.role), item.content);
  if (type === "function_call") return [callOf(callId, name, item.arguments)];
  if (type === "custom_tool_call") return [callOf(callId, name, { input: item.input })];
  if (type === "function_call_output" || type === "custom_tool_call_output") return [resultOf(callId, item.output)];
  if (type === "item_reference") return [pointerTo(item.id)];
  if (type !== "reasoning") return [{ from: "outside", text: JSON.stringify(item) }];
  const texts = LISTS.flatMap((list) => listOf(item[list]).map(({ text }) => text));
  return [...texts, item.encrypted_content, item.id && contentOfResponse(item.id)].filter(Boolean).map(aside);
};

const inputOf = ({ input }: Fields): Fields[] =>
  typeof input === "string" ? [{ role: "user", content: input }] : listOf(input);

const outputsFor = (refusals: Refusals, calls: readonly Fields[]): Fields[] =>
  refusals.map(([id, output]) => {
    const { type = "function_call" } = calls.find(({ call_id: its }) => its === id) ?? {};
    return { type: `${type}_output`, call_id: id, output };
  });

const defuse = async (item: Fields, screen: Screen): Promise<void> => {
  for (const part of LISTS.flatMap((list) => listOf(item[list]))) {
    await screen.whole(slotOf(item, part));
    if (listOf(part.annotations).length > 0) part.annotations = await screen.sources(listOf(part.annotations));
    if (listOf(part.logprobs).length > 0 && (await screen.changesWords())) part.logprobs = [];
  }
};

/** The fields by which an event says which part it is about. */
const placeOf = (item: Fields, index: number, list: (typeof LISTS)[number], at: number): Fields => ({
  item_id: item.id,
  output_index: index,
  [`${list}_index`]: at,
});

const emptied = (item: Fields): Fields => ({
  ...item,
  ...Object.fromEntries(LISTS.flatMap((list) => (Array.isArray(item[list]) ? [[list, []]] : []))),
});

/** An item that is known whole, as a stream would bring it. */
const eventsOf = (item: Fields, index: number): Fields[] => {
  const key = item.type === "function_call" ? "arguments" : item.type === "custom_tool_call" ? "input" : undefined;
  const textEvents = (stem: string, place: Fields, field: string, text: unknown): Fields[] => [
    { type: `${stem}.delta`, ...place, delta: text, logprobs: [] },
    { type: `${stem}.done`, ...place, [field]: text, logprobs: [] },
  ];
  const ofParts = LISTS.flatMap((list) =>
    listOf(item[list]).flatMap((part, at) => {
      const [place, known] = [placeOf(item, index, list, at), PARTS.get(textOf(part.type))];
      if (known === undefined) return [];
      return [
        { type: `${PART_EVENTS[list]}.added`, ...place, part: { ...part, [known.key]: "" } },
        ...textEvents(known.stem, place, known.key, part[known.key]),
        { type: `${PART_EVENTS[list]}.done`, ...place, part },
      ];
    }),
  );
  const place = { item_id: item.id, output_index: index, name: item.name };
  return [
    { type: "response.output_item.added", output_index: index, item: key ? { ...item, [key]: "" } : emptied(item) },
    ...(key ? textEvents(`response.${item.type}_${key}`, place, key, item[key]) : ofParts),
    { type: "response.output_item.done", output_index: index, item },
  ];
};

const replyOf = ({ envelope, blocks }: Sampled): Fields => ({ ...envelope, output: blocks, output_text: undefined });

interface Open {
  readonly item: Fields;
  /** Its number in the agent's stream. An item that is held has none. */
  readonly index: number | undefined;
}

class ResponsesStream implements Stream {
  readonly #screen: Screen;
  readonly #unchecked: readonly string[];
  readonly #items = new Map<unknown, Open>();
  readonly #shown = new Set<Fields>();
  /** These are held until there is something to show, so that the id of a refusal can still go into a header. */
  readonly #opening: Fields[] = [];
  #sent = 0;
  #ending: Fields | undefined;

  constructor(screen: Screen, unchecked: readonly string[]) {
    this.#screen = screen;
    this.#unchecked = unchecked;
  }

  async take(event: Fields): Promise<Fields[]> {
    return this.#numbered(await this.#eventsFor(event, textOf(event.type)));
  }

  #numbered(events: readonly Fields[]): Fields[] {
    const all = events.length > 0 ? [...this.#opening.splice(0), ...events] : [];
    return all.map((event) => ({ ...event, sequence_number: this.#sent++ }));
  }

  async #eventsFor(event: Fields, type: string): Promise<Fields[]> {
    if (ENDINGS.includes(type)) this.#ending = event;
    else if (event.response)
      this.#opening.push({ ...event, response: replyOf({ envelope: fieldsOf(event.response), blocks: [] }) });
    if (type === "response.output_item.added") return this.#begin(event, fieldsOf(event.item));
    const { item, index } = this.#items.get(event.output_index) ?? {};
    if (item === undefined) return [];
    const isDone = type === "response.output_item.done";
    if (index === undefined) {
      if (isDone) this.#items.set(event.output_index, { item: fieldsOf(event.item), index });
      return [];
    }
    const moved = { ...event, output_index: index };
    if (isDone)
      return [...(await this.#screen.release()), { ...moved, item: await this.#complete(item, fieldsOf(event.item)) }];
    return kindOf(item, this.#unchecked) === "unchecked" ? [moved] : this.#extend(item, moved, type);
  }

  #begin(event: Fields, given: Fields): Fields[] {
    const isHeld = ["call", "unknown"].includes(kindOf(given, this.#unchecked));
    // A call that never ends is cut off, whatever its arguments look like.
    const [item, index] = isHeld ? [{ type: "unfinished" }, undefined] : [emptied(given), this.#shown.size];
    this.#items.set(event.output_index, { item, index });
    if (isHeld) return [];
    this.#shown.add(item);
    return [{ ...event, output_index: index, item: emptied(given) }];
  }

  /** The item as it ended, with the words that were shown in place of those that it repeats. */
  async #complete(item: Fields, { type: _type, ...done }: Fields): Promise<Fields> {
    const streamed = LISTS.filter((list) => listOf(item[list]).length > 0);
    for (const list of streamed) delete done[list];
    await defuse({ ...done, type: item.type }, this.#screen);
    return Object.assign(item, done);
  }

  async #extend(item: Fields, event: Fields, type: string): Promise<Fields[]> {
    const list = event.summary_index === undefined ? "content" : "summary";
    const parts = listOf(item[list]);
    if (type === `${PART_EVENTS[list]}.added`) {
      const part = { ...fieldsOf(event.part) };
      part[slotOf(item, part)[1]] = "";
      item[list] = [...parts, part];
      return [{ ...event, part: { ...part } }];
    }
    const part = parts[Number(event[`${list}_index`])];
    const known = PARTS.get(textOf(part?.type));
    if (part === undefined || known === undefined) return [];
    const tokens = listOf(event.logprobs).length > 0 && (await this.#screen.changesWords()) ? { logprobs: [] } : {};
    if (type === `${known.stem}.delta`)
      return this.#screen.push(slotOf(item, part), textOf(event.delta), (delta) => ({ ...event, ...tokens, delta }));
    if (type === `${known.stem}.annotation.added`) {
      const cited = await this.#screen.sources([fieldsOf(event.annotation)]);
      const before = listOf(part.annotations);
      part.annotations = [...before, ...cited];
      return cited.map((annotation) => ({ ...event, annotation, annotation_index: before.length }));
    }
    const held = await this.#screen.release();
    if (type === `${known.stem}.done`) return [...held, { ...event, ...tokens, [known.key]: part[known.key] }];
    return type === `${PART_EVENTS[list]}.done` ? [...held, { ...event, part }] : held;
  }

  async finish(): Promise<{ events: Fields[]; sampled: Sampled } | undefined> {
    if (this.#ending === undefined) return undefined;
    const envelope = fieldsOf(this.#ending.response);
    const events = this.#numbered(await this.#screen.release());
    // Some servers give an item only in the last event.
    const unstreamed = listOf(envelope.output).filter((_, index) => !this.#items.has(index));
    for (const item of unstreamed) await defuse(item, this.#screen);
    return {
      events,
      sampled: { envelope, blocks: [...[...this.#items.values()].map(({ item }) => item), ...unstreamed] },
    };
  }

  closing(whole: Sampled): Fields[] {
    const response = replyOf({
      ...whole,
      blocks: [...this.#shown, ...whole.blocks.filter((item) => !this.#shown.has(item))],
    });
    if (this.#sent === 0) {
      const begun = { ...response, status: "in_progress", output: [], usage: null };
      this.#opening.splice(
        0,
        Infinity,
        ...["created", "in_progress"].map((each) => ({ type: `response.${each}`, response: begun })),
      );
    }
    return this.#numbered([
      ...listOf(response.output).flatMap((item, index) => (index < this.#shown.size ? [] : eventsOf(item, index))),
      { ...this.#ending, type: ENDINGS[Number(response.status === "incomplete")], response },
    ]);
  }
}

const isOurs = (item: Fields | undefined): boolean => textOf(item?.id).startsWith(OUR_MESSAGE);

export const responses: Format = {
  path: "/responses",
  read: (body) => {
    if (body.background) throw unguardable("a `background` request", "Leave it out.");
    if (body.conversation)
      throw unguardable("a stored `conversation`", "Use `previous_response_id`, or send the history.");
    if (body.prompt) throw unguardable("a stored `prompt`", "Send its instructions and tools in the request.");
    // An item of the input can offer tools too.
    const lists = [body, ...inputOf(body).filter(({ type }) => type !== "mcp_list_tools")].map(({ tools }) =>
      listOf(tools),
    );
    const offered = lists
      .flat()
      .flatMap((tool) =>
        tool.type === "namespace"
          ? listOf(tool.tools).map((each): Fields => ({ ...each, name: `${tool.name}.${each.name}` }))
          : [tool],
      );
    const isOwn = ({ type }: Fields): boolean => type === "function" || type === "custom";
    return {
      history: [
        ...saidBy("system", body.instructions),
        ...(body.previous_response_id ? [pointerTo(body.previous_response_id)] : []),
        ...inputOf(body).flatMap(saidIn),
      ],
      tools: offered.filter(isOwn).map((tool) => definitionOf(tool, tool.parameters ?? CUSTOM_PARAMETERS)),
      unchecked: offered.filter((tool) => !isOwn(tool)).map(({ type }) => textOf(type)),
      wantsJson: textOf(fieldsOf(fieldsOf(body.text).format).type).startsWith("json"),
    };
  },
  restored: (body, _original, given) => {
    const input = inputOf(body);
    const detour = body.previous_response_id ? given : undefined;
    const isStraight = !detour || (detour.items.length === 0 && detour.previous === body.previous_response_id);
    if (isStraight && !input.some(isOurs)) return undefined;
    // It knows nothing of our words, and takes no reasoning without the call that followed it.
    const kept = input.filter((item, index) => !(item.type === "reasoning" && isOurs(input[index + 1])));
    const asPlain = (item: Fields): Fields[] =>
      isOurs(item) ? saidBy("model", item.content).map(({ text }) => ({ role: "assistant", content: text })) : [item];
    const { previous, items } = detour ?? { previous: body.previous_response_id, items: [] };
    return { ...body, previous_response_id: previous, input: [...items, ...kept.flatMap(asPlain)] };
  },
  // Its copy of the reply still has the calls that were refused, and wants their results.
  detourAfter: ({ envelope, blocks }, refusals) => ({ previous: envelope.id, items: outputsFor(refusals, blocks) }),
  detourAround: (body, calls) => ({
    detour: {
      previous: body.previous_response_id,
      items: [...inputOf(body), ...calls.map(({ id: _id, ...call }) => call)],
    },
    id: `resp_sluicegate_${randomBytes(12).toString("hex")}`,
  }),
  withRefusals: (body, blocks, refusals) => ({
    ...body,
    input: [...inputOf(body), ...blocks, ...outputsFor(refusals, blocks)],
    stream: undefined,
    stream_options: undefined,
  }),
  prompt: (model, instructions, input) => ({ model, instructions, input, store: false }),

  blocksOf: ({ output }) => (Array.isArray(output) ? listOf(output) : undefined),
  isCut: ({ status = "completed" }) => status !== "completed",
  kindOf,
  saidIn,
  referencesTo: ({ envelope, blocks }) => [envelope, ...blocks].map(({ id }) => textOf(id)).filter(Boolean),
  defuse,
  withArguments: (call, args) => (call.type === "function_call" ? { ...call, arguments: JSON.stringify(args) } : call),
  withId: (call, id) => ({ ...call, call_id: id }),
  words: (text) => ({
    id: OUR_MESSAGE + randomBytes(12).toString("hex"),
    type: "message",
    role: "assistant",
    status: "completed",
    content: [{ type: "output_text", text, annotations: [], logprobs: [] }],
  }),
  append: (item, { content }) => {
    const [parts, [added]] = [listOf(item.content), listOf(content)];
    const last = parts.at(-1);
    if (last?.type === "output_text") last.text = textOf(last.text) + textOf(added?.text);
    else item.content = [...parts, added];
  },
  replyOf,
  stream: (screen, unchecked) => new ResponsesStream(screen, unchecked),

  failureIn: (event) =>
    event.type === "response.failed"
      ? { ...event, response: replyOf({ envelope: fieldsOf(event.response), blocks: [] }) }
      : undefined,
  error: openAiError,
  errorEvent: (message) => ({ type: "error", code: "sluicegate", message, param: null, ...openAiError(502, message) }),
};
