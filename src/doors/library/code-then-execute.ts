import { messageOf } from "../../base/errors.ts";
import { Refusal } from "../../guard/approvals/refusal.ts";
import type { Conversation } from "../../guard/conversation.ts";
import type { Attempt, Permit } from "../../guard/door.ts";
import { attemptOf } from "../../guard/door.ts";
import { textOfValue } from "../../guard/handles/rows.ts";
import { bodyOf, complete, type Model } from "../../guard/models/model.ts";
import { type PlanToolDefinition, planGuide, vocabularyOf } from "../../guard/plans/guide.ts";
import { checkPlan, describeStop, type Host, type PlanStep, type StopCode } from "../../guard/plans/run.ts";
import type { Policy } from "../../guard/policy/policy.ts";
import { definitionOf, outcomeFor, runTool, type Tool, type Tools, validated } from "../../guard/tools/tool.ts";
import type { Grant } from "../../kernel/grant.ts";
import { isObject, type Json, type JsonObject } from "../../kernel/json.ts";
import type { Label } from "../../kernel/label.ts";
import type { Vocabulary } from "../../kernel/plan/scope.ts";
import { type Plan, PlanRejected } from "../../kernel/plan/tree.ts";
import { deepLabel, jsonOf } from "../../kernel/plan/value.ts";
import type { Outcome } from "../../kernel/result.ts";
import { type AdapterOptions, withoutGuards } from "./adapter.ts";

const MAX_REPAIRS = 3;

const TASK = `Write a plan that does what the user's latest message asks. Reply with the plan alone.
End it by returning the answer for the user, as text that holds everything they asked to know.`;

export interface PlanOptions extends Pick<AdapterOptions, "trustDefinitions"> {
  /** The user's own words. */
  readonly request: string;
  readonly tools: Tools;
  /** A mandate, beside what the conversation's planner writes. An untainted conversation's plan has authority without. */
  readonly grants?: readonly Grant[] | undefined;
  /** Writes the plan. It sees the user's messages and the tools' definitions, and never a result. */
  readonly planner: Model;
  /** Reads untrusted text for the plan, with no tools. Without one, a plan has no `extract`. */
  readonly quarantined?: Model | undefined;
  readonly signal?: AbortSignal | undefined;
}

interface Account {
  /** The plan, and before it each one that was rejected, with why. */
  readonly code: string;
  readonly rejected: readonly { readonly code: string; readonly error: string }[];
  readonly steps: readonly PlanStep[];
  /** For the user: the plan's answer with its links defused, or why there is none. Keep it from any model. */
  readonly answer: string;
}

export type PlanResult = Account &
  (
    | {
        readonly status: "done";
        readonly value: Json;
        readonly label: Label;
        /** The value as a model may see it, for the next turn's history. */
        readonly concealed: Json;
      }
    | { readonly status: "invalid" }
    | { readonly status: "failed"; readonly reason: StopCode }
    /** `resume` goes on from the refused call, as after `sluicegate approve`. */
    | { readonly status: "refused"; readonly refusal: Refusal; resume(): Promise<PlanResult> }
  );

/** Static errors quote only the plan's own text, so they go back to the planner in full. */
const writePlan = async (
  planner: Model,
  system: string,
  words: readonly string[],
  vocabulary: Vocabulary,
): Promise<Pick<Account, "code" | "rejected"> & { plan?: Plan }> => {
  const rejected: Account["rejected"][number][] = [];
  while (rejected.length <= MAX_REPAIRS) {
    const last = rejected.at(-1);
    const messages = JSON.stringify({ earlierMessages: words.slice(0, -1), latestMessage: words.at(-1) });
    const repair = last
      ? `\n\nThis plan was rejected before any of it ran:\n${last.code}\n\n${last.error}\n\nWrite it again, corrected.`
      : "";
    const code = bodyOf(await complete(planner, system, messages + repair));
    try {
      return { code, rejected, plan: checkPlan(code, vocabulary) };
    } catch (error) {
      if (!(error instanceof PlanRejected)) throw error;
      rejected.push({ code, error: error.message });
    }
  }
  return { code: "", rejected };
};

const hostFor = (conversation: Conversation, { tools: given, quarantined, signal }: PlanOptions): Host => {
  const tools = withoutGuards(given, conversation);
  let input: unknown;
  let permit: Permit;
  return {
    quarantined,
    signal,
    prepare: async (tool, args): Promise<JsonObject | undefined> => {
      const checked = attemptOf(tool, await validated(tools[tool] as Tool, args).catch(() => "rejected"));
      input = checked.args;
      return checked.attempt.defect ? undefined : checked.attempt.args;
    },
    // A framework would pause for such a tool, and no framework is running.
    admit: async (attempt): Promise<Permit> => {
      const confirm = Boolean(tools[attempt.tool]?.needsApproval);
      permit = await conversation.door.admit({ ...attempt, confirm }, { signal });
      return permit;
    },
    perform: async ({ tool: name }: Attempt): Promise<Outcome> => {
      const tool = tools[name] as Tool;
      try {
        return outcomeFor(tool, await conversation.door.make(permit, () => runTool(tool, input, signal)));
      } catch (error) {
        return { texts: [messageOf(error)], irregular: true };
      }
    },
  };
};

/** A stranger's description never reaches the planner. It gets only what the policy itself says of such a tool. */
const definitionsFor = ({ contracts }: Policy, { tools, trustDefinitions }: PlanOptions): PlanToolDefinition[] =>
  Object.entries(tools).flatMap(([name, tool]) => {
    if (tool.type !== "dynamic" || trustDefinitions) return [definitionOf(name, tool)];
    const names = contracts.get(name)?.args.flatMap(({ path }) => path.slice(0, 1));
    return names
      ? [
          {
            name,
            parameters: { properties: Object.fromEntries(names.map((each) => [each, {}])), additionalProperties: true },
          },
        ]
      : [];
  });

/** Code-then-execute: a planner writes a program from the request alone, and the guard's own interpreter runs it. */
export const codeThenExecute = async (conversation: Conversation, options: PlanOptions): Promise<PlanResult> => {
  const { request, planner, quarantined } = options;
  const definitions = definitionsFor(conversation.door.policy, options);
  await conversation.request({ request, grants: options.grants });
  const words = await conversation.door.rememberWords(request);
  const canExtract = quarantined !== undefined;
  const system = `${TASK}\nThe user's own addresses: ${JSON.stringify(conversation.door.policy.settings.user)}\n\n${planGuide(definitions, conversation.door.policy, canExtract)}`;
  const { plan, ...written } = await writePlan(planner, system, words, vocabularyOf(definitions, canExtract));
  if (plan === undefined)
    return { ...written, steps: [], status: "invalid", answer: "No valid plan was written, so nothing was done." };

  const run = await conversation.door.startPlan(written.code, plan, definitions);
  const advance = async (): Promise<PlanResult> => {
    const account = (answer: string): Account => ({ ...written, steps: [...run.steps], answer });
    try {
      const ending = await run.advance(hostFor(conversation, options));
      if (ending.status === "failed")
        return { ...account(describeStop(ending)), status: "failed", reason: ending.code };
      const [value, label] = [jsonOf(ending.value), deepLabel(ending.value)];
      const answer = await conversation.door.answers.defuse(
        isObject(value) ? JSON.stringify(value, null, 2) : textOfValue(value ?? "Done."),
        label,
      );
      return {
        ...account(answer),
        status: "done",
        value,
        label,
        concealed: await run.conceal(ending.value),
      };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      let resumed: Promise<PlanResult> | undefined;
      const resume = (): Promise<PlanResult> => {
        resumed ??= advance();
        return resumed;
      };
      return { ...account(error.message), status: "refused", refusal: error, resume };
    }
  };
  return advance();
};
