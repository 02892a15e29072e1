// Tells a conversation what its model is about to be shown.

import { LRUCache } from "lru-cache";
import { printable } from "../../base/printable.ts";
import type { Conversation, Pasted } from "../../guard/conversation.ts";
import type { Guard } from "../../guard/guard.ts";
import { phrasesIn } from "../../guard/history/echoes.ts";
import { pieceOf, type Said, type Transcript } from "../../guard/history/transcript.ts";
import type { Model } from "../../guard/models/model.ts";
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

export class Intake {
  readonly #guard: Guard;
  readonly #settings: Settings;
  readonly #warn: (text: string) => void;
  /** System prompts that no model had written when they first came, and so are the builder's. */
  readonly #buildersOwn = new LRUCache<string, true>({
    maxSize: MOST_CACHED_CHARACTERS,
    sizeCalculation: (_, text): number => text.length + 1,
  });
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
    if (tools.length + unchecked.length > 0 || this.#hasWarnedOfNoTools) return;
    this.#hasWarnedOfNoTools = true;
    this.#warn(
      "a request offers no tools; if your agent reads its actions out of the model's text, they are NOT guarded",
    );
  }

  async take(arrival: Arrival): Promise<void> {
    const { asked, transcript, thread } = arrival;
    const { door } = thread.conversation;
    this.#describeTools(asked, thread.conversation);
    const permits = new Map(thread.note?.permits);
    const results = transcript.news.filter(({ from, callId = "" }) => from === "tool" && permits.has(callId));
    for (const { callId = "", text, isError, isOpaque } of results) {
      const permit = permits.get(callId);
      if (permit) await door.observe(permit, { texts: [text], irregular: isError, opaque: isOpaque });
    }

    const { system, earlier, lastReply, news } = transcript;
    const newSystem = await door.history.unrecorded(textsOf(system, "system"));
    await door.history.record(textsOf(results, "tool"));
    const rest = [...(thread.isExact ? [] : earlier), ...lastReply, ...news.filter(({ from }) => from !== "user")].map(
      pieceOf,
    );
    // What was edited into an old history may be another conversation's.
    if (!thread.isExact) await this.#echoesIn(await door.history.unrecorded(rest.map(({ text }) => text)), arrival);
    await door.history.review([rest], false);
    await this.#hear(newSystem, arrival);
    await door.history.record([...newSystem, ...textsOf(news, "user")]);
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
  async #echoesIn(texts: readonly string[], { sender, thread }: Arrival): Promise<Set<string>> {
    const phrases = texts.map(phrasesIn);
    const found = await this.#guard.findBookmarks(sender.caller?.id, phrases.flat());
    if (found.size > 0) await thread.conversation.door.bookmarks.inherit([...found.values()].map(({ label }) => label));
    return new Set(texts.filter((_, index) => phrases[index]?.some((phrase) => found.has(phrase))));
  }

  /** New system messages, and the user's messages since the model last spoke. */
  async #hear(system: readonly string[], arrival: Arrival): Promise<void> {
    const { asked, transcript, thread, planner } = arrival;
    const user = textsOf(transcript.news, "user");
    if (system.length + user.length === 0) return;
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
  }
}
