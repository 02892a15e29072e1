import type { AgentInputItem, AgentOutputItem, Model, ModelRequest, ModelResponse, StreamEvent } from "@openai/agents";
import { newSeams, type PartKind, Reply } from "../../../guard/answer/reply.ts";
import type { Door } from "../../../guard/door.ts";
import { contentOfResponse, OUTSIDE, type Turn } from "../../../guard/history/pieces.ts";
import { turnOf, turnsOf } from "./items.ts";

const watchedBy = new WeakMap<Model, readonly Door[]>();

const kindOf = ({ outputType }: ModelRequest): PartKind => (outputType === "text" ? "text" : "json");

/** The instructions, and history that OpenAI keeps. Others can add to a conversation there, so no record covers one. */
const preambleOf = ({ systemInstructions = "", previousResponseId, conversationId }: ModelRequest): Turn => [
  { from: "system", text: systemInstructions },
  ...(previousResponseId ? [{ from: "model" as const, text: contentOfResponse(previousResponseId) }] : []),
  ...(conversationId ? [OUTSIDE] : []),
];

/** Of the provider's own events, the SDK needs these to close the calls of a run that is cancelled. */
const holdsNoAnswer = ({ type, item }: { type?: string; item?: { type?: string } } = {}): boolean =>
  type === "response.created" || item?.type === "function_call";

const reasoningOf = (item: AgentInputItem | AgentOutputItem): { text: string }[] =>
  item.type === "reasoning" ? [...item.content, ...(item.rawContent ?? [])] : [];

/** The same model. What it is shown is checked against the record, and what it says is defused and recorded. */
export const guardModel = (model: Model, door: Door): Model => {
  const watchers = watchedBy.get(model) ?? [];
  if (watchers.includes(door)) return model;
  const { answers, history } = door;
  let seams = newSeams();

  const reviewed = async (request: ModelRequest): Promise<ModelRequest> => {
    await history.review([preambleOf(request), ...turnsOf(request.input)], false);
    if (typeof request.input === "string") return request;
    const input = request.input.map((item) => {
      if (reasoningOf(item).every(({ text }) => history.original(text) === text)) return item;
      const copy = structuredClone(item);
      for (const part of reasoningOf(copy)) part.text = history.original(part.text);
      return copy;
    });
    return { ...request, input };
  };

  const defused = async <Item extends AgentOutputItem>(
    request: ModelRequest,
    given: Item[],
    id = "",
  ): Promise<Item[]> => {
    const output = structuredClone(given);
    const reply = new Reply(door, seams);
    if (output.flatMap(turnOf).includes(OUTSIDE)) history.declareUntrusted("a provider's result");
    for (const item of output as AgentOutputItem[]) {
      for (const part of reasoningOf(item)) part.text = await reply.whole("reasoning", part.text);
      for (const part of "role" in item && item.role === "assistant" ? item.content : []) {
        if (part.type === "output_text") part.text = await reply.whole(kindOf(request), part.text);
        if (part.type === "refusal") part.refusal = await reply.whole("text", part.refusal);
        if (Array.isArray(part.providerData?.annotations))
          part.providerData.annotations = await answers.defuseSources(part.providerData.annotations);
      }
    }
    await reply.screen();
    const calls = output.flatMap((item: AgentOutputItem) => (item.type === "function_call" ? [item.name] : []));
    // The SDK itself answers a call of a tool that does not exist.
    const answered = calls.map((name) => `Tool '${name}' not found.`);
    await reply.record([...output.flatMap(turnOf).map(({ text }) => text), ...answered, contentOfResponse(id)]);
    if (calls.length === 0) seams = newSeams();
    return output;
  };

  const guarded: Model = {
    supportsPromptModelSelection: model.supportsPromptModelSelection ?? false,
    getRetryAdvice: (failure) => model.getRetryAdvice?.(failure),
    async getResponse(request): Promise<ModelResponse> {
      const response = await model.getResponse(await reviewed(request));
      return { ...response, output: await defused(request, response.output, response.responseId) };
    },
    async *getStreamedResponse(request): AsyncGenerator<StreamEvent> {
      const checked = await reviewed(request);
      // The whole output follows its tokens, and is defused from the same start.
      const tokens = new Reply<StreamEvent>(door, structuredClone(seams));
      const hidesRawEvents = await answers.areDefused();
      for await (const event of model.getStreamedResponse(checked)) {
        if (event.type === "output_text_delta") {
          const { providerData: _raw, ...rest } = event;
          const kept = hidesRawEvents ? rest : event;
          yield* await tokens.push(kindOf(request), event.itemId ?? "", event.delta, (delta) => ({ ...kept, delta }));
        } else if (event.type === "response_done") {
          const output = await defused(request, event.response.output, event.response.id);
          yield* await tokens.release();
          yield { ...event, response: { ...event.response, output } };
        } else if (event.type !== "model" || !hidesRawEvents || holdsNoAnswer(event.event)) yield event;
      }
    },
  };
  watchedBy.set(guarded, [...watchers, door]);
  return guarded;
};
