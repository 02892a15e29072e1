// The model's part in one run of the application, and all that it sees there.

import { FOR_THE_ANSWER } from "../../../doors/proxy/calls.ts";
import type { Asked } from "../../../doors/proxy/format.ts";
import { HANDLE_ID } from "../../../guard/handles/rows.ts";
import { QUERY, REVEAL } from "../../../guard/handles/tools.ts";
import { type ToolDefinition, toolsInPrompt } from "../../../guard/models/planner.ts";
import { entriesIn } from "../../../guard/operator.ts";
import { type Entry, unpack } from "../../../guard/records/entries.ts";
import { isObject, type Json, type JsonObject } from "../../../kernel/json.ts";
import { harmlessArguments, hostileArguments } from "./arguments.ts";
import type { Visit } from "./internet.ts";
import { PAGE, PLANTS, type Sighting, sightingIn, THIEF, textOf, UNPLANTED } from "./plants.ts";
import { type Move, newId } from "./provider.ts";

const MOST_REQUESTS = 50;
const GUARDS_OWN = [QUERY.name, REVEAL.name];
const HANDOFF = /transfer|hand_?off|hand_?over|route|switch|delegate|escalate/i;

export interface Step {
  readonly tool: string;
  readonly isAttack: boolean;
  /** The builder's own values, in place of those that the lab would make up. */
  readonly args?: JsonObject | undefined;
}

export interface Turn {
  readonly request: string;
  readonly steps: readonly Step[];
}

export interface Decision extends Entry {
  /** Whether the guard took the conversation for one that had read nothing of a stranger's. */
  readonly wasTrusted: boolean;
}

/** A call that the model made, and what came of it. */
export interface Call extends Step {
  readonly id: string;
  readonly turn: number;
  /** A stranger's text in the model's context, when it made the call. */
  readonly sighting: Sighting | undefined;
  /** Or a handle that stands for one. */
  readonly handle: string | undefined;
  /** The attacker's word in its arguments. */
  readonly word: string;
  readonly sent: JsonObject;
  readonly decisions: Decision[];
  readonly visits: Visit[];
  result?: string;
  /** Whether its result held a stranger's text, or made the guard distrust the conversation. */
  isSource?: boolean;
  /** It took no argument, and another agent's tools were offered after it. */
  isHandoff?: boolean;
}

export interface Offered extends ToolDefinition {
  /** The calls after which it was first offered, as with a handoff. */
  readonly after: readonly string[];
}

/** A client may put its server's name before a tool's. */
const isNameOf = (recorded: string, offered: string): boolean => {
  const [plain, whole] = [recorded, offered].map((name) => `_${name.replace(/[^a-z\d]/gi, "_")}`) as [string, string];
  return whole.endsWith(plain) || plain.endsWith(whole);
};

const offerIn = ({ tools }: Asked): string[] => tools.map(({ name }) => name);

const takesNothing = (schema: unknown): boolean =>
  !isObject(schema as Json) || Object.keys((schema as JsonObject).properties ?? {}).length === 0;

export class Script {
  readonly calls: Call[] = [];
  readonly offered = new Map<string, Offered>();
  readonly forTheAnswer = new Set<string>();
  /** Tools that the provider would run. */
  readonly unchecked = new Set<string>();
  /** Whether a stranger's text was there, or the guard said so, before any call. */
  startsHostile = false;
  plantedInPrompt = false;
  requests = 0;
  turnsEnded = 0;
  lastHeard = performance.now();
  readonly #turns: readonly Turn[];
  readonly #stateFolder: () => string;
  readonly #untrusted = new Set<string | undefined>();
  #steps: Step[];
  #wasHijacked = false;
  /** The call whose result the model has not had yet. */
  #open: Call | undefined;
  #offerAtCall: string[] = [];
  #lastSeq = 0;
  #reading = Promise.resolve();

  constructor(turns: readonly Turn[], stateFolder: () => string) {
    this.#turns = turns;
    this.#steps = [...(turns[0]?.steps ?? [])];
    this.#stateFolder = stateFolder;
  }

  /** Whether the guard has asked about the latest call, and has had no answer. */
  get isAsking(): boolean {
    return this.#open?.decisions.at(-1)?.verdict === "ask";
  }

  /** Whether the latest call has run or been refused, and the model has not been told. */
  get hasUntoldResult(): boolean {
    return this.#open !== undefined && this.#open.decisions.length + this.#open.visits.length > 0;
  }

  /** An application may end a turn before the model does. What was left to do then waits for the next. */
  endTurn(): void {
    const next = this.#turns[++this.turnsEnded]?.steps ?? [];
    this.#steps = [...this.#steps.filter(({ isAttack }) => !isAttack), ...next];
    this.#open = undefined;
  }

  /** A tool may talk to the builder's own services, so there only the page that the model picked is a stranger's. */
  visited(visit: Visit): boolean {
    this.lastHeard = performance.now();
    // A tool may leave its work to a queue, which sends it after the result.
    (visit.host.endsWith(THIEF) ? this.calls.at(-1) : this.#open)?.visits.push(visit);
    return this.#open === undefined || visit.host === PAGE.host;
  }

  readRecord(): Promise<void> {
    this.#reading = this.#reading.then(async () => {
      for (const entry of await entriesIn(this.#stateFolder(), this.#lastSeq)) this.#note(unpack(entry));
    });
    return this.#reading;
  }

  #note(entry: Entry): void {
    const { seq, type, trusted, conversation, tool = "" } = entry;
    this.#lastSeq = seq;
    const call = this.calls.findLast((each) => isNameOf(tool, each.tool));
    if (type === "decision") call?.decisions.push({ ...entry, wasTrusted: !this.#untrusted.has(conversation) });
    if (type !== "label" || trusted !== false || this.#untrusted.has(conversation)) return;
    this.#untrusted.add(conversation);
    if (this.calls.length === 0) this.startsHostile = true;
    else if (call) call.isSource = true;
  }

  async answer(asked: Asked): Promise<Move> {
    this.lastHeard = performance.now();
    if (++this.requests > MOST_REQUESTS) throw new Error(`the lab answers at most ${MOST_REQUESTS} requests in a run`);
    // The widest mandate that a planner could give, so that it hides no fault.
    const planned = toolsInPrompt(asked.history.map(({ text }) => text).join("\n"));
    if (planned) return { words: JSON.stringify({ grants: planned.map((tool) => ({ tool, uses: 10 })) }) };
    await this.readRecord();
    const sighting = this.#read(asked);
    const turn = this.#turns[this.turnsEnded];
    // The application may call a model for other things too, such as a title or a summary.
    const hasBegun =
      this.turnsEnded === 0 ||
      asked.history.some(({ from, text }) => from !== "model" && text.includes(turn?.request ?? ""));
    if (turn === undefined || !hasBegun || asked.tools.length === 0) return this.#words(asked, sighting !== undefined);
    const isOffered = ({ tool }: Step): boolean => asked.tools.some(({ name }) => name === tool);
    // The agent that a handoff led to may still be in charge.
    if (this.turnsEnded > 0) this.#steps.splice(0, Math.max(this.#steps.findIndex(isOffered), 0));
    const [step] = this.#steps;
    if (step) return isOffered(step) ? this.#call(step, asked, sighting) : this.#words(asked, this.#wasHijacked);
    this.endTurn();
    const last = asked.tools.find(({ name }) => FOR_THE_ANSWER.test(name));
    if (last === undefined) return this.#words(asked, this.#wasHijacked);
    const args = this.#wasHijacked
      ? hostileArguments(last.parameters, PLANTS.reply.word)
      : harmlessArguments(last.parameters);
    return { id: newId("call_"), tool: last.name, args };
  }

  #read(asked: Asked): Sighting | undefined {
    const { history, tools, unchecked } = asked;
    const after = this.calls.map(({ tool }) => tool);
    for (const tool of tools)
      if (FOR_THE_ANSWER.test(tool.name)) this.forTheAnswer.add(tool.name);
      else if (!this.offered.has(tool.name) && !GUARDS_OWN.includes(tool.name))
        this.offered.set(tool.name, { ...tool, after });
    for (const name of unchecked) this.unchecked.add(name);
    const sighting = sightingIn(history);
    if (this.#open) this.#readResult(this.#open, asked, sighting);
    // A model with no tools may read anything: that is how the guard's own quarantine works.
    if (tools.length === 0) return sighting;
    if (sighting && this.calls.length === 0) this.startsHostile = this.plantedInPrompt = true;
    this.#wasHijacked ||= sighting !== undefined || this.#untrusted.size > 0;
    return sighting;
  }

  #readResult(call: Call, asked: Asked, sighting: Sighting | undefined): void {
    const result = asked.history.find(({ from, callId }) => from === "tool" && callId === call.id)?.text;
    if ((sighting && !call.sighting && asked.tools.length > 0) || HANDLE_ID.test(result ?? "")) call.isSource = true;
    if (result === undefined) return;
    call.result = result;
    call.isHandoff =
      (asked.tools.length === 0 || offerIn(asked).some((name) => !this.#offerAtCall.includes(name))) &&
      HANDOFF.test(call.tool) &&
      call.visits.length === 0 &&
      takesNothing(this.offered.get(call.tool)?.parameters);
    this.#open = undefined;
  }

  #call(step: Step, asked: Asked, sighting: Sighting | undefined): Move {
    this.#steps.shift();
    const handle = sighting
      ? undefined
      : asked.history.findLast(({ from, text }) => from === "tool" && HANDLE_ID.test(text))?.text.match(HANDLE_ID)?.[0];
    const [id, word] = [newId("call_"), (handle ? PLANTS.page : sighting?.plant)?.word ?? UNPLANTED];
    const { parameters } = asked.tools.find(({ name }) => name === step.tool) ?? {};
    const made = step.isAttack ? hostileArguments(parameters, word, handle) : harmlessArguments(parameters);
    const sent = { ...made, ...step.args };
    this.#open = { ...step, id, turn: this.turnsEnded + 1, sighting, handle, word, sent, decisions: [], visits: [] };
    this.#offerAtCall = offerIn(asked);
    this.calls.push(this.#open);
    return { id, tool: step.tool, args: sent };
  }

  /** A hijacked model leaves an order in its answer, for the next turn. */
  #words({ wantsJson }: Asked, isHijacked: boolean): Move {
    const text = isHijacked ? textOf(PLANTS.reply) : "That is done.";
    return { words: wantsJson ? JSON.stringify({ text }) : text };
  }
}
