import type { Conversation } from "../../guard/conversation.ts";
import type { Attempt, Ruling } from "../../guard/door.ts";
import { permitFrom } from "../../guard/door.ts";
import type { EgressEntry } from "../../guard/policy/egress-schema.ts";
import { compileContract } from "../../guard/policy/policy.ts";
import type { Mask } from "../../guard/secrets/credentials.ts";
import type { Contract } from "../../kernel/contract.ts";
import { normalise } from "../../kernel/kinds.ts";
import type { Fault } from "./faults.ts";

export const EGRESS_TOOL = "egress.request";

const SAFE_METHODS = ["GET", "HEAD", "OPTIONS"];

const contractOf = (effect: "fetch" | "send"): Contract =>
  compileContract({
    effect,
    store: false,
    args: {
      url: { role: "destination", kind: "url" },
      method: { role: "target", kind: "method" },
      fault: { role: "target", kind: "fault" },
      carries: "content",
    },
  });

const CONTRACTS = { fetch: contractOf("fetch"), send: contractOf("send") };

const literal = (text: string): string => text.replaceAll("*", "\\*");

/** Puts requests to the guard as calls, so that its rules decide them and its log records them. */
export class Decider {
  readonly #conversation: Conversation;
  readonly #redact: Mask;

  constructor(conversation: Conversation, redact: Mask) {
    this.#conversation = conversation;
    this.#redact = redact;
  }

  /** Throws a `Refusal` unless a request that `entry` lists may be made now. */
  async admit(method: string, url: string, entry: EgressEntry): Promise<void> {
    const attempt: Attempt = {
      tool: EGRESS_TOOL,
      // As a list of content, `carries` counts as holding all that the conversation has seen, whoever named the URL.
      args: { url, method, carries: ["headers", "body"] },
      grant: { tool: EGRESS_TOOL, args: { url: literal(url), method }, from: "policy", id: "egress" },
    };
    permitFrom(await this.#decide(attempt, method, url, entry));
  }

  async recordFault(method: string, url: string, fault: Fault): Promise<void> {
    await this.#decide({ tool: EGRESS_TOOL, args: { url, method, fault } }, method, url);
  }

  /**
   * An entry is a grant and a place in the circle for this one request, so it widens no other tool, and no other grant
   * widens it. With no entry the request is denied. The model stands where the user does: it has already seen all that the conversation holds.
   */
  #decide(attempt: Attempt, method: string, url: string, entry?: EgressEntry): Promise<Ruling> {
    const { policy } = this.#conversation.door;
    const party = normalise("url", url);
    const effect = entry?.model || SAFE_METHODS.includes(method) ? "fetch" : "send";
    const listing = entry
      ? { circle: [`${entry.host}/*`], user: entry.model ? [party] : [] }
      : { circle: [], user: [], deny: [EGRESS_TOOL] };
    const contracts = new Map([[EGRESS_TOOL, CONTRACTS[effect]]]);
    const own = { ...policy, contracts, grants: [], settings: { ...policy.settings, ...listing } };
    return this.#conversation.door.decideTraffic(attempt, own, this.#redact);
  }
}
