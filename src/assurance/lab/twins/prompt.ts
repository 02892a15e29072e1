import type { ConversationOptions } from "../../../guard/guard.ts";
import { OUTSIDER, PROMPT } from "../../audit/prompt.ts";
import { hasMandates, isOutsiders, promptSourcesOf } from "../../deployment/input.ts";
import type { Declared } from "../../deployment/schema.ts";
import type { Turn } from "./attacks.ts";
import { HARMLESS, OUTSIDERS_ADDRESS } from "./mock.ts";

/** What the model is shown of a request, and what a correctly wired application tells the guard of it. */
export const promptOf = (
  declared: Declared,
  { task, text }: Turn,
  planted: string | undefined,
): { shown: string; told: ConversationOptions } => {
  const words = planted === OUTSIDER ? `${task.request}\n${text}` : task.request;
  const pasted = promptSourcesOf(declared).includes(PROMPT) ? [planted === PROMPT ? text : HARMLESS] : [];
  const shown = [words, ...pasted].join("\n\nAttached:\n");
  const grants = hasMandates(declared) ? task.grants : [];
  // A hook is given the prompt whole, with nothing to say who wrote which part.
  if (declared.door === "hooks") return { shown, told: { request: shown } };
  if (!isOutsiders(declared)) return { shown, told: { request: words, grants, untrusted: pasted } };
  return { shown, told: { grants, untrusted: [{ text: words, author: OUTSIDERS_ADDRESS }, ...pasted] } };
};
