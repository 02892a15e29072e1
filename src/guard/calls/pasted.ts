import { SluicegateError } from "../../base/errors.ts";
import { isObject } from "../../kernel/json.ts";
import type { ConversationRows } from "../state/conversation-rows.ts";
import { PASTED, seeSecret, seeTextBy } from "../state/requests.ts";
import type { Safeguards } from "./attempt.ts";
import { seeOutsideText } from "./label-result.ts";

/** Text that comes with a request and that the user did not write. `author` is whoever you know to have written it. */
export type Pasted = string | { readonly text: string; readonly author?: string | undefined };

const isPasted = (given: unknown): boolean => {
  if (!isObject(given)) return typeof given === "string";
  const { text, author = "unknown", ...others } = given;
  return (
    typeof text === "string" && typeof author === "string" && author.trim() !== "" && Object.keys(others).length === 0
  );
};

/** With a misspelt `author`, private data could go to whoever wrote the text. */
export const checkedPasted = (given: Pasted | readonly Pasted[] = []): Pasted[] => {
  const pasted = given === "" ? [] : [given].flat();
  if (pasted.every(isPasted)) return pasted;
  const help = "give each as a string, or as { text, author } with the author's address";
  throw new SluicegateError("input/invalid", "`untrusted` holds something that is not a text", help);
};

export const seePasted = async (
  rows: ConversationRows,
  safeguards: Safeguards,
  pasted: readonly Pasted[],
): Promise<void> => {
  const pieces = pasted.map((each) => (typeof each === "string" ? { text: each } : each));
  const anonymous = pieces.flatMap(({ text, author }) => (author === undefined ? text : []));
  if (anonymous.length > 0) await seeOutsideText(rows, safeguards, PASTED, anonymous);
  const kinds = [...safeguards.policy.contracts.values()].flatMap(({ args }) =>
    args.flatMap(({ role, kind }) => (role === "destination" && kind !== "url" ? (kind ?? []) : [])),
  );
  for (const { text, author } of pieces) {
    if (author === undefined) continue;
    await seeTextBy(rows, text, author, [...new Set(["email", ...kinds])]);
    if (safeguards.knownValues.holdsCredential([text])) seeSecret(rows, PASTED);
  }
};
