// OpenAI's Chat Completions. A reply's blocks are its message without the calls, and then each call.

import type { Said } from "../../../guard/history/transcript.ts";
import { type Fields, fieldsOf, isFields, listOf, textOf } from "../fields.ts";
import {
  aside,
  type BlockKind,
  badRequest,
  CUSTOM_PARAMETERS,
  callOf,
  definitionOf,
  type Format,
  openAiError,
  resultOf,
  type Sampled,
  type Stream,
  saidBy,
  speakerOf,
  unguardable,
} from "../format.ts";
import type { Screen, Slot } from "../screen.ts";

/** The fields of a message that hold words. vLLM, Ollama and llama.cpp put reasoning in one of the first two. */
const TEXTS = { reasoning_content: "reasoning", reasoning: "reasoning", content: "text", refusal: "text" } as const;
const UNKNOWN = { type: "unknown" };

const slotsIn = (message: Fields): Slot[] => Object.entries(TEXTS).map(([key, kind]) => [message, key, kind]);

const isMessage = (block: Fields): boolean => block.role === "assistant";

const kindOf = (block: Fields): BlockKind => {
  if (isMessage(block)) return "words";
  const { type = "function" } = block;
  const kinds = ["function", "custom"].filter((kind) => isFields(block[kind]));
  return kinds.length === 1 && kinds[0] === (type ?? "function") ? "call" : "unknown";
};

const blocksIn = ({ tool_calls: calls, function_call: legacy, ...message }: Fields): Fields[] => {
  const hasParts = typeof message.content === "object" && message.content !== null;
  return [
    { ...message, role: "assistant", ...(hasParts && { content: null }) },
    ...listOf(calls).map(({ role: _role, ...call }) => call),
    ...(legacy || hasParts ? [UNKNOWN] : []),
  ];
};

const saidIn = (block: Fields): Said[] => {
  if (isMessage(block))
    return [
      ...[block.reasoning_content, block.reasoning].filter(Boolean).map(aside),
      // An empty reply has a place in the history too.
      ...saidBy("model", block.content ?? ""),
      ...saidBy("model", block.refusal),
    ];
  const [custom, plain] = [fieldsOf(block.custom), fieldsOf(block.function)];
  return [
    block.custom
      ? callOf(block.id, custom.name, { input: custom.input })
      : callOf(block.id, plain.name, plain.arguments),
  ];
};

const historyIn = (message: Fields): Said[] => {
  if (message.role === "tool") return [resultOf(message.tool_call_id, message.content)];
  return isMessage(message)
    ? [message, ...listOf(message.tool_calls)].flatMap(saidIn)
    : saidBy(speakerOf(message.role), message.content);
};

const messageOf = (blocks: readonly Fields[]): Fields => {
  const [message = { role: "assistant", content: null }, ...later] = blocks
    .filter(isMessage)
    .map((each) => ({ ...each }));
  for (const [key, value] of later.flatMap(Object.entries))
    if (value) message[key] = Object.hasOwn(TEXTS, key) ? textOf(message[key]) + textOf(value) : value;
  const calls = blocks.filter((block) => !isMessage(block));
  return calls.length > 0 ? { ...message, tool_calls: calls } : message;
};

const choiceIn = (reply: Fields): Fields => listOf(reply.choices)[0] ?? {};

const finishOf = ({ envelope, blocks }: Sampled): unknown => {
  const { finish_reason: given } = choiceIn(envelope);
  if (blocks.some((block) => !isMessage(block))) return given === "stop" ? given : "tool_calls";
  return given === "tool_calls" || given === "function_call" ? "stop" : given;
};

const shownAnnotations = async (annotations: unknown, screen: Screen): Promise<Fields[]> => {
  const cited = await screen.sources(listOf(annotations).map((each) => fieldsOf(each.url_citation)));
  return cited.map((citation) => ({ type: "url_citation", url_citation: citation }));
};

/** Adds a piece of a call to what has come of it. */
const extend = (call: Fields, { index: _index, ...piece }: Fields): void => {
  for (const [key, value] of Object.entries(piece)) {
    if (key === "__proto__" || value === null || value === "") continue;
    if (key === "arguments" || key === "input")
      call[key] = textOf(call[key]) + (textOf(value) || JSON.stringify(value));
    else if (isFields(value) && (key === "function" || key === "custom")) {
      call[key] = fieldsOf(call[key]);
      extend(fieldsOf(call[key]), value);
    } else call[key] = value;
  }
};

class ChatStream implements Stream {
  readonly #screen: Screen;
  readonly #message: Fields = { role: "assistant", content: null };
  readonly #calls: Fields[] = [];
  readonly #byIndex = new Map<unknown, Fields>();
  /** Fields that we do not know may hold links, which can be seen only once they are whole. */
  readonly #heldFields: Fields[] = [];
  /** The fields that every chunk has, such as the id and the model. */
  #common: Fields | undefined;
  #last: Fields = {};
  #ending: Fields | undefined;
  #hasRole = false;
  #hasUnknown = false;

  constructor(screen: Screen) {
    this.#screen = screen;
  }

  async take({ choices, usage, ...common }: Fields): Promise<Fields[]> {
    const [choice, ...others] = listOf(choices);
    if (usage) this.#last = { ...common, usage };
    if (choice === undefined) return usage ? [] : [{ ...common, choices: [] }];
    this.#common = common;
    const { delta, finish_reason: finish, message: _whole, text: _legacy, logprobs, ...rest } = choice;
    if (others.length > 0 || (choice.index ?? 0) !== 0) {
      this.#hasUnknown = true;
      return [];
    }
    const events = await this.#eventsOf(fieldsOf(delta));
    if (logprobs && !(await this.#screen.changesWords())) events.push(this.#chunk({}, { logprobs }));
    if (finish) this.#ending = { ...rest, finish_reason: finish };
    else if (Object.keys(rest).length > 1) events.push(this.#chunk({}, rest));
    return events;
  }

  async #eventsOf({
    role: _role,
    tool_calls: calls,
    function_call: legacy,
    annotations,
    ...delta
  }: Fields): Promise<Fields[]> {
    this.#hasUnknown ||= Boolean(legacy) || Array.isArray(delta.content);
    for (const piece of listOf(calls)) {
      // Some servers give no index, or the same for all, and then a new id starts a new call.
      let call = this.#byIndex.get(piece.index);
      if (call === undefined || (piece.id && call.id && piece.id !== call.id && fieldsOf(piece.function).name)) {
        call = {};
        this.#calls.push(call);
        this.#byIndex.set(piece.index, call);
      }
      extend(call, piece);
    }
    const events: Fields[] = [];
    for (const slot of slotsIn(this.#message)) {
      const [key, text] = [slot[1], textOf(delta[slot[1]])];
      if (text !== "") events.push(...(await this.#screen.push(slot, text, (shown) => this.#chunk({ [key]: shown }))));
    }
    const others = Object.entries(delta).filter(([key, value]) => !Object.hasOwn(TEXTS, key) && value !== null);
    if (others.length > 0 && (await this.#screen.changesWords()))
      this.#heldFields.push(Object.fromEntries(others.splice(0)));
    if (annotations) others.push(["annotations", await shownAnnotations(annotations, this.#screen)]);
    return [...events, ...this.#chunksOf(others)];
  }

  #chunksOf(fields: readonly [string, unknown][]): Fields[] {
    for (const [key, value] of fields)
      this.#message[key] = Array.isArray(value) ? [...listOf(this.#message[key]), ...value] : value;
    return fields.length > 0 ? [this.#chunk(Object.fromEntries(fields))] : [];
  }

  #chunk(delta: Fields, more: Fields = {}): Fields {
    const first = this.#hasRole ? {} : { role: "assistant" };
    this.#hasRole = true;
    return { ...this.#common, choices: [{ index: 0, delta: { ...first, ...delta }, finish_reason: null, ...more }] };
  }

  async finish(): Promise<{ events: Fields[]; sampled: Sampled } | undefined> {
    if (this.#ending === undefined) return undefined;
    const events = await this.#screen.release();
    const unsafe = await this.#screen.fieldsWithLinks(this.#heldFields);
    for (const held of this.#heldFields)
      events.push(...this.#chunksOf(Object.entries(held).filter(([key]) => !unsafe.has(key))));
    const calls = this.#calls.map(({ role: _role, ...call }) => call);
    const blocks = [this.#message, ...calls, ...(this.#hasUnknown ? [UNKNOWN] : [])];
    return { events, sampled: { envelope: { ...this.#common, ...this.#last, choices: [this.#ending] }, blocks } };
  }

  closing(whole: Sampled): Fields[] {
    const { choices: _choices, usage, ...common } = whole.envelope;
    const { message: _message, logprobs: _logprobs, ...ending } = choiceIn(whole.envelope);
    this.#common ??= { ...common, object: "chat.completion.chunk" };
    const later = whole.blocks.filter((block) => isMessage(block) && block !== this.#message);
    const calls = whole.blocks.filter((block) => !isMessage(block));
    return [
      ...later.map(({ role: _role, ...delta }) => this.#chunk(delta)),
      ...calls.map((call, index) => this.#chunk({ tool_calls: [{ ...call, index }] })),
      this.#chunk({}, { ...ending, finish_reason: finishOf(whole) }),
      ...(this.#last.usage ? [{ ...this.#last, choices: [], usage }] : []),
    ];
  }
}

export const chat: Format = {
  path: "/chat/completions",
  lastLine: "[DONE]",
  read: (body) => {
    if (!Array.isArray(body.messages)) throw badRequest("`messages` must be a list.");
    if ((body.n ?? 1) !== 1) throw unguardable("a request for several choices", "Leave `n` out.");
    if (body.functions) throw unguardable("legacy `functions`", "Use `tools`.");
    const offered = listOf(body.tools);
    const isOwn = (tool: Fields): boolean => kindOf(tool) === "call";
    return {
      history: listOf(body.messages).flatMap(historyIn),
      tools: offered
        .filter(isOwn)
        .map(({ custom, function: plain }) =>
          definitionOf(fieldsOf(custom ?? plain), custom ? CUSTOM_PARAMETERS : fieldsOf(plain).parameters),
        ),
      unchecked: [
        ...offered.filter((tool) => !isOwn(tool)).map(({ type }) => textOf(type)),
        ...(body.web_search_options ? ["web_search"] : []),
      ],
      wantsJson: textOf(fieldsOf(body.response_format).type).startsWith("json"),
    };
  },
  withRefusals: (body, blocks, refusals) => ({
    ...body,
    messages: [
      ...listOf(body.messages),
      messageOf(blocks),
      ...refusals.map(([id, content]) => ({ role: "tool", tool_call_id: id, content })),
    ],
    stream: undefined,
    stream_options: undefined,
  }),
  prompt: (model, system, prompt) => ({
    model,
    messages: [
      { role: "system", content: system },
      { role: "user", content: prompt },
    ],
  }),

  blocksOf: (reply) => {
    const { message } = choiceIn(reply);
    return listOf(reply.choices).length === 1 && isFields(message) ? blocksIn(message) : undefined;
  },
  isCut: (envelope) => ["length", "content_filter"].includes(textOf(choiceIn(envelope).finish_reason)),
  kindOf,
  saidIn,
  defuse: async (message, screen) => {
    for (const slot of slotsIn(message)) await screen.whole(slot);
    const others = Object.entries(message).filter(
      ([key]) => !Object.hasOwn(TEXTS, key) && !["role", "annotations"].includes(key),
    );
    for (const key of await screen.fieldsWithLinks([Object.fromEntries(others)])) delete message[key];
    if (listOf(message.annotations).length > 0)
      message.annotations = await shownAnnotations(message.annotations, screen);
  },
  withArguments: (call, args) =>
    call.custom ? call : { ...call, function: { ...fieldsOf(call.function), arguments: JSON.stringify(args) } },
  withId: (call, id) => ({ ...call, id }),
  words: (content) => ({ role: "assistant", content }),
  replyOf: (whole) => {
    const { message: written, logprobs, ...choice } = choiceIn(whole.envelope);
    const message = messageOf(whole.blocks);
    // The tokens spell out what the model wrote, a refused call included.
    const isAsWritten = message.content === fieldsOf(written).content && !fieldsOf(written).tool_calls;
    const tokens = logprobs === undefined ? {} : { logprobs: isAsWritten ? logprobs : null };
    const choices = [{ ...choice, ...tokens, message, finish_reason: finishOf(whole) }];
    return { ...whole.envelope, object: "chat.completion", choices };
  },
  stream: (screen) => new ChatStream(screen),

  error: openAiError,
  errorEvent: (message) => openAiError(502, message),
};
