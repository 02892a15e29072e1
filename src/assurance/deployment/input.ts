import { OUTSIDER, PROMPT, type PromptSource } from "../audit/prompt.ts";
import type { Tool } from "../audit/workflows.ts";
import type { Declared } from "./schema.ts";

/** An outsider reads the agent's answer, so it is a way out, although it is no tool. */
export const ANSWER = "(the answer)";

export const isOutsiders = ({ input }: Declared): boolean => input.user === "outsider";

export const promptSourcesOf = (declared: Declared): PromptSource[] => [
  ...(isOutsiders(declared) ? ([OUTSIDER] as const) : []),
  ...(declared.input.prompt?.length ? ([PROMPT] as const) : []),
];

/** The library takes grants from your code. The proxy has only a planner, which is never given an outsider's words. */
export const hasMandates = (declared: Declared): boolean =>
  declared.door === "library" || (declared.door === "proxy" && !isOutsiders(declared));

type Described = { readonly declared: Declared; readonly tools: readonly Tool[] };

/** Where the user is an outsider, the tools that can return what is not theirs to see. */
export const othersDataIn = ({ declared, tools }: Described): Tool[] =>
  tools.filter(({ name, legs }) => isOutsiders(declared) && legs.private && !declared.input.ownData.includes(name));

export const exitNamesOf = (deployment: Described): string[] => [
  ...deployment.tools.filter(({ legs }) => legs.acts).map(({ name }) => name),
  ...(othersDataIn(deployment).length > 0 ? [ANSWER] : []),
];
