import { type Contract, UNKNOWN_RESULT } from "../../kernel/contract.ts";
import { factKey } from "../../kernel/facts.ts";
import type { LiveGrant } from "../../kernel/grant.ts";
import { normalise, parseUrl } from "../../kernel/kinds.ts";
import { isTrusted, join, type Label, PUBLIC } from "../../kernel/label.ts";
import type { Conversation } from "../conversation.ts";
import { Defuser, type Judge, type Seam, type Use } from "./defuser.ts";

/** The name under which a policy can grant addresses in answers. */
const ANSWER = "answer";

const FETCH: Contract = {
  effect: "fetch",
  args: [{ path: ["url"], role: "destination", kind: "url" }],
  returns: UNKNOWN_RESULT,
};

/** "example.com" has nowhere to put data: no path, and no subdomain that its owner could read. */
const isBareSite = (address: string): boolean => {
  const url = parseUrl(address);
  return url !== undefined && /^https?:\/\/(?:www\.)?[a-z\d-]+\.[a-z]+\/$/.test(url.href);
};

/**
 * An image or a link is a fetch, and is decided as one. A link that the model can have put nothing into is pinned
 * for it. An image never is: with 26 of them to choose from, a model could spell out a secret with no click.
 */
const decide = (conversation: Conversation, url: string, use: Use, also: Label): Promise<boolean> =>
  conversation.transact(async (rows) => {
    const quoted = (await rows.facts([factKey.quoted(normalise("url", url))])).size > 0;
    const pin: LiveGrant = { tool: ANSWER, args: { url }, id: ANSWER, from: "plan" };
    const grant = use === "link" && (quoted || isBareSite(url)) ? pin : undefined;
    const ruling = await conversation.decideWithin(
      rows,
      { tool: ANSWER, args: { url }, fallback: FETCH, grant, also },
      { how: "nobody" },
    );
    return ruling.verdict === "allow";
  });

const judgeFor = (conversation: Conversation, also: Label): Judge => {
  const refused = new Set<string>();
  return {
    isWary: async (): Promise<boolean> => {
      const label = join(await conversation.label(), also);
      return conversation.policy.settings.mode !== "observe" && (!isTrusted(label) || label.secret !== null);
    },
    allows: async (address, use): Promise<boolean> => {
      const key = `${use} ${address}`;
      if (!refused.has(key) && (await decide(conversation, address, use, also))) return true;
      refused.add(key);
      return false;
    },
  };
};

/** `also` is the label of whatever is in the answer that the model has not seen. */
export const defuserFor = (conversation: Conversation, also: Label = PUBLIC, seam?: Seam): Defuser =>
  new Defuser(judgeFor(conversation, also), seam);

export const defusePart = async (conversation: Conversation, defuser: Defuser, text: string): Promise<string> => {
  await conversation.screen("output", text);
  return (await defuser.push(text)) + (await defuser.endPart());
};

export const defuse = (conversation: Conversation, answer: string, also?: Label): Promise<string> =>
  defusePart(conversation, defuserFor(conversation, also), answer);

export async function* defuseStream(
  conversation: Conversation,
  chunks: AsyncIterable<string> | Iterable<string>,
): AsyncGenerator<string> {
  const defuser = defuserFor(conversation);
  let whole = "";
  for await (const chunk of chunks) {
    whole += chunk;
    const text = await defuser.push(chunk);
    if (text !== "") yield text;
  }
  // Too late for what has been shown, but it can still end the run.
  await conversation.screen("output", whole);
  const rest = await defuser.end();
  if (rest !== "") yield rest;
}
