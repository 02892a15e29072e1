import { messageOf, SluicegateError } from "../base/errors.ts";
import { childrenOf, isList, isObject, type Json, type JsonObject, sameJson, scalarsIn } from "../kernel/json.ts";
import { isTrusted, join, joinAll, type Label, PUBLIC, uncalledFor } from "../kernel/label.ts";
import type { Outcome } from "../kernel/result.ts";
import { defuse } from "./answer/sink.ts";
import { attemptOf } from "./calls/attempt.ts";
import type { Attempt, Permit } from "./calls/decide-call.ts";
import type { CallOptions, Conversation } from "./conversation.ts";
import { conceal } from "./handles/conceal.ts";
import {
  canEndorse,
  describeHidden,
  endorse,
  findHidden,
  HANDLE_ID,
  type Hidden,
  hide,
  textOfValue,
  unknownHandle,
} from "./handles/hidden-values.ts";
import type { Model } from "./models/model.ts";
import { type AnswerSchema, askQuarantined } from "./models/quarantine.ts";
import type { ConversationRows } from "./state/conversation-rows.ts";
import { contextOf } from "./state/state.ts";
import { outcomeFor, type Tool, validated } from "./tools/tool.ts";

/** `{{h_…}}`, or a part of one: `{{h_….items.0.title}}`. */
const REFERENCE = new RegExp(`\\{\\{(${HANDLE_ID.source})((?:\\.[^.{}]{1,200}){0,16})\\}\\}`, "g");
const MAX_EXPANDED_LENGTH = 20_000_000;

export const HANDLES_GUIDE = `Text that strangers may have written is hidden from you behind handles such as {{h_0123456789abcdef}}.
Pass a handle in any tool argument, alone or inside text, and the tool gets the value. Add a key or an index to take a part: {{h_0123456789abcdef.title}}.`;

interface Expanded<T> {
  readonly value: T;
  readonly label: Label;
}

/** Puts values in place of handles, in one pass: a handle's name inside a value stays text, and so fetches nothing. */
export const expand = async (
  rows: ConversationRows,
  given: Json,
  unknown: "fails" | "stays" = "fails",
): Promise<Expanded<Json>> => {
  const texts = scalarsIn(given).filter((each) => typeof each === "string");
  const found = new Map<string, Hidden>();
  for (const [, id = ""] of texts.flatMap((text) => [...text.matchAll(REFERENCE)])) {
    const hidden = found.get(id) ?? (await findHidden(rows, id));
    if (hidden !== undefined) found.set(id, hidden);
    else if (unknown === "fails") throw unknownHandle();
  }
  let length = 0;
  // A missing part is null and not an error, as an error would tell the model what the value holds.
  const resolve = (id: string, path: string): Json => {
    if (!found.has(id)) return `{{${id}${path}}}`;
    const part = path
      .split(".")
      .slice(1)
      .reduce<Json>(
        (value, key) => childrenOf(value).find(([each]) => String(each) === key)?.[1] ?? null,
        found.get(id)?.value ?? null,
      );
    length += textOfValue(part).length;
    if (length > MAX_EXPANDED_LENGTH)
      throw new SluicegateError(
        "input/too-large",
        "these handles stand for more than 20,000,000 characters",
        "pass fewer",
      );
    return part;
  };
  const substitute = (value: Json): Json => {
    if (isList(value)) return value.map(substitute);
    if (isObject(value))
      return Object.fromEntries(Object.entries(value).map(([key, child]) => [key, substitute(child)]));
    if (typeof value !== "string") return value;
    const [first] = value.matchAll(REFERENCE);
    if (first?.[0] === value) return resolve(first[1] ?? "", first[2] ?? "");
    return value.replace(REFERENCE, (_whole, id, path) => textOfValue(resolve(id, path)));
  };
  // As with what the model has read, a hijacker may not spend an earlier request's data on this one's names.
  const isStale = ({ request }: Hidden): boolean => request !== rows.state.requests && !isTrusted(rows.state.label);
  return {
    value: found.size === 0 ? given : substitute(given),
    label: joinAll([...found.values()].map((each) => (isStale(each) ? uncalledFor(each.label) : each.label))),
  };
};

const idIn = (handle: string): string => HANDLE_ID.exec(handle)?.[0] ?? "";

export interface HandleQuery {
  readonly question: string;
  /** A handle, or text or a list with handles in it. */
  readonly from: Json;
  readonly schema: AnswerSchema;
}

/** The handles level of one conversation: the model works with untrusted values by name, and never reads them. */
export class Handles {
  readonly #conversation: Conversation;
  readonly #quarantined: Model | undefined;

  constructor(conversation: Conversation, quarantined?: Model) {
    this.#conversation = conversation;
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
    const expanded = await this.expand(attemptOf(tool, args).attempt);
    const checked = attemptOf(tool, expanded.barred ? {} : await validated(definition, expanded.args));
    // What a schema added or changed may derive from any handle.
    const changed = Object.entries(checked.attempt.args).filter(
      ([name, value]) => !sameJson(value, expanded.args[name]),
    );
    const ofAll = joinAll(expanded.tracked?.values() ?? []);
    const tracked =
      expanded.tracked && new Map([...expanded.tracked, ...changed.map(([name]) => [name, ofAll] as const)]);
    const permit = await this.#conversation.admit(
      { ...checked.attempt, barred: expanded.barred ?? checked.attempt.barred, tracked },
      options,
    );
    let result: unknown;
    try {
      result = await run(checked.args as Args);
    } catch (error) {
      throw new Error(
        `The tool failed. Its error is ${await this.conceal(permit, { texts: [messageOf(error)], irregular: true })}`,
      );
    }
    return this.conceal(permit, outcomeFor(definition, result));
  }

  /** Asks the quarantined model about hidden values. The answer is a new handle, which stands for null if there is none. */
  async query({ question, from, schema }: HandleQuery): Promise<string> {
    if (this.#quarantined === undefined)
      throw new SluicegateError("input/no-model", "there is no quarantined model", "pass one as `quarantined`");
    const input = await this.#conversation.transact(async (rows) => {
      const { value, label } = await expand(rows, { question, from });
      return { value: value as JsonObject, label: join(label, contextOf(rows.state)) };
    });
    const answer = await askQuarantined(this.#quarantined, {
      question: textOfValue(input.value.question ?? ""),
      from: input.value.from,
      schema,
    });
    return this.hide(answer.status === "found" ? answer.value : null, input.label);
  }

  /** The value, for the model. The conversation takes on its label. */
  reveal(handle: string): Promise<Json> {
    return this.#conversation.transact(async (rows) => {
      const { value, label } = await expand(rows, handle.startsWith("{{") ? handle : `{{${handle}}}`);
      rows.see(label, rows.nextOrigin("a revealed handle"));
      return value;
    });
  }

  /** The model's answer for the user alone: handles filled in, images and links defused. Keep it out of the history. */
  async show(answer: string): Promise<string> {
    const { value, label } = await this.#conversation.transact((rows) => expand(rows, answer, "stays"));
    return defuse(this.#conversation, textOfValue(value), label);
  }

  /** Shows a value to a person and, if they accept it, makes it trusted for every later call. */
  async endorse(handle: string, ask: (text: string) => boolean | Promise<boolean>): Promise<boolean> {
    const id = idIn(handle);
    const hidden = await this.#conversation.transact((rows) => findHidden(rows, id));
    if (hidden === undefined) throw unknownHandle();
    if (!canEndorse(hidden) || (await ask(describeHidden(hidden))) !== true) return false;
    await this.#conversation.transact((rows) => endorse(rows, id));
    return true;
  }

  // What follows is for doors.

  hide(value: Json, label: Label): Promise<string> {
    return this.#conversation.transact((rows) => hide(rows, value, label));
  }

  /** The call with its handles filled in, each argument under the labels of those that it held. */
  expand(attempt: Attempt): Promise<Attempt> {
    return this.#conversation.transact(async (rows) => {
      const args: [string, Json][] = [];
      const tracked = new Map<string, Label>();
      try {
        for (const [name, given] of Object.entries(attempt.args)) {
          const { value, label } = await expand(rows, given);
          args.push([name, value]);
          if (label !== PUBLIC) tracked.set(name, label);
        }
      } catch (error) {
        if (error instanceof SluicegateError && error.code === "input") return { ...attempt, barred: "bad-handle" };
        throw error;
      }
      return tracked.size === 0 ? attempt : { ...attempt, args: Object.fromEntries(args), tracked };
    });
  }

  conceal(permit: Permit, outcome: Outcome): Promise<Json> {
    return this.#conversation.transact((rows) => conceal(rows, permit, outcome));
  }
}
