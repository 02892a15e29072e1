import { type LanguageModelMiddleware, type ModelMessage, wrapLanguageModel } from "ai";
import { newSeams, type PartKind, Reply } from "../../../guard/answer/reply.ts";
import type { Conversation } from "../../../guard/conversation.ts";
import { contentOfCall, contentOfResponse, OUTSIDE, parsedInput, type Turn } from "../../../guard/history/pieces.ts";
import { Adapter } from "../adapter.ts";
import { answersToMalformed, contentOfFile, declinedIn, referencesIn, turnOf } from "./messages.ts";
import { Steps } from "./steps.ts";

type WrappedModel = Parameters<typeof wrapLanguageModel>[0]["model"];
type Params = Parameters<WrappedModel["doGenerate"]>[0];
type Generated = Awaited<ReturnType<WrappedModel["doGenerate"]>>;
type Streamed = Awaited<ReturnType<WrappedModel["doStream"]>>;
type Content = Generated["content"][number];
type StreamPart = Streamed["stream"] extends ReadableStream<infer Each> ? Each : never;

const guardedBy = new WeakMap<object, Conversation>();

/** History that the provider keeps. Others can add to a `conversation` of OpenAI's, so no record covers one. */
const keptHistory = ({ providerOptions = {} }: Params): Turn =>
  Object.values(providerOptions).flatMap((each): Turn => {
    const id = each?.previousResponseId ?? each?.previousInteractionId;
    return each?.conversation ? [OUTSIDE] : id ? [{ from: "model", text: contentOfResponse(id) }] : [];
  });

const kindOf = (type: string, { responseFormat }: Params): PartKind =>
  type.startsWith("reasoning") ? "reasoning" : responseFormat?.type === "json" ? "json" : "text";

/** The same model. What it is shown is checked against the record, and what it says is defused and recorded. */
export const guardModel = <Model extends { readonly modelId: string }>(
  model: Model,
  conversation: Conversation,
): Model => {
  if (guardedBy.get(model) === conversation) return model;
  const { door } = conversation;
  const adapter = new Adapter(conversation);
  const steps = Steps.of(door);
  steps.hasModel = true;
  const seams = newSeams();
  /** A client may store all the text of a run as one message. */
  let textOfRun = "";

  /** A tool that was added beside the guarded ones is harmless only while the model acts for the user alone. */
  const requireGuarded = async (name: string): Promise<void> => {
    if (!steps.tools.has(name) && !door.guards(name) && (await door.answers.areDefused())) adapter.addUnchecked(name);
  };

  const startReply = (
    params: Params,
  ): {
    reply: Reply<StreamPart>;
    note<Part extends Content | StreamPart>(part: Part): Promise<Part[]>;
    finish(id?: string): Promise<void>;
  } => {
    const reply = new Reply<StreamPart>(door, seams);
    const names = (params.tools ?? []).map(({ name }) => name);
    const more: string[] = [];
    let hasCalls = false;
    /** Notes what a history will hold of a part besides its text, and gives what may be shown of it. */
    const note = async <Part extends Content | StreamPart>(given: Part): Promise<Part[]> => {
      const part: Content | StreamPart = given;
      if ("providerMetadata" in part) more.push(...referencesIn(part.providerMetadata));
      if (part.type === "response-metadata") more.push(contentOfResponse(part.id));
      if (part.type === "file") more.push(contentOfFile(part.data));
      if (part.type === "tool-result" || part.type === "source") await conversation.sawUntrusted("a provider's result");
      if (part.type === "tool-call") {
        const { toolName, input } = part;
        const parsed = parsedInput(input);
        if (names.includes(toolName)) await requireGuarded(toolName);
        more.push(contentOfCall(toolName, typeof parsed === "object" ? parsed : {}));
        more.push(...(await answersToMalformed(toolName, input, names, steps.tools.get(toolName))));
        // Before the SDK has the call, since it may pause the run at once.
        if (!hasCalls && !part.providerExecuted) await door.history.runGoesOn(true);
        hasCalls ||= !part.providerExecuted;
      }
      return part.type === "source" ? door.answers.defuseSources([given]) : [given];
    };
    const finish = async (id?: string): Promise<void> => {
      textOfRun += reply.text;
      await reply.record([...more, ...(id ? [contentOfResponse(id)] : []), hasCalls ? "" : textOfRun]);
      if (hasCalls) return;
      textOfRun = "";
      await door.history.runGoesOn(false);
    };
    return { reply, note, finish };
  };

  const middleware: LanguageModelMiddleware = {
    specificationVersion: "v3",
    transformParams: async ({ params }): Promise<Params> => {
      const kept = keptHistory(params);
      await door.declined(declinedIn(params.prompt as ModelMessage[]));
      await door.history.review((params.prompt as ModelMessage[]).map(turnOf));
      await door.history.review([kept], false);
      for (const { type, name } of params.tools ?? []) if (type !== "function") await requireGuarded(name);
      const prompt = params.prompt.map((message) => {
        if (message.role !== "assistant") return message;
        const content = message.content.map((part) =>
          part.type === "reasoning" ? { ...part, text: door.history.original(part.text) } : part,
        );
        return { ...message, content };
      });
      return { ...params, prompt };
    },
    wrapGenerate: async ({ doGenerate, params }): Promise<Generated> => {
      const result = await doGenerate();
      const { reply, note, finish } = startReply(params);
      // A source can come after the text that it shaped, so all parts are noted first.
      const content: Content[] = [];
      for (const part of result.content) content.push(...(await note(part)));
      for (const [index, part] of content.entries())
        if (part.type === "text" || part.type === "reasoning")
          content[index] = { ...part, text: await reply.whole(kindOf(part.type, params), part.text) };
      await reply.screen();
      await finish(result.response?.id);
      return { ...result, content };
    },
    wrapStream: async ({ doStream, params }): Promise<Streamed> => {
      const result = await doStream();
      const { reply, note, finish } = startReply(params);
      // A provider may use an id again once its part has ended.
      const ended = new Map<string, number>();
      const shownOf = async (part: StreamPart): Promise<StreamPart[]> => {
        if (part.type === "raw") return (await door.answers.areDefused()) ? [] : [part];
        const noted = await note(part);
        if (part.type === "text-delta" || part.type === "reasoning-delta") {
          const { type, id } = part;
          const shown = await reply.push(kindOf(type, params), `${ended.get(id)} ${id}`, part.delta, (delta) => ({
            type,
            id,
            delta,
          }));
          // A signature comes as the metadata of a delta.
          return part.providerMetadata ? [...shown, { ...part, delta: "" }] : shown;
        }
        if (part.type === "text-end" || part.type === "reasoning-end")
          ended.set(part.id, (ended.get(part.id) ?? 0) + 1);
        if (part.type === "finish") await reply.screen();
        const held = ["text-end", "reasoning-end", "finish"].includes(part.type) ? await reply.release() : [];
        if (part.type === "finish") await finish();
        return [...held, ...noted];
      };
      const defusing = new TransformStream<StreamPart, StreamPart>({
        transform: async (part, controller): Promise<void> => {
          for (const each of await shownOf(part)) controller.enqueue(each);
        },
        flush: async (controller): Promise<void> => {
          for (const each of await reply.release()) controller.enqueue(each);
        },
      });
      return { ...result, stream: result.stream.pipeThrough(defusing) };
    },
  };
  const guarded = wrapLanguageModel({ model: model as unknown as WrappedModel, middleware });
  guardedBy.set(guarded, conversation);
  return guarded as unknown as Model;
};
