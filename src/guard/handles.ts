import { messageOf, SluicegateError } from "../base/errors.ts";
import { type Json, type JsonObject, sameJson } from "../kernel/json.ts";
import { joinAll } from "../kernel/label.ts";
import { attemptOf } from "./calls/attempt.ts";
import type { Conversation } from "./conversation.ts";
import type { CallOptions, Door } from "./door.ts";
import { textOfValue } from "./handles/rows.ts";
import type { Model } from "./models/model.ts";
import { type AnswerSchema, askQuarantined } from "./models/quarantine.ts";
import { outcomeFor, type Tool, validated } from "./tools/tool.ts";

export interface HandleQuery {
  readonly question: string;
  /** A handle, or text or a list with handles in it. */
  readonly from: Json;
  readonly schema: AnswerSchema;
}

/** The handles level of one conversation: the model works with untrusted values by name, and never reads them. */
export class Handles {
  readonly #door: Door;
  readonly #quarantined: Model | undefined;

  constructor(conversation: Conversation, quarantined?: Model) {
    this.#door = conversation.door;
    this.#quarantined = quarantined;
  }

  /** Like `conversation.call`, but handles in the arguments become their values, and the result comes back concealed. */
  async call<Args>(
    tool: string,
    args: Args,
    run: (args: Args) => unknown,
    options: CallOptions = {},
    definition: Tool = {},
  ): Promise<Json> {
    const expanded = await this.#door.hidden.expand(attemptOf(tool, args).attempt);
    const checked = attemptOf(tool, expanded.defect ? {} : await validated(definition, expanded.args));
    // What a schema added or changed may derive from any handle.
    const changed = Object.entries(checked.attempt.args).filter(
      ([name, value]) => !sameJson(value, expanded.args[name]),
    );
    const ofAll = joinAll(expanded.tracked?.values() ?? []);
    const tracked =
      expanded.tracked && new Map([...expanded.tracked, ...changed.map(([name]) => [name, ofAll] as const)]);
    const permit = await this.#door.admit(
      { ...checked.attempt, defect: expanded.defect ?? checked.attempt.defect, tracked },
      options,
    );
    let result: unknown;
    try {
      result = await this.#door.make(permit, () => run(checked.args as Args));
    } catch (error) {
      throw new Error(
        `The tool failed. Its error is ${await this.#door.hidden.conceal(permit, { texts: [messageOf(error)], irregular: true })}`,
      );
    }
    return this.#door.hidden.conceal(permit, outcomeFor(definition, result));
  }

  /** Asks the quarantined model about hidden values. The answer is a new handle, which stands for null if there is none. */
  async query({ question, from, schema }: HandleQuery): Promise<string> {
    if (this.#quarantined === undefined)
      throw new SluicegateError("input/no-model", "there is no quarantined model", "pass one as `quarantined`");
    const input = await this.#door.hidden.fill({ question, from });
    const filled = input.value as JsonObject;
    const answer = await askQuarantined(this.#quarantined, {
      question: textOfValue(filled.question ?? ""),
      from: filled.from,
      schema,
    });
    return this.#door.hidden.hide(answer.status === "found" ? answer.value : null, input.label);
  }

  /** The value, for the model. The conversation takes on its label. */
  reveal(handle: string): Promise<Json> {
    return this.#door.hidden.reveal(handle.startsWith("{{") ? handle : `{{${handle}}}`);
  }

  /** The model's answer for the user alone: handles filled in, images and links defused. Keep it out of the history. */
  async show(answer: string): Promise<string> {
    const { value, label } = await this.#door.hidden.fill(answer, "stays");
    return this.#door.answers.defuse(textOfValue(value), label);
  }

  /** Shows a value to a person and, if they accept it, makes it trusted for every later call. */
  endorse(handle: string, ask: (text: string) => boolean | Promise<boolean>): Promise<boolean> {
    return this.#door.hidden.endorse(handle, ask);
  }
}
