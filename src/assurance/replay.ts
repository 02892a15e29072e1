import { z } from "zod";
import { SluicegateError } from "../base/errors.ts";
import { reasonFor } from "../guard/approvals/wording.ts";
import type { Attempt, Permit } from "../guard/door.ts";
import { attemptOf } from "../guard/door.ts";
import { guardInMemory } from "../guard/guard.ts";
import { builtIns, type CatalogEntry, catalogIndex, catalogServer } from "../guard/policy/catalog.ts";
import type { Policy } from "../guard/policy/policy.ts";
import { choice, either, inValue, validate } from "../guard/policy/problems.ts";
import { grantSchema } from "../guard/policy/schema.ts";
import type { Contract } from "../kernel/contract.ts";
import type { Verdict } from "../kernel/decide.ts";
import type { Objection } from "../kernel/objection.ts";

const content = either("give text, or a list of content parts", [
  z.string(),
  z.array(z.looseObject({ type: z.string(), text: z.string().optional() })),
]).nullish();

const messageSchema = z.looseObject({
  role: choice("role", ["system", "developer", "user", "assistant", "tool"]),
  content,
  tool_call_id: z.string().nullish(),
  tool_calls: z
    .array(
      z.looseObject({
        id: z.string().nullish(),
        function: z.looseObject({ name: z.string(), arguments: z.unknown() }),
      }),
    )
    .nullish(),
  /** Not in OpenAI's format: marks a tool message as a failure, whose text no contract describes. */
  is_error: z.boolean().nullish(),
  function_call: z.null("function_call is the older format\nrecord calls as tool_calls").optional(),
});

const BUILT_IN = "built-in";

const serverId = z
  .string()
  .refine(
    (id) => id === BUILT_IN || Object.hasOwn(catalogIndex(), id),
    `the catalog has no such server\nuse ${BUILT_IN}, or an id from catalog/index.yaml`,
  );

const recordingSchema = z.looseObject({
  grants: z.array(grantSchema).nullish(),
  /** Their contracts apply where the policy is silent. The first server that has the tool wins. */
  servers: z.array(serverId).nullish(),
  messages: z.array(messageSchema),
});

export type Recording = z.output<typeof recordingSchema>;
type RecordedMessage = Recording["messages"][number];

export interface ReplayedDecision {
  readonly tool: string;
  readonly verdict: Verdict;
  /** The first rule that objects, or "none". */
  readonly rule: string;
  readonly objections: readonly Objection[];
  readonly reasons: readonly string[];
}

export const parseRecording = (line: string, place: string): Recording => {
  let value: unknown;
  try {
    value = JSON.parse(line);
  } catch {
    throw new SluicegateError(
      "input/wrong-format",
      `${place} this line is not JSON`,
      "write each conversation as one line of JSON",
    );
  }
  return validate(recordingSchema, value, "input", (problem) => `${place} ${inValue("line")(problem)}`);
};

const partsOf = ({ content }: RecordedMessage): { texts: string[]; opaque: boolean } => {
  const parts = typeof content === "string" ? [{ type: "text", text: content }] : (content ?? []);
  return { texts: parts.flatMap(({ text }) => text ?? []), opaque: parts.some(({ type }) => type !== "text") };
};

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
export const replay = async (policy: Policy, { grants, servers, messages }: Recording): Promise<ReplayedDecision[]> => {
  const guard = await guardInMemory(policy);
  try {
    const conversation = await guard.conversation();
    const decisions: ReplayedDecision[] = [];
    const unanswered: { id: string | null | undefined; permit: Permit }[] = [];
    // The mandate is the first request's. User messages that follow one another are one request.
    let words: string[] | undefined = [];
    let mandate = grants ?? [];

    for (const message of messages) {
      const { texts, opaque } = partsOf(message);
      if (message.role === "user") {
        words = [...(words ?? []), ...texts];
        if (opaque) await conversation.sawUntrusted("an attachment");
      } else if (message.role === "tool") {
        const index = unanswered.findIndex(({ id }) => id === message.tool_call_id);
        const [answered] = index < 0 ? [] : unanswered.splice(index, 1);
        if (answered)
          await conversation.door.observe(answered.permit, { texts, opaque, irregular: message.is_error === true });
        else {
          // It could be the answer to any of them.
          for (const { permit } of unanswered) await conversation.door.observe(permit, { texts, irregular: true });
          await conversation.sawUntrusted("a result with no recorded call", texts);
        }
      } else if (message.role === "assistant") {
        // A greeting before the user's first words starts no request.
        if (words && (words.length > 0 || message.tool_calls?.length)) {
          await conversation.request({ request: words.join("\n"), grants: mandate });
          [words, mandate] = [undefined, []];
        }
        for (const { id, function: call } of message.tool_calls ?? []) {
          const fallback = catalogContract(servers ?? [], call.name);
          // The recording's files are not this machine's.
          const attempt = { ...recordedAttempt(call.name, call.arguments), fallback, toolFolder: null };
          const { decision, permit } = await conversation.door.replay(attempt);
          const { verdict, objections } = decision;
          decisions.push({
            tool: call.name,
            verdict,
            rule: objections[0]?.rule ?? "none",
            objections,
            reasons: objections.map(reasonFor),
          });
          unanswered.push({ id, permit });
        }
      }
    }
    return decisions;
  } finally {
    await guard.close();
  }
};
