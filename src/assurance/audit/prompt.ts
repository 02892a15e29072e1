import { NO_CONTRACT } from "../../kernel/contract.ts";
import type { Tool, Workflow } from "./workflows.ts";

// A stranger's text that comes through no tool. No policy shows it, so only a deployment file can declare it.

export const PROMPT = "(the prompt)";
export const OUTSIDER = "(the user)";
export type PromptSource = typeof PROMPT | typeof OUTSIDER;

export const PROMPT_WORDS = new Map([
  [PROMPT, "a stranger's text in the prompt"],
  [OUTSIDER, "a message from the user, who is an outsider"],
]);

/** It stands where a route has the tool that returned the text. */
export const asSource = (name: PromptSource, { place }: Workflow): Tool => ({
  name,
  provider: { name, place, entry: undefined, guarding: undefined },
  contract: NO_CONTRACT,
  basis: "policy",
  legs: { untrusted: true, private: false, acts: false },
});
