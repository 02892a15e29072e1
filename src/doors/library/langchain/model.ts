import type { CallbackManagerForLLMRun } from "@langchain/core/callbacks/manager";
import { BaseChatModel, type LangSmithParams } from "@langchain/core/language_models/chat_models";
import { type AIMessage, AIMessageChunk, type BaseMessage } from "@langchain/core/messages";
import { ChatGenerationChunk, type ChatResult } from "@langchain/core/outputs";
import { type Runnable, RunnableBinding, RunnableSequence } from "@langchain/core/runnables";
import { SluicegateError } from "../../../base/errors.ts";
import { type PartKind, Reply, type Seams } from "../../../guard/answer/reply.ts";
import type { Door } from "../../../guard/door.ts";
import { contentOfResponse, OUTSIDE, type Turn } from "../../../guard/history/pieces.ts";
import { answerOf, blocksOf, contentsOf, reasoningOf, type TextField, turnOf } from "./messages.ts";

type CallOptions = BaseChatModel["ParsedCallOptions"];

/** One call of the model. */
export interface ModelCall {
  readonly door: Door;
  readonly seams: Seams;
  /** If the answer is structured: the names of the real tools. A call of any other is the answer. */
  readonly realTools: readonly string[] | undefined;
  onReply(message: BaseMessage): void;
}

const copyOf = <Message extends BaseMessage>(message: Message): Message => {
  const { content, additional_kwargs } = message;
  const copied = structuredClone({ content, additional_kwargs });
  // A checkpoint is written from `lc_kwargs` and the fields that it names.
  const lc_kwargs = { ...message.lc_kwargs, ...copied };
  return Object.assign(Object.create(Object.getPrototypeOf(message)), message, copied, { lc_kwargs });
};

const textFieldsOf = (message: BaseMessage, answerKind: PartKind): (TextField & { kind: PartKind })[] => [
  ...reasoningOf(message).map((field) => ({ ...field, kind: "reasoning" as const })),
  ...answerOf(message).map((field) => ({ ...field, kind: answerKind })),
];

const write = (message: BaseMessage, { holder, name }: TextField, text: string): void => {
  holder[name] = text;
  message.lc_kwargs.content = message.content;
};

/** A chunk that holds only this text, in the place of the given chunk's field at `position`. */
const chunkWith = (given: AIMessageChunk, position: number, text: string): AIMessageChunk => {
  const copy = copyOf(given);
  const fields = textFieldsOf(copy, "text");
  for (const [index, field] of fields.entries()) write(copy, field, index === position ? text : "");
  const { holder, name } = fields[position] as TextField;
  const isOurs = (value: unknown): boolean =>
    value === holder || (typeof value === "object" && value !== null && Object.values(value).some(isOurs));
  // Anything else in the chunk, such as a signature, would be joined to itself.
  const only = (value: object, ...kept: string[]): Record<string, unknown> =>
    Object.fromEntries(
      Object.entries(value).filter(
        ([key, each]) => kept.includes(key) || isOurs(each) || (value === holder && key === name),
      ),
    );
  const content =
    typeof copy.content === "string"
      ? copy.content
      : copy.content.filter(isOurs).map((block) => only(block, "type", "index"));
  return new AIMessageChunk({
    ...(given.id && { id: given.id }),
    content: content as string,
    additional_kwargs: only(copy.additional_kwargs),
  });
};

/**
 * Stands in for a model that has its tools. LangChain streams tokens from inside a model to the run's callbacks, past
 * all middleware. So the real model runs without those callbacks, and this one gives them the defused tokens.
 */
class GuardedModel extends BaseChatModel {
  readonly #model: BaseChatModel;
  readonly #bound: Runnable<BaseMessage[], AIMessageChunk>;
  readonly #call: ModelCall;
  readonly #keptHistory: Turn;

  constructor(model: BaseChatModel, bound: Runnable, call: ModelCall, settings: Record<string, unknown>) {
    super({});
    this.#model = model;
    this.#bound = bound;
    this.#call = call;
    const { conversation, previous_response_id: id } = settings;
    this.#keptHistory = conversation ? [OUTSIDE] : id ? [{ from: "model", text: contentOfResponse(id) }] : [];
    this.name = model.getName();
    // A structured answer may be a call's arguments, which are defused whole.
    this.disableStreaming = model.disableStreaming || call.realTools !== undefined;
  }

  _llmType(): string {
    return "guarded";
  }

  override getLsParams(options: CallOptions): LangSmithParams {
    return this.#model.getLsParams(options);
  }

  async _generate(messages: BaseMessage[], options: CallOptions): Promise<ChatResult> {
    const { door, seams, realTools } = this.#call;
    const message = copyOf(await this.#bound.invoke(await this.#reviewed(messages), { ...options, callbacks: [] }));
    const reply = new Reply(door, seams);
    await this.#defuseSources(message);
    for (const field of textFieldsOf(message, realTools ? "json" : "text"))
      write(message, field, await reply.whole(field.kind, field.text));
    for (const call of message.tool_calls ?? []) {
      if (realTools === undefined || realTools.includes(call.name)) continue;
      call.args = JSON.parse(await reply.whole("json", JSON.stringify(call.args)));
      for (const block of blocksOf(message))
        if (block.id === call.id) block["input" in block ? "input" : "args"] = call.args;
      delete message.additional_kwargs.tool_calls;
    }
    if (await door.answers.areDefused()) delete message.additional_kwargs.parsed;
    await reply.screen();
    await reply.record([]);
    return { generations: [{ text: message.text, message }] };
  }

  override async *_streamResponseChunks(
    messages: BaseMessage[],
    options: CallOptions,
    run?: CallbackManagerForLLMRun,
  ): AsyncGenerator<ChatGenerationChunk> {
    for await (const message of this.#defusedChunks(messages, options)) {
      const chunk = new ChatGenerationChunk({ text: message.text, message });
      yield chunk;
      await run?.handleLLMNewToken(chunk.text, undefined, undefined, undefined, undefined, { chunk });
    }
  }

  async *#defusedChunks(messages: BaseMessage[], options: CallOptions): AsyncGenerator<AIMessageChunk> {
    const reply = new Reply<AIMessageChunk>(this.#call.door, this.#call.seams);
    for await (const given of await this.#bound.stream(await this.#reviewed(messages), { ...options, callbacks: [] })) {
      // A model that cannot stream gives one whole message.
      const chunk = AIMessageChunk.isInstance(given)
        ? given
        : new AIMessageChunk({
            ...(given as object),
            content: (given as AIMessage).content,
            tool_call_chunks: callChunksOf(given),
          });
      const rest = copyOf(chunk);
      await this.#defuseSources(rest);
      for (const [position, field] of textFieldsOf(rest, "text").entries()) {
        write(rest, field, "");
        const id = `${field.name} ${field.holder.index}`;
        if (field.text !== "")
          yield* await reply.push(field.kind, id, field.text, (text) => chunkWith(chunk, position, text));
      }
      yield rest;
    }
    await reply.screen();
    yield* await reply.release();
    await reply.record([]);
  }

  /** These are the messages as all other middleware has left them. Reasoning goes back as the model wrote it. */
  async #reviewed(messages: BaseMessage[]): Promise<BaseMessage[]> {
    const { history } = this.#call.door;
    await history.review([this.#keptHistory, ...messages.map(turnOf)], false);
    return messages.map((message) => {
      if (reasoningOf(message).every(({ text }) => history.original(text) === text)) return message;
      const copy = copyOf(message);
      for (const field of reasoningOf(copy)) write(copy, field, history.original(field.text));
      return copy;
    });
  }

  async #defuseSources(message: BaseMessage): Promise<void> {
    const { answers, history } = this.#call.door;
    for (const block of blocksOf(message)) {
      const lists = ["annotations", "citations"].filter((name) => Array.isArray(block[name]) && block[name].length > 0);
      if (block.type.endsWith("tool_result") || lists.length > 0) history.declareUntrusted("a provider's result");
      for (const name of lists) block[name] = await answers.defuseSources(block[name] as unknown[]);
    }
  }

  /** The message is on record in the form that LangChain gives it last, once it has joined the chunks. */
  override async invoke(...args: Parameters<BaseChatModel["invoke"]>): Promise<AIMessageChunk> {
    const message = await super.invoke(...args);
    await this.#call.door.history.record([
      ...contentsOf([message]),
      contentOfResponse(message.response_metadata.id ?? message.id),
    ]);
    this.#call.onReply(message);
    return message;
  }
}

const callChunksOf = ({ tool_calls = [] }: AIMessage): NonNullable<AIMessageChunk["tool_call_chunks"]> =>
  tool_calls.map(({ id = crypto.randomUUID(), name, args }, index) => ({
    id,
    name,
    args: JSON.stringify(args),
    index,
  }));

const withOwn = <Target extends object>(target: Target, own: Record<string, unknown>): Target =>
  new Proxy(target, {
    get: (_target, key): unknown => {
      if (Object.hasOwn(own, key)) return own[key as string];
      const value = Reflect.get(target, key);
      return typeof value === "function" && key !== "constructor" ? value.bind(target) : value;
    },
  });

/** The same model to whatever inspects it. Once LangChain has given it its tools, it is guarded. */
export const guardedModel = <Model extends object>(model: Model, call: ModelCall): Model => {
  if ("bindTools" in model && typeof model.bindTools === "function") {
    const chat = model as unknown as Required<BaseChatModel>;
    const bindTools = (tools: never, settings: Record<string, unknown> = {}): Runnable =>
      new GuardedModel(chat as BaseChatModel, chat.bindTools(tools, settings), call, settings);
    return withOwn(model, { bindTools });
  }
  if (RunnableBinding.isRunnableBinding(model)) return withOwn(model, { bound: guardedModel(model.bound, call) });
  if (RunnableSequence.isRunnableSequence(model)) {
    const steps = model.steps.map((step) => ("bindTools" in step || "bound" in step ? guardedModel(step, call) : step));
    return withOwn(model, { steps });
  }
  throw new SluicegateError("input/no-model", "the guard cannot watch this model", "give `createAgent` a chat model");
};
