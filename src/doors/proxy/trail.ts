// What a reply leaves behind, by which later requests are traced to it.

import { addressesToKeep, codesIn, phrasesToKeep } from "../../guard/history/echoes.ts";
import { parsedInput } from "../../guard/history/pieces.ts";
import { nameOfPiece, nameOfReference, type Said } from "../../guard/history/transcript.ts";
import type { Contract } from "../../kernel/contract.ts";
import { type Json, scalarsIn } from "../../kernel/json.ts";
import { isTrusted } from "../../kernel/label.ts";
import { select } from "../../kernel/path.ts";
import type { Arrival } from "./intake.ts";
import { scoped } from "./threads.ts";

const FEW = 4;
const MANY = 256;
const SAMPLED_LENGTH = 4000;

const secretsIn = (result: string, { returns: { readers, fields } }: Contract): string => {
  if (readers === "secret") return result;
  const secret = fields.filter((field) => field.readers === "secret");
  const parsed = secret.length > 0 ? (parsedInput(result) as Json) : null;
  // In a result that is not JSON, they could be anywhere.
  if (typeof parsed === "string") return result;
  return secret.flatMap(({ path }) => scalarsIn(select(parsed, path))).join("\n");
};

/** The names under which the reply can be gone on from. The first is its exact one. */
export const placesOf = (
  { transcript, sender, thread }: Arrival,
  reply: readonly Said[],
  references: readonly string[],
  holdsCalls: boolean,
): string[] =>
  [...transcript.namesOf(reply), ...references.map(nameOfReference), ...(holdsCalls ? [thread.requestName] : [])].map(
    (name) => scoped(name, sender),
  );

/** What the reply, and the results that it answers, can be known by in another conversation. `ownWords` are the user's and the builder's. */
export const signsOf = async (
  { asked, transcript, thread }: Arrival,
  reply: readonly Said[],
  ownWords: readonly string[],
): Promise<string[]> => {
  const said = reply.filter(({ isAside, text }) => !isAside && text !== "");
  const permits = new Map(thread.note?.permits);
  const ofResults = transcript.news.flatMap(({ from, text, callId = "" }) => {
    const [start, permit] = [text.slice(0, SAMPLED_LENGTH), permits.get(callId)];
    if (from !== "tool") return [];
    return [
      ...phrasesToKeep(start, ownWords, FEW),
      ...(permit ? codesIn(secretsIn(text, permit.contract)).slice(0, FEW) : []),
    ];
  });
  // Any reply with no calls may be a summary, which a hijacked model would make hard to know again.
  const mayBeSummary = said.every(({ tool }) => tool === undefined) && !isTrusted(await thread.conversation.label());
  const most = mayBeSummary && asked.tools.length === 0 ? MANY : FEW;
  const ofReply = said.flatMap(({ text }) => [
    ...phrasesToKeep(text, ownWords, most),
    ...(mayBeSummary ? addressesToKeep(text, ownWords) : []),
  ]);
  return [...said.map(nameOfPiece), ...ofReply, ...ofResults];
};
