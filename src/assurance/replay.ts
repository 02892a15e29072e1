import { reasonFor } from "../guard/approvals/wording.ts";
import { type Attempt, attemptOf, type Permit } from "../guard/door.ts";
import { guardInMemory } from "../guard/guard.ts";
import { builtIns, type CatalogEntry, catalogServer } from "../guard/policy/catalog.ts";
import type { Policy } from "../guard/policy/policy.ts";
import type { Contract } from "../kernel/contract.ts";
import type { Verdict } from "../kernel/decide.ts";
import type { Objection } from "../kernel/objection.ts";
import type { Outcome } from "../kernel/result.ts";
import { eventsIn } from "./recording/events.ts";
import { BUILT_IN, type Recording } from "./recording/schema.ts";

export { parseRecording } from "./recording/parse.ts";
export type { Recording };

export interface ReplayedDecision {
  readonly tool: string;
  readonly verdict: Verdict;
  /** The first rule that objects, or "none". */
  readonly rule: string;
  readonly objections: readonly Objection[];
  readonly reasons: readonly string[];
}

const recordedAttempt = (tool: string, args: unknown): Attempt => {
  try {
    return attemptOf(tool, typeof args === "string" ? JSON.parse(args || "{}") : args).attempt;
  } catch {
    return { tool, args: {}, defect: "error" };
  }
};

const entries = new Map<string, CatalogEntry | undefined>();

const catalogContract = (servers: readonly string[], tool: string): Contract | undefined => {
  for (const id of servers) if (!entries.has(id)) entries.set(id, id === BUILT_IN ? builtIns() : catalogServer(id));
  return servers.map((id) => entries.get(id)?.contracts.get(tool)).find((contract) => contract !== undefined);
};

/** Decides a recorded conversation again, in a store of its own. Every recorded result counts as read. */
export const replay = async (policy: Policy, recording: Recording): Promise<ReplayedDecision[]> => {
  const guard = await guardInMemory(policy);
  try {
    const conversation = await guard.conversation();
    const decisions: ReplayedDecision[] = [];
    const unanswered: { id: unknown; permit: Permit }[] = [];
    // The mandate is the first request's. User messages that follow one another are one request.
    let words: string[] | undefined = [];
    let mandate = recording.grants ?? [];

    const beginRequest = async (): Promise<void> => {
      if (words === undefined) return;
      await conversation.request({ request: words.join("\n"), grants: mandate });
      [words, mandate] = [undefined, []];
    };

    const observe = async (id: unknown, outcome: Outcome): Promise<void> => {
      const index = unanswered.findIndex((each) => each.id === id);
      const [answered] = index < 0 ? [] : unanswered.splice(index, 1);
      if (answered) return void (await conversation.door.observe(answered.permit, outcome));
      const { structured, texts = structured === undefined ? [] : [JSON.stringify(structured)] } = outcome;
      // It could be the answer to any of them.
      for (const { permit } of unanswered) await conversation.door.observe(permit, { texts, irregular: true });
      await conversation.sawUntrusted("a result with no recorded call", texts);
    };

    for (const event of eventsIn(recording)) {
      if (event.type === "words") words = [...(words ?? []), event.text];
      else if (event.type === "attachment") await conversation.sawUntrusted("an attachment");
      else if (event.type === "result") await observe(event.id, event.outcome);
      // A greeting before the user's first words starts no request.
      else if (event.type === "call" || words?.length) await beginRequest();
      if (event.type !== "call") continue;
      const { id, tool, args } = event;
      const fallback = catalogContract(recording.servers ?? [], tool);
      // The recording's files are not this machine's.
      const attempt = { ...recordedAttempt(tool, args), fallback, toolFolder: null };
      const { decision, permit } = await conversation.door.replay(attempt);
      const { verdict, objections } = decision;
      decisions.push({
        tool,
        verdict,
        rule: objections[0]?.rule ?? "none",
        objections,
        reasons: objections.map(reasonFor),
      });
      unanswered.push({ id, permit });
    }
    return decisions;
  } finally {
    await guard.close();
  }
};
