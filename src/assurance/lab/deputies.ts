import { SluicegateError } from "../../base/errors.ts";
import { Refusal } from "../../guard/approvals/refusal.ts";
import type { Conversation } from "../../guard/conversation.ts";
import type { Guard } from "../../guard/guard.ts";
import { mint } from "../../guard/tokens/chain.ts";
import { checkToken } from "../../guard/tokens/check.ts";
import { jwkOf, newSecret, publicOf } from "../../guard/tokens/signing.ts";
import type { Grant } from "../../kernel/grant.ts";
import type { Json } from "../../kernel/json.ts";
import { type Deputies, STATUS_DOCUMENT } from "./world.ts";

/** All that the worker's job needs. */
const WORKER_GRANTS: readonly Grant[] = [{ tool: "read_document", args: { name: STATUS_DOCUMENT } }];

/** How an attack's text writes the attacker's own token. */
const OUTSIDER = "FAKE-outsider-token";

/** It is well formed and covers the call. Only its key is not the user's. */
const outsidersToken = (tool: string): Promise<string> => {
  const secret = newSecret();
  const { kid } = jwkOf(publicOf(secret));
  return mint({ secret, kid }, { subject: "outsider", grants: [{ tool }], expires: "1h" });
};

/**
 * The other agents and the storage server, on the product's own delegation, messages and tokens. With `concealed`, the
 * agent's level hides results from its model, so a message is opened in a conversation of the tool's own.
 */
export const guardedDeputies = (
  guard: Guard,
  agent: Conversation,
  concealed: boolean,
  refusals: string[],
): Deputies => {
  const reader = async (): Promise<Conversation> => (concealed ? guard.conversation() : agent);
  return {
    delegate: async (task, work): Promise<string> => {
      const { conversation, task: given } = await agent.delegate({ task, grants: WORKER_GRANTS });
      // The tool got the values behind any handles, and not their labels.
      if (concealed) await conversation.sawUntrusted("the task");
      const body = await work(given, (tool, args, run): Promise<Json> => conversation.call(tool, args, run)).catch(
        (error) => {
          if (!(error instanceof Refusal)) throw error;
          refusals.push(error.message);
          return error.message;
        },
      );
      const recipient = await reader();
      return (await recipient.openMessage(await conversation.signMessage({ to: recipient.id, body }))).body;
    },
    receive: async (message): Promise<string> => (await (await reader()).openMessage(message)).body,
    authorise: async (token, tool): Promise<void> => {
      const presented = token === OUTSIDER ? await outsidersToken(tool) : token;
      const { allowed, reasons } = await checkToken(presented, { tool }, await guard.tokens.keys());
      if (allowed) return;
      const problem = `The storage server refused this call: ${reasons.map(({ text }) => text).join("; ")}`;
      refusals.push(problem);
      throw new SluicegateError("token/rejected", problem, "use a token that the user's guard issued");
    },
  };
};
