import { randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { Refusal } from "../../guard/approvals/refusal.ts";
import { refusalForUser } from "../../guard/approvals/wording.ts";
import type { Door } from "../../guard/door.ts";
import { contentOfResponse } from "../../guard/history/pieces.ts";
import { pastOf, pieceOf, type Said } from "../../guard/history/transcript.ts";
import { Rejection } from "../http/reply.ts";
import { type Decided, decideCall, withOwnIds } from "./calls.ts";
import type { Settings } from "./config.ts";
import { addedUp, type Fields } from "./fields.ts";
import type { BlockKind, Detour, Format, Refusals, Sampled, Stream } from "./format.ts";
import type { Arrival } from "./intake.ts";
import type { Outlet } from "./outlet.ts";
import { Screen } from "./screen.ts";
import type { Held, Note } from "./threads.ts";
import { placesOf, signsOf } from "./trail.ts";
import { badGateway, isFine, type Upstream, withoutCalls } from "./upstream.ts";

const APPROVAL_HEADER = "x-sluicegate-approval";
const MOST_CALLS = 128;
const MOST_HELD = 10;
const POLL_MS = 250;
const WITHHELD =
  "Sluicegate left out a part of this reply that it cannot check. If that was a call, it did NOT happen.";

export interface TurnParts extends Arrival {
  readonly ownWords: readonly string[];
  readonly format: Format;
  readonly settings: Settings;
  readonly upstream: Upstream;
  readonly outlet: Outlet;
}

const refusalsOf = (decided: readonly Decided[]): Refusals =>
  decided.flatMap(({ callId, refusal }) => (refusal ? [[callId, refusal.message] as const] : []));

/** One reply to the agent. It may take several of the model's, if their calls are refused. */
export class Turn {
  readonly #parts: TurnParts;
  readonly #door: Door;
  readonly #screen: Screen;
  #stream: Stream | undefined;
  #envelope: Fields = {};
  /** What the agent gets. */
  #blocks: Fields[] = [];
  readonly #permits: Note["permits"][number][] = [];
  #held: Held[] = [];
  /** Of the model's last reply. */
  #refusals: Refusals = [];
  #detour: Detour | undefined;
  /** A stream tells the agent the id of the model's first reply before there is a second. */
  #firstId: unknown;
  /** They were not streamed, so they can still be added to. */
  #lastWholeWords: Fields | undefined;
  /** What the user is told. */
  readonly #notices = new Set<string>();

  constructor(parts: TurnParts) {
    this.#parts = parts;
    this.#door = parts.thread.conversation.door;
    this.#screen = new Screen(this.#door, parts.asked.wantsJson);
  }

  /** `text` is the request as it came, which goes on unchanged wherever it can. */
  async answer(body: Fields, text: string): Promise<void> {
    const { format, asked, thread, upstream, outlet, planner } = this.#parts;
    if (body.stream === true) this.#stream = format.stream(this.#screen, asked.unchecked);
    const restored = this.#restored(body, thread.note?.detour);
    if (thread.approved.length > 0) await this.#deliver(thread.approved, restored ?? body);
    else {
      // The planner works while the model does. Its mandate must be on record before another replica needs it.
      const planning = planner && thread.conversation.mandate().catch(() => undefined);
      const sampled = await this.#read(await upstream.send(restored ? JSON.stringify(restored) : text));
      if (sampled === undefined) return;
      await planning;
      await this.#decide(sampled, restored ?? body);
    }
    await this.#tellUser();
    const whole = { envelope: this.#envelope, blocks: this.#blocks };
    await this.#record(whole);
    if (this.#stream) outlet.lastEvents(this.#stream.closing(whole));
    else outlet.send(JSON.stringify(format.replyOf(whole)), "application/json");
  }

  #restored(body: Fields, detour?: Detour): Fields | undefined {
    return this.#parts.format.restored?.(body, (shown) => this.#door.history.original(shown), detour);
  }

  /** Undefined if the provider gave an error, which the agent has then been given. */
  async #read(answer: IncomingMessage): Promise<Sampled | undefined> {
    const { format, upstream, outlet } = this.#parts;
    const stream = this.#stream;
    outlet.copyHead(answer);
    if (!isFine(answer)) return void outlet.send(withoutCalls(await upstream.text(answer)));
    if (stream === undefined || !answer.headers["content-type"]?.includes("event-stream"))
      return this.#defused(await upstream.json(answer));
    for await (const batch of upstream.events(answer)) {
      const shown: Fields[] = [];
      for (const { error, ...event } of batch) {
        const failure =
          error || event.type === "error" ? { ...event, error, choices: undefined } : format.failureIn?.(event);
        if (failure) return void outlet.lastEvents([...shown, JSON.parse(withoutCalls(JSON.stringify(failure)))], true);
        shown.push(...(await stream.take(event)));
      }
      await outlet.events(shown);
    }
    const finished = await stream.finish();
    if (finished === undefined) throw badGateway("broke off its answer");
    await outlet.events(finished.events);
    return finished.sampled;
  }

  async #defused(reply: Fields): Promise<Sampled> {
    const { format } = this.#parts;
    const blocks = format.blocksOf(reply);
    if (blocks === undefined) throw badGateway("sent something that is not one reply");
    for (const block of this.#ofKind(blocks, "words", "reasoning")) await format.defuse(block, this.#screen);
    this.#lastWholeWords = this.#ofKind(blocks, "words").at(-1);
    return { envelope: reply, blocks };
  }

  #ofKind(blocks: readonly Fields[], ...kinds: BlockKind[]): Fields[] {
    const { format, asked } = this.#parts;
    return blocks.filter((block) => kinds.includes(format.kindOf(block, asked.unchecked)));
  }

  /** While every call is refused, the model is told why and may try again. */
  async #decide(first: Sampled, firstBody: Fields): Promise<void> {
    const { format, settings, upstream } = this.#parts;
    let [sampled, body] = [first, firstBody];
    for (let retries = settings.retries; ; retries--) {
      const decided = await this.#decideAll(sampled);
      if (decided.length === 0 || this.#permits.length > 0 || retries === 0 || format.isCut(sampled.envelope)) return;
      // Signed reasoning goes back as the model wrote it, which only the record knows.
      await this.#screen.record([]);
      const written = [
        ...this.#ofKind(sampled.blocks, "words", "reasoning", "unchecked"),
        ...decided.map(({ call }) => call),
      ];
      body = format.withRefusals(body, written, this.#refusals);
      try {
        sampled = await this.#defused(await upstream.ask(this.#restored(body) ?? body));
      } catch (error) {
        // The refusal in words is a good answer too.
        if (error instanceof Rejection) return;
        throw error;
      }
    }
  }

  async #decideAll({ envelope, blocks }: Sampled): Promise<Decided[]> {
    const { format } = this.#parts;
    const calls = withOwnIds(format, this.#ofKind(blocks, "call"));
    if (calls.length > MOST_CALLS) throw badGateway(`sent more than ${MOST_CALLS} calls at once`);
    this.#firstId ??= envelope.id;
    this.#envelope = { ...envelope, usage: addedUp(this.#envelope.usage, envelope.usage) };
    if (this.#ofKind(blocks, "unknown").length > 0) this.#notices.add(WITHHELD);
    const decided: Decided[] = [];
    for (const call of calls)
      decided.push(await decideCall(this.#door, format, call, call === calls.at(-1) && format.isCut(envelope)));
    await this.#waitForPerson(decided);
    this.#blocks.push(...this.#ofKind(blocks, "words", "reasoning", "unchecked"));
    this.#refusals = refusalsOf(decided);
    this.#detour = format.detourAfter?.({ envelope, blocks }, this.#refusals);
    const [reasoning, batch] = [this.#ofKind(blocks, "reasoning"), this.#refusals.length > 0 ? randomUUID() : ""];
    for (const each of decided)
      this.#keep(each, { envelope: format.replyOf({ envelope, blocks: [] }), reasoning, batch });
    return decided;
  }

  #keep({ call, callId, permit, refusal }: Decided, around: Omit<Held, "call" | "approvalId">): void {
    if (permit) {
      this.#blocks.push(call);
      this.#permits.push([callId, permit]);
      return;
    }
    const { approvalId } = refusal;
    this.#notices.add(refusalForUser(refusal));
    const others = this.#held.filter((each) => each.approvalId !== approvalId);
    if (approvalId !== undefined) this.#held = [...others, { ...around, call, approvalId }].slice(-MOST_HELD);
  }

  /** Holds the request open, and decides afresh each call that gets a yes. */
  async #waitForPerson(decided: Decided[]): Promise<void> {
    const { settings, format, outlet } = this.#parts;
    const ids = decided.map(({ refusal }) => refusal?.approvalId ?? "");
    if (settings.waitMs === 0 || !ids.some(Boolean)) return;
    let answers = await this.#door.bookmarks.answersTo(ids);
    for (const end = performance.now() + settings.waitMs; answers.includes(false) && performance.now() < end; ) {
      outlet.keepAlive();
      await sleep(POLL_MS);
      // A yes is left for the retry.
      if (outlet.isClosed) return;
      answers = await this.#door.bookmarks.answersTo(ids);
    }
    for (const [index, { call, callId, refusal }] of decided.entries())
      if (answers[index]) decided[index] = await decideCall(this.#door, format, call, false);
      else if (refusal?.approvalId && answers[index] === undefined)
        decided[index] = {
          call,
          callId,
          refusal: new Refusal({ tool: refusal.tool, objections: refusal.objections, declined: true }),
        };
  }

  /** The very calls that a person has approved. */
  async #deliver(approved: readonly Held[], body: Fields): Promise<void> {
    const { format } = this.#parts;
    const [first] = approved;
    if (first === undefined) return;
    // No tokens were spent on this answer.
    this.#envelope = { ...first.envelope, usage: addedUp(first.envelope.usage, first.envelope.usage, -1) };
    this.#blocks = [...first.reasoning];
    for (const held of approved) this.#keep(await decideCall(this.#door, format, held.call, false), held);
    const around = format.detourAround?.(body, this.#ofKind(this.#blocks, "call"));
    if (around) [this.#detour, this.#envelope.id] = [around.detour, around.id];
  }

  async #tellUser(): Promise<void> {
    const { format, asked, outlet } = this.#parts;
    if (this.#held.length > 0)
      outlet.header(APPROVAL_HEADER, this.#held.map(({ approvalId }) => approvalId).join(", "));
    const hasCalls = this.#permits.length > 0;
    // Words would spoil an answer in JSON. And a call that the model has put right is not worth a mention.
    const isSpared =
      (asked.wantsJson && this.#screen.text !== "") ||
      (hasCalls && this.#held.length + this.#refusals.length === 0 && !this.#notices.has(WITHHELD));
    if (this.#notices.size === 0 || isSpared) return;
    // Where words are defused, each part is set apart already.
    const gap = this.#screen.text === "" || (await this.#screen.changesWords()) ? "" : "\n\n";
    const words = format.words(gap + [...this.#notices].join("\n\n"));
    await format.defuse(words, this.#screen);
    const last = this.#blocks.at(-1);
    if (format.append && last && last === this.#lastWholeWords) return format.append(last, words);
    // The calls are last, and each must still follow its own reasoning.
    const firstCall = this.#blocks.length - this.#permits.length;
    const hasOwn = hasCalls && this.#blocks[firstCall - 1]?.type === "reasoning";
    this.#blocks.splice(hasOwn ? this.#blocks.length : firstCall, 0, words);
  }

  /** Before the agent has the end of the reply, since its next request may go to another replica. */
  async #record(whole: Sampled): Promise<void> {
    const { format, transcript, thread, ownWords } = this.#parts;
    const saidIn = (blocks: readonly Fields[] = []): Said[] => blocks.flatMap((block) => format.saidIn(block));
    const said = saidIn(whole.blocks);
    const references = [
      ...new Set(format.referencesTo?.({ ...whole, blocks: [{ id: this.#firstId }, ...whole.blocks] })),
    ];
    // A format may join the blocks into one message.
    const shown = [
      ...said,
      ...saidIn(format.blocksOf(format.replyOf(whole))),
      ...transcript.news.filter(({ from }) => from === "tool"),
    ];
    const isDone = ({ call }: Held): boolean => this.#permits.some(([id]) => id === format.saidIn(call)[0]?.callId);
    const earlier = (thread.note?.held ?? []).filter((each) => !(thread.approved.includes(each) && isDone(each)));
    const held = [...new Map([...earlier, ...this.#held].map((each) => [each.approvalId, each])).values()].slice(
      -MOST_HELD,
    );
    const bookmark = this.#door.bookmarks.toLeave(
      {
        reply: placesOf(this.#parts, said, references, this.#held.length > 0),
        signs: await signsOf(this.#parts, said, ownWords),
      },
      { past: pastOf(thread.requestName, said), permits: this.#permits, held, detour: this.#detour } satisfies Note,
    );
    await this.#screen.record(
      [...shown.map((each) => pieceOf(each).text), ...references.map(contentOfResponse)],
      bookmark,
    );
  }
}
