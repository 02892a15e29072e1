import { messageOf, SluicegateError } from "../../base/errors.ts";
import { printableLines } from "../../base/printable.ts";
import type { Attempt, Permit } from "../../guard/door.ts";
import { HANDLE_ID, textOfValue } from "../../guard/handles/rows.ts";
import { ENDORSE, HANDLES_GUIDE, type OwnTool, QUERY, REVEAL, SHOW } from "../../guard/handles/tools.ts";
import { type HandleQuery, Handles } from "../../guard/handles.ts";
import { isList, isObject, type Json, type JsonObject } from "../../kernel/json.ts";
import type { ClientLink } from "./client-link.ts";
import { answerIn, type Elicit, noticeForm } from "./elicitation.ts";
import { Jobs } from "./jobs.ts";
import { PlanTool, type PlanToolOptions, RUN_PLAN } from "./plan-tool.ts";
import { completed } from "./protocol.ts";
import { outcomeOf, toolResult } from "./translate.ts";
import { failure, INTERNAL_ERROR, listAt, objectAt, type Request, type Response, unmarked } from "./wire.ts";

export interface LevelsOptions extends PlanToolOptions {
  readonly handles?: boolean | undefined;
  readonly plans?: boolean | undefined;
}

/** Under this key a handle keeps a result's images and other blocks. */
const BLOCKS = "contentBlocks";

const inTerminal = (text: string): string => {
  const ids = new Set(text.match(new RegExp(HANDLE_ID, "g")));
  return `This client cannot show the user anything by itself. Tell them to run: ${[...ids].map((id) => `sluicegate approve ${id}`).join("; ")}`;
};

/** The handles and plan levels, for any client: tools of the gateway's own, and results with their untrusted parts hidden. */
export class Levels {
  readonly #options: LevelsOptions;
  readonly #handles: Handles;
  readonly #plans: PlanTool | undefined;
  readonly #jobs: Jobs;
  readonly #handleTools: readonly OwnTool[];

  constructor(options: LevelsOptions, client: ClientLink) {
    this.#options = options;
    this.#handles = new Handles(options.conversation, options.quarantined);
    this.#plans = options.plans ? new PlanTool(options) : undefined;
    this.#jobs = new Jobs(client);
    const reveal = { ...REVEAL, description: `${HANDLES_GUIDE}\n${REVEAL.description}` };
    this.#handleTools = [reveal, SHOW, ENDORSE, ...(options.quarantined ? [QUERY] : [])];
  }

  #owns(name: Json | undefined): boolean {
    return (this.#plans !== undefined && name === RUN_PLAN) || this.#handleTools.some((tool) => tool.name === name);
  }

  /** Our tools go on the first page. A concealed result no longer fits the tool's output schema. */
  async extendListing(request: Request, result: JsonObject): Promise<JsonObject> {
    const theirs = listAt(result, "tools").flatMap((tool) => {
      if (!isObject(tool) || this.#owns(tool.name)) return [];
      const { outputSchema: _schema, ...rest } = tool;
      return [this.#options.handles ? rest : tool];
    });
    const ours = request.params?.cursor
      ? []
      : [...(this.#plans ? [await this.#plans.definition(request)] : []), ...this.#handleTools];
    return { ...result, tools: [...theirs, ...ours.map((tool) => ({ ...tool }))] };
  }

  /** The result of a call to one of our tools, or undefined if the request is for the server. */
  serve(request: Request, signal: AbortSignal): Promise<JsonObject> | undefined {
    const name = request.params?.name;
    if (request.method !== "tools/call" || !this.#owns(name)) return undefined;
    const args = unmarked(objectAt(request.params, "arguments") ?? {});
    return this.#jobs.run(request, signal, (elicit, cancelled) =>
      (name === RUN_PLAN && this.#plans
        ? this.#runPlan(this.#plans, request, args, elicit, cancelled)
        : this.#useHandles(name, args, elicit)
      ).catch((error) => {
        const known = error instanceof SluicegateError && error.code === "input";
        return toolResult(
          known
            ? error.message
            : `Sluicegate could not finish this. Calls before now may have been made: ${messageOf(error)}`,
          true,
        );
      }),
    );
  }

  /** The call with its handles filled in. Arguments that held none are forwarded as they came. */
  async expand(request: Request, given: Attempt): Promise<[Request, Attempt]> {
    if (request.method !== "tools/call" || given.defect) return [request, given];
    const attempt = await this.#options.conversation.door.hidden.expand(given);
    const filled = Object.entries(attempt.args).filter(([name]) => attempt.tracked?.has(name));
    if (filled.length === 0) return [request, attempt];
    const args = { ...objectAt(request.params, "arguments"), ...Object.fromEntries(filled) };
    return [{ ...request, params: { ...request.params, arguments: args } }, attempt];
  }

  /** A tool's answer as the model may see it, or undefined if it is to see all of it. */
  async conceal(request: Request, permit: Permit, response: Response): Promise<Response | undefined> {
    const { id, result } = response;
    const isFinal = !isObject(result) || ((result.resultType ?? "complete") === "complete" && !("task" in result));
    if (!this.#options.handles || request.method !== "tools/call" || !isFinal) return undefined;
    const outcome = outcomeOf(request.method, response);
    const hasBlocks = outcome.opaque && outcome.structured === undefined;
    const shown = await this.#options.conversation.door.hidden.conceal(
      permit,
      hasBlocks ? { ...outcome, structured: { [BLOCKS]: unmarked(listAt(result, "content")) } } : outcome,
    );
    if (result === undefined) return failure(id, INTERNAL_ERROR, `The tool failed. Its error is ${shown}`);
    return { id, result: completed(request, this.#asResult(shown, outcome.irregular)) };
  }

  #asResult(value: Json, isError = false): JsonObject {
    return isObject(value) && isList(value[BLOCKS]) ? { content: value[BLOCKS] } : toolResult(value, isError);
  }

  async #runPlan(
    plans: PlanTool,
    request: Request,
    { code }: JsonObject,
    elicit: Elicit | undefined,
    signal: AbortSignal,
  ): Promise<JsonObject> {
    return typeof code === "string"
      ? plans.run(request, code, elicit, signal)
      : toolResult('Give the plan as { "code": "…" }.', true);
  }

  async #useHandles(name: Json | undefined, args: JsonObject, elicit: Elicit | undefined): Promise<JsonObject> {
    const text = textOfValue(args.handle ?? args.text ?? "");
    if (name === QUERY.name) return toolResult(await this.#handles.query(args as unknown as HandleQuery));
    if (name === REVEAL.name) return this.#asResult(await this.#handles.reveal(text));
    if (elicit === undefined) return toolResult(inTerminal(text), true);
    if (name === SHOW.name) {
      const quoted = printableLines(await this.#handles.show(text)).replace(/^/gm, "| ");
      await elicit(noticeForm(`The agent shows you this. It may hold text that strangers wrote.\n\n${quoted}`));
      return toolResult("The user was shown it.");
    }
    const accepted = await this.#handles.endorse(
      text,
      async (shown) =>
        answerIn(await elicit(noticeForm(`${shown}\n\nAccept to let the agent use it as if you had typed it.`))) !==
        false,
    );
    return toolResult(accepted ? "The user endorsed it." : "It was not endorsed.", !accepted);
  }
}
