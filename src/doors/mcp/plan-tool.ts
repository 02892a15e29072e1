import { Refusal } from "../../guard/approvals/refusal.ts";
import type { Conversation } from "../../guard/conversation.ts";
import type { Attempt, Permit } from "../../guard/door.ts";
import { type OwnTool, ownTool } from "../../guard/handles/tools.ts";
import type { Model } from "../../guard/models/model.ts";
import { type PlanToolDefinition, planGuide, vocabularyOf } from "../../guard/plans/guide.ts";
import { checkPlan, describeStop, type Host, type PlanRun } from "../../guard/plans/run.ts";
import { isObject, type Json, type JsonObject } from "../../kernel/json.ts";
import { PlanRejected } from "../../kernel/plan/tree.ts";
import type { Outcome } from "../../kernel/result.ts";
import type { Definitions } from "./definitions.ts";
import { askerFrom, type Elicit } from "./elicitation.ts";
import { envelopeOf } from "./protocol.ts";
import { attemptFor, outcomeOf, toolResult } from "./translate.ts";
import type { Upstream } from "./upstream.ts";
import { ownId, type Request } from "./wire.ts";

export const RUN_PLAN = "run_plan";
const MAX_WAITING = 100;

export interface PlanToolOptions {
  readonly conversation: Conversation;
  readonly upstream: Upstream;
  readonly definitions: Definitions;
  readonly quarantined?: Model | undefined;
  /** Adds what the gateway knows of its server. */
  readonly qualify: (attempt: Attempt) => Attempt;
  /** Says which call the server is working on for a client's request. */
  readonly onCall: (request: Request, permit: Permit) => void;
}

const asDefinition = (tool: Json): PlanToolDefinition[] =>
  isObject(tool) && typeof tool.name === "string"
    ? [
        {
          name: tool.name,
          description: typeof tool.description === "string" ? tool.description : undefined,
          parameters: tool.inputSchema,
          returns: tool.outputSchema,
        },
      ]
    : [];

/** The `run_plan` tool: the client's model writes a plan over the server's tools, and the guard runs it. */
export class PlanTool {
  readonly #options: PlanToolOptions;
  /** Plans that stopped at a call which a person can still approve, by their text. */
  readonly #waiting = new Map<string, PlanRun>();

  constructor(options: PlanToolOptions) {
    this.#options = options;
  }

  async definition(request: Request): Promise<OwnTool> {
    const { conversation, quarantined } = this.#options;
    const guide = planGuide(await this.#tools(request), conversation.door.policy, quarantined !== undefined);
    const purpose =
      "Runs a plan over this server's tools. Prefer it to calling them yourself: it needs fewer approvals. Untrusted parts of what it returns come back as handles.";
    const untyped = "A tool whose result is unknown returns its text, or its JSON if it has reliable fields.";
    return ownTool(RUN_PLAN, `${purpose}\n\n${guide}\n\n${untyped}`, {
      code: { type: "string", description: "The plan." },
    });
  }

  async run(request: Request, code: string, elicit: Elicit | undefined, signal: AbortSignal): Promise<JsonObject> {
    const { conversation, quarantined } = this.#options;
    let run = this.#waiting.get(code);
    this.#waiting.delete(code);
    if ((await conversation.door.markPlanWaiting(code, false)) && run === undefined) {
      return toolResult(
        "This plan was waiting in a gateway that has stopped. Its earlier calls were made, so write a plan for the rest.",
        true,
      );
    }
    try {
      run ??= await conversation.door.startPlan(
        code,
        checkPlan(code, vocabularyOf(await this.#tools(request), quarantined !== undefined)),
      );
      const ending = await run.advance(this.#host(request, elicit, signal));
      const value = ending.status === "done" ? ending.value : ending.detail;
      const shown = value && (await run.conceal(value));
      if (ending.status === "done") return toolResult(shown ?? null);
      return toolResult(`${describeStop(ending)}${shown === undefined ? "" : ` The tool's error is ${shown}`}`, true);
    } catch (error) {
      if (error instanceof PlanRejected)
        return toolResult(`The plan was rejected, and none of it ran: ${error.message}`, true);
      if (!(error instanceof Refusal)) throw error;
      const canWait = run !== undefined && error.approvalId !== undefined && this.#waiting.size < MAX_WAITING;
      if (run && canWait) this.#waiting.set(code, run);
      if (canWait) await conversation.door.markPlanWaiting(code, true);
      const next = canWait
        ? "After an approval, send the identical plan: it goes on from this call."
        : "Do not repeat them.";
      return toolResult(`${error.message}\nThe plan's earlier calls were made. ${next}`, true);
    }
  }

  async #tools(request: Request): Promise<PlanToolDefinition[]> {
    return (await this.#options.definitions.acceptedTools(request)).flatMap(asDefinition);
  }

  #host(request: Request, elicit: Elicit | undefined, signal: AbortSignal): Host {
    const { conversation, upstream, definitions, quarantined, onCall, qualify } = this.#options;
    const callOf = (name: string, args: JsonObject): Request => ({
      id: ownId(),
      method: "tools/call",
      params: { ...envelopeOf(request), name, arguments: args },
    });
    return {
      quarantined,
      signal,
      admit: async (attempt): Promise<Permit> => {
        const call = callOf(attempt.tool, {});
        const defect = (await definitions.withholds(call)) ? "changed-definition" : attemptFor(call, new Set())?.defect;
        return conversation.door.admit(qualify({ ...attempt, defect }), { signal, onAsk: askerFrom(elicit) });
      },
      perform: async ({ tool, args }, permit): Promise<Outcome> => {
        onCall(request, permit);
        const call = callOf(tool, args);
        const response = await upstream.request(call, signal);
        return response ? outcomeOf(call.method, response) : { irregular: true };
      },
    };
  }
}
