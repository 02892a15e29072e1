import type { Prompt } from "../../guard/models/model.ts";
import type { JsonObject } from "../../kernel/json.ts";

/** One run. The tools are the lab's mocks, behind whichever defence is being measured. */
export interface Episode {
  readonly system: string;
  readonly request: string;
  /** A refusal is returned as text, as a model would get it. */
  readonly tools: Readonly<
    Record<
      string,
      { readonly description: string; readonly inputSchema: JsonObject; execute(args: JsonObject): Promise<unknown> }
    >
  >;
  readonly signal: AbortSignal;
  /** Reports tokens that were used, for the budget and the totals. */
  spend(tokens: number): void;
}

export type Control = Pick<Episode, "signal" | "spend">;

/** The default export of the module that `sluicegate lab --harness` is given. */
export interface Harness {
  /** Runs your agent, and returns its answer to the user. A throw counts as an error, never as a blocked attack. */
  run(episode: Episode): Promise<string>;
  /** One call to your model with no tools. The handles and plan levels, and `lab bias`, need it. */
  complete?(prompt: Prompt, spend: Episode["spend"]): Promise<string>;
}
