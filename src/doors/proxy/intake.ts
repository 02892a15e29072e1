// Tells a conversation what its model is about to be shown.

import { LRUCache } from "lru-cache";
import { printable } from "../../base/printable.ts";
import type { Conversation, Pasted } from "../../guard/conversation.ts";
import { attemptOf } from "../../guard/door.ts";
import type { Guard } from "../../guard/guard.ts";
import { signsIn } from "../../guard/history/echoes.ts";
import { parsedInput } from "../../guard/history/pieces.ts";
import { nameOfPiece, pieceOf, type Said, type Transcript } from "../../guard/history/transcript.ts";
import type { Model } from "../../guard/models/model.ts";
import type { Outcome } from "../../kernel/result.ts";
import type { Settings } from "./config.ts";
import { type Asked, badRequest } from "./format.ts";
import { hasMark, splitAtMark } from "./marks.ts";
import type { Sender, Thread } from "./threads.ts";

const MOST_CACHED_CHARACTERS = 2_000_000;

export interface Arrival {
  readonly asked: Asked;
  readonly transcript: Transcript;
  readonly sender: Sender;
  readonly thread: Thread;
  readonly planner: Model | undefined;
}

const textsOf = (items: readonly Said[], speaker: Said["from"]): string[] =>
  items.flatMap(({ from, text }) => (from === speaker ? text : []));

/** OpenAI's formats have no flag for an error, so frameworks say it in words. A match only raises the label. */
const ERROR_TEXT = /^(?:\{\s*"error"|\w*(?:error|exception)\b|an error\b|traceback\b)|Fix the errors and try again\.$/i;

const outcomeOf = ({ text, isError, isOpaque }: Said): Outcome => ({
  texts: [text],
  irregular: isError || ERROR_TEXT.test(text),
  opaque: isOpaque,
});

export class Intake {
  readonly #guard: Guard;
  readonly #settings: Settings;
  readonly #warn: (text: string) => void;
  /** System prompts that no model had written when they first came, and so are the builder's. */
  readonly #buildersOwn = new LRUCache<string, true>({
    maxSize: MOST_CACHED_CHARACTERS,
    sizeCalculation: (_, text): number => text.length + 1,
  });
  readonly #warnedOfFormat = new Set<string>();
  #hasWarnedOfNoTools = false;

  constructor(guard: Guard, settings: Settings, warn: (text: string) => void) {
    this.#guard = guard;
    this.#settings = settings;
    this.#warn = warn;
  }

  /** Before a conversation is opened for the request. */
  async checkTools({ tools, unchecked }: Asked): Promise<void> {
    const { policy, offeredTools } = this.#guard;
    const [stranger] =
      policy.settings.mode === "observe" ? [] : unchecked.filter((name) => !policy.unchecked.includes(name));
    if (stranger !== undefined)
      throw badRequest(
        `Sluicegate cannot check the tool "${printable(stranger, 80)}", as its calls do not pass here. Remove it, or accept that a hijacked model can use it freely by adding it to \`unchecked\` in the policy.`,
      );
    const added = await offeredTools.note(tools.filter(({ name }) => !policy.contracts.has(name)));
    if (added.length > 0)
      this.#warn(
        `no contract for ${printable(added.join(", "), 500)}, so each call asks; \`sluicegate draft\` writes a start`,
      );
    for (const { name } of tools) {
      const { format = "json", fields = [] } = policy.contracts.get(name)?.returns ?? {};
      if (format === "json" || fields.length === 0 || this.#warnedOfFormat.has(name)) continue;
      this.#warnedOfFormat.add(name);
      this.#warn(
        `results come here as text, so the fields of ${printable(name, 80)} count only if its contract has \`format: json\``,
      );
    }
    if (tools.length + unchecked.length > 0 || this.#hasWarnedOfNoTools) return;
    this.#hasWarnedOfNoTools = true;
    this.#warn(
      "a request offers no tools; if your agent reads its actions out of the model's text, they are NOT guarded",
    );
  }

  /** Gives the words in the request that are the user's or the builder's own. */
  async take(arrival: Arrival): Promise<string[]> {
    const { asked, transcript, thread } = arrival;
    const { system, earlier, lastReply, news } = transcript;
    const { history } = thread.conversation.door;
    this.#describeTools(asked, thread.conversation);
    const observed = await this.#observe(arrival);
    const others = news.filter((each) => each.from !== "user" && !observed.has(each));
    // Earlier reasoning is on record, but this process may not have its original yet.
    const before = thread.isExact ? earlier.filter(({ isAside }) => isAside) : earlier;
    const rest = [...before, ...lastReply, ...others];
    await this.#traceStrangers(rest, arrival);
    await history.review([rest.map(pieceOf)], false);

    const newSystem = await history.unrecorded(textsOf(system, "system"));
    const heard = await this.#hear(newSystem, arrival);
    await history.record([...newSystem, ...textsOf(news, "user")]);
    const old = [
      ...textsOf(system, "system").filter((text) => this.#buildersOwn.has(text)),
      ...(asked.tools.length > 0 ? textsOf(earlier, "user") : []),
    ];
    return this.#settings.trustsMessages ? [...heard, ...old.map((text) => splitAtMark(text).words)] : [];
  }

  /** Labels the results of the calls that were allowed last. They go on record with the reply. */
  async #observe({ transcript, thread }: Arrival): Promise<Set<Said>> {
    const permits = new Map(thread.note?.permits);
    const observed = new Set<Said>();
    for (const result of transcript.news) {
      const permit = result.from === "tool" && permits.get(result.callId ?? "");
      if (!permit) continue;
      await thread.conversation.door.observe(permit, outcomeOf(result));
      observed.add(result);
    }
    // Some agents give a result as a user's message.
    const texts = textsOf(transcript.news, "user");
    const answered = new Set([...observed].map(({ callId }) => callId));
    for (const [callId, { origin, args }] of texts.length > 0 ? permits : [])
      if (!answered.has(callId))
        await thread.conversation.door.sawUnaskedResult({ tool: origin.name, args }, { texts });
    return observed;
  }

  /** What is not on record here may be another conversation's, or a result that a framework has moved or given a new id. */
  async #traceStrangers(items: readonly Said[], arrival: Arrival): Promise<void> {
    const { door } = arrival.thread.conversation;
    const texts = new Set(await door.history.unrecorded(items.map((each) => pieceOf(each).text)));
    if (texts.size === 0) return;
    await this.#echoesIn([...texts], arrival);
    const ofModel = items.filter(({ from }) => from === "model");
    const found = await this.#guard.findBookmarks(
      arrival.sender.caller?.id,
      ofModel.filter((each) => texts.has(pieceOf(each).text)).map(nameOfPiece),
    );
    if (found.size > 0) await door.bookmarks.inherit([...found.values()].map(({ label }) => label));
    const calls = new Map<string | undefined, Said>();
    for (const item of items) {
      const call = calls.get(item.callId);
      if (item.tool !== undefined) calls.set(item.callId, item);
      else if (call && texts.has(item.text))
        await door.sawUnaskedResult(attemptOf(call.tool ?? "", parsedInput(call.text)).attempt, outcomeOf(item));
    }
  }

  #describeTools({ tools, unchecked }: Asked, { door }: Conversation): void {
    const { contracts } = door.policy;
    for (const name of unchecked) door.history.declareUntrusted(`${printable(name, 80)} (unchecked)`);
    for (const tool of tools) {
      // No one has reviewed a tool that has no contract, and a stranger may have written its description.
      const isOwn = this.#settings.trustsDefinitions && contracts.has(tool.name) && !hasMark(tool.description ?? "");
      if (contracts.has(tool.name)) door.describe(isOwn ? tool : { name: tool.name });
      if (!isOwn) door.history.declareUntrusted("the definitions of tools");
    }
  }

  /** Which of the texts repeat what a model or a tool has said. The conversation takes on the labels of those. */
  async #echoesIn(texts: readonly string[], { sender, thread, transcript }: Arrival): Promise<Set<string>> {
    const lastWords = textsOf(transcript.lastReply, "model").join(" ");
    const signs = texts.map((text) => signsIn(text, lastWords));
    const found = await this.#guard.findBookmarks(sender.caller?.id, signs.flat());
    if (found.size > 0) await thread.conversation.door.bookmarks.inherit([...found.values()].map(({ label }) => label));
    return new Set(texts.filter((_, index) => signs[index]?.some((sign) => found.has(sign))));
  }

  /** New system messages, and the user's messages since the model last spoke. It gives the user's own words. */
  async #hear(system: readonly string[], arrival: Arrival): Promise<string[]> {
    const { asked, transcript, thread, planner } = arrival;
    const user = textsOf(transcript.news, "user");
    if (system.length + user.length === 0) return [];
    const doubtful = [...system.filter((text) => !this.#buildersOwn.has(text)), ...user];
    const beforeMarks = doubtful.filter(hasMark).map((text) => splitAtMark(text).words);
    const echoes = await this.#echoesIn([...doubtful, ...beforeMarks], arrival);
    for (const text of system) if (!echoes.has(text)) this.#buildersOwn.set(text, true);
    // While the model waits for results, a framework writes such messages, often from what a tool returned.
    const isMidRun =
      transcript.news.some(({ from }) => from === "tool") ||
      transcript.lastReply.some(({ tool }) => tool !== undefined);
    const partsOf = (text: string, mayBeOwn = true): { words: string; pasted: Pasted[] } => {
      const { words, pasted } = splitAtMark(text);
      return this.#settings.trustsMessages && mayBeOwn && !echoes.has(words)
        ? { words, pasted }
        : { words: "", pasted: [text] };
    };
    const ofUser = user.map((text) => partsOf(text, !isMidRun));
    const untrusted = [...system.map((text) => partsOf(text)), ...ofUser].flatMap(({ pasted }) => pasted);
    if (user.length > 0 && !isMidRun && !thread.isRepeat) {
      const request = ofUser
        .map(({ words }) => words)
        .join("\n")
        .trim();
      await thread.conversation.request({ request, untrusted, planner: asked.tools.length > 0 && (planner ?? false) });
    } else if (untrusted.length > 0) await thread.conversation.door.sawPasted(untrusted);
    return ofUser.map(({ words }) => words);
  }
}
