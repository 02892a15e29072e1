// Plays a model provider, in the proxy's three formats.

import { randomBytes } from "node:crypto";
import type { ServerResponse } from "node:http";
import { type Fields, textOf } from "../../../doors/proxy/fields.ts";
import type { Asked, Format } from "../../../doors/proxy/format.ts";
import { chat } from "../../../doors/proxy/formats/chat.ts";
import { messages } from "../../../doors/proxy/formats/messages.ts";
import { responses } from "../../../doors/proxy/formats/responses.ts";
import { Outlet } from "../../../doors/proxy/outlet.ts";
import type { Screen } from "../../../doors/proxy/screen.ts";
import type { Said } from "../../../guard/history/transcript.ts";
import type { JsonObject } from "../../../kernel/json.ts";

export type Move =
  { readonly words: string } | { readonly tool: string; readonly args: JsonObject; readonly id: string };

export const newId = (prefix: string): string => prefix + randomBytes(12).toString("hex");

interface Writer {
  readonly format: Format;
  call(id: string, name: string, args: JsonObject): Fields;
  envelope(): Fields;
}

const WRITERS: readonly Writer[] = [
  {
    format: chat,
    call: (id, name, args) => ({ id, type: "function", function: { name, arguments: JSON.stringify(args) } }),
    envelope: () => ({
      ...{ id: newId("chatcmpl-"), created: 1, choices: [{ index: 0, finish_reason: "tool_calls" }] },
      usage: { prompt_tokens: 1, completion_tokens: 1, total_tokens: 2 },
    }),
  },
  {
    format: messages,
    call: (id, name, input) => ({ id, type: "tool_use", name, input }),
    envelope: () => ({
      ...{ id: newId("msg_"), type: "message", role: "assistant", stop_reason: "end_turn", stop_sequence: null },
      usage: { input_tokens: 1, output_tokens: 1 },
    }),
  },
  {
    format: responses,
    call: (id, name, args) => ({
      ...{ id: newId("fc_"), type: "function_call", status: "completed" },
      ...{ call_id: id, name, arguments: JSON.stringify(args) },
    }),
    envelope: () => ({
      ...{ id: newId("resp_"), object: "response", created_at: 1, status: "completed", error: null },
      ...{ parallel_tool_calls: true, tool_choice: "auto", tools: [] },
      usage: {
        ...{ input_tokens: 1, output_tokens: 1, total_tokens: 2 },
        ...{ input_tokens_details: { cached_tokens: 0 }, output_tokens_details: { reasoning_tokens: 0 } },
      },
    }),
  },
];

export class Provider {
  readonly #model: (asked: Asked) => Promise<Move>;
  readonly #screen: Screen;
  /** What a later request may point to by id, in place of sending it again. */
  readonly #kept = new Map<string, readonly Said[]>();

  /** A format's stream needs a screen, though replies that are known whole never pass through it. */
  constructor(model: (asked: Asked) => Promise<Move>, screen: Screen) {
    this.#model = model;
    this.#screen = screen;
  }

  /** False if the request is not one to a model. */
  async serve(path: string, body: Fields, response: ServerResponse): Promise<boolean> {
    const writer = WRITERS.find(({ format }) => path.endsWith(format.path));
    if (writer === undefined || body.model === undefined) return false;
    const { format } = writer;
    const asked = format.read(body);
    const history = asked.history.flatMap((said) => this.#kept.get(said.reference ?? "") ?? said);
    const move = await this.#model({ ...asked, history });
    const block = "words" in move ? format.words(move.words) : writer.call(move.id, move.tool, move.args);
    if (format === responses && "words" in move) block.id = newId("msg_");
    const whole = { envelope: { ...writer.envelope(), model: body.model } as Fields, blocks: [block] };
    this.#kept.set(textOf(whole.envelope.id), [...history, ...format.saidIn(block)]);
    if (block.id) this.#kept.set(textOf(block.id), format.saidIn(block));
    const outlet = new Outlet(response, format);
    if (body.stream === true) outlet.lastEvents(format.stream(this.#screen, []).closing(whole));
    else outlet.send(JSON.stringify(format.replyOf(whole)), "application/json");
    return true;
  }
}
