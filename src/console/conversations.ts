import { SluicegateError } from "../base/errors.ts";
import type { Operator } from "../guard/operator.ts";
import type { Overview } from "../guard/records/conversations.ts";
import { type Entry, unpack } from "../guard/records/entries.ts";
import { isTrusted } from "../kernel/label.ts";
import { flowOf } from "./flow.ts";
import { termsOf } from "./permissions.ts";
import type { Badge, Listing, Story, Summary } from "./shapes.ts";
import { momentsOf, pageOf } from "./timeline.ts";
import { whose } from "./visible.ts";

const MOST_LISTED = 100;
const RECENT_ENTRIES = 50_000;

const badgesOf = ({ frozen, label }: Overview): Badge[] =>
  label === undefined
    ? []
    : [
        ...(frozen ? [{ text: "Frozen", tone: "info" } as const] : []),
        isTrusted(label) ? { text: "Trusted", tone: "good" } : { text: "Untrusted", tone: "warn" },
        ...(label.secret ? [{ text: "Holds a secret", tone: "bad" } as const] : []),
      ];

const summaryOf = (scope: string, overview: Overview): Summary => ({
  ...whose(scope, overview.name, overview.caller),
  badges: badgesOf(overview),
  steps: overview.steps,
  used: overview.used ? new Date(overview.used).toISOString() : undefined,
  frozen: overview.frozen,
});

/** It remembers only pseudonyms, so that a name which is erased from the store is gone from here too. */
export class ConversationList {
  readonly #operator: Operator;
  readonly #lastEntry = new Map<string, number>();
  #seq: number | undefined;

  constructor(operator: Operator) {
    this.#operator = operator;
  }

  async #catchUp(): Promise<void> {
    const query = this.#seq === undefined ? { last: RECENT_ENTRIES } : { after: this.#seq };
    for await (const { seq, conversation } of this.#operator.entries(query)) {
      if (conversation !== "") this.#lastEntry.set(conversation, seq);
      this.#seq = seq;
    }
  }

  /** The latest first. A search also finds those that are not recent. */
  async find(search: string): Promise<Listing> {
    await this.#catchUp();
    const scopes = search === "" ? [...this.#lastEntry.keys()] : await this.#operator.findConversations(search);
    scopes.sort((a, b) => (this.#lastEntry.get(b) ?? 0) - (this.#lastEntry.get(a) ?? 0));
    const conversations: Summary[] = [];
    for (const scope of scopes.slice(0, MOST_LISTED))
      conversations.push(summaryOf(scope, await this.#operator.overviewOf(scope)));
    return { conversations, more: scopes.length - conversations.length };
  }
}

interface Place {
  readonly scope: string;
  readonly page?: number | undefined;
  readonly step?: number | undefined;
}

export const storyOf = async (operator: Operator, { scope, ...place }: Place): Promise<Story> => {
  const entries: Entry[] = [];
  for await (const stored of operator.entries({ conversation: scope })) entries.push(unpack(stored));
  const overview = await operator.overviewOf(scope);
  if (overview.label === undefined && entries.length === 0)
    throw new SluicegateError("input/not-found", "there is no such conversation", "choose one from the list");
  const mandate = overview.mandate && { ...overview.mandate, grants: overview.mandate.grants.map(termsOf) };
  return { ...summaryOf(scope, overview), ...pageOf(momentsOf(entries), place), flow: flowOf(entries), mandate };
};
