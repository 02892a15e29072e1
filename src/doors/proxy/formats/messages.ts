// Anthropic's Messages. A reply's blocks are its content blocks.

import type { Said } from "../../../guard/history/transcript.ts";
import { type Fields, fieldsOf, listOf, textOf } from "../fields.ts";
import {
  aside,
  type BlockKind,
  badRequest,
  callOf,
  definitionOf,
  type Format,
  resultOf,
  type Sampled,
  type Stream,
  saidBy,
  speakerOf,
} from "../format.ts";
import type { Screen, Slot } from "../screen.ts";

/** Anthropic defines these tools, but the agent runs them, and their calls look like any other. */
const AGENTS_OWN = /^(?:custom|(?:bash|text_editor|computer|memory)_\d+)$/;
const PROVIDERS_BLOCK = /^(?:server_tool_use|mcp_tool_use|container_upload|\w+_tool_result)$/;
const ERROR_TYPES = new Map([
  [401, "authentication_error"],
  [403, "permission_error"],
  [404, "not_found_error"],
  [413, "request_too_large"],
  [429, "rate_limit_error"],
]);

/** The Claude Agent SDK adds this to every request. It says nothing that could steer a model. */
const isPlaceholder = ({ name, description, input_schema: schema }: Fields): boolean =>
  name === "DeferredToolPlaceholder" &&
  description === "Reserved placeholder that keeps deferred tool loading active; never call this tool." &&
  JSON.stringify(schema) === '{"type":"object","properties":{}}';

const kindOf = ({ type }: Fields, unchecked: readonly string[]): BlockKind => {
  if (type === "text") return "words";
  if (type === "thinking" || type === "redacted_thinking") return "reasoning";
  if (type === "tool_use") return "call";
  return unchecked.length > 0 && PROVIDERS_BLOCK.test(textOf(type)) ? "unchecked" : "unknown";
};

const slotOf = (block: Fields): Slot =>
  block.type === "thinking" ? [block, "thinking", "reasoning"] : [block, "text", "text"];

const saidIn = (block: Fields): Said[] => {
  const { type, id, name, input } = block;
  if (type === "text") return saidBy("model", block);
  if (type === "tool_use") return [callOf(id, block.toolset_name ? `${block.toolset_name}.${name}` : name, input)];
  return [aside(block.thinking ?? block.data ?? `${type} ${id ?? block.tool_use_id}`)];
};

const historyIn = ({ role, content }: Fields): Said[] => {
  if (!Array.isArray(content)) return saidBy(speakerOf(role), content);
  return listOf(content).flatMap((block) => {
    if (role === "assistant") return saidIn(block);
    return block.type === "tool_result"
      ? resultOf(block.tool_use_id, block.content, block.is_error === true)
      : saidBy(speakerOf(role), block);
  });
};

const endingOf = ({ envelope, blocks }: Sampled): Fields => {
  const { stop_reason: given } = envelope;
  const hasCalls = blocks.some(({ type }) => type === "tool_use");
  return { stop_reason: hasCalls ? "tool_use" : given === "tool_use" ? "end_turn" : given };
};

const defuse = async (block: Fields, screen: Screen): Promise<void> => {
  await screen.whole(slotOf(block));
  if (listOf(block.citations).length > 0) block.citations = await screen.sources(listOf(block.citations));
};

/** A block that is known whole, as a stream would bring it. */
const eventsOf = (block: Fields, index: number): Fields[] => {
  const { type, text, thinking, signature, input } = block;
  const [empty, deltas]: [Fields, Fields[]] =
    type === "text"
      ? [{ text: "" }, [{ type: "text_delta", text }]]
      : type === "thinking"
        ? [
            { thinking: "", signature: "" },
            [
              { type: "thinking_delta", thinking },
              { type: "signature_delta", signature },
            ],
          ]
        : input === undefined
          ? [{}, []]
          : [{ input: {} }, [{ type: "input_json_delta", partial_json: JSON.stringify(input) }]];
  return [
    { type: "content_block_start", index, content_block: { ...block, ...empty } },
    ...deltas.map((delta) => ({ type: "content_block_delta", index, delta })),
    { type: "content_block_stop", index },
  ];
};

interface Open {
  readonly block: Fields;
  /** Its number in the agent's stream. A block that is held has none. */
  readonly index: number | undefined;
  json: string;
}

class MessagesStream implements Stream {
  readonly #screen: Screen;
  readonly #unchecked: readonly string[];
  readonly #blocks: Fields[] = [];
  readonly #open = new Map<unknown, Open>();
  readonly #shown = new Set<Fields>();
  #envelope: Fields = {};
  /** It is held until there is something to show, so that the id of a refusal can still go into a header. */
  #start: Fields | undefined;
  #hasStarted = false;
  #ending: Fields = {};
  #hasEnded = false;

  constructor(screen: Screen, unchecked: readonly string[]) {
    this.#screen = screen;
    this.#unchecked = unchecked;
  }

  async take(event: Fields): Promise<Fields[]> {
    const events = await this.#eventsFor(event);
    return events.length > 0 ? [...this.#opening(), ...events] : events;
  }

  #opening(): Fields[] {
    if (this.#hasStarted) return [];
    this.#hasStarted = true;
    const message = { ...this.#envelope, content: [], stop_reason: null };
    return [{ ...this.#start, type: "message_start", message }];
  }

  async #eventsFor(event: Fields): Promise<Fields[]> {
    const open = this.#open.get(event.index);
    switch (event.type) {
      case "message_start":
        [this.#start, this.#envelope] = [event, fieldsOf(event.message)];
        for (const block of listOf(this.#envelope.content)) {
          await defuse(block, this.#screen);
          this.#blocks.push(block);
        }
        return [];
      case "content_block_start":
        return this.#begin(event, { ...fieldsOf(event.content_block) });
      case "content_block_delta":
        return open ? this.#extend(open, event, fieldsOf(event.delta)) : [];
      case "content_block_stop":
        return open ? this.#end(open, event) : [];
      case "message_delta": {
        const usage = { ...fieldsOf(this.#envelope.usage), ...fieldsOf(event.usage) };
        [this.#ending, this.#envelope] = [event, { ...this.#envelope, ...fieldsOf(event.delta), usage }];
        return [];
      }
      case "message_stop":
        this.#hasEnded = true;
        return [];
      default:
        return event.type === "ping" && this.#hasStarted ? [event] : [];
    }
  }

  async #begin(event: Fields, block: Fields): Promise<Fields[]> {
    const isHeld = ["call", "unknown"].includes(kindOf(block, this.#unchecked));
    const index = isHeld ? undefined : this.#shown.size;
    this.#blocks.push(block);
    this.#open.set(event.index, { block, index, json: "" });
    if (isHeld) return [];
    this.#shown.add(block);
    await defuse(block, this.#screen);
    return [{ ...event, index, content_block: { ...block } }];
  }

  async #extend(open: Open, event: Fields, delta: Fields): Promise<Fields[]> {
    const { block, index } = open;
    open.json += textOf(delta.partial_json);
    if (index === undefined) return [];
    const eventOf = (changed: Fields): Fields => ({ ...event, index, delta: { ...delta, ...changed } });
    const slot = slotOf(block);
    if (delta.type === `${slot[1]}_delta`)
      return this.#screen.push(slot, textOf(delta[slot[1]]), (shown) => eventOf({ [slot[1]]: shown }));
    if (delta.type === "citations_delta") {
      const cited = await this.#screen.sources([fieldsOf(delta.citation)]);
      block.citations = [...listOf(block.citations), ...cited];
      return cited.map((citation) => eventOf({ citation }));
    }
    if (delta.type === "signature_delta") block.signature = delta.signature;
    else if (delta.type !== "input_json_delta" || block.input === undefined) return [];
    return [...(await this.#screen.release()), eventOf({})];
  }

  async #end({ block, index, json }: Open, event: Fields): Promise<Fields[]> {
    this.#open.delete(event.index);
    // A call's arguments stay text until the guard has read them.
    if (json !== "") block.input = index === undefined ? json : JSON.parse(json);
    return index === undefined ? [] : [...(await this.#screen.release()), { ...event, index }];
  }

  async finish(): Promise<{ events: Fields[]; sampled: Sampled } | undefined> {
    if (!this.#hasEnded) return undefined;
    const events: Fields[] = [];
    for (const [index, open] of this.#open) {
      // A call that never ended is cut off, whatever its arguments look like.
      if (open.index === undefined) open.json = "{";
      events.push(...(await this.#end(open, { type: "content_block_stop", index })));
    }
    return { events, sampled: { envelope: this.#envelope, blocks: this.#blocks } };
  }

  closing(whole: Sampled): Fields[] {
    const { usage, stop_sequence: sequence = null } = whole.envelope;
    if (this.#start === undefined) this.#envelope = whole.envelope;
    const later = whole.blocks.filter((block) => !this.#shown.has(block));
    const delta = { ...fieldsOf(this.#ending.delta), stop_sequence: sequence, ...endingOf(whole) };
    return [
      ...this.#opening(),
      ...later.flatMap((block, index) => eventsOf(block, this.#shown.size + index)),
      { ...this.#ending, type: "message_delta", delta, usage },
      { type: "message_stop" },
    ];
  }
}

const error = (status: number, message: string): Fields => ({
  type: "error",
  error: { type: ERROR_TYPES.get(status) ?? (status < 500 ? "invalid_request_error" : "api_error"), message },
});

export const messages: Format = {
  path: "/messages",
  read: (body) => {
    if (!Array.isArray(body.messages)) throw badRequest("`messages` must be a list.");
    const added = listOf(body.messages).flatMap(({ content }) =>
      listOf(content).map(({ tool }) => fieldsOf(tool).definition),
    );
    const offered = [...listOf(body.tools), ...listOf(added.filter(Boolean))];
    const isOwn = ({ type }: Fields): boolean => AGENTS_OWN.test(textOf(type ?? "custom"));
    return {
      history: [...saidBy("system", body.system), ...listOf(body.messages).flatMap(historyIn)],
      tools: offered
        .filter((tool) => isOwn(tool) && !isPlaceholder(tool))
        .map((tool) => definitionOf(tool, tool.input_schema)),
      unchecked: [
        ...offered.filter((tool) => !isOwn(tool)).map((tool) => textOf(tool.name ?? tool.mcp_server_name ?? tool.type)),
        ...listOf(body.mcp_servers).map(({ name }) => textOf(name)),
      ],
      wantsJson: Boolean(body.output_format ?? fieldsOf(body.output_config).format),
    };
  },
  restored: (body, original) => {
    const thoughts = listOf(body.messages).flatMap(({ content }) =>
      listOf(content).filter(({ type }) => type === "thinking"),
    );
    if (thoughts.every(({ thinking }) => original(textOf(thinking)) === thinking)) return undefined;
    const asSigned = (block: Fields): Fields =>
      block.type === "thinking" ? { ...block, thinking: original(textOf(block.thinking)) } : block;
    const restore = (message: Fields): Fields =>
      Array.isArray(message.content) ? { ...message, content: listOf(message.content).map(asSigned) } : message;
    return { ...body, messages: listOf(body.messages).map(restore) };
  },
  withRefusals: (body, blocks, refusals) => ({
    ...body,
    messages: [
      ...listOf(body.messages),
      { role: "assistant", content: blocks },
      {
        role: "user",
        content: refusals.map(([id, content]) => ({ type: "tool_result", tool_use_id: id, content, is_error: true })),
      },
    ],
    stream: undefined,
  }),
  prompt: (model, system, content) => ({ model, system, max_tokens: 4096, messages: [{ role: "user", content }] }),

  blocksOf: ({ content }) => (Array.isArray(content) ? listOf(content) : undefined),
  isCut: ({ stop_reason: reason }) =>
    ["max_tokens", "refusal", "model_context_window_exceeded"].includes(textOf(reason)),
  kindOf,
  saidIn,
  defuse,
  withArguments: (call, input) => ({ ...call, input }),
  withId: (call, id) => ({ ...call, id }),
  words: (text) => ({ type: "text", text }),
  replyOf: (whole) => ({ ...whole.envelope, content: whole.blocks, ...endingOf(whole) }),
  stream: (screen, unchecked) => new MessagesStream(screen, unchecked),

  error,
  errorEvent: (message) => error(502, message),
};
