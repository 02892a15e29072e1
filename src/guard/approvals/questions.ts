import { randomBytes } from "node:crypto";
import { DAY_MS } from "../../base/durations.ts";
import { SluicegateError } from "../../base/errors.ts";
import type { JsonObject } from "../../kernel/json.ts";
import type { Objection } from "../../kernel/objection.ts";
import { watchAnswer } from "../monitoring/signals.ts";
import { type Address, ConversationRows } from "../state/conversation-rows.ts";
import { KEY, SCOPE } from "../state/row-names.ts";
import type { Home } from "../store/home.ts";
import { rowsIn, transact } from "../store/transaction.ts";
import { letStand } from "./standing.ts";
import { questionText, type Shown } from "./wording.ts";

/** How far a yes reaches: this one call, or this tool and destination for the conversation or the project. */
export const SCOPES = ["once", "conversation", "project"] as const;
export type Scope = (typeof SCOPES)[number];

/** What a person is asked. */
export interface Question {
  readonly tool: string;
  readonly args: JsonObject;
  /** Who will see the call, normalised. */
  readonly destinations: readonly string[];
  readonly objections: readonly Objection[];
  readonly scopes: readonly Scope[];
  /** All of the above, safe to show as plain text. */
  readonly text: string;
}

/** True is "once". Anything that is not a yes is a no. */
export type Answer = boolean | Scope;
export type OnAsk = (question: Question) => Answer | Promise<Answer>;

/** What an answer is bound to. */
export interface ApprovalBinding {
  readonly tool: string;
  readonly callId?: string | undefined;
  /** A digest of the tool and its exact arguments. */
  readonly call: string;
  /** The parties for whom a yes may stand. */
  readonly addressees: readonly string[];
}

export interface Waiting {
  readonly id: string;
  readonly conversation: string;
  readonly tool: string;
  /** The framework's id for the call, if a framework is asking. */
  readonly callId: string | undefined;
  readonly caller: string | undefined;
  readonly asked: string;
  readonly scopes: readonly Scope[];
  readonly text: string;
  /** The parts of `text`, if they were kept. */
  readonly shown: Shown | undefined;
}

interface Parked {
  readonly expires: number;
  readonly approved: boolean;
  /** A sealed `ParkedDetail`. */
  readonly detail: string;
}

interface ParkedDetail {
  readonly address: Address;
  /** Stored under this name. */
  readonly matter: ApprovalBinding;
  readonly text: string;
  readonly shown?: Shown | undefined;
}

const LIFETIME_MS = DAY_MS;

export const scopesFor = ({ addressees }: ApprovalBinding): readonly Scope[] =>
  addressees.length > 0 ? SCOPES : ["once"];

export const scopeOf = (answer: unknown): Scope | undefined =>
  answer === true ? "once" : SCOPES.find((scope) => scope === answer);

/** Records a person's answer. A yes that cannot stand counts for the one call. */
export const recordAnswer = async (
  rows: ConversationRows,
  binding: ApprovalBinding,
  scope: Scope | undefined,
  { id, asked }: { readonly id?: string | undefined; readonly asked: number | undefined },
): Promise<void> => {
  const given = scope === undefined || scopesFor(binding).includes(scope) ? scope : "once";
  if (given === "conversation" || given === "project")
    for (const party of binding.addressees) letStand(rows, given, binding.tool, party);
  await watchAnswer(rows, given !== undefined, asked);
  rows.record("approval", {
    tool: binding.tool,
    call: binding.call,
    answer: given ?? "no",
    ...(id === undefined ? {} : { id }),
  });
};

export const findParked = async (
  rows: ConversationRows,
  binding: ApprovalBinding,
): Promise<{ id: string; approved: boolean; asked: number } | undefined> => {
  const id = await rows.transaction.get<string>(rows.address.conversation, KEY.questionOfCall + binding.call);
  const parked = id === undefined ? undefined : await rows.transaction.get<Parked>(SCOPE.questions, id);
  return id !== undefined && parked !== undefined && Date.now() < parked.expires
    ? { id, approved: parked.approved, asked: parked.expires - LIFETIME_MS }
    : undefined;
};

/** Keeps a question for a person to answer later. The id is no credential: answering needs the state folder. */
export const park = (rows: ConversationRows, binding: ApprovalBinding, shown: Shown): string => {
  const id = randomBytes(5).toString("hex");
  const detail = rows.vault.seal({
    address: rows.address,
    matter: binding,
    text: questionText(shown),
    shown,
  } satisfies ParkedDetail);
  rows.transaction.set(SCOPE.questions, id, {
    expires: Date.now() + LIFETIME_MS,
    approved: false,
    detail,
  } satisfies Parked);
  rows.transaction.set(rows.address.conversation, KEY.questionOfCall + binding.call, id);
  return id;
};

export const unpark = (rows: ConversationRows, binding: ApprovalBinding, id: string): void => {
  rows.transaction.set(SCOPE.questions, id, undefined);
  rows.transaction.set(rows.address.conversation, KEY.questionOfCall + binding.call, undefined);
};

/** The questions that wait for an answer, oldest first. */
export const waitingQuestions = async ({ store, vault }: Home): Promise<Waiting[]> => {
  const now = Date.now();
  return [...(await rowsIn<Parked>(store, SCOPE.questions))]
    .map(([id, parked]) => ({ id, ...parked }))
    .filter(({ expires, approved }) => expires > now && !approved)
    .sort((a, b) => a.expires - b.expires)
    .map(({ id, detail, expires }) => {
      const { address, matter: binding, text, shown } = vault.open<ParkedDetail>(detail);
      return {
        id,
        conversation: address.name,
        tool: binding.tool,
        callId: binding.callId,
        caller: address.caller,
        asked: new Date(expires - LIFETIME_MS).toISOString(),
        scopes: scopesFor(binding),
        text,
        shown,
      };
    });
};

export const notWaiting = (): SluicegateError =>
  new SluicegateError(
    "approval/not-waiting",
    "no call with that id is waiting: it was answered, it lapsed, or it is in another state folder",
    "run `sluicegate approve` to list those that wait, with the same SLUICEGATE_HOME as the agent",
  );

/** A person answers a parked question. After a yes, the identical call succeeds once. */
export const answerParked = ({ store, vault }: Home, id: string, answer: Answer): Promise<void> =>
  transact(store, async (transaction) => {
    const parked = await transaction.get<Parked>(SCOPE.questions, id);
    if (parked === undefined || parked.approved || parked.expires <= Date.now()) throw notWaiting();
    const { address, matter: binding } = vault.open<ParkedDetail>(parked.detail);
    const rows = await ConversationRows.open(transaction, vault, address);
    const scope = scopeOf(answer);
    await recordAnswer(rows, binding, scope, { id, asked: parked.expires - LIFETIME_MS });
    if (scope === undefined) unpark(rows, binding, id);
    else transaction.set(SCOPE.questions, id, { ...parked, approved: true });
  });
