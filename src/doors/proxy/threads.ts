import { hash, randomUUID } from "node:crypto";
import { LRUCache } from "lru-cache";
import type { Conversation } from "../../guard/conversation.ts";
import type { Caller, Permit } from "../../guard/door.ts";
import type { Guard } from "../../guard/guard.ts";
import type { Bookmark } from "../../guard/history/bookmarks.ts";
import { pieceOf, type Transcript } from "../../guard/history/transcript.ts";
import { Rejection } from "../http/reply.ts";
import type { Fields } from "./fields.ts";
import type { Detour } from "./format.ts";

/** An open conversation remembers the texts that it has been shown, which are about the size of its last request. */
const MOST_CACHED_BYTES = 16_000_000;
const LEAST_BYTES = 16_000;
const MOST_REPLIES_TRACED = 50;

/** A refused call, with all that is needed to deliver it after a yes. */
export interface Held {
  readonly approvalId: string;
  readonly call: Fields;
  readonly envelope: Fields;
  readonly reasoning: readonly Fields[];
  /** The same for the calls that the model made together. */
  readonly batch: string;
}

/** What is kept with the bookmark of a reply. */
export interface Note {
  /** The reply's exact name. */
  readonly reply?: string;
  /** Another conversation has had the same history up to here. */
  readonly isShared?: boolean;
  /** A digest of all that was said up to its end. */
  readonly past: string;
  readonly permits: readonly (readonly [callId: string, permit: Permit])[];
  /** Those of earlier replies too. */
  readonly held: readonly Held[];
  readonly detour?: Detour | undefined;
}

/** Who sends a request, and the conversation that their header or their token names. */
export interface Sender {
  readonly caller: Caller | undefined;
  readonly bearer: string | undefined;
  readonly conversation: string | undefined;
}

export interface Thread {
  readonly conversation: Conversation;
  /** The name under which this request's refused calls wait for its retry. */
  readonly requestName: string;
  /** Of the model's last reply. */
  readonly note: Note | undefined;
  /** Whether all before that reply is what the conversation was shown last time. */
  readonly isExact: boolean;
  /** Whether the history has come before. */
  readonly isRepeat: boolean;
  /** Calls that a person has approved since they were refused here. */
  readonly approved: readonly Held[];
}

/** The bookmarks that a history leads to. */
interface Trace extends Pick<Thread, "requestName" | "isExact"> {
  /** Of the answer to this very request, if it has come before and had a call refused. */
  readonly refused: Bookmark<Note> | undefined;
  /** Of the model's last reply, and whether that was known by an id. */
  readonly last: Bookmark<Note> | undefined;
  readonly hasId: boolean;
  /** One for each conversation that has given a reply in it. */
  readonly sources: readonly Bookmark<Note>[];
}

/** A name in a header leads to no conversation of another caller, or of another door. */
export const conversationNamed = (name: string, caller: Caller | undefined): string =>
  `proxy:${hash("sha256", JSON.stringify([caller?.id, name]), "hex").slice(0, 32)}`;

/** A history leads into a named conversation only under that name, and from there into no other. */
export const scoped = (name: string, { conversation }: Sender): string =>
  conversation === undefined ? name : `${conversation} ${name}`;

const approvedIn = async ({ door }: Conversation, { held = [] }: Partial<Note> = {}): Promise<Held[]> => {
  if (held.length === 0) return [];
  // One reply can deliver only calls that the model made together.
  const groups = [...new Set(held.map(({ batch }) => batch))].map((batch) =>
    held.flatMap((each) => (each.batch === batch ? each.approvalId : [])),
  );
  const taken = await door.bookmarks.takeApproved(groups);
  return held.filter(({ approvalId }) => taken.includes(approvalId));
};

/** Finds the conversation that a history belongs to. */
export class Threads {
  readonly #guard: Guard;
  readonly #open = new LRUCache<string, Conversation>({ maxSize: MOST_CACHED_BYTES });

  constructor(guard: Guard) {
    this.#guard = guard;
  }

  async of(transcript: Transcript, sender: Sender, bytes: number): Promise<Thread> {
    const open = (id = sender.conversation ?? randomUUID()): Promise<Conversation> =>
      this.#conversation(id, sender, bytes);
    const { refused, last, sources, isExact, hasId, requestName } = await this.#trace(transcript, sender);

    if (refused) {
      const conversation = await open(refused.conversation);
      const approved = await approvedIn(conversation, refused.note);
      if (approved.length > 0)
        return {
          conversation,
          requestName,
          note: refused.note && { ...refused.note, detour: last?.note?.detour },
          isExact,
          isRepeat: true,
          approved,
        };
    }

    let covered: string[] = [];
    const originals = new Map<string, string>();
    if (last) {
      const conversation = await open(last.conversation);
      const { history, bookmarks } = conversation.door;
      const before = (): string[] => [...transcript.earlier, ...transcript.lastReply].map((each) => pieceOf(each).text);
      // Two conversations can end in the same few words.
      const isSure = isExact || hasId || (await history.unrecorded(before())).length === 0;
      const hasResults = transcript.news.some(({ from }) => from === "tool");
      const claim = isSure ? await bookmarks.claim(last.note?.reply ?? "", transcript.nameOfNews, hasResults) : "fork";
      if (claim !== "fork" || sender.conversation !== undefined) {
        const approved = hasResults ? [] : await approvedIn(conversation, last.note);
        return { conversation, requestName, note: last.note, isExact, isRepeat: claim === "again", approved };
      }
      const strange = new Set(await history.unrecorded(before()));
      covered = before().filter((text) => !strange.has(text));
      for (const text of covered) if (history.original(text) !== text) originals.set(text, history.original(text));
    }

    for (const { conversation: id, note } of sender.conversation === undefined ? sources : [])
      if (!note?.isShared && (await (await open(id)).door.isFrozen()))
        throw new Rejection(403, "This conversation is frozen. Ask an operator.");

    // A fork has the label of the place where it branches off. Any other history has all that its sources have by now.
    const conversation = await open();
    const { bookmarks } = conversation.door;
    const labels = await Promise.all(sources.map((each) => (isExact ? each.label : bookmarks.latestLabel(each))));
    if (labels.length > 0) await bookmarks.inherit(labels, covered);
    if (originals.size > 0) await conversation.door.history.replied([], originals);
    const note = last?.note && { ...last.note, held: [] };
    return { conversation, requestName, note, isExact: false, isRepeat: false, approved: [] };
  }

  async #trace(transcript: Transcript, sender: Sender): Promise<Trace> {
    const find = async (names: readonly string[]): Promise<Map<string, Bookmark<Note> | undefined>> => {
      const found = await this.#guard.findBookmarks<Note>(
        sender.caller?.id,
        names.map((name) => scoped(name, sender)),
      );
      return new Map(names.map((name) => [name, found.get(scoped(name, sender))]));
    };
    const { name, exactName = "" } = transcript;
    const found = await find([name, exactName]);
    const exact = found.get(exactName);
    const common = { requestName: name, refused: found.get(name), isExact: exact !== undefined };
    if (exact) return { ...common, last: exact, sources: [exact], hasId: false };

    const loose = transcript.looseNames(MOST_REPLIES_TRACED);
    const traced = await find(loose.map((each) => each.name));
    const { name: lastName = "", hasId = false } = loose.at(-1) ?? {};
    const last = traced.get(lastName);
    const sources = [
      ...new Map([...traced.values()].flatMap((each) => (each ? [[each.conversation, each]] : []))).values(),
    ];
    if (!last?.note || !transcript.lastReply.some(({ reference }) => reference))
      return { ...common, last, sources, hasId };
    const requestName = transcript.nameAfter(last.note.past);
    return { ...common, last, sources, hasId, requestName, refused: (await find([requestName])).get(requestName) };
  }

  async #conversation(id: string, { caller, bearer }: Sender, bytes: number): Promise<Conversation> {
    const key = JSON.stringify([id, caller, bearer]);
    // The proxy checks the whole context against the record, so an id with no record can start clean.
    const conversation =
      this.#open.get(key) ?? (await this.#guard.conversation({ id, caller, bearer, wholeContext: true }));
    this.#open.delete(key);
    this.#open.set(key, conversation, { size: LEAST_BYTES + bytes });
    return conversation;
  }
}
