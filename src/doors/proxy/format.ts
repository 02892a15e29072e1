import type { Said } from "../../guard/history/transcript.ts";
import type { ToolDefinition } from "../../guard/models/planner.ts";
import { Rejection } from "../http/reply.ts";
import { type Fields, fieldsOf, textOf } from "./fields.ts";
import type { Screen } from "./screen.ts";

/** What the guard needs to know of a request to a model. */
export interface Asked {
  readonly history: readonly Said[];
  /** The tools that the agent runs. */
  readonly tools: readonly ToolDefinition[];
  /** The tools whose calls cannot be decided here, mostly because the provider runs them. */
  readonly unchecked: readonly string[];
  readonly wantsJson: boolean;
}

/** A block is one part of a reply, in the provider's own shape: some words, some reasoning, or a call. */
export type BlockKind = "words" | "reasoning" | "call" | "unchecked" | "unknown";

/** One reply of the model, with its words defused and its calls not yet decided. */
export interface Sampled {
  /** The reply's other fields, such as its id and its usage. */
  readonly envelope: Fields;
  readonly blocks: readonly Fields[];
}

/** Reads a provider's stream and writes the agent's. Calls never pass through `take`. */
export interface Stream {
  /** The events that may be shown now. */
  take(event: Fields): Promise<Fields[]>;
  /** The last events that `take` has held of the words, and the reply. Undefined if the stream broke off. */
  finish(): Promise<{ events: Fields[]; sampled: Sampled } | undefined>;
  /** The rest of the agent's stream: those of the blocks that it has not had, and the end. */
  closing(whole: Sampled): Fields[];
}

/** One provider's way of writing requests and replies. It translates, and decides nothing. */
export interface Format {
  /** How the path of a request ends. */
  readonly path: string;
  /** The last line of a stream, where events have no names. */
  readonly lastLine?: string;
  /** Throws a `Rejection` for a request that could carry a call past the guard. */
  read(body: Fields): Asked;
  /** The request with what the provider needs back as it wrote it. Undefined if nothing changes. */
  restored?(body: Fields, original: (shown: string) => string, detour?: Detour): Fields | undefined;
  /** For a provider that keeps replies: the detour after one with these calls refused. */
  detourAfter?(sampled: Sampled, refusals: Refusals): Detour;
  /** The same after approved calls are delivered, for which it was sent nothing. It also gives their reply's new id. */
  detourAround?(body: Fields, calls: readonly Fields[]): { detour: Detour; id: string };
  /** The request, followed by a reply and the refusal of each of its calls. */
  withRefusals(body: Fields, blocks: readonly Fields[], refusals: Refusals): Fields;
  /** A request with no tools and no history, for the planner. */
  prompt(model: string, system: string, prompt: string): Fields;

  /** Undefined if it is not one reply. */
  blocksOf(reply: Fields): Fields[] | undefined;
  /** Whether the model was stopped in mid-reply. */
  isCut(envelope: Fields): boolean;
  kindOf(block: Fields, unchecked: readonly string[]): BlockKind;
  /** What a later history will say of the block. */
  saidIn(block: Fields): Said[];
  /** The ids by which a later history may point to the reply. */
  referencesTo?(whole: Sampled): string[];
  /** Changes the block's words in place. */
  defuse(block: Fields, screen: Screen): Promise<void>;
  /** A call with exactly these arguments. */
  withArguments(call: Fields, args: Fields): Fields;
  withId(call: Fields, id: string): Fields;
  words(text: string): Fields;
  /** Adds words to a block of words, where clients take only the last block for the answer. */
  append?(block: Fields, words: Fields): void;
  replyOf(whole: Sampled): Fields;
  stream(screen: Screen, unchecked: readonly string[]): Stream;

  /** What the agent may be given of an event, if it says that the reply has failed. */
  failureIn?(event: Fields): Fields | undefined;
  error(status: number, message: string): Fields;
  errorEvent(message: string): Fields;
}

/** For each call that was refused, its id and what the model is told. */
export type Refusals = readonly (readonly [callId: string, text: string])[];

/** Where the provider's copy of a conversation differs from the agent's: the reply to go on from, and what it lacks. */
export interface Detour {
  readonly previous: unknown;
  readonly items: readonly Fields[];
}

export const badRequest = (text: string): Rejection => new Rejection(400, text);

export const unguardable = (what: string, help: string): Rejection =>
  badRequest(`Sluicegate does not pass ${what} on, since a call could get past it that way. ${help}`);

const TEXT_TYPES = ["text", "input_text", "output_text", "refusal"];

/** The content of a message, which is a text or a list of parts in all three formats. */
export const saidBy = (from: Said["from"], content: unknown): Said[] =>
  [content ?? []].flat().map((part): Said => {
    const { type, text, refusal } =
      typeof part === "string" ? { type: "text", text: part, refusal: "" } : fieldsOf(part);
    const words = text ?? refusal;
    return TEXT_TYPES.includes(textOf(type)) && typeof words === "string"
      ? { from, text: words }
      : { from: "outside", text: JSON.stringify(part) };
  });

/** A result is one thing, however many parts it has. */
export const resultOf = (callId: unknown, content: unknown, isError = false): Said => {
  const parts = saidBy("tool", content);
  const text = parts.map((part) => part.text).join("\n");
  return {
    from: "tool",
    text,
    callId: textOf(callId),
    isError,
    isOpaque: parts.some(({ from }) => from === "outside"),
  };
};

export const callOf = (callId: unknown, tool: unknown, args: unknown): Said => ({
  from: "model",
  callId: textOf(callId),
  tool: textOf(tool),
  text: typeof args === "string" ? args : JSON.stringify(args ?? {}),
});

export const aside = (text: unknown): Said => ({ from: "model", text: textOf(text), isAside: true });

export const definitionOf = ({ name, description }: Fields, parameters: unknown): ToolDefinition => ({
  name: textOf(name),
  description: textOf(description),
  parameters,
});

/** A custom tool takes one text. A contract calls it `input`. */
export const CUSTOM_PARAMETERS = { type: "object", properties: { input: { type: "string" } } };

export const speakerOf = (role: unknown): Said["from"] => {
  if (role === "system" || role === "developer") return "system";
  return role === "user" ? "user" : role === "assistant" ? "model" : "outside";
};

export const openAiError = (status: number, message: string): Fields => ({
  error: { message, type: status < 500 ? "invalid_request_error" : "server_error", param: null, code: "sluicegate" },
});
