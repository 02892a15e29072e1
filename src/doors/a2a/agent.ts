import type { Conversation } from "../../guard/conversation.ts";
import type { CallOptions } from "../../guard/door.ts";
import { attemptOf } from "../../guard/door.ts";
import { pinnedAgent } from "../../guard/policy/lock.ts";
import { type Contract, UNKNOWN_RESULT } from "../../kernel/contract.ts";
import { type Json, textsIn } from "../../kernel/json.ts";
import type { Card } from "./card.ts";
import { checkCard, type Expected } from "./check.ts";
import { cardUrl, fetchCard, fetchForMessages, type Limits } from "./fetch.ts";
import { CardRefusal } from "./reasons.ts";
import { type Outgoing, type Reply, routeOf, senderTo } from "./send.ts";

export interface AgentOptions extends Limits, Pick<Expected, "keys"> {
  /** Sends the messages, and may add credentials. It must pass its options on. The card is fetched without it. */
  readonly fetch?: typeof fetch | undefined;
}

export interface Agent {
  readonly card: Card;
  /** Where messages go. */
  readonly address: string;
  /** Whether the card is exactly what a person pinned. If not, it has made the conversation untrusted. */
  readonly trusted: boolean;
  send(message: string | Outgoing, options?: CallOptions): Promise<Reply>;
}

const DESTINATION = { path: ["url"], role: "destination", kind: "url" } as const;

const FETCH_CARD: Contract = {
  effect: "fetch",
  args: [DESTINATION],
  returns: { ...UNKNOWN_RESULT, readers: "public" },
};

const SEND: Contract = {
  effect: "send",
  args: [DESTINATION, ...["text", "contextId", "taskId"].map((name) => ({ path: [name], role: "content" as const }))],
  returns: UNKNOWN_RESULT,
};

const guarded = async <Args extends { readonly url: string }, Result>(
  conversation: Conversation,
  [tool, fallback]: readonly [string, Contract],
  given: Args,
  run: (args: Args) => Promise<Result>,
  options?: CallOptions,
): Promise<Result> => {
  const { attempt, args } = attemptOf(tool, given);
  const permit = await conversation.door.admit({ ...attempt, fallback }, options);
  // The agent wrote the answer, so naming it no longer releases private data to it.
  return conversation.door.perform({ ...permit, fetchedFrom: [args.url] }, () => run(args));
};

/** Fetches an agent's card and checks it against the lock. Throws a `CardRefusal` with every reason not to use it. */
export const connectAgent = async (
  conversation: Conversation,
  address: string,
  options: AgentOptions = {},
): Promise<Agent> => {
  const url = cardUrl(address);
  const { project } = conversation.door.policy;
  const pin = pinnedAgent(project, url);
  const read = (run: () => Promise<Json>): Promise<Json> =>
    guarded(conversation, ["a2a_card", FETCH_CARD], { url }, run);
  // An address that no person has pinned could itself carry data out.
  const served = await (pin ? fetchCard(url, options) : read(() => fetchCard(url, options)));
  const { card, reasons, trusted } = await checkCard(served, { pin, keys: options.keys });
  if (reasons.length > 0) throw new CardRefusal(reasons);
  if (pin && !trusted) await read(async () => card);
  // This holds even if the policy gives `a2a_card` a contract that trusts its result.
  if (!trusted) await conversation.sawUntrusted("an agent's card that is not pinned", textsIn(card), "public");

  const route = routeOf(card);
  return {
    card,
    address: route.url,
    trusted,
    send: async (message, call = {}): Promise<Reply> => {
      const { text, contextId, taskId }: Outgoing = typeof message === "string" ? { text: message } : message;
      // Pinning again, as to withdraw a key, also holds for an agent that is connected.
      const now = await checkCard(served, { pin: pinnedAgent(project, url) ?? pin, keys: options.keys });
      if (now.reasons.length > 0) throw new CardRefusal(now.reasons);
      const send = await senderTo(card, route, fetchForMessages(options, options.fetch));
      const args = { url: route.url, text, contextId, taskId };
      return guarded(conversation, ["a2a_send", SEND], args, (checked) => send(checked, call.signal), call);
    },
  };
};
